package ccl_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

func createPool(t *testing.T, q *ccl.Queue) *ccl.Pool {
	t.Helper()
	p, err := ccl.NewPool(q)
	return cltest.DestroyOnCleanup(t, p, err)
}

// setUpPoolTest returns a pool whose memory is recycled, which red zones would prevent.
func setUpPoolTest(t *testing.T, options ...ccl.QueueOption) (*ccl.Context, *ccl.Queue, *ccl.Pool) {
	t.Helper()
	ctx := cltest.NewUncheckedContext(t)
	q := cltest.Queue(t, ctx, options...)
	return ctx, q, createPool(t, q)
}

// createPooledWords returns a buffer for the caller to destroy.
func createPooledWords(t *testing.T, p *ccl.Pool, n int) *ccl.Buffer[uint32] {
	t.Helper()
	b, err := ccl.NewPooledBuffer[uint32](p, n)
	require.NoError(t, err)
	return b
}

//cclvet:ignore tests use after release
func TestPoolRecyclesMemoryButNotWrappers(t *testing.T) {
	ctx, q, p := setUpPoolTest(t)
	first := createPooledWords(t, p, 1000)
	handle := first.Handle()
	first.Destroy()

	second, err := ccl.NewPooledBuffer[byte](p, 4001)
	cltest.DestroyOnCleanup(t, second, err)
	assert.Equal(t, handle, second.Handle())
	assert.Equal(t, 4001, second.Len())
	assert.Equal(t, []ccl.Mem{second}, ctx.MemObjects())
	assert.ErrorIs(t, first.Fill(q, 1), clerr.ErrDestroyed)
	assert.ErrorIs(t, second.Write(q, make([]byte, 4002)), clerr.InvalidValue, "the rest of the size class is inaccessible")
}

func TestPoolStatsAreTheSameWithRedZones(t *testing.T) {
	for name, ctx := range map[string]*ccl.Context{"plain": cltest.NewUncheckedContext(t), "red zones": memcheck.Context(t)} {
		t.Run(name, func(t *testing.T) {
			p := createPool(t, cltest.Queue(t, ctx))
			limit := p.Queue().Device().GlobalMemSize() / 4
			small, large := createPooledWords(t, p, 1000), createPooledWords(t, p, 2048)
			small.Destroy()
			assert.Equal(t, ccl.PoolStats{InUse: 8192, Idle: 4096, Peak: 12288, Limit: limit, Misses: 2}, p.Stats())
			createPooledWords(t, p, 1024).Destroy()
			large.Destroy()
			assert.Equal(t, ccl.PoolStats{Idle: 12288, Peak: 12288, Limit: limit, Hits: 1, Misses: 2}, p.Stats())

			require.NoError(t, p.SetLimit(10000))
			assert.Equal(t, 8192, p.Stats().Idle, "the oldest idle block is evicted")
			createPooledWords(t, p, 4096).Destroy()
			assert.Equal(t, 8192, p.Stats().Idle, "a block above the limit evicts nothing")
			createPooledWords(t, p, 1024).Destroy()
			assert.Equal(t, 4096, p.Stats().Idle)
			require.NoError(t, p.Trim())
			assert.Zero(t, p.Stats().Idle)
		})
	}
}

func TestPoolRejectsInvalidArguments(t *testing.T) {
	t.Parallel()
	_, q := cltest.Setup(t)
	p := createPool(t, q)
	destroyed, err := ccl.NewPool(q)
	require.NoError(t, err)
	destroyed.Destroy()

	_, err = ccl.NewPool(nil)
	assert.ErrorIs(t, err, clerr.ErrDestroyed)
	for _, invalid := range []*ccl.Pool{nil, {}, destroyed} {
		_, err = ccl.NewPooledBuffer[uint32](invalid, 1)
		assert.ErrorIs(t, err, clerr.ErrDestroyed)
		assert.ErrorIs(t, invalid.Trim(), clerr.ErrDestroyed)
		assert.ErrorIs(t, invalid.SetLimit(1), clerr.ErrDestroyed)
		assert.Zero(t, invalid.Stats().Idle)
	}
	_, err = ccl.NewPooledBuffer[uint32](p, -1)
	assert.ErrorIs(t, err, clerr.InvalidBufferSize)
	_, err = ccl.NewPooledBuffer[byte](p, q.Device().MaxAllocSize()+1)
	assert.ErrorIs(t, err, clerr.ErrOutOfMemory)
	_, err = ccl.NewPooledBuffer[*int32](p, 1)
	assert.ErrorIs(t, err, clerr.ErrArgument)
	assert.ErrorIs(t, p.SetLimit(-1), clerr.ErrArgument)

	empty := createPooledWords(t, p, 0)
	defer empty.Destroy()
	assert.Empty(t, cltest.Read(t, q, empty))
	_, foreign := cltest.Setup(t)
	assert.ErrorIs(t, empty.Fill(foreign, 1), clerr.InvalidContext)
}

