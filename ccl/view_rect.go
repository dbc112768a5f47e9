package ccl

import (
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
)

// WriteRect is [Buffer.WriteRect] restricted to v. It blocks.
func (v View[T]) WriteRect(q *Queue, to Box, src []T, from Box) error {
	_, err := v.transferRect(q, command.KindWriteRect, command.Blocking, to, src, from, nil)
	return err
}

// ReadRect is [Buffer.ReadRect] restricted to v. It blocks.
func (v View[T]) ReadRect(q *Queue, from Box, dst []T, to Box) error {
	_, err := v.transferRect(q, command.KindReadRect, command.Blocking, from, dst, to, nil)
	return err
}

// CopyRectTo is [Buffer.CopyRectTo] restricted to v. It does not block.
func (v View[T]) CopyRectTo(q *Queue, from Box, dst Region[T], to Box) error {
	_, err := v.copyRect(q, command.NoEvent, from, getView(dst), to, nil)
	return err
}

// EnqueueWriteRect is [Buffer.EnqueueWriteRect] restricted to v. It does not block.
func (v View[T]) EnqueueWriteRect(q *Queue, to Box, src []T, from Box, wait ...*Event) (*Event, error) {
	return v.transferRect(q, command.KindWriteRect, command.Async, to, src, from, wait)
}

// EnqueueReadRect is [Buffer.EnqueueReadRect] restricted to v. It does not block.
func (v View[T]) EnqueueReadRect(q *Queue, from Box, dst []T, to Box, wait ...*Event) (*Event, error) {
	return v.transferRect(q, command.KindReadRect, command.Async, from, dst, to, wait)
}

// EnqueueCopyRectTo is [Buffer.EnqueueCopyRectTo] restricted to v. It does not block.
func (v View[T]) EnqueueCopyRectTo(q *Queue, from Box, dst Region[T], to Box, wait ...*Event) (*Event, error) {
	return v.copyRect(q, command.Async, from, getView(dst), to, wait)
}

// resolveBox locates box in the view's buffer. Its size must equal that of other, which an
// error calls otherName.
func (v View[T]) resolveBox(box, other Box, otherName string) (*mem.Object, command.Block, error) {
	if err := v.Err(); err != nil {
		return nil, command.Block{}, err
	}
	block, err := box.toBlock(v.length, memview.SizeOf[T]())
	if err == nil && box.size.Value != other.size.Value {
		err = box.newError("differs in size from %s box %s", otherName, other)
	}
	block.Offset += v.offset * memview.SizeOf[T]()
	return &v.buffer.mem, block, err
}

func (v View[T]) transferRect(q *Queue, kind *command.Kind, mode command.Mode, box Box, data []T, hostBox Box, wait Events) (*Event, error) {
	m, inMemory, err := v.resolveBox(box, hostBox, "host")
	if err != nil {
		return nil, wrapError(kind.Verb, v.buffer, err)
	}
	hostBlock, err := hostBox.toBlock(len(data), memview.SizeOf[T]())
	if err != nil {
		return nil, wrapError(kind.Verb, v.buffer, fmt.Errorf("host slice: %w", err))
	}
	endpoints := command.Endpoints{Memory: &m.Memory, Host: memview.Bytes(data), ToHost: kind == command.KindReadRect}
	op := &command.RectTransfer{Endpoints: endpoints, InMemory: inMemory, InHost: hostBlock}
	c := newCommand(kind, mode, op, inMemory.Size(), m.Access(inMemory.Offset, inMemory.Extent(), hostAccessMode(endpoints.ToHost)))
	c.Multipart = !c.Empty
	return q.enqueueTransfer(v.buffer, &c, endpoints, false, wait)
}

func (v View[T]) copyRect(q *Queue, mode command.Mode, fromBox Box, dst View[T], toBox Box, wait Events) (*Event, error) {
	src, from, err := v.resolveBox(fromBox, toBox, "destination")
	if err != nil {
		return nil, wrapError("copy", v.buffer, err)
	}
	target, to, err := dst.resolveBox(toBox, fromBox, "source")
	if err != nil {
		return nil, wrapError("copy", v.buffer, fmt.Errorf("destination: %w", err))
	}
	if blocksOverlap(src, from, target, to) {
		return nil, wrapError("copy", v.buffer, newOverlapError("box "+toBox.String(), "box "+fromBox.String()))
	}
	op := &command.RectCopy{Src: &src.Memory, Dst: &target.Memory, From: from, To: to, ThroughParent: copiesThroughParent(src)}
	c := newCommand(command.KindCopyRect, mode, op, from.Size(),
		src.Access(from.Offset, from.Extent(), command.Read), target.Access(to.Offset, to.Extent(), command.Write))
	c.Multipart = !c.Empty
	return q.enqueue(v.buffer, &c, wait)
}

// copiesThroughParent reports whether a rectangular or image copy in m's context must
// address sub-buffers through their parents.
func copiesThroughParent(m *mem.Object) bool {
	return getContext(m).hasQuirk(quirks.CopyIgnoresSubBufferOrigin)
}

func blocksOverlap(src *mem.Object, from command.Block, dst *mem.Object, to command.Block) bool {
	srcStart, dstStart, isSameStorage := mem.FindSharedOffsets(src, dst)
	from.Offset += srcStart
	to.Offset += dstStart
	return isSameStorage && from.Overlaps(&to)
}

func newOverlapError(destination, source string) error {
	return fmt.Errorf("destination %s overlaps source %s (%w)", destination, source, clerr.MemCopyOverlap)
}
