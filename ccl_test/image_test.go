package ccl_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/info"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
)

// Every device with images has these.
var (
	rgbaUInt8  = ccl.ImageFormat{Order: ccl.OrderRGBA, Type: ccl.ChannelUInt8}
	rgbaUNorm8 = ccl.ImageFormat{Order: ccl.OrderRGBA, Type: ccl.ChannelUNorm8}
	rgbaFloat  = ccl.ImageFormat{Order: ccl.OrderRGBA, Type: ccl.ChannelFloat}
)

// hasImageKind is false only on the one driver that is known to break a kind.
func hasImageKind(t *testing.T, ctx *ccl.Context, kind ccl.ImageKind) bool {
	t.Helper()
	_, err := ctx.ImageFormats(kind)
	if err != nil {
		require.ErrorIs(t, err, clerr.ErrNotSupported)
		require.True(t, quirks.Of(ctx.Devices()[0]).Has(quirks.Image1DKindsBroken))
		require.Contains(t, []ccl.ImageKind{ccl.Image1DArray, ccl.Image1DBuffer}, kind)
	}
	return err == nil
}

// listImageShapes returns a shape of each kind that the context has.
func listImageShapes(t *testing.T, ctx *ccl.Context) []ccl.ImageShape {
	return slices.DeleteFunc([]ccl.ImageShape{
		ccl.Image1D.Of(7), ccl.Image2D.Of(7, 5), ccl.Image3D.Of(7, 5, 4),
		ccl.Image1DArray.Of(7, 5), ccl.Image2DArray.Of(7, 5, 4), ccl.Image1DBuffer.Of(7),
	}, func(s ccl.ImageShape) bool { return !hasImageKind(t, ctx, s.Kind()) })
}

// skipWithoutImages skips the test on a device without images, after checking its error.
func skipWithoutImages(t *testing.T, ctx *ccl.Context) {
	t.Helper()
	if !ctx.Devices()[0].HasImages() {
		_, err := ccl.NewImage[uint32](ctx, rgbaUInt8, ccl.Image2D.Of(1, 1))
		require.ErrorIs(t, err, clerr.ErrNotSupported)
		t.Skip(err)
	}
}

func skipWithoutBufferImages(t *testing.T, ctx *ccl.Context) {
	t.Helper()
	skipWithoutImages(t, ctx)
	if !hasImageKind(t, ctx, ccl.Image1DBuffer) {
		t.Skip("the device has no 1D buffer images")
	}
}

func setUpImageTest(t *testing.T, options ...ccl.QueueOption) (*ccl.Context, *ccl.Queue) {
	t.Helper()
	ctx, q := cltest.Setup(t, options...)
	skipWithoutImages(t, ctx)
	return ctx, q
}

// createUnguardedBuffer returns a buffer without red zones, which is not a sub-buffer even in a
// memcheck context.
func createUnguardedBuffer[T any](t *testing.T, ctx *ccl.Context, data []T) *ccl.Buffer[T] {
	t.Helper()
	storage, err := ccl.AlignedSlice[T](len(data))
	require.NoError(t, err)
	copy(storage, data)
	b, err := ccl.NewBufferUsing(ctx, storage)
	return cltest.DestroyOnCleanup(t, b, err)
}

func createImage[T any](t *testing.T, ctx *ccl.Context, format ccl.ImageFormat, shape ccl.ImageShape, pixels []T, flags ...ccl.MemFlag) *ccl.Image[T] {
	t.Helper()
	if shape.Kind() == ccl.Image1DBuffer {
		img, err := ccl.NewImageOfBuffer(createUnguardedBuffer(t, ctx, pixels), format, flags...)
		return cltest.DestroyOnCleanup(t, img, err)
	}
	img, err := ccl.NewImageFrom(ctx, format, shape, pixels, flags...)
	return cltest.DestroyOnCleanup(t, img, err)
}

func readPixels[T any](t *testing.T, q *ccl.Queue, r ccl.ImageRegion[T]) []T {
	t.Helper()
	pixels, err := r.View().ReadAll(q)
	require.NoError(t, err)
	return pixels
}

// newNumberedPixels returns n pixels that differ from each other, and from those with another tag.
func newNumberedPixels(n int, tag uint8) []ccl.UChar4 {
	return cltest.Make(n, func(i int) ccl.UChar4 { return ccl.UChar4{uint8(i), uint8(i >> 8), tag, 200} })
}

