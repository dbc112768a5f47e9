package ccl

import (
	"fmt"
	"sync"

	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/memview"
)

// Write is [Buffer.Write] restricted to v. It blocks.
func (v View[T]) Write(q *Queue, src []T) error {
	_, err := v.transfer(q, command.KindWrite, command.Blocking, src, false, nil)
	return err
}

// Read is [Buffer.Read] restricted to v. It blocks.
func (v View[T]) Read(q *Queue, dst []T) error {
	_, err := v.transfer(q, command.KindRead, command.Blocking, dst, false, nil)
	return err
}

// ReadAll is [Buffer.ReadAll] restricted to v. It blocks.
func (v View[T]) ReadAll(q *Queue) ([]T, error) {
	if err := v.Err(); err != nil {
		return nil, wrapError("read", v.buffer, err)
	}
	dst := make([]T, v.length)
	if _, err := v.transfer(q, command.KindRead, command.Blocking, dst, true, nil); err != nil {
		return nil, err
	}
	return dst, nil
}

// EnqueueWrite is [Buffer.EnqueueWrite] restricted to v. It does not block.
func (v View[T]) EnqueueWrite(q *Queue, src []T, wait ...*Event) (*Event, error) {
	return v.transfer(q, command.KindWrite, command.Async, src, false, wait)
}

// EnqueueRead is [Buffer.EnqueueRead] restricted to v. It does not block.
func (v View[T]) EnqueueRead(q *Queue, dst []T, wait ...*Event) (*Event, error) {
	return v.transfer(q, command.KindRead, command.Async, dst, false, wait)
}

// transfer reads or writes data, according to kind. isUntouched is set if data is newly allocated.
func (v View[T]) transfer(q *Queue, kind *command.Kind, mode command.Mode, data []T, isUntouched bool, wait Events) (*Event, error) {
	x, err := v.prefixExtent(formatLengthName(kind == command.KindRead), len(data))
	if err != nil {
		return nil, wrapError(kind.Verb, v.buffer, err)
	}
	endpoints := command.Endpoints{Memory: &x.mem.Memory, Host: memview.Bytes(data), ToHost: kind == command.KindRead}
	c := newCommand(kind, mode, &command.BufferTransfer{Endpoints: endpoints, Offset: x.offset}, x.size, x.newAccess(hostAccessMode(endpoints.ToHost)))
	return q.enqueueTransfer(v.buffer, &c, endpoints, isUntouched, wait)
}

// formatLengthName returns how errors refer to the length of a transfer's slice.
func formatLengthName(toHost bool) string {
	if toHost {
		return "len(dst)"
	}
	return "len(src)"
}

// CopyTo is [Buffer.CopyTo] restricted to v. It does not block.
func (v View[T]) CopyTo(q *Queue, dst Region[T]) error {
	_, err := v.copyTo(q, command.NoEvent, getView(dst), nil)
	return err
}

// EnqueueCopyTo is [Buffer.EnqueueCopyTo] restricted to v. It does not block.
func (v View[T]) EnqueueCopyTo(q *Queue, dst Region[T], wait ...*Event) (*Event, error) {
	return v.copyTo(q, command.Async, getView(dst), wait)
}

func (v View[T]) copyTo(q *Queue, mode command.Mode, dst View[T], wait Events) (*Event, error) {
	from, err := v.wholeExtent()
	if err != nil {
		return nil, wrapError("copy", v.buffer, err)
	}
	to, err := dst.prefixExtent("source length", v.length)
	if err != nil {
		return nil, wrapError("copy", v.buffer, fmt.Errorf("destination: %w", err))
	}
	if from.overlaps(to) {
		return nil, wrapError("copy", v.buffer, newOverlapError(formatRange(dst.offset, v.length), formatRange(v.offset, v.length)))
	}
	d := copyDescriptors.Get().(*copyDescriptor)
	d.op = command.Copy{Src: from.copyLocation(), Dst: to.copyLocation(), Size: from.size}
	d.accesses[0], d.accesses[1] = from.newAccess(command.Read), to.newAccess(command.Write)
	c := newCommand(command.KindCopy, mode, &d.op, from.size, d.accesses[:]...)
	e, err := q.enqueue(v.buffer, &c, wait)
	copyDescriptors.Put(d)
	return e, err
}

// A copyDescriptor is reused, since allocating one adds 10% to the time of a small copy on a GPU.
type copyDescriptor struct {
	op       command.Copy
	accesses [2]command.Access
}

var copyDescriptors = sync.Pool{New: func() any { return new(copyDescriptor) }}
