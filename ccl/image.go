package ccl

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/signature"
)

// Image is an OpenCL image object (cl_mem), which kernels read through samplers. T is one whole
// pixel of its format: for RGBA UNorm8, for example, [UChar4], color.RGBA or uint32. Slices contain
// the pixels in row-major order, without padding.
//
//ccl:wrapper mem.Entry
type Image[T any] struct {
	mem    mem.Object
	format ImageFormat
	shape  ImageShape
}

var imageClass = &registry.Class{Name: "image", Dispose: disposeWrapper}

// NewImage creates an image in ctx, with unspecified contents. It returns ErrNotSupported if the
// device lacks images or format, ErrOutOfMemory if the allocation fails, and ErrArgument if T does
// not match format, shape exceeds the device's limits or flags are invalid.
func NewImage[T any](ctx *Context, format ImageFormat, shape ImageShape, flags ...MemFlag) (*Image[T], error) {
	return newImage[T](ctx, format, shape, flags, nil)
}

// NewImageFrom is [NewImage] initialized with a copy of pixels. It blocks until they are copied,
// and returns ErrArgument unless len(pixels) is the pixel count of shape.
func NewImageFrom[T any](ctx *Context, format ImageFormat, shape ImageShape, pixels []T, flags ...MemFlag) (*Image[T], error) {
	return newImage(ctx, format, shape, flags, func() ([]T, error) { return pixels, nil })
}

// newImage calls getPixels, which may be nil, only after validating the other parameters.
func newImage[T any](ctx *Context, format ImageFormat, shape ImageShape, flags []MemFlag, getPixels func() ([]T, error)) (*Image[T], error) {
	return createInContext("image", ctx, func() (*Image[T], error) {
		if shape.kind == Image1DBuffer {
			return nil, fmt.Errorf("shape has kind Image1DBuffer; use NewImageOfBuffer (%w)", clerr.InvalidValue)
		}
		img, err := newUnallocatedImage[T](ctx, format, shape, flags)
		if err != nil {
			return nil, err
		}
		var pixels []T
		if getPixels != nil {
			if pixels, err = getPixels(); err == nil {
				err = img.View().checkLength("len(pixels)", len(pixels))
			}
			if err != nil {
				return nil, err
			}
		}
		if err := ctx.countAllocation(); err != nil {
			return nil, err
		}
		createFlags := img.mem.Flags
		if len(pixels) > 0 {
			createFlags |= cl.MemCopyHostPtr
		}
		h, err := img.allocate(createFlags, shape.toImageDesc(), memview.Bytes(pixels))
		if err != nil {
			return nil, err
		}
		return img, img.mem.Entry.Register(img.newSpec(h))
	})
}

// NewImageOfBuffer creates an image1d_buffer_t of format whose pixels alias the elements of b, and
// keeps b alive. It returns the errors of [NewImage], and ErrArgument if b is empty or flags allow
// more access than b's.
func NewImageOfBuffer[T any](b *Buffer[T], format ImageFormat, flags ...MemFlag) (*Image[T], error) {
	return withWrapper("create an image of", b, func() (*Image[T], error) {
		img, err := newUnallocatedImage[T](b.Context(), format, Image1DBuffer.Of(b.length), flags)
		if err != nil {
			return nil, err
		}
		if b.length == 0 {
			return nil, fmt.Errorf("buffer length is 0, expected at least 1 (%w)", clerr.InvalidImageSize)
		}
		if err := img.mem.Alias(&b.mem, 0); err != nil {
			return nil, err
		}
		desc := img.shape.toImageDesc()
		img.mem.BackingBuffer = b.mem.Entry.RawHandle()
		desc.Buffer = img.mem.BackingBuffer
		h, err := img.allocate(uint64(img.Flags()&(kernelAccess|hostAccess)), desc, nil)
		if errors.Is(err, clerr.InvalidMemObject) && b.mem.IsSubBuffer() {
			return nil, fmt.Errorf("the driver cannot create an image of a sub-buffer; "+
				"under memcheck.Context, only buffers from NewBufferUsing are not sub-buffers (%w, %w)", err, clerr.ErrNotSupported)
		}
		if err != nil {
			return nil, err
		}
		return img, img.mem.Entry.Register(b.mem.AliasSpec(img.newSpec(h)))
	})
}