func TestPooledBufferOutlivesItsPoolAndQueue(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	q, err := ccl.NewQueue(ctx)
	require.NoError(t, err)
	p, err := ccl.NewPool(q)
	require.NoError(t, err)
	b := createPooledWords(t, p, 3)
	p.Destroy()
	q.Destroy()

	other := cltest.Queue(t, ctx)
	require.NoError(t, b.Fill(other, 7))
	assert.Equal(t, []uint32{7, 7, 7}, cltest.Read(t, other, b))
	b.Destroy()
	assert.Zero(t, p.RefCount()+q.RefCount())
}

func TestPoolWaitsForSubBuffersAndMappings(t *testing.T) {
	_, q, p := setUpPoolTest(t)
	b := createPooledWords(t, p, 4096)
	lo := b.SubBufferAlignment()
	subBuffer, err := ccl.NewSubBuffer(b, lo, lo+2)
	require.NoError(t, err)
	require.NoError(t, b.Slice(lo, lo+2).Write(q, []uint32{5, 6}))
	b.Destroy()
	mapping, err := subBuffer.Map(q, ccl.MapRead)
	require.NoError(t, err)
	subBuffer.Destroy()

	assert.Zero(t, p.Stats().Idle)
	assert.Equal(t, []uint32{5, 6}, mapping.Data())
	require.NoError(t, mapping.Unmap())
	assert.Equal(t, 4*4096, p.Stats().Idle)
}

func TestPooledBufferRunsItsReleaseCallback(t *testing.T) {
	_, q, p := setUpPoolTest(t)
	b, released := createPooledWords(t, p, 100), make(chan struct{})
	require.NoError(t, b.OnRelease(func() { close(released) }))
	require.NoError(t, b.Fill(q, 1))
	b.Destroy()
	<-released
	assert.Zero(t, p.Stats().InUse+p.Stats().Idle)
}

func TestPooledBuffersArePoisonedEachTime(t *testing.T) {
	t.Parallel()
	_, q := cltest.Setup(t)
	p := createPool(t, q)
	for range 2 {
		b := createPooledWords(t, p, 5)
		assert.Equal(t, slices.Repeat([]uint32{0x7B7B7B7B}, 5), cltest.Read(t, q, b))
		require.NoError(t, b.Fill(q, 1))
		b.Destroy()
	}
	assert.Equal(t, 1, p.Stats().Hits)
}

// Memory exhaustion is simulated by failing one function until some memory is released.
func TestAllocationFailureTrimsPoolsAndRetries(t *testing.T) {
	type fixture struct {
		p *ccl.Pool
		b *ccl.Buffer[uint32]
	}
	for name, c := range map[string]struct {
		failingFunction string
		call            func(f fixture) error
	}{
		"pooled buffer": {"clCreateBuffer", func(f fixture) error {
			b, err := ccl.NewPooledBuffer[uint32](f.p, 5000)
			b.Destroy()
			return err
		}},
		"ordinary buffer": {"clCreateBuffer", func(f fixture) error {
			b, err := ccl.NewBuffer[uint32](f.b.Context(), 5000)
			b.Destroy()
			return err
		}},
		"image": {"clCreateImage", func(f fixture) error {
			img, err := ccl.NewImage[ccl.UChar4](f.b.Context(), ccl.ImageFormat{Order: ccl.OrderRGBA, Type: ccl.ChannelUNorm8}, ccl.Image2D.Of(4, 4))
			img.Destroy()
			return err
		}},
		"pinned slice": {"clCreateBuffer", func(f fixture) error {
			p, err := ccl.NewPinned[uint32](f.b.Context(), 5000)
			p.Destroy()
			return err
		}},
		"first use":          {"clEnqueueFillBuffer", func(f fixture) error { return f.b.Fill(f.p.Queue(), 1) }},
		"blocking first use": {"clEnqueueWriteBuffer", func(f fixture) error { return f.b.Write(f.p.Queue(), []uint32{1}) }},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, _, p := setUpPoolTest(t)
			otherPool, f := createPool(t, cltest.Queue(t, ctx)), fixture{p, cltest.DestroyOnCleanup(t, createPooledWords(t, p, 1), nil)}
			full := true
			defer cl.Intercept(func(call *cl.Call) {
				if full = full && call.Func.Name != "clReleaseMemObject"; full && call.Func.Name == c.failingFunction {
					call.Status = clerr.MemObjectAllocationFailure
				} else {
					call.Do()
				}
			})()
			assert.ErrorIs(t, c.call(f), clerr.ErrOutOfMemory, "with nothing to trim")

			full = false
			createPooledWords(t, otherPool, 100).Destroy()
			full = true
			assert.NoError(t, c.call(f))
			assert.Zero(t, otherPool.Stats().Idle)
		})
	}
}
