package command

import (
	"errors"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
)

// HostTransfer is an operation between host memory and a memory object. Its bytes
// are counted without gaps, so that any range of them can be staged.
type HostTransfer interface {
	Op
	// GetEndpoints returns the memory object, the host memory and the direction.
	GetEndpoints() *Endpoints
	// Granularity returns what the offsets of ranges must be multiples of: a row if
	// that has at most maxSize bytes.
	Granularity(maxSize int) int
	// CopyRange copies the bytes from offset on between the caller's memory and
	// packed, in the direction of the transfer.
	CopyRange(offset int, packed []byte)
	// IssueRange transfers the bytes from offset on between packed and the device.
	IssueRange(call *cl.Command, offset int, packed []byte) error
}

// Endpoints is the part that all host transfers share.
type Endpoints struct {
	Memory *Memory
	Host   []byte
	ToHost bool
}

// GetEndpoints implements [HostTransfer].
func (e *Endpoints) GetEndpoints() *Endpoints { return e }

// CopyRange implements [HostTransfer] for host memory without gaps.
func (e *Endpoints) CopyRange(offset int, packed []byte) {
	if host := e.Host[offset:][:len(packed)]; e.ToHost {
		copy(host, packed)
	} else {
		copy(packed, host)
	}
}

func (e *Endpoints) issueLinear(call *cl.Command, offset int, host []byte) error {
	if e.ToHost {
		return call.ReadBuffer(e.Memory.Storage(), offset, host)
	}
	return call.WriteBuffer(e.Memory.Storage(), offset, host)
}

// BufferTransfer reads or writes consecutive bytes of a buffer.
type BufferTransfer struct {
	Endpoints
	Offset int
}

// Issue implements [Op].
func (t *BufferTransfer) Issue(call *cl.Command) error { return t.issueLinear(call, t.Offset, t.Host) }

// Granularity implements [HostTransfer].
func (t *BufferTransfer) Granularity(int) int { return 1 }

// IssueRange implements [HostTransfer].
func (t *BufferTransfer) IssueRange(call *cl.Command, offset int, packed []byte) error {
	return t.issueLinear(call, t.Offset+offset, packed)
}

// RectTransfer reads or writes a box of a buffer. Both blocks have the same region.
type RectTransfer struct {
	Endpoints
	InMemory, InHost Block
	rejection        error // of the whole box by a blocking call, which the second attempt does not repeat
}

// Issue implements [Op].
func (t *RectTransfer) Issue(call *cl.Command) error {
	transferBox := call.WriteBufferRect
	if t.ToHost {
		transferBox = call.ReadBufferRect
	}
	return issueBoxOrRows(call, t.InMemory.Region, false, func(region [3]int) error {
		if t.rejection != nil && region == t.InMemory.Region {
			return t.rejection
		}
		err := transferBox(t.Memory.Storage(), t.InMemory.Strided, t.Host, t.InHost.Strided, region)
		if call.Blocking && errors.Is(err, clerr.InvalidValue) {
			t.rejection = err
		}
		return err
	}, func(row int) error {
		return t.issueLinear(call, t.InMemory.RowOffset(row), t.Host[t.InHost.RowOffset(row):][:t.InHost.Region[0]])
	})
}

// Granularity implements [HostTransfer].
func (t *RectTransfer) Granularity(maxSize int) int {
	if rowSize := t.InMemory.Region[0]; rowSize <= maxSize {
		return rowSize
	}
	return 1
}

// CopyRange implements [HostTransfer].
func (t *RectTransfer) CopyRange(offset int, packed []byte) {
	rowSize := t.InHost.Region[0]
	for row, column := offset/rowSize, offset%rowSize; len(packed) > 0; row, column = row+1, 0 {
		size := min(rowSize-column, len(packed))
		t.Endpoints.CopyRange(t.InHost.RowOffset(row)+column, packed[:size])
		packed = packed[size:]
	}
}

// IssueRange implements [HostTransfer].
func (t *RectTransfer) IssueRange(call *cl.Command, offset int, packed []byte) error {
	for origin, region := range splitRange(t.InMemory.Region, offset, len(packed)) {
		box := RectTransfer{Endpoints: Endpoints{t.Memory, packed, t.ToHost}, InMemory: t.InMemory, InHost: PackedBlock(0, region)}
		box.InMemory.Offset += origin[0] + origin[1]*t.InMemory.RowPitch + origin[2]*t.InMemory.SlicePitch
		box.InMemory.Region = region
		if err := box.Issue(call); err != nil {
			return err
		}
		packed = packed[box.InHost.Size():]
	}
	return nil
}

// ImageBox is a box of an image's pixels.
type ImageBox struct {
	Origin, Region [3]int
	PixelSize      int
}

// ImageTransfer reads or writes a box of an image. Host has no gaps.
type ImageTransfer struct {
	Endpoints
	ImageBox
}

// Issue implements [Op].
func (t *ImageTransfer) Issue(call *cl.Command) error { return t.IssueRange(call, 0, t.Host) }

// Granularity implements [HostTransfer].
func (t *ImageTransfer) Granularity(maxSize int) int {
	if rowSize := t.Region[0] * t.PixelSize; rowSize <= maxSize {
		return rowSize
	}
	return t.PixelSize
}

// IssueRange implements [HostTransfer].
func (t *ImageTransfer) IssueRange(call *cl.Command, offset int, packed []byte) error {
	transferBox := call.WriteImage
	if t.ToHost {
		transferBox = call.ReadImage
	}
	for origin, region := range splitRange(t.Region, offset/t.PixelSize, len(packed)/t.PixelSize) {
		for axis := range origin {
			origin[axis] += t.Origin[axis]
		}
		if err := transferBox(t.Memory.Entry.RawHandle(), origin, region, packed); err != nil {
			return err
		}
		packed = packed[region[0]*region[1]*region[2]*t.PixelSize:]
	}
	return nil
}
