package ccl

import (
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
)

// MapMode is the host's access to mapped memory (cl_map_flags).
type MapMode uint64

// The map modes. All except MapDiscard preserve the current contents.
const (
	MapRead      MapMode = cl.MapRead
	MapWrite     MapMode = cl.MapWrite
	MapReadWrite MapMode = cl.MapRead | cl.MapWrite
	// MapDiscard (CL_MAP_WRITE_INVALIDATE_REGION) skips the copy to the host, which must write every element.
	MapDiscard MapMode = cl.MapWriteInvalidateRegion
)

func (mode MapMode) accessMode() (access command.AccessMode) {
	if mode&MapRead != 0 {
		access = command.Read
	}
	if mode != MapRead {
		access |= command.Write
	}
	return access
}

// Mapping is a region of a buffer or image that is mapped into host memory. It keeps that object
// and its queue alive until Unmap, and memcheck reports one that is never unmapped. Until then, no
// command may write the region or, unless the mode is MapRead, read it.
type Mapping[T any] struct{ state mem.Mapping }

// newMapping submits op, which maps size bytes within access of subject.
func newMapping[T any](q *Queue, subject Mem, kind *command.Kind, mode command.Mode, op *command.Map, size int, access command.Access,
	wait Events,
) (*Mapping[T], *Event, error) {
	m, mapMode := new(Mapping[T]), MapMode(op.Flags)
	c := newCommand(kind, mode, op, size, access)
	c.ReportsFailures = mapMode != MapDiscard
	if err := q.beginCommandUse(&c); err != nil {
		return nil, nil, wrapError("map", subject, err)
	}
	defer q.endCommandUse(c.Accesses, nil)
	err := subject.memObject().CheckHostAccess(access.Mode)
	if mapMode != MapDiscard && (mapMode == 0 || mapMode&^MapReadWrite != 0) {
		err = fmt.Errorf("invalid map mode %#x, expected MapRead, MapWrite, MapReadWrite or MapDiscard (%w)", op.Flags, clerr.InvalidValue)
	}
	if err == nil {
		err = m.state.Map(&q.sched, subject.memObject(), op, &c, new(waitListBuffer).convert(wait))
	}
	if err != nil {
		return nil, nil, wrapError("map", subject, err)
	}
	return m, (*Event)(m.state.Event), nil
}

func (m *Mapping[T]) stateOrZero() *mem.Mapping {
	if m == nil {
		return new(mem.Mapping)
	}
	return &m.state
}

// Data returns the mapped elements, which the caller must not access after Unmap. After EnqueueMap,
// it blocks until that command has completed. It returns nil if the command failed, and after
// Unmap.
func (m *Mapping[T]) Data() []T {
	if data, ok := m.stateOrZero().Bytes(); ok {
		return memview.Slice[T](data)
	}
	return nil
}

// Pitch returns the row and slice pitch of a mapped image, in elements: pixel (x, y, z) of the
// region is Data()[x + y*row + z*plane]. It blocks while the map waits for a user event.
func (m *Mapping[T]) Pitch() (row, plane int) {
	size := max(memview.SizeOf[T](), 1)
	row, plane = m.stateOrZero().Pitch()
	return row / size, plane / size
}

// Unmap unmaps the memory, and blocks until that completes. The mapping ends even after an error,
// and the host's writes may then be lost. A second Unmap only returns ErrDestroyed.
func (m *Mapping[T]) Unmap() error {
	_, err := m.unmap(command.Blocking, nil)
	return err
}

// Destroy is Unmap without the error, so that a [Scope] can own a mapping. It blocks as
// Unmap does, and does nothing if m is nil or unmapped.
func (m *Mapping[T]) Destroy() { _ = m.Unmap() }

// EnqueueUnmap is Unmap after the events in wait, without blocking. Data is invalid immediately. If
// it returns an error, the memory stays mapped and still requires Unmap. If an event in wait fails
// later, so does the returned event, but the memory is unmapped.
func (m *Mapping[T]) EnqueueUnmap(wait ...*Event) (*Event, error) {
	return m.unmap(command.Async, wait)
}

func (m *Mapping[T]) unmap(mode command.Mode, wait Events) (*Event, error) {
	state := m.stateOrZero()
	if state.Object == nil {
		return nil, fmt.Errorf("unmap: mapping is nil or was not created by Map (%w)", clerr.ErrDestroyed)
	}
	e, err := state.Unmap(mode, new(waitListBuffer).convert(wait))
	return (*Event)(e), wrapError("unmap", &state.Object.Entry, err)
}

// String returns "mapping".
func (m *Mapping[T]) String() string { return m.stateOrZero().String() }
