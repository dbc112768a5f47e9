package kernels_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/kernels"
)

// The reference arithmetic of the expression tests. A nil *big.Float is NaN.

func formatExact(x *big.Float) string {
	if x == nil {
		return "NaN"
	}
	return x.Text('p', 0)
}

// compareExact orders -0 before +0.
func compareExact(x, y *big.Float) int {
	switch order := x.Cmp(y); {
	case order != 0 || x.Signbit() == y.Signbit():
		return order
	case x.Signbit():
		return -1
	}
	return 1
}

func computeMin(x, y *big.Float) *big.Float {
	if x == nil || y == nil {
		return nil
	}
	return slices.MinFunc([]*big.Float{x, y}, compareExact)
}

func computeMax(x, y *big.Float) *big.Float {
	if x == nil || y == nil {
		return nil
	}
	return slices.MaxFunc([]*big.Float{x, y}, compareExact)
}

func computeClamp(x, low, high *big.Float) *big.Float {
	if x == nil {
		return computeMin(low, high)
	}
	return computeMin(computeMax(x, low), high)
}

// A numberType is one of the types of kernels.Number. Its values are passed as bit patterns.
type numberType struct {
	name    string // in OpenCL C
	isFloat bool
	decode  func(bits uint64) *big.Float
	encode  func(x *big.Float) uint64 // rounds to a float, or saturates to an integer
	upload  func(t *testing.T, q *ccl.Queue, bits []uint64) ccl.Span
	runMap  func(t *testing.T, q *ccl.Queue, length int, expr string, inputs ...any) []uint64
}

func (n numberType) convert(x *big.Float) *big.Float { return n.decode(n.encode(x)) }

func getBits[T kernels.Number](x T) (bits uint64) {
	copy(memview.BytesOf(&bits), memview.BytesOf(&x))
	return bits
}

func fromBits[T kernels.Number](bits uint64) (x T) {
	copy(memview.BytesOf(&x), memview.BytesOf(&bits))
	return x
}

func toExact[T kernels.Number](x T) *big.Float {
	switch {
	case math.IsNaN(float64(x)):
		return nil
	case isFloat[T]():
		return big.NewFloat(float64(x))
	case x < 0:
		return new(big.Float).SetInt64(int64(x))
	}
	return new(big.Float).SetUint64(uint64(x))
}

func fromExact[T kernels.Number](x *big.Float, lowest, highest T) T {
	switch {
	case x == nil && isFloat[T]():
		return T(math.NaN())
	case x == nil:
		return 0
	case isFloat[T]() && memview.SizeOf[T]() == 4:
		rounded, _ := x.Float32()
		return T(rounded)
	case isFloat[T]():
		rounded, _ := x.Float64()
		return T(rounded)
	}
	if x = computeClamp(x, toExact(lowest), toExact(highest)); x.Sign() < 0 {
		truncated, _ := x.Int64()
		return T(truncated)
	}
	truncated, _ := x.Uint64()
	return T(truncated)
}

func newNumberType[T kernels.Number](name string, lowest, highest T) numberType {
	return numberType{
		name: name, isFloat: isFloat[T](),
		decode: func(bits uint64) *big.Float { return toExact(fromBits[T](bits)) },
		encode: func(x *big.Float) uint64 { return getBits(fromExact(x, lowest, highest)) },
		upload: func(t *testing.T, q *ccl.Queue, bits []uint64) ccl.Span {
			return upload(t, q, cltest.Make(len(bits), func(i int) T { return fromBits[T](bits[i]) }))
		},
		runMap: func(t *testing.T, q *ccl.Queue, length int, expr string, inputs ...any) []uint64 {
			dst := upload(t, q, make([]T, length))
			require.NoError(t, kernels.Map(q, dst, expr, inputs...))
			values := cltest.Read(t, q, dst)
			return cltest.Make(length, func(i int) uint64 { return getBits(values[i]) })
		},
	}
}

var (
	charType   = newNumberType[int8]("char", math.MinInt8, math.MaxInt8)
	ucharType  = newNumberType[uint8]("uchar", 0, math.MaxUint8)
	shortType  = newNumberType[int16]("short", math.MinInt16, math.MaxInt16)
	ushortType = newNumberType[uint16]("ushort", 0, math.MaxUint16)
	intType    = newNumberType[int32]("int", math.MinInt32, math.MaxInt32)
	uintType   = newNumberType[uint32]("uint", 0, math.MaxUint32)
	longType   = newNumberType[int64]("long", math.MinInt64, math.MaxInt64)
	ulongType  = newNumberType[uint64]("ulong", 0, math.MaxUint64)
	floatType  = newNumberType[float32]("float", 0, 0)
	doubleType = newNumberType[float64]("double", 0, 0)
)

// listNumberTypes returns the types that the queue's device has; fewer for a slow compiler.
func listNumberTypes(q *ccl.Queue) []numberType {
	types := []numberType{charType, ucharType, shortType, ushortType, intType, uintType, longType, ulongType, floatType}
	types = cltest.Size([]numberType{charType, uintType, longType, ulongType, floatType}, types, types)
	if q.Device().HasDouble() {
		return append(types, doubleType)
	}
	return types
}

// drawExact returns a number that is mostly at or near a limit of some type. It is never subnormal.
func drawExact(r *rand.Rand) *big.Float {
	exponents := []int{0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 100}
	x := new(big.Float).SetPrec(128)
	switch r.IntN(16) {
	case 0:
		return nil
	case 1:
		x.SetInf(false)
	case 2, 3: // zero
	case 4, 5, 6:
		x.SetMantExp(x.SetUint64(r.Uint64()), -r.IntN(70))
	default:
		x.SetFloat64(math.Ldexp(1, exponents[r.IntN(len(exponents))]))
		x.Add(x, big.NewFloat(float64(r.IntN(7)-3)/2))
	}
	if r.IntN(2) == 0 {
		x.Neg(x)
	}
	return x
}

// drawBits returns count values of the type.
func (n numberType) drawBits(r *rand.Rand, count int) []uint64 {
	return cltest.Make(count, func(int) uint64 { return n.encode(drawExact(r)) })
}
