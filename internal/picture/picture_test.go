package picture_test

import (
	"bytes"
	"image"
	"image/color"
	"image/color/palette"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/picture"
)

func getPixels[T any](t *testing.T, src image.Image) []T {
	t.Helper()
	pixels, err := picture.ToPixels[T](src)
	require.NoError(t, err)
	return pixels
}

// assertMatchesColorModel compares ToPixels with Go's own conversion of each pixel, and FromPixels with that.
func assertMatchesColorModel[T color.Color](t *testing.T, src image.Image, model color.Model) {
	t.Helper()
	r := src.Bounds()
	var expected, roundTripped []T
	rebuilt := picture.FromPixels(append([]T(nil), getPixels[T](t, src)...), r.Dx(), r.Dy())
	for y := range r.Dy() {
		for x := range r.Dx() {
			expected, roundTripped = append(expected, model.Convert(src.At(r.Min.X+x, r.Min.Y+y)).(T)), append(roundTripped, rebuilt.At(x, y).(T))
		}
	}
	assert.Equal(t, expected, getPixels[T](t, src), "%T of %v", src, r)
	assert.Equal(t, expected, roundTripped, "%T of %v", src, r)
}

func TestOpaquePicturesOfEveryTypeConvertAsInGo(t *testing.T) {
	r := image.Rect(0, 0, 9, 7)
	sources := []image.Image{
		image.NewRGBA(r), image.NewNRGBA(r), image.NewRGBA64(r), image.NewNRGBA64(r),
		image.NewGray(r), image.NewGray16(r), image.NewCMYK(r), image.NewPaletted(r, palette.Plan9),
	}
	for _, src := range sources {
		for i := range r.Dx() * r.Dy() {
			src.(interface{ Set(int, int, color.Color) }).Set(i%9, i/9, color.RGBA64{uint16(1021 * i), uint16(40009 * i), uint16(777 * i), 0xffff})
		}
	}
	for _, encode := range []func(io.Writer, image.Image) error{
		png.Encode,
		func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) },
		func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) },
	} {
		var file bytes.Buffer
		require.NoError(t, encode(&file, sources[0]))
		decoded, _, err := image.Decode(&file)
		require.NoError(t, err)
		sources = append(sources, decoded)
	}
	for _, source := range sources {
		for _, bounds := range []image.Rectangle{r, image.Rect(1, 3, 6, 7), image.Rect(0, 1, 9, 3)} {
			src := source.(interface {
				SubImage(image.Rectangle) image.Image
			}).SubImage(bounds)
			assertMatchesColorModel[color.RGBA](t, src, color.RGBAModel)
			assertMatchesColorModel[color.NRGBA](t, src, color.NRGBAModel)
			assertMatchesColorModel[color.RGBA64](t, src, color.RGBA64Model)
			assertMatchesColorModel[color.NRGBA64](t, src, color.NRGBA64Model)
			assertMatchesColorModel[color.Gray](t, src, color.GrayModel)
			assertMatchesColorModel[color.Gray16](t, src, color.Gray16Model)
		}
	}
}

func TestLowAlphaPixelsKeepTheirColorWithStraightAlpha(t *testing.T) {
	r, translucent := image.Rect(0, 0, 1, 1), color.NRGBA{200, 100, 50, 1}
	for _, src := range []image.Image{
		&image.NRGBA{Pix: []byte{200, 100, 50, 1}, Stride: 4, Rect: r},
		&image.NRGBA64{Pix: []byte{200, 200, 100, 100, 50, 50, 1, 1}, Stride: 8, Rect: r},
		image.NewPaletted(r, color.Palette{translucent}),
	} {
		assert.Equal(t, []color.NRGBA{translucent}, getPixels[color.NRGBA](t, src), "%T", src)
		assert.Equal(t, []color.NRGBA64{{0xc8c8, 0x6464, 0x3232, 0x0101}}, getPixels[color.NRGBA64](t, src), "%T", src)
		assert.Equal(t, []color.RGBA{{0, 0, 0, 1}}, getPixels[color.RGBA](t, src), "%T", src)
	}
}

func TestMalformedPicturesAreErrors(t *testing.T) {
	r := image.Rect(0, 0, 2, 2)
	for _, src := range []image.Image{
		&image.RGBA{Pix: make([]byte, 15, 64), Stride: 8, Rect: r},
		&image.Gray{Pix: make([]byte, 2), Stride: 2, Rect: r},
		&image.Paletted{Pix: []byte{0, 0, 0, 1}, Stride: 2, Rect: r, Palette: color.Palette{color.White}},
	} {
		_, err := picture.ToPixels[color.RGBA](src)
		assert.ErrorContains(t, err, "malformed", "%T", src)
	}
	_, _, err := picture.GetSize((*image.RGBA)(nil))
	assert.ErrorContains(t, err, "nil")
}
