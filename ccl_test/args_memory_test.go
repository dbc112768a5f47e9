package ccl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
)

const memoryArgsSource = `
kernel void gather(global uint* out, global const uint* restrict a, constant uint4* b, local uint* scratch) {
	scratch[0] = a ? a[0] : 1000;
	out[0] = scratch[0] + b[0].w;
}
kernel void images(read_only image2d_t picture, sampler_t sampler) {}`

func TestArgsPointersAcceptMatchingMemory(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	p := cltest.Program(t, ctx, memoryArgsSource)
	k := getKernel(t, p, "gather")
	out, a := cltest.Buffer(t, ctx, []uint32{0}), cltest.Buffer(t, ctx, []uint32{1, 2, 3, 40})
	signed, scratch := cltest.Buffer(t, ctx, []int32{7}), ccl.Local[uint32](1)

	for expected, args := range map[uint32][]any{
		41:         {out, a, a, scratch},
		1040:       {out, nil, a, ccl.Local[byte](4)},
		47:         {out, ccl.Unchecked(signed), a, scratch},
		0x01010106: {out, cltest.Buffer(t, ctx, []byte{1, 1, 1, 1}), cltest.Buffer(t, ctx, []ccl.UInt4{{3: 5}}), scratch},
	} {
		require.NoError(t, k.Launch(q, ccl.Range(1), args...))
		cltest.AssertContents(t, q, out, []uint32{expected})
	}

	otherContext, _ := cltest.Setup(t)
	assertLaunchesRejected(t, q, k, []any{out, a, a, scratch}, []argCase{
		{1, uint64(8), "got uint64 for global uint*, expected a *ccl.Buffer[uint32]"},
		{1, []uint32{1}, "got []uint32"},
		{1, new(uint32), "got *uint32"},
		{1, signed, "got elements of int32"},
		{1, a.Slice(1, 2), "NewSubBuffer"},
		{1, cltest.Buffer(t, otherContext, []uint32{1}), "another context"},
		{1, scratch, "local memory"},
		{2, signed, "constant uint4*"},
		{3, a, "ccl.Local[uint32](n)"},
		{3, ccl.Unchecked(a), "ccl.Local[uint32](n)"},
		{3, nil, "got nil"},
		{3, 4, "got int"},
		{3, ccl.Local[float32](1), "float32"},
		{3, ccl.Local[uint32](-1), "-1 elements, expected 0 to 536870911"},
		{3, ccl.Local[int](1), "int32 or int64"},
	})

	images := getKernel(t, p, "images")
	for index, expected := range []string{"expected an image", "expected a sampler"} {
		for _, value := range []any{a, ccl.Unchecked(a), nil, uint64(8), scratch} {
			assertRejected(t, images.SetArg(index, value), expected)
		}
	}
}

func TestArgsPersistOnlyWhenSet(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	k := getKernel(t, cltest.Program(t, ctx, memoryArgsSource), "gather")
	out, a := cltest.Buffer(t, ctx, []uint32{0}), cltest.Buffer(t, ctx, []uint32{1, 2, 3, 40})
	launch := func(args ...any) uint32 {
		require.NoError(t, k.Launch(q, ccl.Range(1), args...))
		return cltest.Read(t, q, out)[0]
	}

	assert.EqualValues(t, 41, launch(out, a, a, ccl.Local[uint32](1)))
	assertRejected(t, k.Launch(q, ccl.Range(1)), "argument is unset")
	require.NoError(t, k.SetArgs(out, nil, a, ccl.Local[uint32](1)))
	assert.EqualValues(t, 41, launch(ccl.Skip(), a, ccl.Skip(), ccl.Skip()))
	assert.EqualValues(t, 1040, launch())

	// The driver is likely to give the next buffer the destroyed one's address.
	destroyed, err := ccl.NewBufferFrom(ctx, []uint32{5})
	require.NoError(t, err)
	require.NoError(t, k.SetArg(1, destroyed))
	assert.EqualValues(t, 45, launch())
	destroyed.Destroy()
	next := cltest.Buffer(t, ctx, []uint32{6})
	assert.ErrorIs(t, k.Launch(q, ccl.Range(1)), clerr.ErrDestroyed)
	assert.EqualValues(t, 46, launch(out, next, a, ccl.Skip()))
}

// NVIDIA's compiler fails on such a kernel if argument info is requested.
func TestArgsParameterlessKernelKeepsOtherKernelsChecked(t *testing.T) {
	t.Parallel()
	for name, newProgram := range map[string]func(*testing.T, *ccl.Context, string) *ccl.Program{
		"built": func(t *testing.T, ctx *ccl.Context, source string) *ccl.Program {
			return cltest.Program(t, ctx, source)
		},
		"linked": func(t *testing.T, ctx *ccl.Context, source string) *ccl.Program {
			return linkPrograms(t, ctx, []*ccl.Program{compileProgram(t, ctx, source)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, q := cltest.Setup(t)
			p := newProgram(t, ctx, "#define IDLE(n) kernel void idle##n() {}\nIDLE(1)\nkernel void idle2(void) {}\n"+realScaleSource)
			require.NoError(t, p.Launch("idle1", q, ccl.Range(1)))
			assertRejected(t, p.Launch("idle2", q, ccl.Range(1), 1), "1 arguments for the 0 parameters")
			assertScaleKernelWorks(t, q, p)
		})
	}
}
