package ccl

import (
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/memview"
)

// ImageView is a rectangular region of an image, with the image's transfer methods. It is a plain
// value: it does not keep the image alive, and needs no Destroy.
type ImageView[T any] struct {
	image        *Image[T]
	origin, size [3]int
	boundsErr    error // from Crop
}

// ImageRegion is an *Image[T] or an ImageView[T].
type ImageRegion[T any] interface{ View() ImageView[T] }

// View returns the whole image as a view.
func (img *Image[T]) View() ImageView[T] {
	return ImageView[T]{image: img, size: img.Shape().size.Value}
}

// Crop returns the view of box, in pixels. If box is out of bounds or has an array size from
// [Box.In], using the view returns InvalidValue.
func (img *Image[T]) Crop(box Box) ImageView[T] { return img.View().Crop(box) }

// View returns v.
func (v ImageView[T]) View() ImageView[T] { return v }

// Crop is [Image.Crop] with box relative to v's origin.
func (v ImageView[T]) Crop(box Box) ImageView[T] {
	if v.boundsErr != nil {
		return v
	}
	err := box.checkBounds(v.size)
	if err == nil && box.array.Dims > 0 {
		err = box.newError("has an array size, which does not apply to an image; omit In")
	}
	if err != nil {
		return ImageView[T]{image: v.image, boundsErr: err}
	}
	for i, offset := range box.origin.Value {
		v.origin[i] += offset
	}
	v.size = box.size.Value
	return v
}

// Image returns the underlying image, borrowed.
func (v ImageView[T]) Image() *Image[T] { return v.image }

// Len returns the number of pixels.
func (v ImageView[T]) Len() int { return v.size[0] * v.size[1] * v.size[2] }

// Err returns ErrDestroyed if the image is freed, InvalidValue if a Crop had an invalid box, and
// otherwise nil.
func (v ImageView[T]) Err() error {
	if err := useWrapper(v.image); err != nil {
		return err
	}
	v.image.mem.Entry.Unpin()
	return v.boundsErr
}

// checkLength checks that n, which errors call lengthName, is v's pixel count.
func (v ImageView[T]) checkLength(lengthName string, n int) error {
	if n != v.Len() {
		return fmt.Errorf("%s %d differs from pixel count %d of %s (%w)", lengthName, n, v.Len(), v.formatBox(), clerr.InvalidValue)
	}
	return nil
}

// formatBox returns the size and origin of v, such as "box [3 2] at [0 1]".
func (v ImageView[T]) formatBox() string {
	dimensionCount := v.image.shape.size.Dims
	return fmt.Sprint("box ", Rect(v.size[:dimensionCount]...).At(v.origin[:dimensionCount]...))
}

// isBufferImage reports whether commands on v address a backing buffer: see
// [command.Memory.Storage].
func (v ImageView[T]) isBufferImage() bool { return v.image.mem.BackingBuffer != 0 }

func (v ImageView[T]) byteCount() int { return v.Len() * memview.SizeOf[T]() }

func (v ImageView[T]) toImageBox() command.ImageBox {
	return command.ImageBox{Origin: v.origin, Region: v.size, PixelSize: memview.SizeOf[T]()}
}

// newAccess returns the byte range from v's first pixel to its last. v.Err() is nil.
func (v ImageView[T]) newAccess(mode command.AccessMode) command.Access {
	size := memview.SizeOf[T]()
	block := command.PackedBlock(0, v.image.shape.size.Value)
	block.RowPitch, block.SlicePitch = block.RowPitch*size, block.SlicePitch*size
	block.Region = [3]int{v.size[0] * size, v.size[1], v.size[2]}
	return v.image.mem.Access(v.origin[0]*size+v.origin[1]*block.RowPitch+v.origin[2]*block.SlicePitch, block.Extent(), mode)
}
