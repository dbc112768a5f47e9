package ccl

import (
	"cmp"
	"fmt"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/pixel"
	"github.com/goccl/goccl/internal/quirks"
)

// ImageFormat is the channel order and data type of a pixel (cl_image_format).
type ImageFormat struct {
	Order ChannelOrder
	Type  ChannelType
}

// ChannelOrder is the channels of a pixel, in memory order (cl_channel_order).
type ChannelOrder uint32

// The channel orders. Every device with image support has OrderRGBA.
const (
	OrderR         ChannelOrder = cl.R
	OrderA         ChannelOrder = cl.A
	OrderRG        ChannelOrder = cl.RG
	OrderRA        ChannelOrder = cl.RA
	OrderRGB       ChannelOrder = cl.RGB
	OrderRGBA      ChannelOrder = cl.RGBA
	OrderBGRA      ChannelOrder = cl.BGRA
	OrderARGB      ChannelOrder = cl.ARGB
	OrderABGR      ChannelOrder = cl.ABGR
	OrderIntensity ChannelOrder = cl.Intensity
	OrderLuminance ChannelOrder = cl.Luminance
	OrderDepth     ChannelOrder = cl.Depth
	OrderRx        ChannelOrder = cl.Rx
	OrderRGx       ChannelOrder = cl.Rgx
	OrderRGBx      ChannelOrder = cl.Rgbx
	OrderSRGB      ChannelOrder = cl.Srgb
	OrderSRGBx     ChannelOrder = cl.Srgbx
	OrderSRGBA     ChannelOrder = cl.Srgba
	OrderSBGRA     ChannelOrder = cl.Sbgra
)

// ChannelType is the data type of a channel (cl_channel_type).
type ChannelType uint32

// The channel types. Kernels use read_imagei for the Int types, read_imageui for the
// UInt types, and read_imagef for all others. A UNorm reads as 0 to 1, and an
// SNorm as -1 to 1. The last four pack a whole pixel into one integer.
const (
	ChannelUNorm8       ChannelType = cl.UnormInt8
	ChannelUNorm16      ChannelType = cl.UnormInt16
	ChannelSNorm8       ChannelType = cl.SnormInt8
	ChannelSNorm16      ChannelType = cl.SnormInt16
	ChannelInt8         ChannelType = cl.SignedInt8
	ChannelInt16        ChannelType = cl.SignedInt16
	ChannelInt32        ChannelType = cl.SignedInt32
	ChannelUInt8        ChannelType = cl.UnsignedInt8
	ChannelUInt16       ChannelType = cl.UnsignedInt16
	ChannelUInt32       ChannelType = cl.UnsignedInt32
	ChannelHalf         ChannelType = cl.HalfFloat
	ChannelFloat        ChannelType = cl.Float
	ChannelUNorm565     ChannelType = cl.UnormShort565
	ChannelUNorm555     ChannelType = cl.UnormShort555
	ChannelUNorm101010  ChannelType = cl.UnormInt101010
	ChannelUNorm1010102 ChannelType = cl.UnormInt1010102
)

// String returns the name without its prefix, such as "RGBA".
func (o ChannelOrder) String() string {
	return cmp.Or(pixel.OrderName(uint32(o)), fmt.Sprintf("%#x", uint32(o)))
}

// String returns the name without its prefix, such as "UNorm8".
func (t ChannelType) String() string {
	return cmp.Or(pixel.TypeName(uint32(t)), fmt.Sprintf("%#x", uint32(t)))
}

// String returns the order and the type, such as "RGBA UNorm8".
func (f ImageFormat) String() string { return f.Order.String() + " " + f.Type.String() }

// PixelSize returns the size of a pixel in bytes, or 0 for a vendor-specific format.
func (f ImageFormat) PixelSize() int { return pixel.Size(f.toCLFormat()) }

func (f ImageFormat) toCLFormat() cl.Format {
	return cl.Format{Order: uint32(f.Order), Type: uint32(f.Type)}
}

func fromCLFormat(f cl.Format) ImageFormat {
	return ImageFormat{ChannelOrder(f.Order), ChannelType(f.Type)}
}

// checkPixelSize compares f's pixel size with the one that the driver reports for image. Drivers
// differ on whether the x channel of an order occupies memory.
func (f ImageFormat) checkPixelSize(image cl.Handle) error {
	size, err := cl.QueryValue[int](cl.ImageInfo(image), cl.ImageElementSize)
	if err == nil && size != f.PixelSize() {
		err = fmt.Errorf("the driver reports a pixel size of %d bytes for format %s, expected %d (%w)",
			size, f, f.PixelSize(), clerr.ImageFormatNotSupported)
	}
	return err
}

// ImageFormats returns the formats that the context supports for images of kind with flags. It
// returns ErrArgument if either is invalid, and ErrNotSupported if the device lacks such images.
func (c *Context) ImageFormats(kind ImageKind, flags ...MemFlag) ([]ImageFormat, error) {
	return withWrapper("list the image formats of", c, func() ([]ImageFormat, error) {
		combined, err := combineFlags(flags)
		if err = cmp.Or(err, c.requireImageKind(kind)); err != nil {
			return nil, err
		}
		return c.queryImageFormats(kind, combined)
	})
}

func (c *Context) queryImageFormats(kind ImageKind, flags MemFlag) ([]ImageFormat, error) {
	list, err := cl.GetSupportedImageFormats(c.entry.RawHandle(), uint64(cmp.Or(flags&kernelAccess, ReadWrite)), uint32(kind))
	formats := make([]ImageFormat, len(list))
	for i, f := range list {
		formats[i] = fromCLFormat(f)
	}
	return formats, err
}

// requireImageFormat checks the list of supported formats, since some drivers accept any format and
// fail later.
func (c *Context) requireImageFormat(format ImageFormat, kind ImageKind, flags MemFlag) error {
	formats, err := c.queryImageFormats(kind, flags)
	if err == nil && !slices.Contains(formats, format) {
		err = fmt.Errorf("%s does not support %s images of format %s with flags %s; Context.ImageFormats lists the supported formats (%w)",
			c.devices[0].name, kind, format, mem.FormatFlags(uint64(flags)), clerr.ImageFormatNotSupported)
	}
	return err
}

// requireImageKind also rejects the kinds that rusticl in Mesa 22 advertises, but maps and copies
// at the wrong offsets.
func (c *Context) requireImageKind(kind ImageKind) error {
	if err := cmp.Or(kind.validate(), c.requireImageSupport()); err != nil {
		return err
	}
	if (kind == Image1DArray || kind == Image1DBuffer) && c.hasQuirk(quirks.Image1DKindsBroken) {
		return fmt.Errorf("%s images give wrong results on rusticl in Mesa 22 (%w)", kind, clerr.ErrNotSupported)
	}
	return nil
}

func (c *Context) requireImageSupport() error {
	if slices.ContainsFunc(c.devices, (*Device).HasImages) {
		return nil
	}
	return fmt.Errorf("%s does not support images or samplers (%w)", c.devices[0].name, clerr.ErrNotSupported)
}
