package ccl_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
)

func TestImageWritesReadsAndFillsOnlyItsBox(t *testing.T) {
	runOnEachImageKind(t, func(t *testing.T, q *ccl.Queue, img *ccl.Image[ccl.UChar4], expected []ccl.UChar4) {
		assert.Equal(t, expected, readPixels(t, q, img))
		expected = newNumberedPixels(len(expected), 2)
		require.NoError(t, img.Write(q, expected))

		box, indexes := selectBox(img.Shape(), [3]int{4, 3, 2}, [3]int{2, 1, 1})
		assert.Equal(t, gatherAt(expected, indexes), readPixels(t, q, img.Crop(box)))
		patch := newNumberedPixels(len(indexes), 3)
		require.NoError(t, img.Crop(box).Write(q, patch))
		scatterAt(expected, indexes, patch)

		inner, _ := selectBox(img.Shape(), [3]int{3, 2, 2}, [3]int{1, 1, 0})
		_, indexes = selectBox(img.Shape(), [3]int{3, 2, 2}, [3]int{3, 2, 1})
		value := ccl.UChar4{255, 0, 128, 7}
		require.NoError(t, img.Crop(box).Crop(inner).Fill(q, value))
		scatterAt(expected, indexes, slices.Repeat([]ccl.UChar4{value}, len(indexes)))
		assert.Equal(t, expected, readPixels(t, q, img))
	})
}

// checkCopyResult checks the outcome of a copy. It must succeed, except that one of a 1D array
// must be rejected where the driver would copy the wrong layers.
func checkCopyResult(t *testing.T, q *ccl.Queue, is1DArray bool, err error) bool {
	t.Helper()
	if is1DArray && quirks.Of(q.Device()).Has(quirks.Image1DArrayCopyWrongLayer) {
		require.ErrorIs(t, err, clerr.ErrNotSupported)
		return false
	}
	require.NoError(t, err)
	return true
}

func TestImageCopiesToImagesOfEveryKindAndToItself(t *testing.T) {
	runOnEachImageKind(t, func(t *testing.T, q *ccl.Queue, img *ccl.Image[ccl.UChar4], pixels []ccl.UChar4) {
		for _, shape := range listImageShapes(t, q.Context()) {
			size := [3]int{1, 1, 1}
			copy(size[:], []int{3, 2, 2}[:min(len(shape.Size()), len(img.Shape().Size()))])
			from, sources := selectBox(img.Shape(), size, [3]int{4, 1, 2})
			to, targets := selectBox(shape, size, [3]int{1, 3, 1})
			expected := newNumberedPixels(countPixels(shape), 2)
			dst := createImage(t, q.Context(), rgbaUInt8, shape, expected)
			is1DArray := shape.Kind() == ccl.Image1DArray || img.Shape().Kind() == ccl.Image1DArray
			if checkCopyResult(t, q, is1DArray, img.Crop(from).CopyTo(q, dst.Crop(to))) {
				scatterAt(expected, targets, gatherAt(pixels, sources))
			}
			assert.Equal(t, expected, readPixels(t, q, dst), "%s", shape)
		}

		from, sources := selectBox(img.Shape(), [3]int{3, 2, 2}, [3]int{0, 1, 1})
		touching, _ := selectBox(img.Shape(), [3]int{3, 2, 2}, [3]int{2, 2, 2})
		beside, targets := selectBox(img.Shape(), [3]int{3, 2, 2}, [3]int{3, 2, 2})
		assert.ErrorIs(t, img.Crop(from).CopyTo(q, img.Crop(touching)), clerr.MemCopyOverlap)
		is1DArray := img.Shape().Kind() == ccl.Image1DArray
		if checkCopyResult(t, q, is1DArray, img.Crop(from).CopyTo(q, img.Crop(beside))) {
			scatterAt(pixels, targets, gatherAt(pixels, sources))
		}
		assert.Equal(t, pixels, readPixels(t, q, img))
	})
}

func TestCopyWithinImageArrayMayUseTemporaryBuffer(t *testing.T) {
	defer quirks.Force(quirks.CopyWithinImageArrayFails, true)()
	ctx, q := cltest.Setup(t)
	shape := ccl.Image2DArray.Of(7, 5, 4)
	pixels := newNumberedPixels(countPixels(shape), 1)
	img, calls := createImage(t, ctx, rgbaUInt8, shape, pixels), countDriverCalls(t, "clEnqueueCopyBufferToImage")
	from, sources := selectBox(shape, [3]int{3, 2, 2}, [3]int{1, 1, 0})
	to, targets := selectBox(shape, [3]int{3, 2, 2}, [3]int{1, 1, 2})
	require.NoError(t, img.Crop(from).CopyTo(q, img.Crop(to)))
	scatterAt(pixels, targets, gatherAt(pixels, sources))
	assert.Equal(t, pixels, readPixels(t, q, img))
	assert.EqualValues(t, 1, calls.Load())
}

