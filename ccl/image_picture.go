package ccl

import (
	"fmt"
	"image"
	"reflect"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/picture"
)

// NewImageFromPicture is [NewImageFrom] for a 2D copy of src, whose first pixel becomes
// (0, 0). It returns ErrArgument if src is nil or malformed, or if T, the type that the
// pixels are converted to, is not one of these:
//
//	color.NRGBA, color.NRGBA64  RGBA UNorm8, UNorm16; straight alpha, as in a PNG file
//	color.RGBA, color.RGBA64    RGBA UNorm8, UNorm16; premultiplied alpha, for blending and filtering
//	color.Gray, color.Gray16    R UNorm8, UNorm16
func NewImageFromPicture[T any](ctx *Context, src image.Image, flags ...MemFlag) (*Image[T], error) {
	orders, types, err := listPictureFormats[T]()
	if err != nil {
		return nil, fmt.Errorf("create image: %w", err)
	}
	width, height, err := picture.GetSize(src)
	if err != nil {
		return nil, fmt.Errorf("create image: %w", wrapArgumentError(err))
	}
	return newImage(ctx, ImageFormat{orders[0], types[0]}, Image2D.Of(width, height), flags, func() ([]T, error) {
		pixels, err := picture.ToPixels[T](src)
		return pixels, wrapArgumentError(err)
	})
}

func wrapArgumentError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (%w)", err, clerr.ErrArgument)
}

// listPictureFormats returns the channel orders and types that match T, with the defaults first.
func listPictureFormats[T any]() (orders []ChannelOrder, types []ChannelType, err error) {
	layout, err := picture.GetLayout[T]()
	orders, types = []ChannelOrder{OrderRGBA, OrderSRGBA}, []ChannelType{ChannelUNorm8, ChannelUInt8}
	if layout.Channels == 1 {
		orders = []ChannelOrder{OrderR, OrderA, OrderLuminance, OrderIntensity, OrderDepth}
	}
	if layout.ChannelSize == 2 {
		types = []ChannelType{ChannelUNorm16, ChannelUInt16}
	}
	return orders, types, wrapArgumentError(err)
}

// WritePicture is Write from src, converted as by [NewImageFromPicture]. It blocks, and returns
// ErrArgument if src differs from the image in size or T is not a color type that matches the
// format.
func (img *Image[T]) WritePicture(q *Queue, src image.Image) error {
	return img.View().WritePicture(q, src)
}

// ReadPicture is ReadAll into a new Go image with its origin at (0, 0): an *image.NRGBA for
// color.NRGBA, and so on. It blocks, and returns ErrArgument if T is not a color type that matches
// the format, or if the image has several planes; select one with [Image.Crop].
func (img *Image[T]) ReadPicture(q *Queue) (image.Image, error) { return img.View().ReadPicture(q) }

// WritePicture is [Image.WritePicture] restricted to v. It blocks.
func (v ImageView[T]) WritePicture(q *Queue, src image.Image) error {
	if err := v.checkPicture(); err != nil {
		return wrapError("write", v.image, err)
	}
	var pixels []T
	width, height, err := picture.GetSize(src)
	switch {
	case err != nil:
	case (width != v.size[0] || height != v.size[1]) && (width != 0 || v.Len() != 0):
		err = fmt.Errorf("src is %dx%d pixels, expected %dx%d", width, height, v.size[0], v.size[1])
	default:
		pixels, err = picture.ToPixels[T](src)
	}
	if err != nil {
		return wrapError("write", v.image, wrapArgumentError(err))
	}
	return v.Write(q, pixels)
}

// ReadPicture is [Image.ReadPicture] restricted to v. It blocks.
func (v ImageView[T]) ReadPicture(q *Queue) (image.Image, error) {
	if err := v.checkPicture(); err != nil {
		return nil, wrapError("read", v.image, err)
	}
	pixels, err := v.ReadAll(q)
	if err != nil {
		return nil, err
	}
	return picture.FromPixels(pixels, v.size[0], v.size[1]), nil
}

func (v ImageView[T]) checkPicture() error {
	if err := v.Err(); err != nil {
		return err
	}
	orders, types, err := listPictureFormats[T]()
	switch format := v.image.format; {
	case err != nil:
		return err
	case !slices.Contains(orders, format.Order) || !slices.Contains(types, format.Type):
		return wrapArgumentError(fmt.Errorf("format %s does not match pixel type %s", format, reflect.TypeFor[T]()))
	case v.size[2] != 1:
		return wrapArgumentError(fmt.Errorf("image region has %d planes, expected 1; use Crop", v.size[2]))
	}
	return nil
}
