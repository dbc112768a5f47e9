package info

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/display"
)

// A Param is a parameter of objects of type O, whose value has type T. A size_t
// is a uint64, and an OpenCL handle is an [Address].
type Param[O, T any] struct {
	set         *Set[O]
	name        string
	code        uint32
	decode      func([]byte) T
	unit        string
	requirement string // a version or an extension; empty for OpenCL 1.0
}

// A Set is all the parameters of one kind of object.
type Set[O any] struct {
	query   func(object O, code uint32) ([]byte, error)
	names   []string
	getters []func(O) (Value, error)
}

// A Value is the value of a parameter of any type, as text and as JSON.
type Value struct {
	Name string          // the C name, such as CL_DEVICE_LOCAL_MEM_SIZE
	Text string          // human-readable, with the unit and with flags by name
	Unit string          // "bytes", "KiB", "bits", "pixels", "MHz", "ns" or empty
	JSON json.RawMessage // machine-readable; a number is in Unit
}

func defineParam[O, T any](s *Set[O], name string, code uint32, decode func([]byte) T, unit, requirement string) Param[O, T] {
	p := Param[O, T]{s, name, code, decode, unit, requirement}
	s.names, s.getters = append(s.names, name), append(s.getters, p.getValue)
	return p
}

// String returns the parameter's C name.
func (p Param[O, T]) String() string { return p.name }

var errZeroValue = fmt.Errorf("get info: Param or Set is the zero value; use a variable of package info (%w)", clerr.ErrArgument)

// Of queries the parameter's value for object. It waits for no command.
//
// The error matches ErrNotSupported if the driver or object lacks the parameter, and names the
// required version or extension. It matches ErrDestroyed if object is destroyed.
func (p Param[O, T]) Of(object O) (value T, err error) {
	if p.set == nil {
		return value, errZeroValue
	}
	raw, err := p.set.query(object, p.code)
	if err == nil {
		return p.decode(raw), nil
	}
	if status, _ := errors.AsType[clerr.Code](err); unsupportedStatuses[status] {
		hint := ""
		if p.requirement != "" {
			hint = "; it requires " + p.requirement
		}
		// The status is not wrapped: CL_INVALID_VALUE would indicate an invalid argument.
		err = fmt.Errorf("%w: the driver does not provide this parameter%s (%s)", clerr.ErrNotSupported, hint, status.Error())
	}
	return value, fmt.Errorf("get %s of %v: %w", p.name, object, err)
}

// unsupportedStatuses are returned for a parameter that a driver or an object lacks.
var unsupportedStatuses = map[clerr.Code]bool{
	clerr.InvalidValue: true, clerr.InvalidOperation: true, clerr.KernelArgInfoNotAvailable: true,
	clerr.ProfilingInfoNotAvailable: true, clerr.InvalidProgramExecutable: true,
	clerr.InvalidCommandQueue: true, // CL_QUEUE_SIZE of a queue on the host
	clerr.InvalidProgram:      true, // from PoCL, for a program that is not built
}

func (p Param[O, T]) getValue(object O) (Value, error) {
	v, err := p.Of(object)
	if err != nil {
		return Value{}, err
	}
	encoded, err := json.Marshal(v)
	return Value{Name: p.name, Text: formatValue(reflect.ValueOf(v), p.unit), Unit: p.unit, JSON: encoded}, err
}

func formatValue(v reflect.Value, unit string) string {
	switch {
	case v.Type() == reflect.TypeFor[[]byte]():
		return display.FormatCount(v.Len(), "byte")
	case v.Kind() == reflect.Slice:
		items := make([]string, v.Len())
		for i := range items {
			items[i] = formatValue(v.Index(i), unit)
		}
		return strings.Join(items, ", ")
	case unit == "bytes" && v.Uint() >= 1024:
		return fmt.Sprintf("%d bytes (%s)", v.Uint(), display.FormatBytes(v.Uint()))
	case unit != "":
		return fmt.Sprint(v.Uint(), " ", unit)
	}
	return fmt.Sprint(v.Interface())
}

// Names returns the C names of the set's parameters.
func (s *Set[O]) Names() []string {
	if s == nil {
		return nil
	}
	return append([]string(nil), s.names...)
}

// Of queries every parameter of s for object, and omits the unsupported ones. It waits for no
// command, and returns the first other error of [Param.Of].
func (s *Set[O]) Of(object O) ([]Value, error) {
	if s == nil || s.query == nil {
		return nil, errZeroValue
	}
	var values []Value
	for _, get := range s.getters {
		v, err := get(object)
		if err == nil {
			values = append(values, v)
		} else if !errors.Is(err, clerr.ErrNotSupported) {
			return nil, err
		}
	}
	return values, nil
}
