package ccl

import (
	"fmt"
	"math"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/launch"
)

// ImageKind is one of OpenCL C's image types.
type ImageKind uint32

// The kinds of image.
const (
	Image1D       ImageKind = cl.MemObjectImage1d
	Image2D       ImageKind = cl.MemObjectImage2d
	Image3D       ImageKind = cl.MemObjectImage3d
	Image1DArray  ImageKind = cl.MemObjectImage1dArray
	Image2DArray  ImageKind = cl.MemObjectImage2dArray
	Image1DBuffer ImageKind = cl.MemObjectImage1dBuffer // see NewImageOfBuffer
)

// imageAxis is the info parameters for one dimension: the image's size and the device's limit.
type imageAxis struct{ sizeParam, limitParam uint32 }

var (
	widthAxis  = imageAxis{cl.ImageWidth, cl.DeviceImage2dMaxWidth}
	heightAxis = imageAxis{cl.ImageHeight, cl.DeviceImage2dMaxHeight}
	layerAxis  = imageAxis{cl.ImageArraySize, cl.DeviceImageMaxArraySize}

	imageKinds = map[ImageKind]struct {
		name, typeName string
		axes           []imageAxis
	}{
		Image1D:       {"1D", "image1d_t", []imageAxis{widthAxis}},
		Image2D:       {"2D", "image2d_t", []imageAxis{widthAxis, heightAxis}},
		Image1DArray:  {"1D array", "image1d_array_t", []imageAxis{widthAxis, layerAxis}},
		Image2DArray:  {"2D array", "image2d_array_t", []imageAxis{widthAxis, heightAxis, layerAxis}},
		Image1DBuffer: {"1D buffer", "image1d_buffer_t", []imageAxis{{cl.ImageWidth, cl.DeviceImageMaxBufferSize}}},
		Image3D: {"3D", "image3d_t", []imageAxis{
			{cl.ImageWidth, cl.DeviceImage3dMaxWidth}, {cl.ImageHeight, cl.DeviceImage3dMaxHeight}, {cl.ImageDepth, cl.DeviceImage3dMaxDepth},
		}},
	}
)

// String returns the kind's name, such as "2D array".
func (k ImageKind) String() string {
	if kind, known := imageKinds[k]; known {
		return kind.name
	}
	return fmt.Sprintf("%#x", uint32(k))
}

func (k ImageKind) validate() error {
	if _, known := imageKinds[k]; !known {
		return fmt.Errorf("invalid image kind %s (%w)", k, clerr.InvalidValue)
	}
	return nil
}

// ImageShape is the kind and size of an image, such as Image2D.Of(640, 480). It is a plain value,
// validated when an image is created.
type ImageShape struct {
	kind ImageKind
	size launch.Sizes
}

// Of returns the shape of kind k with size in pixels: width, height and depth, as far as k has
// them, and last the layer count of an array. Coordinates in a [Box] have the same order.
func (k ImageKind) Of(size ...int) ImageShape { return ImageShape{k, launch.NewSizes(size, 1)} }

// Kind returns the kind of image.
func (s ImageShape) Kind() ImageKind { return s.kind }

// Size returns the dimensions that were passed to [ImageKind.Of].
func (s ImageShape) Size() []int { return s.size.List() }

// String returns the kind and the size, such as "2D [640 480]".
func (s ImageShape) String() string { return fmt.Sprint(s.kind, " ", s.Size()) }

func (s ImageShape) toImageDesc() cl.ImageDesc {
	d := cl.ImageDesc{Type: uint32(s.kind)}
	fields := map[uint32]*int{cl.ImageWidth: &d.Width, cl.ImageHeight: &d.Height, cl.ImageDepth: &d.Depth, cl.ImageArraySize: &d.ArraySize}
	for i, a := range imageKinds[s.kind].axes {
		// OpenCL has no empty images.
		*fields[a.sizeParam] = max(s.size.Value[i], 1)
	}
	return d
}

// countPixels validates s, whose kind is valid, against the limits of c's devices, and returns its
// pixel count.
func (s ImageShape) countPixels(c *Context) (int, error) {
	axes := imageKinds[s.kind].axes
	if s.size.Dims != len(axes) {
		return 0, fmt.Errorf("shape has %d dimensions, but a %s image requires %d (%w)", s.size.Dims, s.kind, len(axes), clerr.InvalidImageSize)
	}
	count := 1
	for i, a := range axes {
		limit := math.MaxInt
		for _, d := range c.devices {
			if d.HasImages() {
				n, err := cl.QueryValue[int](cl.Devices.Info(d.entry.RawHandle()), a.limitParam)
				if err != nil {
					return 0, err
				}
				limit = min(limit, n)
			}
		}
		n := s.size.Value[i]
		if n < 0 || n > limit {
			return 0, fmt.Errorf("shape %s: size %d is out of the device's range [0, %d] (%w)", s, n, limit, clerr.InvalidImageSize)
		}
		count *= n
	}
	return count, nil
}