func TestImageCopiesToAndFromBuffers(t *testing.T) {
	runOnEachImageKind(t, func(t *testing.T, q *ccl.Queue, img *ccl.Image[ccl.UChar4], pixels []ccl.UChar4) {
		box, indexes := selectBox(img.Shape(), [3]int{4, 3, 2}, [3]int{2, 1, 1})
		n := len(indexes)
		expected := newNumberedPixels(2*n+3, 2)
		b := cltest.Buffer(t, q.Context(), expected)
		is1DArray := img.Shape().Kind() == ccl.Image1DArray
		if checkCopyResult(t, q, is1DArray, img.Crop(box).CopyToBuffer(q, b.Slice(1, b.Len()))) {
			copy(expected[1:], gatherAt(pixels, indexes))
		}
		if checkCopyResult(t, q, is1DArray, img.Crop(box).CopyFromBuffer(q, b.Slice(n+3, b.Len()))) {
			scatterAt(pixels, indexes, expected[n+3:])
		}
		assert.Equal(t, expected, cltest.Read(t, q, b))
		assert.Equal(t, pixels, readPixels(t, q, img))
	})
}

func TestImageMapsItsBoxWithPitches(t *testing.T) {
	runOnEachImageKind(t, func(t *testing.T, q *ccl.Queue, img *ccl.Image[ccl.UChar4], expected []ccl.UChar4) {
		box, indexes := selectBox(img.Shape(), [3]int{4, 3, 2}, [3]int{3, 2, 2})
		m, err := img.Crop(box).Map(q, ccl.MapReadWrite)
		require.NoError(t, err)
		row, plane := m.Pitch()
		mappedIndexes := cltest.Make(len(indexes), func(i int) int { return i%4 + i/4%3*row + i/12*plane })
		assert.Len(t, m.Data(), mappedIndexes[len(mappedIndexes)-1]+1)
		assert.Equal(t, gatherAt(expected, indexes), gatherAt(m.Data(), mappedIndexes))
		patch := newNumberedPixels(len(indexes), 2)
		scatterAt(m.Data(), mappedIndexes, patch)
		require.NoError(t, m.Unmap())
		scatterAt(expected, indexes, patch)
		assert.Equal(t, expected, readPixels(t, q, img))
	})
}

// enqueueImageChain enqueues each image command with a dependency on the previous one, and returns their events.
func enqueueImageChain(f *fixture, first *ccl.Event, actual []uint32) (chain ccl.Events, m *ccl.Mapping[uint32]) {
	shape, pair := ccl.Image2D.Of(2, 2), cltest.Buffer(f.t, f.ctx, make([]uint32, 4))
	var images [3]*ccl.Image[uint32]
	for i := range images {
		images[i] = createImage(f.t, f.ctx, rgbaUInt8, shape, make([]uint32, 4))
	}
	last := first
	appendEvent := func(e *ccl.Event, err error) {
		last = f.requireEvent(e, err)
		chain = append(chain, last)
	}
	appendEvent(images[0].EnqueueFill(f.q, 9, last))
	appendEvent(images[0].Crop(ccl.Rect(1, 2)).EnqueueWrite(f.q, []uint32{1, 2}, last))
	appendEvent(images[0].EnqueueCopyTo(f.q, images[1], last))
	appendEvent(images[1].EnqueueCopyToBuffer(f.q, pair, last))
	appendEvent(f.q.EnqueueMigrate(ccl.ToDevice, ccl.Events{last}, pair, images[2]))
	appendEvent(images[2].EnqueueCopyFromBuffer(f.q, pair, last))
	appendEvent(images[2].EnqueueRead(f.q, actual, last))
	m, mapped, err := images[2].EnqueueMap(f.q, ccl.MapRead, last)
	appendEvent(mapped, err)
	return chain, m
}

func TestImageCommandsFollowTheirWaitLists(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		skipWithoutImages(t, f.ctx)
		u, actual := f.newUserEvent(), make([]uint32, 4)
		_, m := enqueueImageChain(f, u.Event(), actual)
		require.NoError(t, u.Complete())
		row, _ := m.Pitch()
		assert.Equal(t, []uint32{2, 9}, m.Data()[row:])
		assert.Equal(t, []uint32{1, 9, 2, 9}, actual)
		require.NoError(t, m.Unmap())
	})
}

