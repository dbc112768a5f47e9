package launch

import (
	"errors"
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/worksize"
)

// Limits is the work-group and local memory limits of a kernel on one device.
type Limits struct {
	worksize.Limits
	LocalBytes int // that the kernel declares itself

	DeviceName                        string
	DeviceLocalMemory, DeviceMaxGroup int
}

// Query adds the kernel's own limits to those of the device. The kernel must have no
// arguments yet, since the driver counts their local memory too.
func (l *Limits) Query(kernel, device cl.Handle, flags quirks.Set) error {
	info := cl.WorkGroupInfo(kernel, device)
	required, requiredErr := cl.QueryValue[worksize.Size](info, cl.KernelCompileWorkGroupSize)
	maxGroup, maxGroupErr := cl.QueryValue[int](info, cl.KernelWorkGroupSize)
	multiple, multipleErr := cl.QueryValue[int](info, cl.KernelPreferredWorkGroupSizeMultiple)
	localBytes, localErr := cl.QueryValue[int64](info, cl.KernelLocalMemSize)
	if flags.Has(quirks.LocalMemoryCountedTwice) {
		localBytes /= 2
	}
	l.Required, l.MaxGroupSize, l.PreferredMultiple, l.LocalBytes = required, maxGroup, multiple, int(localBytes)
	return errors.Join(requiredErr, maxGroupErr, multipleErr, localErr)
}

// validate rejects the ranges that drivers crash on or wrongly accept. Other limits are left to the
// driver and to explainError, since NVIDIA runs work-groups above the limit that it reports for a
// kernel.
func (l *Limits) validate(r *Range, argumentBytes int) error {
	if total := l.LocalBytes + argumentBytes; total > l.DeviceLocalMemory {
		return fmt.Errorf("a work-group requires %d bytes of local memory, which exceeds the limit of %d on %s (%w, %w)",
			total, l.DeviceLocalMemory, l.DeviceName, clerr.OutOfResources, clerr.ErrArgument)
	}
	if r.Local.Dims == 0 {
		return nil
	}
	switch local := worksize.Size(r.Local.Value); {
	case l.Required != worksize.Size{} && local != l.Required:
		return fmt.Errorf("local size %v differs from the kernel's reqd_work_group_size %v (%w)",
			r.Local.List(), l.Required, clerr.InvalidWorkGroupSize)
	case local.CountItems() > max(l.DeviceMaxGroup, l.MaxGroupSize): // AMD reports its preferred size as the device's limit
		return l.newGroupSizeError(local, clerr.InvalidWorkGroupSize)
	}
	return nil
}

func (l *Limits) newGroupSizeError(local worksize.Size, status error) error {
	return fmt.Errorf("local size %d exceeds the kernel's limit of %d on %s (%w)", local.CountItems(), l.MaxGroupSize, l.DeviceName, status)
}

// explainError adds the cause to the driver's error for a range.
func (l *Limits) explainError(r *Range, err error) error {
	code, _ := err.(clerr.Code) //nolint:errorlint // a wrapped status is not about this launch
	if code != clerr.InvalidWorkGroupSize && code != clerr.InvalidWorkItemSize && code != clerr.OutOfResources && code != clerr.InvalidValue {
		return err
	}
	if cause := l.checkGroupShape(r, true, err); cause != nil {
		return cause
	}
	if local, _ := l.findLocalSize(r); local.CountItems() > l.MaxGroupSize {
		return l.newGroupSizeError(local, err)
	}
	return err
}

// findLocalSize returns the zero Size if the driver chooses.
func (l *Limits) findLocalSize(r *Range) (local worksize.Size, subject string) {
	if r.Local.Dims == 0 {
		return l.Required, "reqd_work_group_size"
	}
	return r.Local.Value, "local size"
}

// checkGroupShape returns an error that wraps status if a dimension of the local size is
// too large or, with mustDivide, does not divide the global size.
func (l *Limits) checkGroupShape(r *Range, mustDivide bool, status error) error {
	local, subject := l.findLocalSize(r)
	for d, n := range local {
		switch global := r.Global.Value[d]; {
		case n > l.MaxItemSizes[d]:
			return fmt.Errorf("%s %d in dimension %d exceeds the limit of %d on %s (%w)", subject, n, d, l.MaxItemSizes[d], l.DeviceName, status)
		case mustDivide && n > 0 && global%n != 0:
			return fmt.Errorf("%s %d does not divide global size %d in dimension %d; SuggestWorksizes rounds it up (%w)", subject, n, global, d, status)
		}
	}
	return nil
}