func countPixels(shape ccl.ImageShape) int {
	n := 1
	for _, size := range shape.Size() {
		n *= size
	}
	return n
}

// selectBox returns a box of a shape, with the indexes of its pixels. The numbers
// beyond the shape's dimensions are left out.
func selectBox(shape ccl.ImageShape, size, at [3]int) (ccl.Box, []int) {
	b := hostBox{size: [3]int{1, 1, 1}, arraySize: [3]int{1, 1, 1}}
	dims := copy(b.arraySize[:], shape.Size())
	copy(b.size[:], size[:dims])
	copy(b.origin[:], at[:dims])
	return ccl.Rect(size[:dims]...).At(at[:dims]...), b.listIndexes()
}

// runOnEachImageKind calls test with an image of each kind, and a copy of its pixels.
func runOnEachImageKind(t *testing.T, test func(t *testing.T, q *ccl.Queue, img *ccl.Image[ccl.UChar4], pixels []ccl.UChar4)) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	for _, shape := range listImageShapes(t, ctx) {
		t.Run(shape.Kind().String(), func(t *testing.T) {
			pixels := newNumberedPixels(countPixels(shape), 1)
			test(t, q, createImage(t, ctx, rgbaUInt8, shape, pixels), pixels)
		})
	}
}

func TestImagePropertiesMatchDriverInfo(t *testing.T) {
	runOnEachImageKind(t, func(t *testing.T, q *ccl.Queue, img *ccl.Image[ccl.UChar4], pixels []ccl.UChar4) {
		assert.Equal(t, rgbaUInt8, img.Format())
		assert.Equal(t, len(pixels), img.Len())
		assert.Equal(t, 4*len(pixels), img.Size())
		assert.Contains(t, q.Context().MemObjects(), ccl.Mem(img))
		assert.EqualValues(t, img.Shape().Kind(), queryParam(t, info.MemType, ccl.Mem(img)))
		assert.EqualValues(t, 7, queryParam(t, info.ImageWidth, ccl.Mem(img)))
		assert.EqualValues(t, 4, queryParam(t, info.ImageElementSize, ccl.Mem(img)))
		assert.Equal(t, "CL_RGBA CL_UNSIGNED_INT8", queryParam(t, info.ImageFormat, ccl.Mem(img)).String())
		assertMinParamCount(t, 8, info.ImageParams, ccl.Mem(img))

		_, err := info.ImageWidth.Of(cltest.Buffer(t, q.Context(), pixels))
		assertRejected(t, err, "is a buffer, expected an image")
	})
}

func TestInvalidImageRequestsReportTheCause(t *testing.T) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	maxWidth := int(queryParam(t, info.DeviceImage2DMaxWidth, q.Device()))
	for substring, shape := range map[string]ccl.ImageShape{
		"size -1 is out of":                       ccl.Image2D.Of(4, -1),
		"is out of the device's range [0, ":       ccl.Image2D.Of(maxWidth+1, 1),
		"size 92233":                              ccl.Image3D.Of(2, math.MaxInt, math.MaxInt),
		"3 dimensions, but a 2D image requires 2": ccl.Image2D.Of(1, 1, 1),
		"4 dimensions, but a 3D image requires 3": ccl.Image3D.Of(1, 1, 1, 1),
		"invalid image kind":                      {},
		"NewImageOfBuffer":                        ccl.Image1DBuffer.Of(4),
	} {
		_, err := ccl.NewImage[uint32](ctx, rgbaUInt8, shape)
		assertRejected(t, err, substring)
	}
	maxDepth := int(queryParam(t, info.DeviceImage3DMaxDepth, q.Device()))
	_, err := ccl.NewImage[ccl.Float4](ctx, rgbaFloat, ccl.Image3D.Of(2048, 2048, maxDepth))
	assert.ErrorIs(t, err, clerr.ErrOutOfMemory)

	shape := ccl.Image2D.Of(3, 2)
	_, err = ccl.NewImage[uint16](ctx, rgbaUInt8, shape)
	assertRejected(t, err, "uint16 has 2 bytes, but format RGBA UInt8 requires 4")
	_, err = ccl.NewImage[float32](ctx, rgbaUNorm8, shape)
	assertRejected(t, err, "float32 has float components")
	_, err = ccl.NewImage[ccl.UInt4](ctx, rgbaFloat, shape)
	assertRejected(t, err, "RGBA Float does not store")
	_, err = ccl.NewImageFrom(ctx, rgbaUInt8, shape, make([]uint32, 5))
	assertRejected(t, err, "len(pixels) 5 differs from pixel count 6 of box [3 2]")
	_, err = ccl.NewImage[uint32](ctx, rgbaUInt8, shape, ccl.ReadOnly, ccl.WriteOnly)
	assertRejected(t, err, "flags WriteOnly|ReadOnly are mutually exclusive")
	_, err = ccl.NewImage[uint32](ctx, ccl.ImageFormat{}, shape)
	assert.ErrorIs(t, err, clerr.ErrNotSupported)
	_, err = ccl.NewImage[uint8](ctx, ccl.ImageFormat{Order: ccl.OrderDepth, Type: ccl.ChannelInt8}, shape)
	assert.ErrorIs(t, err, clerr.ErrNotSupported)
	assert.ErrorContains(t, err, "does not support 2D images of format Depth Int8 with flags ReadWrite")
	assert.Empty(t, ctx.MemObjects())
}

