package ccl

import (
	"fmt"

	"github.com/goccl/goccl/internal/launch"
)

// NDRange is the index space of a launch, in 1 to 3 dimensions. It is a plain value, validated at
// launch: an invalid one returns ErrArgument.
type NDRange struct{ spec launch.Range }

// Range returns a range of exactly global work-items in each dimension. A launch with a size of 0
// succeeds and does nothing.
func Range(global ...int) NDRange { return NDRange{launch.Range{Global: launch.NewSizes(global, 1)}} }

// Local returns r with the work-group size local, in work-items, which must divide the global size.
// The default is the kernel's reqd_work_group_size, or else is chosen automatically.
func (r NDRange) Local(local ...int) NDRange {
	r.spec.Local = launch.NewSizes(local, 1)
	return r
}

// Offset returns r with offset as the global ID of its first work-item.
func (r NDRange) Offset(offset ...int) NDRange {
	r.spec.Offset = launch.NewSizes(offset, 0)
	return r
}

// GlobalSize returns the number of work-items in each dimension.
func (r NDRange) GlobalSize() []int { return r.spec.Global.List() }

// LocalSize returns the work-group size, or nil if it is chosen automatically.
func (r NDRange) LocalSize() []int { return r.spec.Local.List() }

// String returns the sizes, such as "global [1024] local [256]".
func (r NDRange) String() string {
	text := fmt.Sprint("global ", r.spec.Global.List())
	if r.spec.Local.Dims > 0 {
		text += fmt.Sprint(" local ", r.spec.Local.List())
	}
	if r.spec.Offset.Dims > 0 {
		text += fmt.Sprint(" offset ", r.spec.Offset.List())
	}
	return text
}
