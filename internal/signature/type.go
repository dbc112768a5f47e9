// Package signature describes the parameters of kernels and the layout of Go
// types, and decides which values and buffers a parameter accepts. It needs no
// device.
package signature

import (
	"slices"
	"strconv"
)

// Scalar is one of OpenCL C's arithmetic types.
type Scalar uint8

// The values are part of the saved-binary format.
const (
	NoScalar Scalar = iota
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
)

var scalars = [...]struct {
	name, goName, vectorName string
	size                     int
}{
	Char:   {"char", "int8", "Char", 1},
	UChar:  {"uchar", "uint8", "UChar", 1},
	Short:  {"short", "int16", "Short", 2},
	UShort: {"ushort", "uint16", "UShort", 2},
	Int:    {"int", "int32", "Int", 4},
	UInt:   {"uint", "uint32", "UInt", 4},
	Long:   {"long", "int64", "Long", 8},
	ULong:  {"ulong", "uint64", "ULong", 8},
	Half:   {"half", "ccl.Half", "Half", 2},
	Float:  {"float", "float32", "Float", 4},
	Double: {"double", "float64", "Double", 8},
}

var vectorWidths = []int{2, 3, 4, 8, 16}

// String returns the name in OpenCL C.
func (s Scalar) String() string { return scalars[s].name }

// Size returns the size in bytes.
func (s Scalar) Size() int { return scalars[s].size }

func (s Scalar) isInteger() bool { return s >= Char && s <= ULong }
func (s Scalar) isSigned() bool  { return s.isInteger() && s%2 == 1 }

// Kind is the category of a Type.
type Kind uint8

// The values are part of the saved-binary format.
const (
	Unresolved Kind = iota // only the name is known
	Number                 // a scalar or a vector
	Enum                   // an integer whose sign is unknown: an enum, or any in SPIR-V
	Struct
	Union
	Untyped // void, or something else that no single Go type represents
	Opaque  // a scalar of which only the size is known: bool, or the 128 bits of long long
	Address // a struct member that is a pointer
)

// Type is the type of a by-value parameter, or what a pointer points to.
type Type struct {
	Kind        Kind
	Scalar      Scalar // of a Number or an Enum
	Width       int    // of a Number or an Enum: 1 for a scalar
	Size, Align int    // in bytes; 0 when unknown

	Layout *Layout `json:",omitempty"` // of a Struct; nil in older saved programs, which have only its size
}

// newNumberType returns a scalar or vector type. OpenCL aligns both to their size.
func newNumberType(s Scalar, width int) Type {
	size := s.Size() * countStoredComponents(width)
	return Type{Kind: Number, Scalar: s, Width: width, Size: size, Align: size}
}

// countStoredComponents returns the size of a vector in scalars.
func countStoredComponents(width int) int {
	if width == 3 {
		return 4
	}
	return width
}

func isValidWidth(width int) bool { return width == 1 || slices.Contains(vectorWidths, width) }

// Valid reports whether t, which came from a file or a driver, is consistent.
func (t Type) Valid() bool {
	switch t.Kind {
	case Number, Enum:
		return t.Scalar >= Char && t.Scalar <= Double && isValidWidth(t.Width) &&
			t.Size == newNumberType(t.Scalar, t.Width).Size && t.Align > 0 && t.Layout == nil
	case Unresolved, Struct, Union, Untyped, Opaque, Address:
		return t.Scalar == NoScalar && t.Width == 0 && t.Size >= 0 && t.Align >= 0 && t.Layout.fitsWithin(t.Size)
	}
	return false
}

// String returns the name of a Number in OpenCL C, and describes other types.
func (t Type) String() string {
	switch t.Kind {
	case Number:
		if t.Width == 1 {
			return t.Scalar.String()
		}
		return t.Scalar.String() + strconv.Itoa(t.Width)
	case Enum:
		return "an enum of " + strconv.Itoa(t.Size) + " bytes"
	case Struct:
		return "a struct of " + strconv.Itoa(t.Size) + " bytes"
	case Union:
		return "a union of " + strconv.Itoa(t.Size) + " bytes"
	case Opaque:
		return "a " + strconv.Itoa(t.Size) + "-byte scalar"
	case Address:
		return "a pointer"
	default:
		return "unknown"
	}
}

// goName returns the Go type that matches a Number or an Enum.
func (t Type) goName() string {
	if t.Width == 1 {
		return scalars[t.Scalar].goName
	}
	return "ccl." + scalars[t.Scalar].vectorName + strconv.Itoa(t.Width)
}