func TestImagesAndSamplersRequireImageSupport(t *testing.T) {
	if !runInChildProcess(t) {
		return
	}
	defer cl.Intercept(func(c *cl.Call) {
		assert.NotRegexp(t, "Image|Sampler", c.Func.Name)
		if c.Do(); c.Func.Name == "clGetDeviceInfo" && c.Args[1] == cl.DeviceImageSupport && c.Args[3] != 0 {
			clear(memview.At(c.Args[3], 4))
		}
	})()
	ctx := cltest.NewUncheckedContext(t)
	_, err1 := ccl.NewImage[uint32](ctx, rgbaUInt8, ccl.Image2D.Of(1, 1))
	_, err2 := ccl.NewImageOfBuffer(cltest.Buffer(t, ctx, []uint32{1}), rgbaUInt8)
	_, err3 := ccl.NewSampler(ctx, ccl.Sampling{})
	_, err4 := ctx.ImageFormats(ccl.Image2D)
	for _, err := range []error{err1, err2, err3, err4} {
		assert.ErrorIs(t, err, clerr.ErrNotSupported)
		assert.ErrorContains(t, err, ctx.Devices()[0].Name()+" does not support images")
	}
}

// checkFormatRoundTrip checks a format with pixels of its size, made of opaque bytes.
func checkFormatRoundTrip[T comparable](t *testing.T, q *ccl.Queue, format ccl.ImageFormat) {
	t.Helper()
	type pixel struct{ Bytes T }
	// No byte makes a float infinite or subnormal, or is the lowest SNorm, which equals the next.
	raw := cltest.Make(12*format.PixelSize(), func(i int) byte { return byte(4+i*29%112) | byte(i%3/2<<7) })
	expected := memview.Slice[pixel](raw)
	img, err := ccl.NewImageFrom(q.Context(), format, ccl.Image2D.Of(4, 3), expected)
	if errors.Is(err, clerr.ErrNotSupported) && strings.HasSuffix(format.Order.String(), "x") {
		assert.ErrorContains(t, err, "the driver reports a pixel size")
		return
	}
	require.Equal(t, expected, readPixels(t, q, cltest.DestroyOnCleanup(t, img, err)), "%s", format)
	for i, value := range expected[:3] {
		require.NoError(t, img.Crop(ccl.Rect(2, 1).At(1+i%2, i)).Fill(q, value))
		expected[4*i+1+i%2], expected[4*i+2+i%2] = value, value
	}
	assert.Equal(t, clearPaddingBits(format, raw), clearPaddingBits(format, memview.Bytes(readPixels(t, q, img))), "%s", format)
}

// clearPaddingBits clears the bits of each pixel that belong to no channel.
func clearPaddingBits(format ccl.ImageFormat, raw []byte) []byte {
	order := strings.TrimPrefix(format.Order.String(), "s")
	for pixel := range slices.Chunk(raw, format.PixelSize()) {
		switch last := len(pixel) - 1; {
		case format.Type == ccl.ChannelUNorm555:
			pixel[last] &= 0x7f
		case format.Type == ccl.ChannelUNorm101010:
			pixel[last] &= 0x3f
		case format.Type != ccl.ChannelUNorm565 && strings.HasSuffix(order, "x"):
			clear(pixel[len(pixel)-len(pixel)/len(order):])
		}
	}
	return raw
}

