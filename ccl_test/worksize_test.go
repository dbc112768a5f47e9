package ccl_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
)

// visit adds one more than its index to each element of a box, so that an element
// which is missed or visited twice shows. The box starts at the origin's ID.
const visitSource = `
kernel void visit(global uint *box, int4 origin, int4 size) {
	int x = get_global_id(0) - origin.x, y = get_global_id(1) - origin.y, z = get_global_id(2) - origin.z;
	int i = (z * size.y + y) * size.x + x;
	if (x < size.x && y < size.y && z < size.z) box[i] += i + 1;
}`

const fixedGroupSource = `
__attribute__((reqd_work_group_size(4, 3, 1))) kernel void fixed(global uint *out) { *out = 1; }`

// A visitBox is a buffer for visit.
type visitBox struct {
	buffer *ccl.Buffer[uint32]
	size   ccl.Int4
}

func newVisitBox(t *testing.T, ctx *ccl.Context, size ...int) visitBox {
	b := visitBox{size: toInt4(size, 1)}
	b.buffer = cltest.Buffer(t, ctx, make([]uint32, b.size[0]*b.size[1]*b.size[2]))
	return b
}

func toInt4(list []int, padding int32) ccl.Int4 {
	v := ccl.Int4{padding, padding, padding}
	for i, n := range list {
		v[i] = int32(n)
	}
	return v
}

func (b visitBox) requireVisits(t *testing.T, q *ccl.Queue, times int) {
	t.Helper()
	for i, actual := range cltest.Read(t, q, b.buffer) {
		if expected := uint32(times * (i + 1)); actual != expected {
			require.Equal(t, expected, actual, "element %d of %v", i, b.size)
		}
	}
}

func buildVisitKernel(t *testing.T, ctx *ccl.Context) *ccl.Kernel {
	k, err := cltest.Program(t, ctx, visitSource).Kernel("visit")
	require.NoError(t, err)
	return k
}

func TestSuggestedWorksizesCoverTheWork(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	k := buildVisitKernel(t, ctx)
	for _, size := range [][]int{{1}, {10_007}, {121, 35}, {10, 9, 21}} {
		box := newVisitBox(t, ctx, size...)
		rounded, err := k.SuggestWorksizes(q.Device(), size...)
		require.NoError(t, err)
		for d, global := range rounded.GlobalSize() {
			assert.Less(t, global-size[d], rounded.LocalSize()[d], "%v: a whole group of padding", rounded)
		}
		exact, err := k.SuggestExactWorksizes(q.Device(), size...)
		require.NoError(t, err)
		assert.Equal(t, size, exact.GlobalSize())
		assert.Len(t, exact.LocalSize(), len(size))

		require.NoError(t, k.Launch(q, rounded, box.buffer, ccl.Int4{}, box.size))
		require.NoError(t, k.Launch(q, exact, box.buffer, ccl.Int4{}, box.size))
		box.requireVisits(t, q, 2)
	}

	empty, err := k.SuggestWorksizes(q.Device(), 5, 0)
	require.NoError(t, err)
	assert.Zero(t, empty.GlobalSize()[1])
	assert.NoError(t, k.Launch(q, empty, nil, ccl.Int4{}, ccl.Int4{}))
}

func TestWorksizesKeepTheRequiredGroup(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	k, err := cltest.Program(t, ctx, fixedGroupSource).Kernel("fixed")
	require.NoError(t, err)
	expected := ccl.Range(12, 12).Local(4, 3)

	r, err := k.SuggestWorksizes(q.Device(), 9, 10)
	require.NoError(t, err)
	assert.Equal(t, expected, r)
	r, err = k.TuneWorksizes(q, func(ccl.NDRange) error { return nil }, 9, 10)
	require.NoError(t, err)
	assert.Equal(t, expected, r)
	r, err = k.SuggestExactWorksizes(q.Device(), 12, 12)
	require.NoError(t, err)
	assert.Equal(t, expected, r)

	_, err = k.SuggestExactWorksizes(q.Device(), 9, 10)
	assert.ErrorIs(t, err, clerr.InvalidWorkGroupSize)
	_, err = k.SuggestWorksizes(q.Device(), 12)
	assert.ErrorIs(t, err, clerr.InvalidWorkDimension, "no range of one dimension has groups of 4 by 3")
}

