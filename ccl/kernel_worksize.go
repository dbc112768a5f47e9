package ccl

import (
	"fmt"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/worksize"
)

// SuggestWorksizes returns a range with an efficient local size for d, and with size, the
// work-items in each dimension, rounded up to a multiple of it. The kernel must therefore check its
// bounds. It launches nothing, and returns ErrArgument if size is invalid or d is not in the
// context.
func (k *Kernel) SuggestWorksizes(d *Device, size ...int) (NDRange, error) {
	r, _, err := k.suggestRange(d, size, false)
	return r, k.wrapError("suggest work sizes for", err)
}

// SuggestExactWorksizes is SuggestWorksizes with a global size of exactly size, and the best local
// size that divides it. It returns InvalidWorkGroupSize if the kernel's reqd_work_group_size does
// not.
func (k *Kernel) SuggestExactWorksizes(d *Device, size ...int) (NDRange, error) {
	r, _, err := k.suggestRange(d, size, true)
	return r, k.wrapError("suggest work sizes for", err)
}

// suggestRange also returns the limits that it used.
func (k *Kernel) suggestRange(d *Device, size []int, exact bool) (NDRange, worksize.Limits, error) {
	if err := useWrapper(k); err != nil {
		return NDRange{}, worksize.Limits{}, err
	}
	defer k.entry.Unpin()
	index, err := k.program.ctx.findDeviceIndex(d)
	if err != nil {
		return NDRange{}, worksize.Limits{}, err
	}
	limits := k.launcher.Limits[index].Limits
	r, err := suggestRangeForLimits(limits, size, exact)
	return r, limits, err
}

func suggestRangeForLimits(l worksize.Limits, size []int, exact bool) (NDRange, error) {
	r := Range(size...)
	if err := r.spec.Validate(); err != nil {
		return NDRange{}, err
	}
	r.spec.Local.Dims = len(size)
	if slices.ContainsFunc(l.Required[len(size):], func(n int) bool { return n > 1 }) {
		return NDRange{}, fmt.Errorf("reqd_work_group_size %v has more dimensions than size %v (%w)", l.Required, size, clerr.InvalidWorkDimension)
	}
	if exact {
		var ok bool
		if r.spec.Local.Value, ok = worksize.SuggestExact(l, len(size), r.spec.Global.Value); !ok {
			return NDRange{}, fmt.Errorf("reqd_work_group_size %v does not divide size %v (%w)", l.Required, size, clerr.InvalidWorkGroupSize)
		}
		return r, nil
	}
	r.spec.Global.Value, r.spec.Local.Value = worksize.Suggest(l, len(size), r.spec.Global.Value)
	for i, n := range size {
		if r.spec.Global.Value[i] < n {
			return NDRange{}, fmt.Errorf("size %d overflows int when rounded up to a multiple of local size %d (%w)",
				n, r.spec.Local.Value[i], clerr.InvalidGlobalWorkSize)
		}
	}
	return r, nil
}
