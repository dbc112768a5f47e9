package kernels

import (
	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
)

// A resultClass is a kind of small buffer in which kernels leave a value for the host.
type resultClass struct {
	size     int
	isZeroed bool // the buffer holds zeros whenever it is idle
}

// enqueueAndRead is enqueue for a body that leaves a value in result. It waits for that value.
func enqueueAndRead[T any](name string, q *ccl.Queue, body func(w *workspace, result array)) (value T, err error) {
	err = enqueueAndReadBytes(name, q, memview.BytesOf(&value), false, body)
	return value, err
}

func enqueueAndReadBytes(name string, q *ccl.Queue, value []byte, isZeroed bool, body func(w *workspace, result array)) error {
	class := resultClass{max(len(value), 1), isZeroed}
	var owner *workspace
	var result *ccl.Buffer[byte]
	err := enqueue(name, q, func(w *workspace) {
		if owner, result = w, w.takeResultBuffer(class); result == nil {
			return
		}
		if q.IsOutOfOrder() { // launches alone would pass the commands of another binding
			_, err := q.EnqueueBarrier()
			w.fail(err)
		}
		body(w, array{mem: result, length: 1, element: uintType})
	})
	if err == nil {
		err = wrapError(name, result.Read(q, value))
	}
	switch {
	case result == nil:
	case isZeroed && (err != nil || !isZero(value)):
		owner.entry.RemoveChild(registry.EntryOf(result))
	default:
		owner.mu.Lock()
		owner.results[class] = append(owner.results[class], result)
		owner.mu.Unlock()
	}
	return err
}

func isZero(value []byte) bool {
	var union byte
	for _, b := range value {
		union |= b
	}
	return union == 0
}

// takeResultBuffer returns a buffer that no other call is about to read, or nil after a failure.
func (w *workspace) takeResultBuffer(class resultClass) *ccl.Buffer[byte] {
	idle := w.results[class]
	if len(idle) == 0 {
		return w.attachToQueue(ccl.NewBufferFrom(w.q.Context(), make([]byte, class.size)))
	}
	w.results[class] = idle[:len(idle)-1]
	return idle[len(idle)-1]
}

// enqueueAndCount is enqueueAndRead for a body that produces count elements, and stores
// as many as fit in the array that it returns. More than that is an error.
func enqueueAndCount(name string, q *ccl.Queue, body func(w *workspace, count array) array) (int, error) {
	var dst array
	count, err := enqueueAndRead[uint32](name, q, func(w *workspace, count array) { dst = body(w, count) })
	if err == nil && int(count) > dst.length {
		err = wrapError(name, newArgumentError("the result has %d elements, but %s has length %d", count, dst.name, dst.length))
	}
	return int(count), err
}