func TestWorksizesRejectInvalidArguments(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	k := buildVisitKernel(t, ctx)
	launch := func(ccl.NDRange) error { return errors.New("not to be called") }
	for _, c := range []struct {
		size     []int
		expected error
	}{
		{nil, clerr.InvalidWorkDimension},
		{[]int{1, 1, 1, 1}, clerr.InvalidWorkDimension},
		{[]int{8, -1}, clerr.InvalidGlobalWorkSize},
		{[]int{math.MaxInt - 2}, clerr.InvalidGlobalWorkSize},
	} {
		_, err := k.SuggestWorksizes(q.Device(), c.size...)
		assert.ErrorIs(t, err, c.expected, c.size)
		_, err = k.TuneWorksizes(q, launch, c.size...)
		assert.ErrorIs(t, err, c.expected, c.size)
	}

	_, err := k.SuggestWorksizes(nil, 8)
	assert.ErrorIs(t, err, clerr.ErrDestroyed)
	_, err = (*ccl.Kernel)(nil).SuggestExactWorksizes(q.Device(), 8)
	assert.ErrorIs(t, err, clerr.ErrDestroyed)
	_, err = k.TuneWorksizes(nil, launch, 8)
	assert.ErrorIs(t, err, clerr.ErrDestroyed)
	_, err = k.TuneExactWorksizes(q, nil, 8)
	assert.ErrorIs(t, err, clerr.ErrArgument)
	_, err = k.TuneWorksizes(q, func(r ccl.NDRange) error { return k.Launch(q, r, 1, 2, 3) }, 8)
	assert.ErrorIs(t, err, clerr.ErrArgument, "every launch is rejected")
}

func TestTheTunerReturnsARangeThatRan(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	k := buildVisitKernel(t, ctx)
	const n = 3 * 128
	for name, tune := range map[string]func(*ccl.Queue, func(ccl.NDRange) error, ...int) (ccl.NDRange, error){
		"rounded": k.TuneWorksizes, "exact": k.TuneExactWorksizes,
	} {
		box, launches, ran := newVisitBox(t, ctx, n), 0, map[string]bool{}
		r, err := tune(q, func(r ccl.NDRange) error {
			if name == "exact" {
				assert.Equal(t, []int{n}, r.GlobalSize())
			}
			if !slices.Contains([]int{32, 64, 128}, r.LocalSize()[0]) {
				return fmt.Errorf("unsupported range %v", r)
			}
			launches++
			ran[r.String()] = true
			return k.Launch(q, r, box.buffer, ccl.Int4{}, box.size)
		}, n)
		require.NoError(t, err, name)
		assert.Contains(t, ran, r.String(), name)
		box.requireVisits(t, q, launches)
	}
}

func TestAKernelMayDeclareMostOfTheLocalMemory(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	words := min(q.Device().LocalMemSize(), 48<<10) * 3 / 4 / 4
	prg := cltest.Program(t, ctx, `kernel void last(global uint *out) {
		local uint evens[WORDS];
		for (int i = get_local_id(0); i < WORDS; i += 8) evens[i] = 2 * i;
		barrier(CLK_LOCAL_MEM_FENCE);
		if (get_local_id(0) == 0) *out = evens[*out];
	}`, fmt.Sprint("-DWORDS=", words))
	out := cltest.Buffer(t, ctx, []uint32{uint32(words - 1)})
	require.NoError(t, prg.Launch("last", q, ccl.Range(8).Local(8), out))
	assert.Equal(t, []uint32{uint32(2 * (words - 1))}, cltest.Read(t, q, out))
}
