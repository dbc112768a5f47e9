// Package picture converts between image.Image and tightly packed pixels. The pixel
// type T is a type of package color, which also determines whether alpha is premultiplied.
// It makes no OpenCL call.
package picture

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"reflect"

	"github.com/goccl/goccl/internal/memview"
)

// Layout is the channel count of a pixel type, and the size of a channel in bytes.
type Layout struct{ Channels, ChannelSize int }

// GetLayout returns the layout of T, or an error that lists the supported types.
func GetLayout[T any]() (Layout, error) {
	switch any(*new(T)).(type) {
	case color.RGBA, color.NRGBA:
		return Layout{4, 1}, nil
	case color.RGBA64, color.NRGBA64:
		return Layout{4, 2}, nil
	case color.Gray:
		return Layout{1, 1}, nil
	case color.Gray16:
		return Layout{1, 2}, nil
	}
	return Layout{}, fmt.Errorf("pixel type %s is not supported; expected color.RGBA, NRGBA, RGBA64, NRGBA64, Gray or Gray16", reflect.TypeFor[T]())
}

// GetSize returns the width and height of src in pixels, or an error if src is nil.
func GetSize(src image.Image) (width, height int, err error) {
	if v := reflect.ValueOf(src); src == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return 0, 0, errors.New("src is nil")
	}
	if r := src.Bounds(); !r.Empty() {
		width, height = r.Dx(), r.Dy()
	}
	return width, height, nil
}

// wrapPixels returns the Go image of T whose Pix is pix.
func wrapPixels[T any](pix []byte, r image.Rectangle) draw.Image {
	stride := r.Dx() * memview.SizeOf[T]()
	switch any(*new(T)).(type) {
	case color.RGBA:
		return &image.RGBA{Pix: pix, Stride: stride, Rect: r}
	case color.NRGBA:
		return &image.NRGBA{Pix: pix, Stride: stride, Rect: r}
	case color.RGBA64:
		return &image.RGBA64{Pix: pix, Stride: stride, Rect: r}
	case color.NRGBA64:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: r}
	case color.Gray:
		return &image.Gray{Pix: pix, Stride: stride, Rect: r}
	default:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: r}
	}
}

// getPixAndStride supports the image types that wrapPixels returns.
func getPixAndStride(src image.Image) (pix []byte, stride int) {
	switch s := src.(type) {
	case *image.RGBA:
		return s.Pix, s.Stride
	case *image.NRGBA:
		return s.Pix, s.Stride
	case *image.RGBA64:
		return s.Pix, s.Stride
	case *image.NRGBA64:
		return s.Pix, s.Stride
	case *image.Gray:
		return s.Pix, s.Stride
	case *image.Gray16:
		return s.Pix, s.Stride
	}
	return nil, 0
}

// swapChannelBytes converts 16-bit channels between Go's images, which are big-endian, and
// the little-endian hosts and devices that the library runs on.
func swapChannelBytes[T any](pix []byte) {
	if layout, _ := GetLayout[T](); layout.ChannelSize == 2 {
		for i := 0; i+1 < len(pix); i += 2 {
			pix[i], pix[i+1] = pix[i+1], pix[i]
		}
	}
}

// FromPixels returns an image of width × height pixels, and takes ownership of pixels.
// [LayoutOf] must accept T.
func FromPixels[T any](pixels []T, width, height int) draw.Image {
	pix := memview.Bytes(pixels)
	swapChannelBytes[T](pix)
	return wrapPixels[T](pix, image.Rect(0, 0, width, height))
}

// ToPixels returns the pixels within the bounds of src, or an error if src is malformed. The
// result may alias src, and must not be modified. [Size] must accept src, and [LayoutOf] T.
func ToPixels[T any](src image.Image) (pixels []T, err error) {
	// Go's images are not validated when created. Reading one panics if its Pix is too
	// short or an index exceeds its palette.
	defer func() {
		if panicValue := recover(); panicValue != nil {
			pixels, err = nil, fmt.Errorf("src of type %T is malformed: %v", src, panicValue)
		}
	}()
	r := src.Bounds()
	if r.Empty() {
		return []T{}, nil
	}
	layout, _ := GetLayout[T]()
	width := r.Dx() * memview.SizeOf[T]()
	srcPix, stride := getPixAndStride(src)
	isSameType := reflect.TypeOf(src) == reflect.TypeOf(wrapPixels[T](nil, r))
	if size := width * r.Dy(); isSameType && stride == width && layout.ChannelSize == 1 {
		return memview.Slice[T](srcPix[:len(srcPix):len(srcPix)][:size]), nil
	}
	pixels = make([]T, r.Dx()*r.Dy())
	pix := memview.Bytes(pixels)
	if isSameType {
		for y := range r.Dy() {
			copy(pix[y*width:], srcPix[y*stride:][:width])
		}
	} else {
		convertImage[T](pix, src)
	}
	swapChannelBytes[T](pix)
	return pixels, nil
}
