package ccl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

func TestArgsPackedStructsReachTheKernel(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	k := getKernel(t, cltest.Program(t, ctx, `
		typedef struct __attribute__((packed)) { float3 pos; int id; float mass; } Body;
		typedef struct __attribute__((packed)) { uchar tag; long count; uchar rest[3]; } Record;
		kernel void k(global float* out, global Body* many, Body one, Record record) {
			out[0] = many[1].pos.z; out[1] = many[1].mass; out[2] = one.id; out[3] = record.tag; out[4] = record.rest[2];
		}`), "k")
	type body struct {
		Pos  ccl.Float3
		ID   int32
		Mass float32
	}
	out := cltest.Buffer(t, ctx, make([]float32, 5))
	args := []any{out, cltest.Buffer(t, ctx, []body{{}, {Pos: ccl.Float3{2: 3}, Mass: 4}}), body{ID: 5}, [12]byte{0: 6, 11: 7}}
	require.NoError(t, k.Launch(q, ccl.Range(1), args...))
	cltest.AssertContents(t, q, out, []float32{3, 4, 5, 6, 7})

	assertSetArgResults(t, k, []argCase{
		{3, struct {
			Tag   uint8
			Count [8]byte
			Rest  [3]uint8
		}{}, ""},
		{3, [11]byte{}, "or a [12]byte"},
		{3, struct {
			Tag  uint8
			Both [2]int32
		}{}, "where the kernel has long count"},
		{2, struct {
			Pos  ccl.Float3
			Mass float32
			ID   int32
		}{}, "field Mass is at offset 16 in Go and 20"},
		{1, cltest.Buffer(t, ctx, make([]struct {
			Body body
			_    [8]byte
		}, 1)), "8 too many"},
	})
}

// setBufferArg binds a buffer of one T to the parameter at index.
func setBufferArg[T any](t *testing.T, ctx *ccl.Context, k *ccl.Kernel, index int) error {
	t.Helper()
	return k.SetArg(index, cltest.Buffer(t, ctx, make([]T, 1)))
}

func TestArgsMembersOfEveryKindAreCheckedAndSaved(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	built := cltest.Program(t, ctx, `
		typedef float Row[3];
		typedef struct { float mass; int id; } Body;
		typedef struct { bool on; int count; } Flag;
		typedef struct { Row m[2]; } Matrix;
		typedef struct { Body cells[2][3]; } Grid;
		typedef struct { global float* data; } Link;
		typedef struct { union { int id; float score; }; float2 pos; } Variant;
		typedef struct { float a; float4 b; } Padded;
		typedef Row Table[2];
		kernel void k(global Flag* flag, global Matrix* matrix, global Grid* grid, global Link* link, global Variant* variant,
			global Padded* padded, global Table* table, global float (*rows)[4], global void* untyped) {}`)
	data, err := built.MarshalBinary()
	require.NoError(t, err)
	loaded, err := ccl.NewProgramFromSaved(ctx, data)
	assertChecksMembers(t, ctx, getKernel(t, cltest.DestroyOnCleanup(t, loaded, err), "k"))
	assertChecksMembers(t, ctx, getKernel(t, built, "k"))
}

func assertChecksMembers(t *testing.T, ctx *ccl.Context, k *ccl.Kernel) {
	t.Helper()
	const flag, matrix, grid, link, variant, padded, table, rows, untyped = 0, 1, 2, 3, 4, 5, 6, 7, 8
	type (
		flagOf[T any] struct {
			On    T
			Count int32
		}
		variantOf[T any] struct {
			ID  T
			_   [4]byte
			Pos ccl.Float2
		}
		unpadded struct {
			X     float32
			V     ccl.Float4
			Extra [3]float32
		}
	)
	for i, err := range []error{
		setBufferArg[flagOf[bool]](t, ctx, k, flag),
		setBufferArg[flagOf[uint8]](t, ctx, k, flag),
		setBufferArg[struct{ M [2][3]float32 }](t, ctx, k, matrix),
		setBufferArg[struct{ M [6]float32 }](t, ctx, k, matrix),
		setBufferArg[struct{ Cells [2][3]massThenID }](t, ctx, k, grid),
		setBufferArg[struct{ Data ccl.Pointer }](t, ctx, k, link),
		setBufferArg[variantOf[int32]](t, ctx, k, variant),
		setBufferArg[struct{ Score, _, X, Y float32 }](t, ctx, k, variant),
		setBufferArg[[2][3]float32](t, ctx, k, table),
		setBufferArg[float32](t, ctx, k, table),
		setBufferArg[struct{ A, B, C, D float32 }](t, ctx, k, rows),
	} {
		assert.NoError(t, err, "case %d", i)
	}
	for expected, err := range map[string]error{
		"On is float32 in Go, where the kernel has a 1-byte scalar on": setBufferArg[flagOf[float32]](t, ctx, k, flag),
		"On is int32 in Go": setBufferArg[flagOf[int32]](t, ctx, k, flag),
		"[3][2]float32 in Go, where the kernel has float m[2][3]": setBufferArg[struct{ M [3][2]float32 }](t, ctx, k, matrix),
		"cells[2][3]":                         setBufferArg[struct{ Cells [3][2]massThenID }](t, ctx, k, grid),
		"where the kernel has a pointer data": setBufferArg[struct{ Data float64 }](t, ctx, k, link),
		"where the kernel has int id":         setBufferArg[variantOf[float32]](t, ctx, k, variant),
		"add `_ [12]byte` before it":          setBufferArg[unpadded](t, ctx, k, padded),
		"field V is at offset 4":              setBufferArg[unpadded](t, ctx, k, untyped),
		"the dimensions are not [2][3]":       setBufferArg[[3][2]float32](t, ctx, k, table),
		"Buffer[float32]":                     setBufferArg[int32](t, ctx, k, rows),
	} {
		assertRejected(t, err, expected)
	}
}

func TestArgsAValueOfUnknownSizeNeedsAnExplicitType(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	binaries, err := cltest.Program(t, ctx, `
		typedef float real;
		typedef ulong bits;
		kernel void k(global ulong* out, real x, bits y) { out[0] = x * 2; out[1] = y; }`).Binaries()
	require.NoError(t, err)
	p, err := ccl.NewProgramFromBinaries(ctx, binaries)
	require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Build())

	out := cltest.Buffer(t, ctx, []uint64{0, 0})
	assertRejected(t, p.Launch("k", q, ccl.Range(1), out, 2.5, uint64(0)), "float32(x)", "[1]float64{x}")
	require.NoError(t, p.Launch("k", q, ccl.Range(1), out, float32(2.5), [1]float64{2}))
	cltest.AssertContents(t, q, out, []uint64{5, 0x4000_0000_0000_0000})
}
