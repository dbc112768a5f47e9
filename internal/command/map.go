package command

import (
	"cmp"
	"sync/atomic"

	"github.com/goccl/goccl/internal/cl"
)

// Map maps Size bytes of a buffer from Offset or, if Image is not nil, a box of an image.
type Map struct {
	Memory       *Memory
	Flags        uint64
	Offset, Size int
	Image        *ImageBox
	Is1DArray    bool

	result   atomic.Pointer[Mapped]
	unmapped atomic.Bool
}

// Mapped is the host memory of a map. Its units are bytes.
type Mapped struct {
	Address                    uintptr
	Size, RowPitch, SlicePitch int
}

// Result returns the mapped memory, which is zero until the driver has accepted the map.
func (m *Map) Result() Mapped {
	if result := m.result.Load(); result != nil {
		return *result
	}
	return Mapped{}
}

// Issue implements [Op].
func (m *Map) Issue(call *cl.Command) (err error) {
	result := Mapped{0, m.Size, m.Size, m.Size}
	if box := m.Image; box == nil {
		result.Address, err = call.MapBuffer(m.Memory.Storage(), m.Flags, m.Offset, m.Size)
	} else {
		var row, plane int
		result.Address, row, plane, err = call.MapImage(m.Memory.Entry.RawHandle(), m.Flags, box.Origin, box.Region)
		if m.Is1DArray { // its second coordinate is the layer
			row, plane = cmp.Or(plane, row), 0
		}
		result.RowPitch, result.SlicePitch = row, cmp.Or(plane, row*box.Region[1])
		result.Size = (box.Region[2]-1)*result.SlicePitch + (box.Region[1]-1)*row + box.Region[0]*box.PixelSize
	}
	if err == nil {
		m.result.Store(&result)
	}
	return err
}

// Unmap ends a [Map]. It is a marker if that never reached the driver or was
// unmapped already, so it may be submitted more than once.
type Unmap struct{ Map *Map }

// Issue implements [Op].
func (u Unmap) Issue(call *cl.Command) error {
	m := u.Map
	address := m.Result().Address
	if address == 0 || m.unmapped.Swap(true) {
		return call.Marker()
	}
	err := call.Unmap(m.Memory.Storage(), address)
	m.unmapped.Store(err == nil)
	return err
}
