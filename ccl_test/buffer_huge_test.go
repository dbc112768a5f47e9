package ccl_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
)

// createHugeBuffer returns a buffer of more than 2^31 bytes and, on a GPU with enough memory, more
// than 2^32 words.
func createHugeBuffer[T any](t *testing.T, q *ccl.Queue) *ccl.Buffer[T] {
	size, limit := 1<<31+4008, q.Device().MaxAllocSize()
	if limit < size {
		t.Skipf("the device's largest buffer has %d bytes", limit)
	}
	if q.Device().Type() == ccl.TypeGPU {
		size = min(limit, 1<<34+1<<30+4008)
	}
	b, err := ccl.NewBuffer[T](q.Context(), size/memview.SizeOf[T]())
	return cltest.DestroyOnCleanup(t, b, err)
}

// assertSampledElementsEqual checks both ends of v, and around each power of two.
func assertSampledElementsEqual[T any](t *testing.T, q *ccl.Queue, v ccl.View[T], expected T) {
	t.Helper()
	for at := 1; at < 2*v.Len(); at *= 2 {
		from, to := max(min(at, v.Len())-2, 0), min(at+2, v.Len())
		require.Equal(t, slices.Repeat([]T{expected}, to-from), cltest.Read(t, q, v.Slice(from, to)), "at %d", from)
	}
}

func checkHugeFills[T any](t *testing.T, poison, first, second T) {
	_, q := cltest.Setup(t)
	builds := 0
	defer cl.Intercept(func(call *cl.Call) {
		if call.Func.Name == "clBuildProgram" {
			builds++
		}
		if call.Func.Name == "clEnqueueFillBuffer" {
			patternSize, offset, size := call.Args[3], call.Args[4], call.Args[5]
			assert.Less(t, (offset+size)/patternSize, uintptr(1<<31), "NVIDIA's driver would lose the context")
		}
		call.Do()
	})()
	b := createHugeBuffer[T](t, q)
	n := b.Len()
	assertSampledElementsEqual(t, q, b.View(), poison)
	require.NoError(t, b.Fill(q, first))
	assertSampledElementsEqual(t, q, b.View(), first)
	assert.Zero(t, builds, "a whole buffer needs no kernel")

	for _, from := range []int{n - 2, n - 900, min(1<<30-1, n/2)} {
		require.NoError(t, b.Slice(from, n-1).Fill(q, second))
		assertSampledElementsEqual(t, q, b.Slice(0, from), first)
		assertSampledElementsEqual(t, q, b.Slice(from, n-1), second)
		assertSampledElementsEqual(t, q, b.Slice(n-1, n), first)
	}
}

func TestFillsReachTheEndOfAHugeBuffer(t *testing.T) {
	t.Run("bytes", func(t *testing.T) { checkHugeFills[byte](t, 0x7B, 1, 2) })
	t.Run("words", func(t *testing.T) { checkHugeFills[uint32](t, 0x7B7B7B7B, 0x01020304, 0x05060708) })
	t.Run("odd values", func(t *testing.T) {
		checkHugeFills(t, [3]byte{0x7B, 0x7B, 0x7B}, [3]byte{1, 2, 3}, [3]byte{4, 5, 6})
	})
}

func TestAFillAtTheEndOfAHugeBufferDoesNotWait(t *testing.T) {
	_, q := cltest.Setup(t)
	b := createHugeBuffer[byte](t, q)
	end := b.Slice(b.Len()-9, b.Len())
	waits := countDriverCalls(t, "clFinish")
	require.NoError(t, end.Fill(q, 1))
	assert.Zero(t, waits.Load())
	assertSampledElementsEqual(t, q, end, 1)
}

func TestASubBufferAtTheEndOfAHugeBufferCanBeFilled(t *testing.T) {
	_, q := cltest.Setup(t)
	b := createHugeBuffer[byte](t, q)
	origin := (b.Len() - 9) / b.SubBufferAlignment() * b.SubBufferAlignment()
	sub, err := ccl.NewSubBuffer(b, origin, origin+9)
	require.NoError(t, cltest.DestroyOnCleanup(t, sub, err).Fill(q, 1))
	assertSampledElementsEqual(t, q, b.Slice(0, origin), 0x7B)
	assertSampledElementsEqual(t, q, b.Slice(origin, origin+9), 1)
}

func TestTransfersReachTheEndOfAHugeBuffer(t *testing.T) {
	_, q := cltest.Setup(t)
	b := createHugeBuffer[byte](t, q)
	n := b.Len()
	end := b.Slice(n-8, n)
	require.NoError(t, end.Write(q, []byte{1, 2, 3, 4, 5, 6, 7, 8}))
	require.NoError(t, b.Slice(n-2, n).CopyTo(q, b.Slice(n-8, n-6)))
	require.NoError(t, end.WriteRect(q, ccl.Rect(1, 2).At(2).In(4), []byte{30, 70}, ccl.Rect(1, 2)))
	require.NoError(t, end.CopyRectTo(q, ccl.Rect(1, 2).In(4), b.Slice(n-16, n-8), ccl.Rect(1, 2).At(3).In(4)))
	assert.Equal(t, []byte{0x7B, 0x7B, 0x7B, 7, 0x7B, 0x7B, 0x7B, 5, 7, 8, 30, 4, 5, 6, 70, 8}, cltest.Read(t, q, b.Slice(n-16, n)))

	// Rows that lie far apart.
	require.NoError(t, b.Slice(0, 1).Write(q, []byte{9}))
	column := make([]byte, 2)
	require.NoError(t, b.ReadRect(q, ccl.Rect(1, 2).In(n-1), column, ccl.Rect(1, 2)))
	assert.Equal(t, []byte{9, 8}, column)

	m, err := end.Map(q, ccl.MapRead)
	require.NoError(t, err)
	assert.Equal(t, []byte{7, 8, 30, 4, 5, 6, 70, 8}, m.Data())
	require.NoError(t, m.Unmap())
}
