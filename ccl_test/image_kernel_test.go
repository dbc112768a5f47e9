package ccl_test

import (
	_ "embed"
	"errors"
	"image"
	"image/color"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/info"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
)

//go:embed testdata/images.cl
var imagesSource string

func createSampler(t *testing.T, ctx *ccl.Context, sampling ccl.Sampling) *ccl.Sampler {
	t.Helper()
	s, err := ccl.NewSampler(ctx, sampling)
	return cltest.DestroyOnCleanup(t, s, err)
}

func TestImageKindMustMatchKernelParameter(t *testing.T) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	p := cltest.Program(t, ctx, imagesSource)
	reader := func(s ccl.ImageShape) string { return "read_" + strings.ReplaceAll(s.Kind().String(), " ", "_") }
	shapes := listImageShapes(t, ctx)
	for i, shape := range shapes {
		expected := newNumberedPixels(countPixels(shape), 1)
		img, out := createImage(t, ctx, rgbaUInt8, shape, expected, ccl.ReadOnly), cltest.Buffer(t, ctx, make([]ccl.UChar4, len(expected)))
		require.NoError(t, p.Launch(reader(shape), q, ccl.Range(shape.Size()...), img, out), "%s", shape)
		assert.Equal(t, expected, cltest.Read(t, q, out), "%s", shape)

		other := reader(shapes[(i+1)%len(shapes)])
		assertRejected(t, p.Launch(other, q, ccl.Range(1), img, out), "(in)", "got a "+shape.Kind().String()+" image")
	}
}

func TestImageAndSamplerArgumentsAreChecked(t *testing.T) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	otherContext, _ := setUpImageTest(t)
	p, shape := cltest.Program(t, ctx, imagesSource), ccl.Image2D.Of(1, 1)
	in, out := createImage(t, ctx, rgbaUNorm8, shape, []uint32{7}, ccl.ReadOnly), createImage(t, ctx, rgbaUNorm8, shape, []uint32{0}, ccl.WriteOnly)
	s, x, k := createSampler(t, ctx, ccl.Sampling{}), cltest.Buffer(t, ctx, []float32{0}), getKernel(t, p, "transpose")
	assertLaunchesRejected(t, q, k, []any{in, s, out}, []argCase{
		{0, out, "got a WriteOnly image for read_only image2d_t"},
		{2, in, "got a ReadOnly image for write_only image2d_t"},
		{0, s, "got a sampler"},
		{1, in, "got an image"},
		{0, x, "expected an image"},
		{0, in.View(), "got ccl.ImageView"},
		{0, createImage(t, otherContext, rgbaUNorm8, shape, []uint32{0}), "another context"},
		{1, createSampler(t, otherContext, ccl.Sampling{}), "another context"},
	})
	assertLaunchesRejected(t, q, getKernel(t, p, "sample"), []any{in, s, x}, []argCase{
		{2, in, "got an image"}, {2, ccl.Unchecked(in), "got an image"}, {2, s, "got a sampler"},
	})

	// Neither is kept alive by a kernel, and either may be destroyed right after a launch.
	shortLived, err := ccl.NewSampler(ctx, ccl.Sampling{})
	require.NoError(t, err)
	require.NoError(t, k.SetArgs(in, shortLived, out))
	require.NoError(t, k.Launch(q, ccl.Range(1)))
	shortLived.Destroy()
	assert.ErrorIs(t, k.Launch(q, ccl.Range(1)), clerr.ErrDestroyed)
	assert.Equal(t, []uint32{7}, readPixels(t, q, out))
}

func TestImageAndSamplerMayBeDestroyedWhileTheirLaunchWaits(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	skipWithoutImages(t, f.ctx)
	p, x := cltest.Program(t, f.ctx, imagesSource), cltest.Buffer(t, f.ctx, []float32{-3})
	img, err := ccl.NewImageFrom(f.ctx, rgbaFloat, ccl.Image2D.Of(1, 1), []ccl.Float4{{42}})
	require.NoError(t, err)
	s, err := ccl.NewSampler(f.ctx, ccl.Sampling{})
	require.NoError(t, err)
	f.launch("spin", cltest.Buffer(t, f.ctx, []uint32{1}), spinRounds)
	require.NoError(t, p.Launch("sample", f.q, ccl.Range(1), img, s, x))
	img.Destroy()
	s.Destroy()
	createSampler(t, f.ctx, ccl.Sampling{Edge: ccl.EdgeBorder}) // reuses the first one's address, if that was freed
	assert.Equal(t, []float32{42}, cltest.Read(t, f.q, x))
}

