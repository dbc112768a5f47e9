package ccl_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/staging"
)

func TestEnqueuedTransfersAreStagedAndKeepTheirOrderOnOneSlice(t *testing.T) {
	runStagedOnEachQueueKind(t, func(t *testing.T, ctx *ccl.Context, q *ccl.Queue) {
		f := &fixture{t, ctx, q, cltest.Program(t, ctx, coreSource)}
		expected, host := newScrambledWords(stagedWordCount), make([]uint32, stagedWordCount)
		src, dst := cltest.Buffer(t, ctx, expected), cltest.Buffer(t, ctx, host)
		expected[0] = computeExpectedSpin(expected[0], spinRounds)
		assert.Greater(t, countDriverTransfers(func() {
			read := f.requireEvent(src.EnqueueRead(q, host, f.enqueue(nil, "spin", src, spinRounds)))
			written := f.requireEvent(dst.EnqueueWrite(q, host, read))
			// It is too small to be staged, and overwrites what the write sends.
			overwritten := f.requireEvent(src.Slice(1, 2).EnqueueRead(q, host[2:3], written))
			require.NoError(t, f.enqueue(ccl.Events{overwritten}, "chain", dst, 3).Wait())
		}), 10)
		assert.Equal(t, expected[1], host[2])
		expected[0] = expected[0]*31 + 3
		assert.Equal(t, expected, readUnstaged(t, q, dst))
	})
}

func TestEnqueueDoesNotWaitForAStagedTransfer(t *testing.T) {
	ctx := createStagingContext(t)
	q, b := cltest.Queue(t, ctx), cltest.Buffer(t, ctx, make([]uint32, stagedWordCount))
	resume := make(chan struct{})
	defer cl.Intercept(func(call *cl.Call) {
		if call.Func.Name == "clEnqueueWriteBuffer" {
			<-resume
		}
		call.Do()
	})()
	expected := newScrambledWords(stagedWordCount)
	written, err := b.EnqueueWrite(q, slices.Clone(expected))
	require.NoError(t, errors.Join(err, b.Slice(0, 1).Fill(q, 7)))
	status, err := written.Status()
	require.NoError(t, err)
	assert.Equal(t, ccl.Queued, status)
	close(resume)
	expected[0] = 7
	assert.Equal(t, expected, readUnstaged(t, q, b))
}

func TestStagedRectanglesMoveExactlyTheirBoxes(t *testing.T) {
	ctx := createStagingContext(t)
	q := cltest.Queue(t, ctx)
	// Rows that are shorter and longer than a chunk, and planes that end within chunks.
	for _, size := range [][3]int{{37, 300, 1}, {5000, 3, 1}, {101, 13, 9}, {2500, 2, 2}} {
		array, hostArray := [3]int{size[0] + 5, size[1] + 2, size[2] + 1}, [3]int{size[0] + 3, size[1] + 1, size[2]}
		inBuffer := ccl.Rect(size[:]...).At(5, 2, 1).In(array[:]...)
		inHost := ccl.Rect(size[:]...).At(1, 1, 0).In(hostArray[:]...)
		src := newScrambledWords(hostArray[0] * hostArray[1] * hostArray[2])
		expectedBuffer, expectedHost := make([]uint32, array[0]*array[1]*array[2]), make([]uint32, len(src))
		b := cltest.Buffer(t, ctx, expectedBuffer)
		for row := range size[1] * size[2] {
			y, z := row%size[1], row/size[1]
			hostStart := 1 + (y+1+z*hostArray[1])*hostArray[0]
			copy(expectedHost[hostStart:], src[hostStart:][:size[0]])
			copy(expectedBuffer[5+(y+2+(z+1)*array[1])*array[0]:], src[hostStart:][:size[0]])
		}
		actualHost := make([]uint32, len(src))
		assert.Greater(t, countDriverTransfers(func() {
			_, err := b.EnqueueWriteRect(q, inBuffer, src, inHost)
			require.NoError(t, errors.Join(err, b.ReadRect(q, inBuffer, actualHost, inHost)))
		}), 8, size)
		assert.Equal(t, expectedBuffer, readUnstaged(t, q, b), size)
		assert.Equal(t, expectedHost, actualHost, size)
	}
}

func TestStagedImageTransfersMoveExactlyTheirBoxes(t *testing.T) {
	ctx := createStagingContext(t)
	skipWithoutImages(t, ctx)
	q := cltest.Queue(t, ctx)
	policy := registry.GetAttachment[staging.Policy](registry.EntryOf(ctx))
	for _, shape := range []ccl.ImageShape{
		ccl.Image1D.Of(4099), ccl.Image2D.Of(131, 97), ccl.Image2D.Of(3001, 5), ccl.Image3D.Of(41, 23, 17), ccl.Image2DArray.Of(67, 31, 6),
	} {
		size, origin := shape.Size(), slices.Repeat([]int{1}, len(shape.Size()))
		img, err := ccl.NewImage[uint32](ctx, rgbaUInt8, shape)
		require.NoError(t, cltest.DestroyOnCleanup(t, img, err).Fill(q, 0))
		for axis := range size {
			size[axis]--
		}
		box := img.Crop(ccl.Rect(size...).At(origin...))
		expected, actual := newScrambledWords(box.Len()), make([]uint32, box.Len())
		assert.Greater(t, countDriverTransfers(func() {
			_, err := box.EnqueueWrite(q, expected)
			require.NoError(t, errors.Join(err, box.Read(q, actual)))
		}), 4, shape)
		assert.Equal(t, expected, actual, shape)

		policy.MaxRings = 0
		unstaged, err := box.ReadAll(q)
		require.NoError(t, err)
		assert.Equal(t, expected, unstaged, shape)
		policy.MaxRings = 2
	}
}
