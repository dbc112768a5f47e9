package ccl

import (
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/pixel"
)

// Write is [Image.Write] restricted to v. It blocks.
func (v ImageView[T]) Write(q *Queue, src []T) error {
	_, err := v.transfer(q, command.KindWriteImage, command.Blocking, src, false, nil)
	return err
}

// Read is [Image.Read] restricted to v. It blocks.
func (v ImageView[T]) Read(q *Queue, dst []T) error {
	_, err := v.transfer(q, command.KindReadImage, command.Blocking, dst, false, nil)
	return err
}

// ReadAll is [Image.ReadAll] restricted to v. It blocks.
func (v ImageView[T]) ReadAll(q *Queue) ([]T, error) {
	dst := make([]T, v.Len())
	if _, err := v.transfer(q, command.KindReadImage, command.Blocking, dst, true, nil); err != nil {
		return nil, err
	}
	return dst, nil
}

// EnqueueWrite is [Image.EnqueueWrite] restricted to v. It does not block.
func (v ImageView[T]) EnqueueWrite(q *Queue, src []T, wait ...*Event) (*Event, error) {
	return v.transfer(q, command.KindWriteImage, command.Async, src, false, wait)
}

// EnqueueRead is [Image.EnqueueRead] restricted to v. It does not block.
func (v ImageView[T]) EnqueueRead(q *Queue, dst []T, wait ...*Event) (*Event, error) {
	return v.transfer(q, command.KindReadImage, command.Async, dst, false, wait)
}

// transfer reads or writes data, according to kind. isUntouched is set if data is newly allocated.
func (v ImageView[T]) transfer(q *Queue, kind *command.Kind, mode command.Mode, data []T, isUntouched bool, wait Events) (*Event, error) {
	err := v.Err()
	if err == nil {
		err = v.checkLength(formatLengthName(kind == command.KindReadImage), len(data))
	}
	if err != nil {
		return nil, wrapError(kind.Verb, v.image, err)
	}
	endpoints := command.Endpoints{Memory: &v.image.mem.Memory, Host: memview.Bytes(data), ToHost: kind == command.KindReadImage}
	c := newCommand(kind, mode, &command.ImageTransfer{Endpoints: endpoints, ImageBox: v.toImageBox()}, v.byteCount(), v.newAccess(hostAccessMode(endpoints.ToHost)))
	return q.enqueueTransfer(v.image, &c, endpoints, isUntouched, wait)
}

// Fill is [Image.Fill] restricted to v. It does not block.
func (v ImageView[T]) Fill(q *Queue, value T) error {
	_, err := v.fill(q, command.NoEvent, value, nil)
	return err
}

// EnqueueFill is [Image.EnqueueFill] restricted to v. It does not block.
func (v ImageView[T]) EnqueueFill(q *Queue, value T, wait ...*Event) (*Event, error) {
	return v.fill(q, command.Async, value, wait)
}

func (v ImageView[T]) fill(q *Queue, mode command.Mode, value T, wait Events) (*Event, error) {
	if err := v.Err(); err != nil {
		return nil, wrapError("fill", v.image, err)
	}
	if v.isBufferImage() {
		return v.bufferExtent().fill(q, v.image, command.KindFillImage, mode, memview.BytesOf(&value), wait)
	}
	op := &command.ImageFill{Memory: &v.image.mem.Memory, ImageBox: v.toImageBox(), Color: pixel.ToFillColor(v.image.format.toCLFormat(), memview.BytesOf(&value))}
	c := newCommand(command.KindFillImage, mode, op, v.byteCount(), v.newAccess(command.Write))
	return q.enqueue(v.image, &c, wait)
}

// Map is [Image.Map] restricted to v. It blocks.
func (v ImageView[T]) Map(q *Queue, mode MapMode) (*Mapping[T], error) {
	m, _, err := v.mapBox(q, command.Blocking, mode, nil)
	return m, err
}

// EnqueueMap is [Image.EnqueueMap] restricted to v. It does not block.
func (v ImageView[T]) EnqueueMap(q *Queue, mode MapMode, wait ...*Event) (*Mapping[T], *Event, error) {
	return v.mapBox(q, command.Async, mode, wait)
}

func (v ImageView[T]) mapBox(q *Queue, mode command.Mode, mapMode MapMode, wait Events) (*Mapping[T], *Event, error) {
	if err := v.Err(); err != nil {
		return nil, nil, wrapError("map", v.image, err)
	}
	op := v.bufferExtent().newMap(mapMode)
	if !v.isBufferImage() {
		op.Image, op.Is1DArray = new(v.toImageBox()), v.image.shape.kind == Image1DArray
	}
	return newMapping[T](q, v.image, command.KindMapImage, mode, op, v.byteCount(), v.newAccess(mapMode.accessMode()), wait)
}