func TestImageOfABufferMayBeDestroyedWhileItsLaunchWaits(t *testing.T) {
	f := newPlainFixture(t)
	skipWithoutBufferImages(t, f.ctx)
	expected := newNumberedPixels(4, 1)
	p, in, out := cltest.Program(t, f.ctx, imagesSource), cltest.Buffer(t, f.ctx, expected), cltest.Buffer(t, f.ctx, make([]ccl.UChar4, 4))
	f.launch("spin", cltest.Buffer(t, f.ctx, []uint32{1}), spinRounds)
	for range cltest.Size(10, 500, 500) {
		img, err := ccl.NewImageOfBuffer(in, rgbaUInt8)
		require.NoError(t, err)
		require.NoError(t, p.Launch("read_1D_buffer", f.q, ccl.Range(4), img, out))
		img.Destroy()
	}
	assert.Equal(t, expected, cltest.Read(t, f.q, out))
}

func TestBufferImageDoesNotKeepDestroyedQueuesReachable(t *testing.T) {
	f := newPlainFixture(t)
	skipWithoutBufferImages(t, f.ctx)
	p, out := cltest.Program(t, f.ctx, imagesSource), cltest.Buffer(t, f.ctx, make([]ccl.UChar4, 4))
	img, err := ccl.NewImageOfBuffer(cltest.Buffer(t, f.ctx, newNumberedPixels(4, 1)), rgbaUInt8)
	cltest.DestroyOnCleanup(t, img, err)
	var queues []weak.Pointer[ccl.Queue]
	for range 3 {
		q, err := ccl.NewQueue(f.ctx)
		require.NoError(t, err)
		require.NoError(t, errors.Join(p.Launch("read_1D_buffer", q, ccl.Range(4), img, out), q.Finish()))
		q.Destroy()
		queues = append(queues, weak.Make(q))
	}
	assert.Eventually(t, func() bool {
		runtime.GC()
		return queues[0].Value() == nil
	}, time.Minute, 10*time.Millisecond, "the first queue is still in memory")
}

func TestSamplersMatchTheSpecification(t *testing.T) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	p := cltest.Program(t, ctx, imagesSource)
	img := createImage(t, ctx, rgbaFloat, ccl.Image2D.Of(4, 1), []ccl.Float4{{10}, {20}, {30}, {40}})
	for sampling, c := range map[ccl.Sampling]struct{ at, expected []float32 }{
		{}:                     {[]float32{-2.5, 1.9, 7.5}, []float32{10, 20, 40}},
		{Edge: ccl.EdgeBorder}: {[]float32{-0.5, 1.9, 4.5}, []float32{0, 20, 0}},
		{Edge: ccl.EdgeNone}:   {[]float32{0.5, 1.9, 3.5}, []float32{10, 20, 40}},
		{Linear: true}:         {[]float32{0.5, 1, 2.75}, []float32{10, 15, 32.5}},
		{Normalized: true}:     {[]float32{0.1, 0.6, 1.4}, []float32{10, 30, 40}},

		{Normalized: true, Edge: ccl.EdgeRepeat}: {[]float32{-0.1, 0.6, 1.4}, []float32{40, 30, 20}},
		{Normalized: true, Edge: ccl.EdgeMirror}: {[]float32{-0.1, 0.6, 1.4}, []float32{10, 30, 30}},
	} {
		s, x := createSampler(t, ctx, sampling), cltest.Buffer(t, ctx, c.at)
		require.NoError(t, p.Launch("sample", q, ccl.Range(3), img, s, x))
		assert.InDeltaSlice(t, c.expected, cltest.Read(t, q, x), 0.1, "%+v", sampling)
		assert.Equal(t, sampling, s.Sampling())
		assert.Equal(t, sampling.Normalized, queryParam(t, info.SamplerNormalizedCoords, s))
		assertMinParamCount(t, 5, info.SamplerParams, s)
	}
	_, err := ccl.NewSampler(ctx, ccl.Sampling{Edge: ccl.EdgeRepeat})
	assertRejected(t, err, "require Normalized")
	_, err = ccl.NewSampler(ctx, ccl.Sampling{Edge: 9})
	assertRejected(t, err, "invalid addressing mode 9")
}

