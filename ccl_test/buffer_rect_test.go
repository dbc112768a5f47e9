package ccl_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
)

// hostBox is an independent model of a box: a size, at a position, in an array.
type hostBox struct{ size, origin, arraySize [3]int }

func (b hostBox) toBox() ccl.Box {
	return ccl.Rect(b.size[:]...).At(b.origin[:]...).In(b.arraySize[:]...)
}

// listIndexes lists the box's elements in the array, row by row.
func (b hostBox) listIndexes() (list []int) {
	for z := range b.size[2] {
		for y := range b.size[1] {
			for x := range b.size[0] {
				list = append(list, b.origin[0]+x+b.arraySize[0]*(b.origin[1]+y+b.arraySize[1]*(b.origin[2]+z)))
			}
		}
	}
	return list
}

func (b hostBox) getEndIndex() int { return slices.Max(b.listIndexes()) + 1 }

func gatherAt[T any](array []T, indexes []int) []T {
	return cltest.Make(len(indexes), func(i int) T { return array[indexes[i]] })
}

func scatterAt[T any](array []T, indexes []int, values []T) {
	for i, index := range indexes {
		array[index] = values[i]
	}
}

func drawSize(t *rapid.T) (size [3]int) {
	return [3]int(rapid.SliceOfN(rapid.IntRange(1, 3), 3, 3).Draw(t, "size"))
}

// drawBox places a box of that size in an array of at most 6 by 6 by 6.
func drawBox(t *rapid.T, size [3]int) hostBox {
	b := hostBox{size: size}
	for i := range size {
		b.arraySize[i] = rapid.IntRange(size[i], 6).Draw(t, "array")
		b.origin[i] = rapid.IntRange(0, b.arraySize[i]-size[i]).Draw(t, "origin")
	}
	return b
}

// newTriples returns 6-byte elements, which expose any confusion of bytes with elements.
func newTriples(n int, tag int16) [][3]int16 {
	return cltest.Make(n, func(i int) [3]int16 { return [3]int16{tag, int16(i), int16(-i)} })
}

func TestRectTransfersMoveExactlyTheirBoxes(t *testing.T) {
	t.Parallel()
	checkRectTransfers(t)
}

func TestRejectedRectTransfersAreIssuedRowByRow(t *testing.T) {
	rejectedFunctions := map[string]bool{}
	var mu sync.Mutex
	defer cl.Intercept(func(call *cl.Call) {
		if !strings.HasSuffix(call.Func.Name, "BufferRect") {
			call.Do()
			return
		}
		mu.Lock()
		defer mu.Unlock()
		rejectedFunctions[call.Func.Name], call.Status = true, clerr.InvalidValue
	})()
	checkRectTransfers(t)
	assert.Len(t, rejectedFunctions, 3)
}

// rejectRectTransfers makes the next n rectangular reads and writes fail. It
// counts the single-row reads, and fails those after the first maxRows.
func rejectRectTransfers(t *testing.T, n, maxRows int64) (rowCount *atomic.Int64) {
	var rectCallCount atomic.Int64
	rowCount = new(atomic.Int64)
	t.Cleanup(cl.Intercept(func(call *cl.Call) {
		switch name := call.Func.Name; {
		case strings.HasSuffix(name, "BufferRect") && rectCallCount.Add(1) <= n:
			call.Status = clerr.InvalidValue
		case strings.HasSuffix(name, "ReadBuffer") && rowCount.Add(1) > maxRows:
			call.Status = clerr.InvalidOperation
		default:
			call.Do()
		}
	}))
	return rowCount
}

func TestOnlyLastPlaneOfRejectedBoxIsIssuedRowByRow(t *testing.T) {
	for expectedRowCount, size := range map[int64][3]int{1: {3, 5, 1}, 5: {3, 5, 4}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			ctx, q := cltest.Setup(t)
			from, all := hostBox{size: size, origin: [3]int{1, 1, 1}, arraySize: [3]int{8, 8, 8}}, newTriples(8*8*8, 1)
			x, actual := cltest.Buffer(t, ctx, all), make([][3]int16, len(from.listIndexes()))
			rowCount := rejectRectTransfers(t, 1, math.MaxInt64)
			require.NoError(t, x.ReadRect(q, from.toBox(), actual, ccl.Rect(size[:]...)))
			assert.Equal(t, gatherAt(all, from.listIndexes()), actual)
			assert.Equal(t, expectedRowCount, rowCount.Load())
		})
	}
}

