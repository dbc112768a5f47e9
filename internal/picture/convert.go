package picture

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/goccl/goccl/internal/memview"
)

// convertImage fills pix, the Pix of an image of T, from src, which has another type.
func convertImage[T any](pix []byte, src image.Image) {
	r := src.Bounds()
	dst := wrapPixels[T](pix, r)
	model := dst.ColorModel()
	switch s := src.(type) {
	case *image.Paletted:
		convertPaletted(memview.Slice[T](pix), s)
		return
	case *image.YCbCr, *image.Gray, *image.CMYK:
		// These types are opaque, so draw's fast paths to RGBA are valid for NRGBA too.
		if model == color.NRGBAModel {
			dst, model = wrapPixels[color.RGBA](pix, r), color.RGBAModel
		}
	}
	if model != color.NRGBAModel && model != color.NRGBA64Model {
		draw.Draw(dst, r, src, r.Min, draw.Src)
		return
	}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			setPixel(dst, x, y, src.At(x, y))
		}
	}
}

// convertPaletted converts the palette once, and uses it as a lookup table.
func convertPaletted[T any](dst []T, src *image.Paletted) {
	table := make([]T, len(src.Palette))
	tableImage := wrapPixels[T](memview.Bytes(table), image.Rect(0, 0, len(table), 1))
	for i, c := range src.Palette {
		setPixel(tableImage, i, 0, c)
	}
	width := src.Rect.Dx()
	for y := range src.Rect.Dy() {
		for x, index := range src.Pix[y*src.Stride:][:width] {
			dst[y*width+x] = table[index]
		}
	}
}

// setPixel is dst.Set without an intermediate premultiplication of straight alpha, which
// loses the color precision of pixels with low alpha.
func setPixel(dst draw.Image, x, y int, c color.Color) {
	switch d := dst.(type) {
	case *image.NRGBA:
		s := toStraightAlpha(c)
		d.SetNRGBA(x, y, color.NRGBA{uint8(s.R >> 8), uint8(s.G >> 8), uint8(s.B >> 8), uint8(s.A >> 8)})
	case *image.NRGBA64:
		d.SetNRGBA64(x, y, toStraightAlpha(c))
	default:
		dst.Set(x, y, c)
	}
}

func toStraightAlpha(c color.Color) color.NRGBA64 {
	const scale8To16 = 0x101
	switch c := c.(type) {
	case color.NRGBA:
		return color.NRGBA64{uint16(c.R) * scale8To16, uint16(c.G) * scale8To16, uint16(c.B) * scale8To16, uint16(c.A) * scale8To16}
	case color.NYCbCrA:
		r, g, b, _ := c.YCbCr.RGBA()
		return color.NRGBA64{uint16(r), uint16(g), uint16(b), uint16(c.A) * scale8To16}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}