func TestImageCommandsFailWithTheirUserEvent(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		skipWithoutImages(t, f.ctx)
		u := f.newUserEvent()
		chain, m := enqueueImageChain(f, u.Event(), make([]uint32, 4))
		require.NoError(t, u.Fail())
		for i, e := range chain {
			assert.ErrorIs(t, e.Wait(), errDependencyFailed, i)
		}
		assert.Nil(t, m.Data())
		require.NoError(t, m.Unmap())
		assert.ErrorIs(t, f.q.Finish(), errDependencyFailed)
	})
}

func TestInvalidImageTransfersAreRejectedAndChangeNothing(t *testing.T) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	_, otherQueue := cltest.Setup(t)
	shape, expected := ccl.Image2D.Of(3, 2), []uint32{1, 2, 3, 4, 5, 6}
	img, six := createImage(t, ctx, rgbaUInt8, shape, expected), make([]uint32, 6)
	for substring, err := range map[string]error{
		"len(src) 5 differs from pixel count 6 of box [3 2]": img.Write(q, six[:5]),
		"len(dst) 6 differs from pixel count 4 of box [2 2]": img.Crop(ccl.Rect(2, 2)).Read(q, six),
		"exceeds array size 3 in dimension x":                img.Crop(ccl.Rect(2, 2).At(2, 0)).Fill(q, 0),
		"exceeds array size 1 in dimension z":                img.Crop(ccl.Rect(1, 1, 2)).Fill(q, 0),
		"exceeds array size 1 in dimension y":                img.Crop(ccl.Rect(3, 1)).Crop(ccl.Rect(1, 1).At(0, 1)).Fill(q, 0),
		"does not apply to an image":                         img.Crop(ccl.Rect(1, 1).In(3)).Fill(q, 0),
		"exceeds array size 2 in dimension y":                createImage(t, ctx, rgbaUInt8, ccl.Image2D.Of(2, 3), six).CopyTo(q, img),
		"destination format RGBA UInt8":                      createImage(t, ctx, rgbaUNorm8, shape, six).CopyTo(q, img),
		"pixel count 6 exceeds buffer length 5":              img.CopyFromBuffer(q, cltest.Buffer(t, ctx, six[:5])),
		"forbids a host read":                                createImage(t, ctx, rgbaUInt8, shape, six, ccl.HostWriteOnly).Read(q, six),
		"forbids a host write":                               createImage(t, ctx, rgbaUInt8, shape, six, ccl.HostReadOnly).Write(q, six),
		"belongs to another context":                         img.Fill(otherQueue, 0),
	} {
		assertRejected(t, err, substring)
	}
	assert.ErrorIs(t, img.CopyTo(q, nil), clerr.ErrDestroyed)
	assert.ErrorIs(t, img.CopyToBuffer(q, nil), clerr.ErrDestroyed)
	assert.Equal(t, expected, readPixels(t, q, img))
}

func TestCommandsOnEmptyImageOrBoxSucceed(t *testing.T) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	full, none := createImage(t, ctx, rgbaUInt8, ccl.Image2D.Of(2, 1), []uint32{1, 2}), cltest.Buffer(t, ctx, []uint32{})
	for _, v := range []ccl.ImageView[uint32]{
		createImage(t, ctx, rgbaUInt8, ccl.Image2D.Of(2, 0), []uint32{}).View(), full.Crop(ccl.Rect(0, 1).At(2, 0)),
	} {
		require.NoError(t, v.Write(q, nil))
		require.NoError(t, v.Fill(q, 7))
		require.NoError(t, v.CopyTo(q, full))
		require.NoError(t, v.CopyToBuffer(q, none))
		require.NoError(t, v.CopyFromBuffer(q, none))
		assert.Empty(t, readPixels(t, q, v))
		m, err := v.Map(q, ccl.MapRead)
		require.NoError(t, err)
		assert.Empty(t, m.Data())
		require.NoError(t, m.Unmap())
	}
	assert.Equal(t, []uint32{1, 2}, readPixels(t, q, full))
}

func TestAnImageIsUnmappedByTheHandleThatMappedIt(t *testing.T) {
	ctx, q := setUpImageTest(t)
	var mapped, unmapped []uintptr
	defer cl.Intercept(func(call *cl.Call) {
		if name := call.Func.Name; strings.HasPrefix(name, "clEnqueueMap") {
			mapped = append(mapped, call.Args[1])
		} else if name == "clEnqueueUnmapMemObject" {
			unmapped = append(unmapped, call.Args[1])
		}
		call.Do()
	})()
	for _, shape := range listImageShapes(t, ctx) {
		m, err := createImage(t, ctx, rgbaUInt8, shape, newNumberedPixels(countPixels(shape), 1)).Map(q, ccl.MapRead)
		require.NoError(t, err)
		require.NoError(t, m.Unmap())
	}
	assert.NotEmpty(t, mapped)
	assert.Equal(t, mapped, unmapped)
}
