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

func TestViewsMoveOnlyTheirOwnElements(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	x := cltest.Buffer(t, ctx, make([]int16, 10))
	require.NoError(t, x.Write(q, []int16{1, 2}))
	require.NoError(t, x.Slice(2, 8).Slice(1, 4).Write(q, []int16{4, 5}))
	require.NoError(t, x.Slice(5, 7).Fill(q, -1))
	require.NoError(t, x.Slice(0, 2).CopyTo(q, x.Slice(7, 10)))
	assert.Equal(t, []int16{1, 2, 0, 4, 5, -1, -1, 1, 2, 0}, cltest.Read(t, q, x))
	assert.Equal(t, []int16{5, -1}, cltest.Read(t, q, x.Slice(4, 6)))
}

func TestTransfersOutsideABufferAreRejectedAndChangeNothing(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	_, other := cltest.Setup(t)
	x, small := cltest.Buffer(t, ctx, []int32{1, 2, 3, 4}), cltest.Buffer(t, ctx, []int32{0})
	for expected, err := range map[string]error{
		"len(src) 5 exceeds buffer length 4":      x.Write(q, make([]int32, 5)),
		"len(dst) 3 exceeds view length 2":        x.Slice(1, 3).Read(q, make([]int32, 3)),
		"source length 4 exceeds buffer length 1": x.CopyTo(q, small),
		"[-1:2] are out of range for length 4":    x.Slice(-1, 2).Fill(q, 0),
		"[3:2] are out of range for length 4":     x.Slice(3, 2).Write(q, nil),
		"[0:5] are out of range for length 4":     small.CopyTo(q, x.Slice(0, 5).Slice(0, 0)),
		"destination [1:3] overlaps source [0:2]": x.Slice(0, 2).CopyTo(q, x.Slice(1, 3)),
		"buffer belongs to another context":       x.Fill(other, 0),
	} {
		assert.ErrorIs(t, err, clerr.ErrArgument, expected)
		assert.ErrorContains(t, err, expected)
	}
	assert.Equal(t, []int32{1, 2, 3, 4}, cltest.Read(t, q, x))
}

func checkFillLengths[T comparable](t *testing.T, q *ccl.Queue, value T) {
	t.Helper()
	for _, n := range []int{1, 2, 37} {
		checkFill(t, q, n, value)
	}
}

// checkFill fills n elements inside a buffer, and checks those around them too.
func checkFill[T comparable](t *testing.T, q *ccl.Queue, n int, value T, flags ...ccl.MemFlag) {
	t.Helper()
	expected := make([]T, n+4)
	x, err := ccl.NewBufferFrom(q.Context(), expected, flags...)
	cltest.DestroyOnCleanup(t, x, err)
	for i := range n {
		expected[3+i] = value
	}
	require.NoError(t, x.Slice(3, 3+n).Fill(q, value))
	assert.Equal(t, expected, cltest.Read(t, q, x), "%d of %T", n, value)
}

func TestFillAcceptsElementsOfAnySize(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		count := cltest.Make(300, func(i int) byte { return byte(i%251 + 1) })
		checkFillLengths(t, f.q, int8(-3))
		checkFillLengths(t, f.q, 2.5)
		checkFillLengths(t, f.q, [3]byte(count))
		checkFillLengths(t, f.q, [3]float32{1, 2, 3})
		checkFillLengths(t, f.q, [3]float32{7, 7, 7})
		checkFillLengths(t, f.q, [128]byte(count))
		checkFillLengths(t, f.q, [256]byte(count))
		checkFillLengths(t, f.q, [300]byte(count))
	})
}

func TestALongFillOfAnOddSizeNeedsNoChainOfCopies(t *testing.T) {
	_, q := cltest.Setup(t, ccl.Profiling())
	copies := countDriverCalls(t, "clEnqueueCopyBuffer")
	const n = 3001
	words := cltest.Make(17, func(i int) uint32 { return uint32(i+1) * 0x01020304 })
	checkFill(t, q, n, [3]uint32(words))
	checkFill(t, q, n, [15]uint32(words))
	checkFill(t, q, n, [6]int16{1, 2, 3, 4, 5, 6})
	assert.Zero(t, copies.Load())
	history, _, err := q.History()
	require.NoError(t, err)
	names := map[string]int{}
	for _, command := range history {
		names[command.Name]++
	}
	assert.Equal(t, map[string]int{"FILL_BUFFER": 3, "READ_BUFFER": 3}, names)

	// Sizes and flags that the kernel does not support fall back to copies.
	checkFill(t, q, n, [17]uint32(words))
	checkFill(t, q, n, [3]int16{1, 2, 3})
	assert.NotZero(t, copies.Swap(0))
	checkFill(t, q, n, [3]uint32(words), ccl.ReadOnly)
	assert.NotZero(t, copies.Load())
}

func TestInvalidBufferRequestsReportValueAndLimit(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	_, err := ccl.NewBuffer[float32](ctx, -1)
	assert.ErrorIs(t, err, clerr.InvalidBufferSize)
	assert.ErrorContains(t, err, "-1")
	for _, n := range []int{q.Device().MaxAllocSize()/4 + 1, 1 << 38, math.MaxInt/4 + 1, math.MaxInt} {
		_, err = ccl.NewBuffer[float32](ctx, n)
		assert.ErrorIs(t, err, clerr.ErrOutOfMemory)
		assert.ErrorContains(t, err, "elements of 4 bytes exceed the limit")
	}
	_, err = ccl.NewBuffer[int](ctx, 1)
	assert.ErrorContains(t, err, "int32")
	_, err = ccl.NewBuffer[*float32](ctx, 1)
	assert.ErrorIs(t, err, clerr.ErrArgument)
	_, err = ccl.NewBuffer[float32](ctx, 1, ccl.ReadOnly, ccl.WriteOnly)
	assert.ErrorContains(t, err, "flags WriteOnly|ReadOnly are mutually exclusive")
}

func TestEmptyCommandsSucceedAndPreserveOrder(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		empty := cltest.Buffer(t, f.ctx, []int32{})
		require.NoError(t, empty.Write(f.q, nil))
		require.NoError(t, empty.Fill(f.q, 1))
		require.NoError(t, empty.CopyTo(f.q, empty))
		require.NoError(t, f.program.Launch("add", f.q, ccl.Range(0), empty, empty, empty, 0))
		assert.Empty(t, cltest.Read(t, f.q, empty))

		x := cltest.Buffer(t, f.ctx, []uint32{1})
		busy := f.enqueue(nil, "spin", x, spinRounds)
		emptyEvent := f.requireEvent(f.program.Enqueue("add", f.q, ccl.Range(4, 0), ccl.Events{busy}, empty, empty, empty, 0))
		actual := []uint32{0}
		require.NoError(t, f.requireEvent(x.EnqueueRead(cltest.Queue(t, f.ctx), actual, emptyEvent)).Wait())
		assert.Equal(t, []uint32{computeExpectedSpin(1, spinRounds)}, actual)
	})
}
