package launch

import (
	"fmt"
	"math"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/worksize"
)

// Range is the index space of a launch, as the user specified it.
type Range struct{ Global, Local, Offset Sizes }

// Sizes is a list of per-dimension values: its length, which may be invalid, and its first three
// elements.
type Sizes struct {
	Dims  int
	Value [3]int
}

// NewSizes returns list, with padding in the dimensions that it lacks.
func NewSizes(list []int, padding int) Sizes {
	s := Sizes{len(list), [3]int{padding, padding, padding}}
	copy(s.Value[:], list)
	return s
}

// List returns the numbers, or nil if there are none.
func (s Sizes) List() []int {
	if s.Dims == 0 {
		return nil
	}
	return slices.Clone(s.Value[:min(s.Dims, 3)])
}

func (r *Range) isEmpty() bool { return slices.Contains(r.Global.Value[:], 0) }

// Validate rejects a range that is invalid on every device.
func (r *Range) Validate() error {
	dims := r.Global.Dims
	switch {
	case dims < 1 || dims > 3:
		return fmt.Errorf("range has %d dimensions, expected 1 to 3 (%w)", dims, clerr.InvalidWorkDimension)
	case r.Local.Dims != 0 && r.Local.Dims != dims:
		return fmt.Errorf("local size has %d dimensions, but global size has %d (%w)", r.Local.Dims, dims, clerr.InvalidWorkDimension)
	case r.Offset.Dims != 0 && r.Offset.Dims != dims:
		return fmt.Errorf("offset has %d dimensions, but global size has %d (%w)", r.Offset.Dims, dims, clerr.InvalidWorkDimension)
	}
	for d, global := range r.Global.Value[:dims] {
		switch offset := r.Offset.Value[d]; {
		case global < 0:
			return fmt.Errorf("global size %d is negative (%w)", global, clerr.InvalidGlobalWorkSize)
		case offset < 0 || offset > math.MaxInt-global:
			return fmt.Errorf("offset %d is out of range [0, %d] (%w)", offset, math.MaxInt-global, clerr.InvalidGlobalOffset)
		case r.Local.Dims != 0 && r.Local.Value[d] < 1:
			return fmt.Errorf("local size %d is not positive (%w)", r.Local.Value[d], clerr.InvalidWorkGroupSize)
		}
	}
	if worksize.Size(r.Global.Value).CountItems() == math.MaxInt {
		return fmt.Errorf("global size %v exceeds the limit of %d work-items (%w)", r.Global.List(), math.MaxInt-1, clerr.InvalidGlobalWorkSize)
	}
	return nil
}
