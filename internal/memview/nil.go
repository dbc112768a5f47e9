package memview

import "reflect"

// IsNil reports whether an interface is nil or holds a nil pointer, through which
// a method with a value receiver would panic.
func IsNil[I any](value I) bool {
	v := reflect.ValueOf(value)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}
