package errors_test

import (
	"errors"
	"fmt"

	clerr "github.com/goccl/goccl/errors"
)

func ExampleCode() {
	err := fmt.Errorf("create buffer: %w", clerr.MemObjectAllocationFailure)

	fmt.Println(errors.Is(err, clerr.ErrOutOfMemory), errors.Is(err, clerr.ErrArgument))
	if code, ok := errors.AsType[clerr.Code](err); ok {
		fmt.Println(int(code), code)
	}
	fmt.Println(clerr.Code(-9999))
	// Output:
	// true false
	// -4 CL_MEM_OBJECT_ALLOCATION_FAILURE
	// OpenCL status -9999
}
