package ccl_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/memcheck"
)

func createPinnedWords(t *testing.T, ctx *ccl.Context, n int) *ccl.Pinned[uint32] {
	t.Helper()
	p, err := ccl.NewPinned[uint32](ctx, n)
	return cltest.DestroyOnCleanup(t, p, err)
}

func TestPinnedSlicesWorkInTransfers(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	data := newScrambledWords(1001)
	in, out, b := createPinnedWords(t, ctx, 1001), createPinnedWords(t, ctx, 1003), cltest.Buffer(t, ctx, make([]uint32, 1001))
	assert.Equal(t, 1001, in.Len())
	assert.Equal(t, 1001, cap(in.Data()), "append must not reach beyond it")
	copy(in.Data(), data)

	_, err := b.EnqueueWrite(q, in.Data())
	require.NoError(t, err)
	e, err := b.EnqueueRead(q, out.Data()[1:1002])
	require.NoError(t, err)
	require.NoError(t, e.Wait())
	assert.Equal(t, slices.Concat([]uint32{0}, data, []uint32{0}), out.Data())
	assert.Equal(t, []ccl.Mem{b}, ctx.MemObjects())
}

func TestNewPinnedRejectsInvalidArguments(t *testing.T) {
	t.Parallel()
	ctx := memcheck.Context(t)
	_, err := ccl.NewPinned[uint32](nil, 1)
	assert.ErrorIs(t, err, clerr.ErrDestroyed)
	_, err = ccl.NewPinned[uint32](ctx, -1)
	assert.ErrorIs(t, err, clerr.InvalidBufferSize)
	_, err = ccl.NewPinned[byte](ctx, ctx.Devices()[0].MaxAllocSize()+1)
	assert.ErrorIs(t, err, clerr.ErrOutOfMemory)
	_, err = ccl.NewPinned[string](ctx, 1)
	assert.ErrorIs(t, err, clerr.ErrArgument)
	assert.Empty(t, createPinnedWords(t, ctx, 0).Data())
	assert.Nil(t, (*ccl.Pinned[uint32])(nil).Data())
	assert.Nil(t, new(ccl.Pinned[uint32]).Data())
}

//cclvet:ignore tests use after release
func TestPinnedMemoryStaysValidDuringATransfer(t *testing.T) {
	// A separate context, which has no incomplete user event that would defer the release.
	ctx, data := cltest.NewUncheckedContext(t), newScrambledWords(100_000)
	_, q := cltest.Setup(t)
	p, err := ccl.NewPinned[uint32](ctx, len(data))
	require.NoError(t, err)
	copy(p.Data(), data)
	var unmapped atomic.Bool
	defer cl.Intercept(func(call *cl.Call) {
		unmapped.CompareAndSwap(false, call.Func.Name == "clEnqueueUnmapMemObject")
		call.Do()
	})()

	src := p.Data()[16:]
	userEvent, b := newUserEvent(t, q.Context()), cltest.Buffer(t, q.Context(), make([]uint32, len(src)))
	_, err = b.EnqueueWrite(q, src, userEvent.Event())
	require.NoError(t, err)
	p.Destroy()
	assert.Zero(t, cap(p.Data()))
	scope := registry.EntryOf(ctx).Scope()
	timeoutCtx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	require.Error(t, registry.WaitForReleases(timeoutCtx, scope))
	require.False(t, unmapped.Load())

	assert.ErrorIs(t, b.Write(q, src), clerr.ErrDestroyed)
	require.NoError(t, userEvent.Complete())
	assert.True(t, slices.Equal(data[16:], cltest.Read(t, q, b)))
	require.NoError(t, registry.WaitForReleases(t.Context(), scope))
	assert.True(t, unmapped.Load())
}

func TestPinnedSliceIsTrackedAndSurvivesDestroyAll(t *testing.T) {
	cltest.Serial(t)
	before := memcheck.IgnoreCurrent()
	ctx, err := ccl.NewContext()
	require.NoError(t, err)
	p, err := ccl.NewPinned[uint32](ctx, 100_000)
	require.NoError(t, err)
	data := p.Data()
	data[99_999] = 7

	ctx.DestroyAll()
	assert.EqualValues(t, 7, data[99_999])
	assert.ErrorContains(t, memcheck.Check(before), "pinned slice")
	p.Destroy()
}

func TestABufferHoldsThePinnedSliceThatItUses(t *testing.T) {
	_, q := cltest.Setup(t)
	for _, owner := range []*ccl.Context{q.Context(), cltest.NewUncheckedContext(t)} {
		p, err := ccl.NewPinned[int32](owner, 3)
		require.NoError(t, err)
		copy(p.Data(), []int32{1, 2, 3})
		x, err := ccl.NewBufferUsing(q.Context(), p.Data())
		require.NoError(t, err)
		p.Destroy()
		assert.Equal(t, 1, p.RefCount())

		m, y := mapRegion(t, q, x, ccl.MapRead), cltest.Buffer(t, q.Context(), make([]int32, 3))
		require.NoError(t, y.Write(q, m.Data()))
		require.NoError(t, m.Unmap())
		assert.Equal(t, []int32{1, 2, 3}, cltest.Read(t, q, y))
		x.Destroy()
		assert.Zero(t, p.RefCount())
	}
}