func TestImageOfEveryListedFormatStoresAndFillsItsPixels(t *testing.T) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	formats, err := ctx.ImageFormats(ccl.Image2D)
	require.NoError(t, err)
	require.Subset(t, formats, []ccl.ImageFormat{rgbaUInt8, rgbaUNorm8, rgbaFloat})
	bySize := map[int]func(*testing.T, *ccl.Queue, ccl.ImageFormat){
		1: checkFormatRoundTrip[[1]byte], 2: checkFormatRoundTrip[[2]byte], 3: checkFormatRoundTrip[[3]byte], 4: checkFormatRoundTrip[[4]byte],
		6: checkFormatRoundTrip[[6]byte], 8: checkFormatRoundTrip[[8]byte], 12: checkFormatRoundTrip[[12]byte], 16: checkFormatRoundTrip[[16]byte],
	}
	for _, format := range slices.DeleteFunc(formats, func(f ccl.ImageFormat) bool { return f.PixelSize() == 0 }) {
		bySize[format.PixelSize()](t, q, format)
	}
	_, err = ctx.ImageFormats(0)
	assertRejected(t, err, "invalid image kind")
}

func TestAKernelWithABufferImageAloneRunsOrIsRejected(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	skipWithoutBufferImages(t, ctx)
	img := createImage(t, ctx, rgbaUInt8, ccl.Image1DBuffer.Of(1), []uint32{0})
	p := cltest.Program(t, ctx, "kernel void paint(write_only image1d_buffer_t i) { write_imageui(i, 0, (uint4)(7)); }")
	if err := p.Launch("paint", q, ccl.Range(1), img); err != nil {
		assert.ErrorIs(t, err, clerr.ErrNotSupported)
		assert.Contains(t, q.Device().Platform().Version(), "PoCL")
	} else {
		assert.Equal(t, []uint32{0x07070707}, readPixels(t, q, img))
	}
}

func TestImageOfABufferSharesAndHoldsIt(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	skipWithoutImages(t, ctx)
	q := cltest.Queue(t, ctx, ccl.Profiling())
	_, err := ccl.NewImageOfBuffer(cltest.Buffer(t, ctx, []uint32{}), rgbaUInt8)
	if !hasImageKind(t, ctx, ccl.Image1DBuffer) {
		require.ErrorIs(t, err, clerr.ErrNotSupported)
		t.Skip(err)
	}
	assertRejected(t, err, "buffer length is 0")
	b, err := ccl.NewBufferFrom(ctx, []uint32{1, 2, 3, 4}, ccl.ReadOnly)
	require.NoError(t, err)
	_, err = ccl.NewImageOfBuffer(b, rgbaUInt8, ccl.ReadWrite)
	assertRejected(t, err, "flags ReadWrite allow more access than flags ReadOnly")
	img, err := ccl.NewImageOfBuffer(b, rgbaUInt8)
	assert.Equal(t, ccl.ReadOnly, cltest.DestroyOnCleanup(t, img, err).Flags())

	require.NoError(t, errors.Join(img.Crop(ccl.Rect(1).At(3)).Fill(q, 9), b.Slice(0, 1).Fill(q, 8)))
	assert.Equal(t, []uint32{8, 2, 3, 9}, cltest.Read(t, q, b))
	history, _, err := q.History()
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(history, func(c ccl.Timing) bool { return c.Name == "FILL_IMAGE" }))
	assert.ErrorIs(t, img.Crop(ccl.Rect(2)).CopyToBuffer(q, b.Slice(1, 3)), clerr.MemCopyOverlap)
	b.Destroy()
	assert.Equal(t, 1, b.RefCount())
	assert.Equal(t, []uint32{8, 2, 3, 9}, readPixels(t, q, img))

	step := b.SubBufferAlignment()
	words := newScrambledWords(step + 2)
	subBufferImage, err := ccl.NewImageOfBuffer(createSubBuffer(t, cltest.Buffer(t, ctx, words), step, step+2), rgbaUInt8)
	if errors.Is(err, clerr.ErrNotSupported) {
		assert.ErrorContains(t, err, "cannot create an image of a sub-buffer")
	} else {
		assert.Equal(t, words[step:], readPixels(t, q, cltest.DestroyOnCleanup(t, subBufferImage, err)))
	}
}
