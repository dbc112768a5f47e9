package signature

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"reflect"

	"github.com/x448/float16"

	"github.com/goccl/goccl/internal/memview"
)

// Encode checks a by-value argument, converts it to the parameter's type and
// appends its bytes to dst. It does not allocate, nor let v escape.
func (p *Param) Encode(dst []byte, v any) ([]byte, error) {
	t := reflect.TypeOf(v)
	switch {
	case t == nil && p.Class == Unknown:
		return dst, errors.New("got nil, which has no size")
	case t == nil:
		return dst, p.NewMismatchError("nil")
	case p.Class != Value && p.Class != Unknown:
		return dst, p.NewMismatchError(t.String())
	case p.Type.Width != 1:
		return p.encodeMemory(dst, v, t)
	}
	switch value := reflect.ValueOf(v); {
	case t == halfType:
		return p.encodeFloat(dst, float64(float16.Float16(value.Uint()).Float32()), t)
	case value.CanInt():
		n := value.Int()
		if n < 0 {
			return p.encodeInteger(dst, -uint64(n), true, t)
		}
		return p.encodeInteger(dst, uint64(n), false, t)
	case value.CanUint():
		return p.encodeInteger(dst, value.Uint(), false, t)
	case value.CanFloat():
		return p.encodeFloat(dst, value.Float(), t)
	}
	return dst, p.NewMismatchError(t.String())
}

// encodeMemory appends a value that needs no conversion.
func (p *Param) encodeMemory(dst []byte, v any, t reflect.Type) ([]byte, error) {
	expected := &p.Type
	e, err := describeElement(t)
	switch {
	case err != nil && expected.Size == 0:
		return dst, fmt.Errorf("the parameter's type is unknown, so the argument is not converted, but %w", err)
	case err != nil && t.Kind() == reflect.Struct && expected.Kind != Number:
		return dst, fmt.Errorf("for %s: %w", p.formatType(), err)
	case err != nil:
		return dst, p.NewMismatchError(t.String())
	case expected.Kind == Number:
		// A plain array of three or four scalars is valid for a 3-component vector.
		if e.Scalar != expected.Scalar || e.Width != expected.Width && (e.Vector || e.Size != expected.Size) {
			return dst, p.NewMismatchError(e.Name)
		}
	case expected.Kind == Struct && t.Kind() == reflect.Struct:
		if err := expected.checkStruct(t); err != nil {
			return dst, fmt.Errorf("got %s for %s: %w; a [%d]byte is passed without this check", e.Name, p.formatType(), err, expected.Size)
		}
	case expected.Kind == Struct && !e.isBytes(), expected.Size != 0 && e.Size != expected.Size:
		return dst, p.NewMismatchError(e.Name)
	case e.paddingErr != nil:
		return dst, fmt.Errorf("got %s for %s: %w", e.Name, p.formatType(), e.paddingErr)
	// An untyped constant has one of these types whatever the parameter's size is.
	case expected.Size == 0 && t.Kind() == reflect.Float64:
		return dst, fmt.Errorf("got %s for a parameter of unknown size; pass float32(x) for a float, or [1]float64{x} for a double", e.Name)
	case expected.Size == 0 && t.Kind() == reflect.Complex128:
		return dst, fmt.Errorf("got %s for a parameter of unknown size; pass complex64(x) for a float2, or a ccl.Double2 for a double2", e.Name)
	}
	dst = append(dst, memview.Boxed(v, e.Size)...)
	for range expected.Size - e.Size {
		dst = append(dst, 0)
	}
	return dst, nil
}

// encodeInteger appends an integer given as a sign and a magnitude, which cover int64 and uint64.
func (p *Param) encodeInteger(dst []byte, magnitude uint64, negative bool, from reflect.Type) ([]byte, error) {
	s := p.Type.Scalar
	if !s.isInteger() {
		f := float64(magnitude)
		if negative {
			f = -f
		}
		significant := bits.Len64(magnitude) - bits.TrailingZeros64(magnitude)
		pattern, rounded := roundFloat(f, s)
		if significant > 53 || rounded != f {
			return dst, fmt.Errorf("got %s %s for %s, which cannot represent it exactly",
				from, formatInteger(magnitude, negative), p.formatType())
		}
		return appendBits(dst, pattern, s.Size()), nil
	}

	lowest, highest := uint64(0), uint64(math.MaxUint64)>>(64-8*s.Size())
	if p.Type.Kind == Enum {
		lowest = highest>>1 + 1
	} else if s.isSigned() {
		highest >>= 1
		lowest = highest + 1
	}
	if negative && magnitude > lowest || !negative && magnitude > highest {
		return dst, fmt.Errorf("got %s %s for %s, expected %s to %d",
			from, formatInteger(magnitude, negative), p.formatType(), formatInteger(lowest, lowest > 0), highest)
	}
	if negative {
		magnitude = -magnitude
	}
	return appendBits(dst, magnitude, s.Size()), nil
}

func formatInteger(magnitude uint64, negative bool) string {
	if negative {
		return fmt.Sprint("-", magnitude)
	}
	return fmt.Sprint(magnitude)
}

func (p *Param) encodeFloat(dst []byte, f float64, from reflect.Type) ([]byte, error) {
	s := p.Type.Scalar
	if s.isInteger() {
		return dst, p.NewMismatchError(fmt.Sprint(from, " ", f))
	}
	pattern, rounded := roundFloat(f, s)
	if math.IsInf(rounded, 0) && !math.IsInf(f, 0) {
		const maxHalf = 65504
		limit := math.MaxFloat32
		if s == Half {
			limit = maxHalf
		}
		return dst, fmt.Errorf("got %s %v for %s, which overflows the maximum magnitude %.8g", from, f, p.formatType(), limit)
	}
	return appendBits(dst, pattern, s.Size()), nil
}

// roundFloat returns the bits and the value of the s that is nearest to f.
func roundFloat(f float64, s Scalar) (pattern uint64, rounded float64) {
	switch s {
	case Half:
		h := ToHalf(f)
		return uint64(h), float64(h.Float32())
	case Float:
		return uint64(math.Float32bits(float32(f))), float64(float32(f))
	default:
		return math.Float64bits(f), f
	}
}

// ToHalf returns the half float that is nearest to f.
func ToHalf(f float64) float16.Float16 {
	// Rounding to nearest twice can produce a false tie. Rounding the first
	// step to an odd mantissa cannot.
	const dropped = 1<<29 - 1
	pattern := math.Float64bits(f)
	if pattern&dropped != 0 {
		pattern = pattern&^dropped | (dropped + 1)
	}
	return float16.Fromfloat32(float32(math.Float64frombits(pattern)))
}

func appendBits(dst []byte, pattern uint64, size int) []byte {
	switch size {
	case 1:
		return append(dst, byte(pattern))
	case 2:
		return binary.NativeEndian.AppendUint16(dst, uint16(pattern))
	case 4:
		return binary.NativeEndian.AppendUint32(dst, uint32(pattern))
	default:
		return binary.NativeEndian.AppendUint64(dst, pattern)
	}
}
