package signature

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/x448/float16"
)

// Element is a Go type whose memory OpenCL C can read.
type Element struct {
	Size   int    // in bytes
	Name   string // in Go
	Scalar Scalar // its component type; NoScalar for a struct or an array of them
	Width  int    // 1 for a scalar; the width of a vector; the scalars in an array
	Align  int    // in OpenCL C
	Vector bool   // one of ccl's vector types, or a complex number

	structType reflect.Type // the struct that it is, or is an array of
	stride     int          // of the innermost array that has several structs or arrays as items; else 0
	rowSizes   []int        // of an array or vector and of each one nested in it, in bytes, innermost first

	uniformScalar Scalar // Scalar, or the one that all named fields of structType consist of

	// paddingErr says what padding structType lacks. Only a packed struct can match it then.
	paddingErr error
}

type elementResult struct {
	element *Element
	err     error
}

var elementCache sync.Map // reflect.Type to *elementResult

// ElementOf describes T, and returns the same pointer every time. It rejects
// types that OpenCL C cannot represent.
func ElementOf[T any]() (*Element, error) { return describeElement(reflect.TypeFor[T]()) }

func describeElement(t reflect.Type) (*Element, error) {
	cached, ok := elementCache.Load(t)
	if !ok {
		e, err := describeGoType(t)
		if err == nil && e.Size == 0 {
			e, err = nil, errors.New("the size is zero")
		}
		if err != nil {
			err = fmt.Errorf("type %s is not valid in device memory: %w", t, err)
		}
		cached, _ = elementCache.LoadOrStore(t, &elementResult{e, err})
	}
	r := cached.(*elementResult)
	return r.element, r.err
}

var halfType = reflect.TypeFor[float16.Float16]()

// kindScalars maps Go's sized kinds. A bool is stored as a byte.
var kindScalars = [reflect.UnsafePointer + 1]Scalar{
	reflect.Bool: UChar, reflect.Int8: Char, reflect.Uint8: UChar, reflect.Int16: Short, reflect.Uint16: UShort,
	reflect.Int32: Int, reflect.Uint32: UInt, reflect.Int64: Long, reflect.Uint64: ULong,
	reflect.Float32: Float, reflect.Float64: Double, reflect.Complex64: Float, reflect.Complex128: Double,
}

func describeGoType(t reflect.Type) (*Element, error) {
	e := &Element{Size: int(t.Size()), Name: t.String()}
	switch kind := t.Kind(); {
	case t == halfType:
		e.Name, e.Scalar, e.Width, e.Align = scalars[Half].goName, Half, 1, e.Size
	case kindScalars[kind] != NoScalar:
		e.Scalar, e.Align = kindScalars[kind], e.Size
		e.Width = e.Size / e.Scalar.Size()
		if e.Vector = e.Width > 1; e.Vector {
			e.rowSizes = []int{e.Size}
		}
	case kind == reflect.Array:
		item, err := describeGoType(t.Elem())
		if err != nil {
			return nil, err
		}
		e.Scalar, e.Align, e.structType = item.Scalar, item.Align, item.structType
		e.uniformScalar, e.paddingErr, e.rowSizes = item.uniformScalar, item.paddingErr, item.rowSizes
		if t.Len() > 1 {
			e.rowSizes = append(e.rowSizes, e.Size)
		}
		if e.stride = item.stride; e.stride == 0 && item.Width != 1 && t.Len() > 1 {
			e.stride = item.Size
		}
		if e.Scalar != NoScalar {
			e.Width = e.Size / e.Scalar.Size()
		}
		if v := lookupVectorType(t); v.Width > 1 {
			e.Width, e.Align, e.Vector = v.Width, v.Align, true
		}
	case kind == reflect.Struct:
		if err := e.describeStruct(t); err != nil {
			return nil, err
		}
	case kind == reflect.Int || kind == reflect.Uint || kind == reflect.Uintptr:
		sized := strings.TrimSuffix(kind.String(), "ptr")
		return nil, fmt.Errorf("the size of %s depends on the host; use %s32 or %s64", kind, sized, sized)
	default:
		return nil, fmt.Errorf("%s holds a Go pointer", t)
	}
	e.uniformScalar = cmp.Or(e.Scalar, e.uniformScalar)
	return e, nil
}

// vectorPackage is where the vector types are declared. They are recognized
// by name, since Float3 and Float4 have the same underlying type.
var vectorPackage = strings.TrimSuffix(reflect.TypeFor[Element]().PkgPath(), "internal/signature") + "ccl"

func lookupVectorType(t reflect.Type) Type {
	if t.PkgPath() != vectorPackage {
		return Type{}
	}
	return builtins[strings.ToLower(t.Name())]
}

// describeStruct completes the Element of the struct t. Go aligns a vector only as
// its scalar, so t may differ from OpenCL C's layout of the same fields.
func (e *Element) describeStruct(t reflect.Type) error {
	e.structType, e.Align = t, 1
	var fieldScalars []Scalar
	end, lastName := 0, ""
	for f := range t.Fields() {
		field, err := describeGoType(f.Type)
		if err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
		if field.Size == 0 {
			continue
		}
		switch expected := roundUp(end, field.Align); {
		case e.paddingErr != nil:
		case field.paddingErr != nil:
			e.paddingErr = fmt.Errorf("field %s: %w", f.Name, field.paddingErr)
		case int(f.Offset) != expected:
			e.paddingErr = fmt.Errorf("field %s is at offset %d in Go and %d in OpenCL C; add `_ [%d]byte` before it",
				f.Name, f.Offset, expected, max(expected, roundUp(int(f.Offset), field.Align))-end)
		}
		if f.Name != "_" {
			fieldScalars = append(fieldScalars, field.uniformScalar)
		}
		e.Align, end, lastName = max(e.Align, field.Align), int(f.Offset)+field.Size, f.Name
	}
	if distinct := slices.Compact(fieldScalars); len(distinct) == 1 {
		e.uniformScalar = distinct[0]
	}
	switch expected := roundUp(end, e.Align); {
	case e.paddingErr != nil:
	case e.Size < expected:
		e.paddingErr = fmt.Errorf("the struct has %d bytes in Go and %d in OpenCL C; add `_ [%d]byte` after field %s",
			e.Size, expected, expected-end, lastName)
	case e.Size > expected:
		e.paddingErr = fmt.Errorf("the struct has %d bytes in Go and %d in OpenCL C; move the empty field after %s to the front",
			e.Size, expected, lastName)
	}
	return nil
}

// isBytes reports whether e is a byte or a plain array of them.
func (e *Element) isBytes() bool { return e.Scalar == UChar && !e.Vector }

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
