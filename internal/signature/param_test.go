package signature

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const addressPrivate, accessNone = 0x119E, 0x11A3

func newValueParam(typeName string) Param {
	return NewParam("v", typeName, addressPrivate, accessNone, 0)
}
func newGlobalParam(typeName string) Param {
	return NewParam("p", typeName, addressGlobal, accessNone, 0)
}

func withType(p Param, t Type) Param {
	p.Type = t
	return p
}

var pointType = Type{Kind: Struct, Size: 8, Align: 4}

func TestDriverTypeNamesAreParsed(t *testing.T) {
	for _, c := range []struct {
		p     Param
		text  string
		class Class
		t     Type
	}{
		{newValueParam("unsigned int"), "unsigned int v", Value, Type{Number, UInt, 1, 4, 4, nil}},
		{newValueParam("const float3"), "float3 v", Value, Type{Number, Float, 3, 16, 16, nil}},
		{newValueParam("real"), "real v", Value, Type{}},
		{newValueParam("sampler_t"), "sampler_t v", Sampler, Type{}},
		{newGlobalParam("__global struct Point *"), "global struct Point* p", Pointer, Type{}},
		{newGlobalParam("unsigned char __attribute__((ext_vector_type(8)))*"), "global uchar8* p", Pointer, Type{Number, UChar, 8, 8, 8, nil}},
		{newGlobalParam("void*"), "global void* p", Pointer, Type{Kind: Untyped}},
		{newGlobalParam("float**"), "global float** p", Pointer, Type{Kind: Untyped}},
		{NewParam("p", "uint*", addressGlobal, accessNone, 3), "global const uint* restrict p", Pointer, Type{Number, UInt, 1, 4, 4, nil}},
		{NewParam("p", "atomic_int*", addressLocal, accessNone, 4), "local volatile atomic_int* p", LocalPointer, Type{Number, Int, 1, 4, 4, nil}},
		{NewParam("i", "picture", addressGlobal, accessReadOnly, 0), "read_only picture i", Image, Type{}},
		{NewParam("p", "int", addressGlobal, accessReadOnly, qualifierPipe), "int p", Unknown, Type{}},
		{Param{}, "?", Unknown, Type{}},
	} {
		assert.Equal(t, c.text, c.p.String())
		assert.Equal(t, c.class, c.p.Class, c.text)
		assert.Equal(t, c.t, c.p.Type, c.text)
	}
}

func TestPointersAcceptMatchingElements(t *testing.T) {
	for _, c := range []struct {
		p       Param
		e       *Element
		message string
	}{
		{newGlobalParam("float4*"), getElement[float32](t), ""},
		{newGlobalParam("float*"), getElement[Float4](t), ""},
		{newGlobalParam("float3*"), getElement[Float3](t), ""},
		{newGlobalParam("double*"), getElement[byte](t), ""},
		{newGlobalParam("void*"), getElement[point](t), ""},
		{newGlobalParam("real*"), getElement[int64](t), ""},
		{Param{}, getElement[int64](t), ""},
		{withType(newGlobalParam("Point*"), pointType), getElement[[3]point](t), ""},
		{newGlobalParam("float [4]*"), getElement[point](t), ""},
		{newGlobalParam("float[2][3]*"), getElement[[6]float32](t), ""},
		{newGlobalParam("float[2][3]*"), getElement[[2][3]float32](t), ""},
		{newGlobalParam("float[8]*"), getElement[Float4](t), ""},
		{withType(newGlobalParam("Point*"), pointType), getElement[[8]byte](t), ""},
		{withType(newGlobalParam("Point*"), pointType), getElement[[9]byte](t), "ccl.Unchecked(buffer)"},
		{newGlobalParam("float[2][3]*"), getElement[[3][2]float32](t), "the dimensions are not [2][3]"},
		{newGlobalParam("float[4]*"), getElement[Int4](t), "Buffer[float32]"},
		{newGlobalParam("float*"), getElement[int32](t), "got elements of int32 for global float*, expected a *ccl.Buffer[float32]"},
		{newGlobalParam("uint*"), getElement[int32](t), "Buffer[uint32]"},
		{newGlobalParam("float3*"), getElement[[3]float32](t), "use ccl.Float3"},
		{newGlobalParam("float3*"), getElement[[4][3]float32](t), "use ccl.Float3"},
		{withType(newGlobalParam("real*"), newNumberType(Float, 1)), getElement[float64](t), "real is float"},
		{withType(newGlobalParam("Point*"), pointType), getElement[float64](t), "a struct of 8 bytes"},
		{withType(newGlobalParam("Point*"), pointType), getElement[padded](t), "24 too many"},
		{newValueParam("float"), getElement[byte](t), "expected a number"},
	} {
		if err := c.p.Accepts(c.e); c.message == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.message)
		}
	}
}

func FuzzTypeName(f *testing.F) {
	for _, name := range []string{"float4*", "struct a *", "const unsigned int", "int __attribute__((ext_vector_type(3)))*", "*"} {
		f.Add(name, uint8(0), uint64(0))
	}
	f.Fuzz(func(t *testing.T, typeName string, space uint8, qualifiers uint64) {
		address := addressGlobal + uint32(space%4)
		p := NewParam("x", typeName, address, accessNone, qualifiers)
		require.True(t, p.Valid())
		require.Positive(t, p.Alignment())
		require.Equal(t, p, NewParam("x", p.TypeName, address, accessNone, qualifiers))
		if b, err := p.Encode(nil, int8(1)); err == nil && p.Type.Size != 0 {
			require.Len(t, b, p.Type.Size)
		}
	})
}
