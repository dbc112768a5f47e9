package ccl

import (
	"fmt"
	"reflect"

	"github.com/goccl/goccl/internal/signature"
)

// Declare returns the OpenCL C typedef of the Go struct T, preceded by those of its nested structs,
// so that a layout is defined once. Pass the text to [NewProgram] before the kernels' source.
//
// Types and fields keep their Go names; a `cl:"name"` tag renames a field. It returns an error if T
// is not a named struct that is valid in device memory, or if Go and OpenCL C would lay T out
// differently. That error says what padding to add.
func Declare[T any]() (string, error) {
	text, err := signature.Declare(reflect.TypeFor[T]())
	if err != nil {
		return "", fmt.Errorf("declare: %w", err)
	}
	return text, nil
}
