package ccl

import "github.com/goccl/goccl/internal/command"

// Map maps the buffer into host memory until Unmap. It blocks until q's earlier commands have
// completed and, unless mode is MapDiscard, returns the error of one that failed. It returns
// ErrArgument if mode is invalid or the buffer's flags forbid it.
func (b *Buffer[T]) Map(q *Queue, mode MapMode) (*Mapping[T], error) { return b.View().Map(q, mode) }

// EnqueueMap is Map after the events in wait, without blocking. The caller must Unmap the mapping
// even if the command fails.
func (b *Buffer[T]) EnqueueMap(q *Queue, mode MapMode, wait ...*Event) (*Mapping[T], *Event, error) {
	return b.View().EnqueueMap(q, mode, wait...)
}

// Map is [Buffer.Map] restricted to v. It blocks.
func (v View[T]) Map(q *Queue, mode MapMode) (*Mapping[T], error) {
	m, _, err := v.mapRange(q, command.Blocking, mode, nil)
	return m, err
}

// EnqueueMap is [Buffer.EnqueueMap] restricted to v. It does not block.
func (v View[T]) EnqueueMap(q *Queue, mode MapMode, wait ...*Event) (*Mapping[T], *Event, error) {
	return v.mapRange(q, command.Async, mode, wait)
}

func (v View[T]) mapRange(q *Queue, mode command.Mode, mapMode MapMode, wait Events) (*Mapping[T], *Event, error) {
	x, err := v.wholeExtent()
	if err != nil {
		return nil, nil, wrapError("map", v.buffer, err)
	}
	return newMapping[T](q, v.buffer, command.KindMap, mode, x.newMap(mapMode), x.size, x.newAccess(mapMode.accessMode()), wait)
}

func (x extent) newMap(mode MapMode) *command.Map {
	return &command.Map{Memory: &x.mem.Memory, Flags: uint64(mode), Offset: x.offset, Size: x.size}
}
