package signature

import (
	"encoding/binary"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/x448/float16"
)

func TestValuesAreConverted(t *testing.T) {
	for _, c := range []struct {
		p               Param
		value, expected any
	}{
		{newValueParam("float"), 1.5, float32(1.5)},
		{newValueParam("float"), -(1 << 24), float32(-(1 << 24))},
		{newValueParam("float"), math.Inf(-1), float32(math.Inf(-1))},
		{newValueParam("float"), float16.Float16(0x3E00), float32(1.5)},
		{newValueParam("double"), float32(0.25), 0.25},
		{newValueParam("double"), int64(math.MinInt64), float64(math.MinInt64)},
		{newValueParam("half"), 65504, uint16(0x7BFF)},
		{newValueParam("half"), 1 + 0x1p-11, uint16(0x3C00)},
		{newValueParam("half"), 1 + 0x1p-11 + 0x1p-40, uint16(0x3C01)},
		{newValueParam("char"), -128, int8(-128)},
		{newValueParam("ushort"), uint64(65535), uint16(65535)},
		{newValueParam("int"), time.Microsecond, int32(1000)},
		{newValueParam("long"), int64(math.MinInt64), int64(math.MinInt64)},
		{newValueParam("ulong"), uint64(math.MaxUint64), uint64(math.MaxUint64)},
		{newValueParam("float2"), complex64(1 + 2i), []float32{1, 2}},
		{newValueParam("float4"), Float4{1, 2, 3, 4}, []float32{1, 2, 3, 4}},
		{newValueParam("float3"), Float3{1, 2, 3}, []float32{1, 2, 3, 0}},
		{newValueParam("float3"), [3]float32{1, 2, 3}, []float32{1, 2, 3, 0}},
		{withType(newValueParam("Point"), pointType), point{1, 2}, []float32{1, 2}},
		{newValueParam("real"), float32(2), float32(2)},
		{newValueParam("real"), [1]float64{2.5}, 2.5},
		{withType(newValueParam("Point"), pointType), [8]byte{1, 7: 2}, [8]byte{1, 7: 2}},
		{Param{}, int16(-2), int16(-2)},
	} {
		expected, err := binary.Append([]byte{9}, binary.NativeEndian, c.expected)
		require.NoError(t, err)
		actual, err := c.p.Encode([]byte{9}, c.value)
		require.NoError(t, err)
		assert.Equal(t, expected, actual, "%v for %s", c.value, c.p)
	}
}

func TestWrongValuesAreRejected(t *testing.T) {
	for _, c := range []struct {
		p        Param
		value    any
		expected string
	}{
		{newValueParam("uint"), -1, "got int -1 for uint, expected 0 to 4294967295"},
		{newValueParam("char"), 128, "expected -128 to 127"},
		{newValueParam("char"), -129, "expected -128 to 127"},
		{newValueParam("long"), uint64(1 << 63), "expected"},
		{newValueParam("int"), 2.0, "got float64 2 for int, expected an integer"},
		{newValueParam("int"), true, "got bool"},
		{newValueParam("int"), nil, "got nil"},
		{newValueParam("float"), 1e39, "overflows"},
		{newValueParam("half"), 65520.0, "overflows"},
		{newValueParam("half"), 2049, "exactly"},
		{newValueParam("float"), 1<<24 + 1, "exactly"},
		{newValueParam("double"), int64(1<<53 + 1), "exactly"},
		{newValueParam("float"), Float4{}, "expected a number"},
		{newValueParam("float4"), 1.0, "expected a ccl.Float4"},
		{newValueParam("float4"), 1, "expected a ccl.Float4"},
		{newValueParam("float4"), Float3{}, "expected a ccl.Float4"},
		{newValueParam("float3"), Float4{}, "expected a ccl.Float3"},
		{newValueParam("float4"), Int4{}, "expected a ccl.Float4"},
		{newGlobalParam("float*"), uint64(1), "got uint64 for global float*"},
		{newGlobalParam("float*"), []float32{1}, "got []float32"},
		{withType(newValueParam("Point"), pointType), 1.5, "a Go struct"},
		{withType(newValueParam("Point"), pointType), &point{}, "got *signature.point"},
		{withType(newValueParam("Point"), pointType), struct{ X float32 }{}, "`_ [4]byte`"},
		{withType(newValueParam("Point"), pointType), gapInside{}, "field B"},
		{newValueParam("real"), 1, "use int32 or int64"},
		{newValueParam("real"), 2.5, "pass float32(x) for a float, or [1]float64{x} for a double"},
		{Param{}, 2.5, "float32(x)"},
		{Param{}, 1 + 2i, "complex64(x)"},
		{withType(newValueParam("Point"), pointType), [7]byte{}, "or a [8]byte"},
		{Param{}, uint(1), "use uint32 or uint64"},
		{Param{}, nil, "got nil"},
	} {
		_, err := c.p.Encode(nil, c.value)
		assert.ErrorContains(t, err, c.expected)
	}
}

func TestEncodingDoesNotAllocate(t *testing.T) {
	long, vector, unknown := newValueParam("long"), newValueParam("float4"), Param{}
	structure := withType(newValueParam("Point"), Type{Kind: Struct, Size: 8, Layout: &Layout{}})
	rows, matrix := newGlobalParam("float[2][3]*"), getElement[[2][3]float32](t)
	dst, n := make([]byte, 0, 64), 1000
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		n++
		b, _ := long.Encode(dst, time.Duration(n))
		b, _ = vector.Encode(b, Float4{float32(n)})
		b, _ = unknown.Encode(b, point{X: float32(n)})
		b, _ = structure.Encode(b, point{X: float32(n)})
		if len(b) != 40 || rows.Accepts(matrix) != nil {
			t.Error("encoded", len(b), "bytes")
		}
	}))
}

func BenchmarkEncode(b *testing.B) {
	for name, v := range map[string]any{"uint": 1000, "float": 1.5, "float4": Float4{}} {
		b.Run(name, func(b *testing.B) {
			p, dst := newValueParam(name), make([]byte, 0, 16)
			for b.Loop() {
				_, _ = p.Encode(dst, v)
			}
		})
	}
}
