package launcher

import (
	"fmt"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
)

// Buffer is a *ccl.Buffer of any element type: the argument for a void pointer.
type Buffer interface {
	ccl.Mem
	ccl.Span
}

// Image is a *ccl.Image of any pixel type.
type Image interface {
	ccl.Mem
	Shape() ccl.ImageShape
}

// NewNilError returns the error for a field of kernel's arguments that is nil. Like the
// error for any nil wrapper, it matches clerr.ErrArgument and clerr.ErrDestroyed.
func NewNilError(kernel, field string) error {
	return fmt.Errorf("launch %s: argument %s is nil; for a NULL pointer, pass nil to ccl.Kernel.Launch instead (%w, %w)",
		kernel, field, clerr.ErrArgument, clerr.ErrDestroyed)
}

// NewLengthError returns the error for a length of local memory that is below 1.
func NewLengthError(kernel, field string, length int) error {
	return fmt.Errorf("launch %s: argument %s is %d, but local memory needs at least 1 element (%w)", kernel, field, length, clerr.ErrArgument)
}