// A driver may reject a plane whose slice pitch extends past the end of the buffer.
func TestRetryOfARejectedPlaneHasTheSlicePitchOfItsOwnRows(t *testing.T) {
	ctx, q := cltest.Setup(t)
	x, rowCount := cltest.Buffer(t, ctx, make([]byte, 8*8)), 0
	const slicePitch = 7 // index in call.Args
	defer cl.Intercept(func(call *cl.Call) {
		if call.Func.Name == "clEnqueueReadBuffer" {
			rowCount++
		} else if call.Func.Name == "clEnqueueReadBufferRect" && 4*8+4+int(call.Args[slicePitch]) > x.Size() {
			call.Status = clerr.InvalidValue
			return
		}
		call.Do()
	})()
	require.NoError(t, x.ReadRect(q, ccl.Rect(4, 4).At(4, 4).In(8), make([]byte, 4*4), ccl.Rect(4, 4)))
	assert.Equal(t, 1, rowCount)
}

func TestARejectedBoxDoesNotHideAnEarlierFailure(t *testing.T) {
	ctx, q := cltest.Setup(t)
	x, tile := cltest.Buffer(t, ctx, make([]int32, 4)), ccl.Rect(2, 2)
	u, err := ccl.NewUserEvent(ctx)
	cltest.DestroyOnCleanup(t, u, err)
	_, err = x.EnqueueFill(q, 1, u.Event())
	require.NoError(t, errors.Join(err, u.Fail()))
	require.NoError(t, x.Fill(q, 2)) // after it, a read is the driver's blocking call again
	rejectRectTransfers(t, 2, math.MaxInt64)
	assert.ErrorIs(t, x.ReadRect(q, tile, make([]int32, 4), tile), errDependencyFailed)
}

func TestPartlyFailedBlockingReadWaitsForIssuedRows(t *testing.T) {
	ctx, q := cltest.Setup(t)
	x, tile, actual := cltest.Buffer(t, ctx, []int32{1, 2, 3, 4}), ccl.Rect(2, 2), make([]int32, 4)
	u, err := ccl.NewUserEvent(ctx)
	cltest.DestroyOnCleanup(t, u, err)
	_, err = q.EnqueueMarker(u.Event())
	require.NoError(t, err)
	defer time.AfterFunc(20*time.Millisecond, func() { _ = u.Complete() }).Stop()
	rejectRectTransfers(t, 2, 1)
	assert.ErrorIs(t, x.ReadRect(q, tile, actual, tile), clerr.InvalidOperation)
	assert.Equal(t, []int32{1, 2, 0, 0}, actual)
}

// Each array ends with the last element of its box.
func checkRectTransfers(t *testing.T) {
	ctx, q := cltest.Setup(t)
	rapid.Check(t, func(rt *rapid.T) {
		size := drawSize(rt)
		srcBox, xBox, yBox := drawBox(rt, size), drawBox(rt, size), drawBox(rt, size)
		viewOffset := rapid.IntRange(0, 7).Draw(rt, "start of the view")
		src, expectedX, expectedY := newTriples(srcBox.getEndIndex(), 1), newTriples(viewOffset+xBox.getEndIndex(), 2), newTriples(yBox.getEndIndex(), 3)
		x, y := cltest.Buffer(t, ctx, expectedX), cltest.Buffer(t, ctx, expectedY)
		view, actual, expected := x.Slice(viewOffset, x.Len()), newTriples(len(src), 4), newTriples(len(src), 4)

		require.NoError(rt, view.WriteRect(q, xBox.toBox(), src, srcBox.toBox()))
		require.NoError(rt, view.CopyRectTo(q, xBox.toBox(), y, yBox.toBox()))
		require.NoError(rt, y.ReadRect(q, yBox.toBox(), actual, srcBox.toBox()))

		moved := gatherAt(src, srcBox.listIndexes())
		scatterAt(expectedX[viewOffset:], xBox.listIndexes(), moved)
		scatterAt(expectedY, yBox.listIndexes(), moved)
		scatterAt(expected, srcBox.listIndexes(), moved)
		assert.Equal(rt, expectedX, cltest.Read(t, q, x))
		assert.Equal(rt, expectedY, cltest.Read(t, q, y))
		assert.Equal(rt, expected, actual)
	})
}