// checkPictureTranspose sends src through a kernel as pixels of T.
func checkPictureTranspose[T color.Color](t *testing.T, q *ccl.Queue, p *ccl.Program, src image.Image, model color.Model) {
	t.Helper()
	in, err := ccl.NewImageFromPicture[T](q.Context(), src, ccl.ReadOnly)
	r := src.Bounds()
	out, err := ccl.NewImage[T](q.Context(), cltest.DestroyOnCleanup(t, in, err).Format(), ccl.Image2D.Of(r.Dy(), r.Dx()), ccl.WriteOnly)
	cltest.DestroyOnCleanup(t, out, err)
	require.NoError(t, p.Launch("transpose", q, ccl.Range(r.Dx(), r.Dy()), in, createSampler(t, q.Context(), ccl.Sampling{}), out))
	actual, err := out.ReadPicture(q)
	require.NoError(t, err)
	require.Equal(t, image.Rect(0, 0, r.Dy(), r.Dx()), actual.Bounds())
	var expected []T
	for y := range r.Dy() {
		for x := range r.Dx() {
			expected = append(expected, model.Convert(src.At(r.Min.X+x, r.Min.Y+y)).(T))
			assert.Equal(t, expected[len(expected)-1], actual.At(y, x))
		}
	}
	assert.Equal(t, expected, readPixels(t, q, in), "the device has the channels in its own byte order")
}

func TestImagePicturesPassThroughAKernel(t *testing.T) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	p, whole := cltest.Program(t, ctx, imagesSource), image.NewRGBA64(image.Rect(-2, -1, 6, 5))
	for i := range whole.Pix {
		whole.Pix[i] = uint8(i*37%128 + i%8/6*128)
	}
	src := whole.SubImage(image.Rect(-1, 1, 4, 4))
	checkPictureTranspose[color.RGBA](t, q, p, src, color.RGBAModel)
	checkPictureTranspose[color.NRGBA](t, q, p, src, color.NRGBAModel)
	checkPictureTranspose[color.RGBA64](t, q, p, src, color.RGBA64Model)
	checkPictureTranspose[color.NRGBA64](t, q, p, src, color.NRGBA64Model)
	checkPictureTranspose[color.Gray](t, q, p, src, color.GrayModel)
	checkPictureTranspose[color.Gray16](t, q, p, src, color.Gray16Model)
}

func TestImagePicturesTransferToAndFromPlanes(t *testing.T) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	stack := createImage(t, ctx, rgbaUNorm8, ccl.Image2DArray.Of(2, 1, 2), make([]color.NRGBA, 4))
	src := &image.NRGBA{Pix: []byte{200, 100, 50, 1, 1, 2, 3, 4}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)}
	plane := stack.Crop(ccl.Rect(2, 1).At(0, 0, 1))
	require.NoError(t, plane.WritePicture(q, src))
	actual, err := plane.ReadPicture(q)
	require.NoError(t, err)
	assert.Equal(t, src, actual)

	_, err = stack.ReadPicture(q)
	assertRejected(t, err, "has 2 planes, expected 1")
	assertRejected(t, plane.WritePicture(q, image.NewGray(image.Rect(0, 0, 1, 2))), "1x2 pixels, expected 2x1")
	assertRejected(t, plane.WritePicture(q, nil), "nil")
	assertRejected(t, plane.WritePicture(q, &image.NRGBA{Rect: src.Rect, Stride: 8}), "malformed")
	assert.Equal(t, []color.NRGBA{{}, {}, {200, 100, 50, 1}, {1, 2, 3, 4}}, readPixels(t, q, stack))

	signed := ccl.ImageFormat{Order: ccl.OrderRGBA, Type: ccl.ChannelInt8}
	_, err = createImage(t, ctx, signed, ccl.Image2D.Of(1, 1), make([]color.RGBA, 1)).ReadPicture(q)
	assertRejected(t, err, "RGBA Int8 does not match pixel type color.RGBA")
	_, err = ccl.NewImageFromPicture[uint32](ctx, src)
	assertRejected(t, err, "color.RGBA", "pixel type uint32 is not supported")
	_, err = ccl.NewImageFromPicture[color.RGBA](ctx, image.NewUniform(color.White))
	assertRejected(t, err, "is out of the device's range")
}
