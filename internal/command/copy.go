package command

import (
	"cmp"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/registry"
)

// Location is where a copy starts: at Origin in an image, or else at the byte Offset.
type Location struct {
	Memory  *Memory
	IsImage bool
	Origin  [3]int
	Offset  int
}

// Copy copies Size consecutive bytes or, if either side is an image, Region pixels.
type Copy struct {
	Src, Dst Location
	Size     int
	Region   [3]int
	// ThroughParent addresses a sub-buffer through its parent.
	ThroughParent bool
}

// Issue implements [Op].
func (c *Copy) Issue(call *cl.Command) error {
	src, dst := c.Src.Memory.Storage(), c.Dst.Memory.Storage()
	switch {
	case !c.Src.IsImage && !c.Dst.IsImage:
		return call.CopyBuffer(src, dst, c.Src.Offset, c.Dst.Offset, c.Size)
	case c.Src.IsImage && c.Dst.IsImage:
		return call.CopyImage(src, dst, c.Src.Origin, c.Dst.Origin, c.Region)
	case c.Src.IsImage:
		buffer, offset, err := resolveBuffer(dst, c.Dst.Offset, c.ThroughParent)
		if err != nil {
			return err
		}
		return call.CopyImageToBuffer(src, buffer, c.Src.Origin, c.Region, offset)
	}
	buffer, offset, err := resolveBuffer(src, c.Src.Offset, c.ThroughParent)
	if err != nil {
		return err
	}
	return call.CopyBufferToImage(buffer, dst, offset, c.Dst.Origin, c.Region)
}

// Snapshot implements [ReusedOp].
func (c *Copy) Snapshot() (Snapshot, error) { return new(*c), nil }

// Release implements [Snapshot].
func (*Copy) Release() {}

// CopyThroughBuffer is a copy between images, through a temporary buffer of Copy.Size bytes.
type CopyThroughBuffer struct {
	Copy    Copy
	Context *registry.Entry
}

// Issue implements [Op]. The driver keeps the buffer until both copies have completed.
func (o *CopyThroughBuffer) Issue(call *cl.Command) error {
	c := &o.Copy
	buffer, err := cl.CreateBuffer(o.Context.RawHandle(), 0, c.Size, nil)
	if err != nil {
		return err
	}
	if err = call.CopyImageToBuffer(c.Src.Memory.Storage(), buffer, c.Src.Origin, c.Region, 0); err == nil {
		err = call.CopyBufferToImage(buffer, c.Dst.Memory.Storage(), 0, c.Dst.Origin, c.Region)
	}
	if releaseErr := cl.Mems.Release(buffer); releaseErr != nil {
		o.Context.Report(registry.ReleaseFailed, releaseErr.Error())
	}
	return err
}

// RectCopy copies between boxes of buffers. Both blocks have the same region.
type RectCopy struct {
	Src, Dst      *Memory
	From, To      Block
	ThroughParent bool // as in [Copy]
}

// Issue implements [Op].
func (c *RectCopy) Issue(call *cl.Command) error {
	sameAllocation := c.Src.Allocation == c.Dst.Allocation
	return issueBoxOrRows(call, c.From.Region, sameAllocation, func(region [3]int) error {
		from, to := c.From.Strided, c.To.Strided
		// Within one allocation, OpenCL only copies between boxes of the same pitches.
		if sameAllocation && (from.RowPitch != to.RowPitch || from.SlicePitch != to.SlicePitch) {
			return clerr.InvalidValue
		}
		src, srcOffset, srcErr := resolveBuffer(c.Src.Storage(), from.Offset, c.ThroughParent)
		dst, dstOffset, dstErr := resolveBuffer(c.Dst.Storage(), to.Offset, c.ThroughParent)
		if err := cmp.Or(srcErr, dstErr); err != nil {
			return err
		}
		from.Offset, to.Offset = srcOffset, dstOffset
		return call.CopyBufferRect(src, from, dst, to, region)
	}, func(row int) error {
		return call.CopyBuffer(c.Src.Storage(), c.Dst.Storage(), c.From.RowOffset(row), c.To.RowOffset(row), c.From.Region[0])
	})
}

func resolveBuffer(buffer cl.Handle, offset int, throughParent bool) (cl.Handle, int, error) {
	if !throughParent {
		return buffer, offset, nil
	}
	parent, origin, err := cl.QueryParentBuffer(buffer)
	return parent, origin + offset, err
}
