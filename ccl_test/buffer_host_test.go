package ccl_test

import (
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/memcheck"
)

// watchRelease returns a channel that is closed when the driver frees m.
func watchRelease(t *testing.T, m interface{ OnRelease(func()) error }) <-chan struct{} {
	t.Helper()
	released := make(chan struct{})
	require.NoError(t, m.OnRelease(func() { close(released) }))
	return released
}

func waitForRelease(t *testing.T, released <-chan struct{}) {
	t.Helper()
	select {
	case <-released:
	case <-time.After(time.Minute):
		t.Fatal("the memory was never released")
	}
}

func assertNotReleased(t *testing.T, released <-chan struct{}) {
	t.Helper()
	select {
	case <-released:
		t.Error("the memory was released too early")
	case <-time.After(20 * time.Millisecond):
	}
}

func TestHostStorageStaysPinnedUntilTheDriverFreesIt(t *testing.T) {
	f := newPlainFixture(t)
	const n = 1 << 16
	pinned := memcheck.PinnedBytes()
	dst, u := cltest.Buffer(t, f.ctx, make([]uint32, n)), f.newUserEvent()
	src, err := ccl.NewBufferUsing(f.ctx, newScrambledWords(n))
	require.NoError(t, err)
	released := watchRelease(t, src)
	copied := f.requireEvent(src.EnqueueCopyTo(f.q, dst, u.Event()))
	src.Destroy()
	for range 4 {
		runtime.GC()
		runtime.KeepAlive(slices.Repeat([]uint32{7}, n))
	}
	assertNotReleased(t, released)
	assert.Equal(t, pinned+4*n, memcheck.PinnedBytes())

	require.NoError(t, u.Complete())
	require.NoError(t, copied.Wait())
	assert.Equal(t, newScrambledWords(n), cltest.Read(t, f.q, dst))
	waitForRelease(t, released)
	assert.Eventually(t, func() bool { return memcheck.PinnedBytes() == pinned }, time.Minute, time.Millisecond)
}

func TestHostStorageMustBeAlignedForItsParameter(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	p := cltest.Program(t, ctx, `
		kernel void wide(global float4* x) { x[0] *= 2; }
		kernel void narrow(global float* x) { x[0] += 1; }`)
	for _, start := range []int{0, 1} {
		data, err := ccl.AlignedSlice[float32](5)
		require.NoError(t, err)
		copy(data[start:], []float32{1, 2, 3, 4})
		x, err := ccl.NewBufferUsing(ctx, data[start:start+4])
		require.NoError(t, p.Launch("narrow", q, ccl.Range(1), cltest.DestroyOnCleanup(t, x, err)))
		expected := []float32{2, 2, 3, 4}
		if err := p.Launch("wide", q, ccl.Range(1), x); start == 0 {
			require.NoError(t, err)
			expected = []float32{4, 4, 6, 8}
		} else {
			assertRejected(t, err, "not aligned to 16 bytes", "AlignedSlice")
			raw, err := ccl.NewBufferAs[byte](x)
			assertRejected(t, p.Launch("wide", q, ccl.Range(1), cltest.DestroyOnCleanup(t, raw, err)), "not aligned")
		}
		m := mapRegion(t, q, x, ccl.MapRead)
		assert.Equal(t, expected, m.Data())
		assert.Same(t, &data[start], &m.Data()[0], "a mapping is the storage itself")
		require.NoError(t, m.Unmap())
	}
}

func TestHostStorageAcceptsEmptySliceAndRejectsAllocHostPtr(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	empty, err := ccl.NewBufferUsing[float32](ctx, nil)
	assert.Empty(t, cltest.Read(t, q, cltest.DestroyOnCleanup(t, empty, err)))
	_, err = ccl.NewBufferUsing(ctx, []float32{1}, ccl.AllocHostPtr)
	assertRejected(t, err, "AllocHostPtr")
}

func TestAlignedSliceIsPageAligned(t *testing.T) {
	t.Parallel()
	for _, n := range []int{1, 3, 341, 342, 100_000} {
		data, err := ccl.AlignedSlice[[3]float32](n)
		require.NoError(t, err)
		assert.Equal(t, make([][3]float32, n), data)
		assert.Zero(t, memview.Address(memview.Bytes(data))%4096)
	}
	empty, err := ccl.AlignedSlice[byte](0)
	require.NoError(t, err)
	assert.Empty(t, empty)
	for _, n := range []int{-1, math.MaxInt / 4, math.MaxInt} {
		_, err = ccl.AlignedSlice[float64](n)
		assertRejected(t, err, "out of range")
	}
	_, err = ccl.AlignedSlice[*int32](1)
	assert.ErrorIs(t, err, clerr.ErrArgument)
}

// NVIDIA's driver uses the pages of host storage after its destructors have run.
func TestHostStorageIsHeldUntilTheReleaseReturns(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	storage, err := ccl.AlignedSlice[byte](1 << 16)
	require.NoError(t, err)
	pinned := memcheck.PinnedBytes()
	x, err := ccl.NewBufferUsing(ctx, storage)
	require.NoError(t, err)
	released, destructed := watchRelease(t, x), make(chan struct{})
	require.NoError(t, cl.SetMemDestructor(x.Handle(), func() { close(destructed) }))

	defer cl.Intercept(func(c *cl.Call) {
		if c.Do(); c.Func.Name == "clReleaseMemObject" {
			<-destructed
			assertNotReleased(t, released)
			assert.Equal(t, pinned+int64(len(storage)), memcheck.PinnedBytes())
		}
	})()
	x.Destroy()
	waitForRelease(t, released)
}

func TestOnReleaseWaitsForTheLastReferenceAndMayUseTheLibrary(t *testing.T) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	x, err := ccl.NewBuffer[uint32](ctx, 4)
	require.NoError(t, err)
	assertRejected(t, x.OnRelease(nil), "nil")
	subBuffer, err := ccl.NewSubBuffer(x, 0, 2)
	require.NoError(t, err)
	released, output, written := watchRelease(t, x), cltest.Buffer(t, ctx, []uint32{0}), make(chan struct{})
	require.NoError(t, x.OnRelease(func() {
		assert.NoError(t, output.Write(q, []uint32{5}))
		close(written)
	}))
	x.Destroy()
	assertNotReleased(t, released)
	subBuffer.Destroy()
	waitForRelease(t, released)
	waitForRelease(t, written)
	assert.Equal(t, []uint32{5}, cltest.Read(t, q, output))

	img, err := ccl.NewImage[uint32](ctx, rgbaUInt8, ccl.Image2D.Of(2, 2))
	require.NoError(t, err)
	released = watchRelease(t, img)
	require.NoError(t, img.Fill(q, 1))
	assertNotReleased(t, released)
	img.Destroy()
	waitForRelease(t, released)
}
