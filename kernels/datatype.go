package kernels

import (
	"fmt"
	"math/bits"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/signature"
)

// A dataType is the OpenCL C form of a Go type. There is one for each type, so pointers compare.
type dataType struct {
	name        string
	size        int
	component   signature.Scalar // of a number or a vector; NoScalar for a struct
	width       string           // a vector's suffix, such as "4"
	isComplex   bool
	structName  string // the name that a user's expression has for a struct
	declaration string // the typedefs of a struct
	usesDouble  bool
}

func (t *dataType) isNumber() bool { return t.component != signature.NoScalar && t.width == "" }

// isFloat reports whether t is float, double or a vector of them.
func (t *dataType) isFloat() bool {
	return t.component == signature.Float || t.component == signature.Double
}

func (t *dataType) isSigned() bool { return scalarRanges[t.component][0] != "0" }

// scalarRanges holds the lowest and highest value of each number type.
var scalarRanges = map[signature.Scalar][2]string{
	signature.Char: {"SCHAR_MIN", "SCHAR_MAX"}, signature.UChar: {"0", "UCHAR_MAX"},
	signature.Short: {"SHRT_MIN", "SHRT_MAX"}, signature.UShort: {"0", "USHRT_MAX"},
	signature.Int: {"INT_MIN", "INT_MAX"}, signature.UInt: {"0", "UINT_MAX"},
	signature.Long: {"LONG_MIN", "LONG_MAX"}, signature.ULong: {"0", "ULONG_MAX"},
	signature.Float: {"(-INFINITY)", "INFINITY"}, signature.Double: {"(-INFINITY)", "INFINITY"},
}

func newNumberType(scalar signature.Scalar) *dataType {
	return &dataType{name: scalar.String(), size: scalar.Size(), component: scalar, usesDouble: scalar == signature.Double}
}

func newVectorType(component *dataType, width string, size int) *dataType {
	t := *component
	t.name, t.width, t.size = t.name+width, width, size
	return &t
}

var (
	ucharType, ushortType = newNumberType(signature.UChar), newNumberType(signature.UShort)
	uintType, ulongType   = newNumberType(signature.UInt), newNumberType(signature.ULong)
	longType              = newNumberType(signature.Long)
	floatType, doubleType = newNumberType(signature.Float), newNumberType(signature.Double)

	uint2Type, ulong2Type = newVectorType(uintType, "2", 8), newVectorType(ulongType, "2", 16)

	numberTypes = [reflect.UnsafePointer + 1]*dataType{
		reflect.Int8: newNumberType(signature.Char), reflect.Int16: newNumberType(signature.Short),
		reflect.Int32: newNumberType(signature.Int), reflect.Int64: longType, reflect.Int: longType,
		reflect.Uint8: ucharType, reflect.Uint16: ushortType, reflect.Uint32: uintType,
		reflect.Uint64: ulongType, reflect.Uint: ulongType,
		reflect.Float32: floatType, reflect.Float64: doubleType,
	}
)

// getUnsignedType returns the unsigned integer type of 1, 2, 4 or 8 bytes.
func getUnsignedType(size int) *dataType {
	return [...]*dataType{ucharType, ushortType, uintType, ulongType}[bits.TrailingZeros(uint(size))]
}

// lookupNumberType returns nil unless t is an integer, float32 or float64.
func lookupNumberType(t reflect.Type) *dataType {
	if t == reflect.TypeFor[ccl.Half]() { // its kind is Uint16
		return nil
	}
	return numberTypes[t.Kind()]
}

// compositeTypes maps each reflect.Type that is not a number to its *dataType.
var compositeTypes sync.Map

// lookupDataType returns the form of a number, a vector, a complex number or a struct.
func lookupDataType(t reflect.Type) (*dataType, error) {
	if number := lookupNumberType(t); number != nil {
		return number, nil
	}
	cached, found := compositeTypes.Load(t)
	if !found {
		described, err := describeCompositeType(t)
		if err != nil {
			return nil, err
		}
		cached, _ = compositeTypes.LoadOrStore(t, described)
	}
	return cached.(*dataType), nil
}

var (
	lastTypedefName = regexp.MustCompile(`(\w+);\n#endif\n$`)
	doubleField     = regexp.MustCompile(`(?m)^\s+double\d* `)
)

func describeCompositeType(t reflect.Type) (*dataType, error) {
	size := int(t.Size())
	switch kind := t.Kind(); {
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		described := newVectorType(map[int]*dataType{8: floatType, 16: doubleType}[size], "2", size)
		described.isComplex = true
		return described, nil
	case kind == reflect.Array && t.PkgPath() == reflect.TypeFor[ccl.Float2]().PkgPath() && lookupNumberType(t.Elem()) != nil:
		width := t.Name()[strings.IndexAny(t.Name(), "123456789"):] // Float3 has four elements
		return newVectorType(lookupNumberType(t.Elem()), width, size), nil
	case kind == reflect.Struct:
		declaration, err := signature.Declare(t)
		if err != nil {
			return nil, err
		}
		// Kernels use an alias, since one of their variables may hide the struct's own name.
		name := lastTypedefName.FindStringSubmatch(declaration)[1]
		return &dataType{
			name: "struct_" + name, size: size, structName: name, usesDouble: doubleField.MatchString(declaration),
			declaration: fmt.Sprintf("%stypedef %s struct_%[2]s;\n", declaration, name),
		}, nil
	}
	return nil, fmt.Errorf("type %s is not an integer, float32, float64, a complex number, a vector of package ccl or a struct", t)
}