func TestRectCopyInOneBufferIsRejectedOnlyIfElementsAreShared(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	const n = 6*6*6 + 7
	x := cltest.Buffer(t, ctx, newTriples(n, 1))
	rapid.Check(t, func(rt *rapid.T) {
		size := drawSize(rt)
		from, to := drawBox(rt, size), drawBox(rt, size)
		if rapid.Bool().Draw(rt, "same array") {
			for i := range size {
				from.arraySize[i] = max(from.arraySize[i], to.arraySize[i])
			}
			to.arraySize = from.arraySize
		}
		viewOffset, expected := rapid.IntRange(0, 7).Draw(rt, "start of the view"), newTriples(n, 1)
		require.NoError(rt, x.Write(q, expected))

		err := x.CopyRectTo(q, from.toBox(), x.Slice(viewOffset, n), to.toBox())
		if slices.ContainsFunc(to.listIndexes(), func(i int) bool { return slices.Contains(from.listIndexes(), viewOffset+i) }) {
			require.ErrorIs(rt, err, clerr.MemCopyOverlap)
		} else {
			require.NoError(rt, err)
			scatterAt(expected[viewOffset:], to.listIndexes(), gatherAt(expected, from.listIndexes()))
		}
		assert.Equal(rt, expected, cltest.Read(t, q, x))
	})
}

func TestRectCommandsFollowTheirWaitLists(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, y, u := cltest.Buffer(t, f.ctx, make([]int32, 12)), cltest.Buffer(t, f.ctx, make([]int32, 6)), f.newUserEvent()
		tile, actual := ccl.Rect(2, 2), make([]int32, 2)
		writeEvent := f.requireEvent(x.EnqueueWriteRect(f.q, tile.At(2, 1).In(4), []int32{1, 2, 3, 4}, tile, u.Event()))
		copyEvent := f.requireEvent(x.EnqueueCopyRectTo(f.q, tile.At(2, 1).In(4), y, tile.At(0, 1), writeEvent))
		read := f.requireEvent(y.EnqueueReadRect(f.q, ccl.Rect(1, 2).At(1, 1).In(2), actual, ccl.Rect(1, 2), copyEvent))
		require.NoError(t, u.Complete())
		require.NoError(t, read.Wait())
		assert.Equal(t, []int32{2, 4}, actual)
		assert.Equal(t, []int32{0, 0, 0, 0, 0, 0, 1, 2, 0, 0, 3, 4}, cltest.Read(t, f.q, x))
		assert.Equal(t, []int32{0, 0, 1, 2, 3, 4}, cltest.Read(t, f.q, y))
	})
}

func TestRectOutsideItsArrayIsRejectedAndChangesNothing(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	x, host, tile := cltest.Buffer(t, ctx, make([]int32, 12)), slices.Repeat([]int32{7}, 4), ccl.Rect(2, 2)
	for substring, box := range map[string]ccl.Box{
		"negative size or origin in dimension y":      tile.At(0, -1),
		"exceeds array size 4 in dimension x":         tile.At(3, 0).In(4),
		"exceeds array size 2 in dimension y":         tile.At(0, 1).In(4, 2),
		"exceeds array size 2 in dimension x":         tile.At(1, 0),
		"[-1 0]":                                      tile.At(-1, 0).In(4),
		"in [-4]":                                     tile.In(-4),
		"ends at element 14, which exceeds length 12": tile.At(0, 2).In(4),
		"ends at element 9":                           tile.At(0, math.MaxInt/4).In(4),
		"ends at element 8":                           tile.At(0, 0, 1).In(math.MaxInt, math.MaxInt),
		"differs in size":                             ccl.Rect(4, 1),
		"must have 1 to 3 dimensions":                 {},
		"1 to 3":                                      ccl.Rect(2, 2, 1, 1),
	} {
		assertRejected(t, x.WriteRect(q, box, host, tile), substring)
		assertRejected(t, x.ReadRect(q, box, host, tile), substring)
		assertRejected(t, x.CopyRectTo(q, box, x.Slice(8, 12), tile), substring)
	}
	assertRejected(t, x.WriteRect(q, tile, host, tile.In(3)), "host slice", "ends at element 5, which exceeds length 4")
	assertRejected(t, x.CopyRectTo(q, tile, x.Slice(9, 12), tile), "destination", "ends at element 4, which exceeds length 3")
	assert.ErrorIs(t, x.CopyRectTo(q, tile, nil, tile), clerr.ErrDestroyed)

	emptyBox := ccl.Rect(2, 0)
	require.NoError(t, x.WriteRect(q, emptyBox.At(2, 3).In(4), nil, emptyBox))
	require.NoError(t, x.ReadRect(q, emptyBox, nil, emptyBox))
	require.NoError(t, x.CopyRectTo(q, emptyBox, x, emptyBox))
	assert.Equal(t, make([]int32, 12), cltest.Read(t, q, x))
	assert.Equal(t, []int32{7, 7, 7, 7}, host)
}