// newUnallocatedImage validates T, format, shape and flags, and returns an image that has no
// storage and is not registered yet. ctx is in use.
func newUnallocatedImage[T any](ctx *Context, format ImageFormat, shape ImageShape, flags []MemFlag) (*Image[T], error) {
	if err := cmp.Or(ctx.requireImageKind(shape.kind), checkPixelType[T](format)); err != nil {
		return nil, err
	}
	n, err := shape.countPixels(ctx)
	if err != nil {
		return nil, err
	}
	img := &Image[T]{format: format, shape: shape}
	img.mem.ImageSize = &img.shape.size.Value
	return img, ctx.initObject(&img.mem, n, format.PixelSize(), flags)
}

// checkPixelType rejects a T whose size differs from format's pixel size, or that has
// floating-point components where format has integers, or the reverse.
func checkPixelType[T any](format ImageFormat) error {
	element, err := describeElement[T]()
	if err != nil {
		return err
	}
	floatScalars := map[ChannelType]signature.Scalar{ChannelHalf: signature.Half, ChannelFloat: signature.Float}
	expectedScalar, isFloatFormat := floatScalars[format.Type]
	isFloatType := element.Scalar >= signature.Half
	switch size := format.PixelSize(); {
	case size == 0:
		return fmt.Errorf("format %s is unknown (%w)", format, clerr.ImageFormatNotSupported)
	case size != element.Size:
		return fmt.Errorf("pixel type %s has %d bytes, but format %s requires %d (%w)", element.Name, element.Size, format, size, clerr.ErrArgument)
	case (isFloatFormat || isFloatType) && element.Scalar != expectedScalar && element.Scalar != signature.NoScalar:
		return fmt.Errorf("pixel type %s has %s components, which format %s does not store (%w)", element.Name, element.Scalar, format, clerr.ErrArgument)
	}
	return nil
}

func (img *Image[T]) allocate(flags uint64, desc cl.ImageDesc, pixels []byte) (cl.Handle, error) {
	ctx := img.Context()
	if err := ctx.requireImageFormat(img.format, img.shape.kind, img.Flags()); err != nil {
		return 0, err
	}
	h, err := mem.RetryAfterTrim(&ctx.mem, func() (cl.Handle, error) {
		return cl.CreateImage(ctx.entry.RawHandle(), flags, img.format.toCLFormat(), desc, pixels)
	})
	if err != nil {
		return 0, err
	}
	if err := img.format.checkPixelSize(h); err != nil {
		return 0, errors.Join(err, cl.Mems.Release(h))
	}
	return h, nil
}

func (img *Image[T]) newSpec(h cl.Handle) registry.Spec {
	spec := img.Context().newSpec(imageClass, img, h)
	spec.Bytes = int64(img.mem.Size)
	return spec
}

func (img *Image[T]) dispose() { img.mem.Dispose() }

func (img *Image[T]) memObject() *mem.Object {
	if img == nil {
		return nil
	}
	return &img.mem
}

func (img *Image[T]) checkParam(p *signature.Param) error {
	if p.Class == signature.Unknown {
		return nil
	}
	typeName := imageKinds[img.shape.kind].typeName
	if img.format.Order == OrderDepth {
		typeName = strings.TrimSuffix(typeName, "t") + "depth_t"
	}
	switch access := img.Flags() & kernelAccess; {
	case p.Class != signature.Image:
		return p.NewMismatchError("an image")
	case p.NamesImageType() && p.TypeName != typeName:
		return fmt.Errorf("got a %s image (%s) for %s", img.shape.kind, typeName, p.TypeName)
	case access == ReadOnly && p.Access != "read_only" && p.Access != "":
		return fmt.Errorf("got a ReadOnly image for %s %s", p.Access, p.TypeName)
	case access == WriteOnly && p.Access != "write_only" && p.Access != "":
		return fmt.Errorf("got a WriteOnly image for %s %s", p.Access, p.TypeName)
	}
	return nil
}

func (img *Image[T]) orZero() *Image[T] {
	if img == nil {
		return new(Image[T])
	}
	return img
}

// Context returns the image's context, borrowed.
func (img *Image[T]) Context() *Context { return getContext(img.memObject()) }

// Format returns the image's pixel format.
func (img *Image[T]) Format() ImageFormat { return img.orZero().format }

// Shape returns the image's kind and size.
func (img *Image[T]) Shape() ImageShape { return img.orZero().shape }

// Len returns the number of pixels.
func (img *Image[T]) Len() int { return img.View().Len() }

// Size returns the size of the pixels in bytes.
func (img *Image[T]) Size() int { return img.orZero().mem.Size }

// Flags returns the flags that the image was created with.
func (img *Image[T]) Flags() MemFlag { return MemFlag(img.orZero().mem.Flags) }

// OnRelease is [Buffer.OnRelease] for an image.
func (img *Image[T]) OnRelease(f func()) error { return onRelease(img, f) }
