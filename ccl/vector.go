package ccl

import (
	"github.com/x448/float16"

	"github.com/goccl/goccl/internal/signature"
)

// Half is OpenCL C's half, a 16-bit float. [NewHalf] creates one, and its Float32
// method reads it. A conversion such as Half(1) sets the bit pattern, not the value.
type Half = float16.Float16

// NewHalf returns the half float that is nearest to f, or an infinity if f is
// too large.
func NewHalf(f float64) Half { return signature.ToHalf(f) }

type (
	// Char2 is char2.
	Char2 [2]int8
	// Char3 is char3, which has the size of a 4-component vector.
	Char3 [4]int8
	// Char4 is char4.
	Char4 [4]int8
	// Char8 is char8.
	Char8 [8]int8
	// Char16 is char16.
	Char16 [16]int8
)

type (
	// UChar2 is uchar2.
	UChar2 [2]uint8
	// UChar3 is uchar3, which has the size of a 4-component vector.
	UChar3 [4]uint8
	// UChar4 is uchar4.
	UChar4 [4]uint8
	// UChar8 is uchar8.
	UChar8 [8]uint8
	// UChar16 is uchar16.
	UChar16 [16]uint8
)

type (
	// Short2 is short2.
	Short2 [2]int16
	// Short3 is short3, which has the size of a 4-component vector.
	Short3 [4]int16
	// Short4 is short4.
	Short4 [4]int16
	// Short8 is short8.
	Short8 [8]int16
	// Short16 is short16.
	Short16 [16]int16
)

type (
	// UShort2 is ushort2.
	UShort2 [2]uint16
	// UShort3 is ushort3, which has the size of a 4-component vector.
	UShort3 [4]uint16
	// UShort4 is ushort4.
	UShort4 [4]uint16
	// UShort8 is ushort8.
	UShort8 [8]uint16
	// UShort16 is ushort16.
	UShort16 [16]uint16
)

type (
	// Int2 is int2.
	Int2 [2]int32
	// Int3 is int3, which has the size of a 4-component vector.
	Int3 [4]int32
	// Int4 is int4.
	Int4 [4]int32
	// Int8 is int8.
	Int8 [8]int32
	// Int16 is int16.
	Int16 [16]int32
)

type (
	// UInt2 is uint2.
	UInt2 [2]uint32
	// UInt3 is uint3, which has the size of a 4-component vector.
	UInt3 [4]uint32
	// UInt4 is uint4.
	UInt4 [4]uint32
	// UInt8 is uint8.
	UInt8 [8]uint32
	// UInt16 is uint16.
	UInt16 [16]uint32
)

type (
	// Long2 is long2.
	Long2 [2]int64
	// Long3 is long3, which has the size of a 4-component vector.
	Long3 [4]int64
	// Long4 is long4.
	Long4 [4]int64
	// Long8 is long8.
	Long8 [8]int64
	// Long16 is long16.
	Long16 [16]int64
)

type (
	// ULong2 is ulong2.
	ULong2 [2]uint64
	// ULong3 is ulong3, which has the size of a 4-component vector.
	ULong3 [4]uint64
	// ULong4 is ulong4.
	ULong4 [4]uint64
	// ULong8 is ulong8.
	ULong8 [8]uint64
	// ULong16 is ulong16.
	ULong16 [16]uint64
)

type (
	// Half2 is half2.
	Half2 [2]Half
	// Half3 is half3, which has the size of a 4-component vector.
	Half3 [4]Half
	// Half4 is half4.
	Half4 [4]Half
	// Half8 is half8.
	Half8 [8]Half
	// Half16 is half16.
	Half16 [16]Half
)

type (
	// Float2 is float2.
	Float2 [2]float32
	// Float3 is float3, which has the size of a 4-component vector.
	Float3 [4]float32
	// Float4 is float4.
	Float4 [4]float32
	// Float8 is float8.
	Float8 [8]float32
	// Float16 is float16.
	Float16 [16]float32
)

type (
	// Double2 is double2.
	Double2 [2]float64
	// Double3 is double3, which has the size of a 4-component vector.
	Double3 [4]float64
	// Double4 is double4.
	Double4 [4]float64
	// Double8 is double8.
	Double8 [8]float64
	// Double16 is double16.
	Double16 [16]float64
)
