package ccl

import (
	"cmp"
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
)

// CopyTo is [Image.CopyTo] restricted to v. It does not block.
func (v ImageView[T]) CopyTo(q *Queue, dst ImageRegion[T]) error {
	_, err := v.copyTo(q, command.NoEvent, dst, nil)
	return err
}

// EnqueueCopyTo is [Image.EnqueueCopyTo] restricted to v. It does not block.
func (v ImageView[T]) EnqueueCopyTo(q *Queue, dst ImageRegion[T], wait ...*Event) (*Event, error) {
	return v.copyTo(q, command.Async, dst, wait)
}

func (v ImageView[T]) copyTo(q *Queue, mode command.Mode, region ImageRegion[T], wait Events) (*Event, error) {
	if err := v.Err(); err != nil {
		return nil, wrapError("copy", v.image, err)
	}
	var dst ImageView[T]
	if !memview.IsNil(region) {
		dst = region.View()
	}
	dst = dst.Crop(Rect(v.size[:v.image.shape.size.Dims]...))
	err := dst.Err()
	switch {
	case err != nil:
		err = fmt.Errorf("destination: %w", err)
	case dst.image.format != v.image.format:
		err = fmt.Errorf("destination format %s differs from source format %s (%w, %w)",
			dst.image.format, v.image.format, clerr.ImageFormatMismatch, clerr.ErrArgument)
	case v.overlaps(dst):
		err = newOverlapError(dst.formatBox(), v.formatBox())
	default:
		err = cmp.Or(v.image.checkCopyable(), dst.image.checkCopyable())
	}
	if err != nil {
		return nil, wrapError("copy", v.image, err)
	}
	return v.enqueueCopy(q, command.KindCopyImage, mode, v.copyLocation(), dst.copyLocation(), wait, v.newAccess(command.Read), dst.newAccess(command.Write))
}

// checkCopyable rejects a copy to or from img that the driver would execute incorrectly.
func (img *Image[T]) checkCopyable() error {
	if img.shape.kind == Image1DArray && img.Context().hasQuirk(quirks.Image1DArrayCopyWrongLayer) {
		return fmt.Errorf("the driver copies the wrong layers of a 1D array; use a kernel, or Read and Write (%w)", clerr.ErrNotSupported)
	}
	return nil
}

func (v ImageView[T]) overlaps(other ImageView[T]) bool {
	if v.image != other.image {
		return v.bufferExtent().overlaps(other.bufferExtent())
	}
	for i := range v.size {
		if max(v.origin[i], other.origin[i]) >= min(v.origin[i]+v.size[i], other.origin[i]+other.size[i]) {
			return false
		}
	}
	return true
}

// bufferExtent returns the bytes of a 1D buffer image. Other images share no storage, so their
// extents never overlap those of another object.
func (v ImageView[T]) bufferExtent() extent {
	size := memview.SizeOf[T]()
	return extent{&v.image.mem, v.origin[0] * size, v.Len() * size}
}

// CopyToBuffer is [Image.CopyToBuffer] restricted to v. It does not block.
func (v ImageView[T]) CopyToBuffer(q *Queue, dst Region[T]) error {
	_, err := v.copyBuffer(q, command.KindCopyImageToBuffer, command.NoEvent, getView(dst), nil)
	return err
}

// CopyFromBuffer is [Image.CopyFromBuffer] restricted to v. It does not block.
func (v ImageView[T]) CopyFromBuffer(q *Queue, src Region[T]) error {
	_, err := v.copyBuffer(q, command.KindCopyBufferToImage, command.NoEvent, getView(src), nil)
	return err
}

// EnqueueCopyToBuffer is [Image.EnqueueCopyToBuffer] restricted to v. It does not block.
func (v ImageView[T]) EnqueueCopyToBuffer(q *Queue, dst Region[T], wait ...*Event) (*Event, error) {
	return v.copyBuffer(q, command.KindCopyImageToBuffer, command.Async, getView(dst), wait)
}

// EnqueueCopyFromBuffer is [Image.EnqueueCopyFromBuffer] restricted to v. It does not block.
func (v ImageView[T]) EnqueueCopyFromBuffer(q *Queue, src Region[T], wait ...*Event) (*Event, error) {
	return v.copyBuffer(q, command.KindCopyBufferToImage, command.Async, getView(src), wait)
}

func (v ImageView[T]) copyBuffer(q *Queue, kind *command.Kind, mode command.Mode, buffer View[T], wait Events) (*Event, error) {
	if err := v.Err(); err != nil {
		return nil, wrapError(kind.Verb, v.image, err)
	}
	x, err := buffer.prefixExtent("pixel count", v.Len())
	if err == nil && x.overlaps(v.bufferExtent()) {
		err = fmt.Errorf("buffer range %s overlaps the image's %s (%w)", formatRange(buffer.offset, v.Len()), v.formatBox(), clerr.MemCopyOverlap)
	}
	if err != nil {
		return nil, wrapError(kind.Verb, v.image, err)
	}
	if err := v.image.checkCopyable(); err != nil {
		return nil, wrapError(kind.Verb, v.image, err)
	}
	if kind == command.KindCopyImageToBuffer {
		return v.enqueueCopy(q, kind, mode, v.copyLocation(), x.copyLocation(), wait, v.newAccess(command.Read), x.newAccess(command.Write))
	}
	return v.enqueueCopy(q, kind, mode, x.copyLocation(), v.copyLocation(), wait, v.newAccess(command.Write), x.newAccess(command.Read))
}

func (v ImageView[T]) copyLocation() command.Location {
	if v.isBufferImage() {
		return v.bufferExtent().copyLocation()
	}
	return command.Location{Memory: &v.image.mem.Memory, IsImage: true, Origin: v.origin}
}

// enqueueCopy copies a box of v's size.
func (v ImageView[T]) enqueueCopy(q *Queue, kind *command.Kind, mode command.Mode, src, dst command.Location, wait Events,
	accesses ...command.Access,
) (*Event, error) {
	op := &command.Copy{Src: src, Dst: dst, Size: v.byteCount(), Region: v.size, ThroughParent: copiesThroughParent(&v.image.mem)}
	c := newCommand(kind, mode, op, op.Size, accesses...)
	isArray := v.image.shape.kind == Image1DArray || v.image.shape.kind == Image2DArray
	if ctx := v.image.Context(); isArray && src.Memory == dst.Memory && !c.Empty && ctx.hasQuirk(quirks.CopyWithinImageArrayFails) {
		c.Op, c.Multipart = &command.CopyThroughBuffer{Copy: *op, Context: &ctx.entry}, true
	}
	return q.enqueue(v.image, &c, wait)
}
