package ccl_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
)

// A launch skips validating arguments that equal the previous launch's. These only appear equal.
func TestALaunchInheritsNothingFromTheLastOne(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	k, err := cltest.Program(t, ctx, `kernel void put(global uint *out, float f, uint add) {
		out[get_global_id(0)] = as_uint(f) + add;
	}`).Kernel("put")
	require.NoError(t, err)
	a, b := cltest.Buffer(t, ctx, []uint32{9, 9}), cltest.Buffer(t, ctx, []uint32{9, 9})
	first := ccl.Range(1)
	expect := func(x *ccl.Buffer[uint32], expected []uint32, r ccl.NDRange, args ...any) {
		t.Helper()
		require.NoError(t, k.Launch(q, r, args...))
		assert.Equal(t, expected, cltest.Read(t, q, x))
	}

	expect(a, []uint32{1, 9}, first, a, 0.0, 1)
	expect(a, []uint32{1<<31 + 1, 9}, first, a, math.Copysign(0, -1), 1)
	expect(a, []uint32{1<<31 + 1, 1}, first.Offset(1), a, 0.0, 1)

	require.NoError(t, k.SetArg(2, 5))
	expect(a, []uint32{5, 1}, first, a, 0, ccl.Skip())
	expect(a, []uint32{1, 1}, first, a, 0, 1)

	type grid struct {
		*ccl.Buffer[uint32]
		_ []int // makes == panic
	}
	g := &grid{Buffer: a}
	expect(a, []uint32{2, 1}, first, g, 0, 2)
	g.Buffer = b
	expect(b, []uint32{2, 9}, first, g, 0, 2)
	expect(b, []uint32{3, 9}, first, *g, 0, 3)
	expect(b, []uint32{4, 9}, first, *g, 0, 4)

	for range 2 {
		assert.ErrorIs(t, k.Launch(q, first.Local(0), b, 0, 4), clerr.InvalidWorkGroupSize)
		assert.ErrorIs(t, k.Launch(q, first, b, 0, -1), clerr.ErrArgument)
	}
}
