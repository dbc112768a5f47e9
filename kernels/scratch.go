package kernels

import (
	"math"
	"math/bits"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/registry"
)

// A scratchKey identifies a scratch buffer. Buffers that a call needs at the same time have different keys.
type scratchKey struct {
	name  string
	index int
}

// FreeScratch releases the scratch memory of q, once the commands that use it have completed.
// After a sort, that is as large as the keys and values. Destroying q does the same.
// FreeScratch does not block, and fails only if q is nil or destroyed.
func FreeScratch(q *ccl.Queue) error {
	return enqueue("FreeScratch", q, func(w *workspace) {
		for key := range w.scratch {
			w.discard(key)
		}
	})
}

// attachToQueue makes the queue the owner of a new buffer. It returns nil after a failure.
func (w *workspace) attachToQueue(b *ccl.Buffer[byte], err error) *ccl.Buffer[byte] {
	if err == nil {
		b.SetName("scratch of package kernels")
		err = w.entry.AddChild(registry.EntryOf(b))
	}
	if w.fail(err); err != nil {
		return nil
	}
	return b
}

func (w *workspace) discard(key scratchKey) {
	if b := w.scratch[key]; b != nil {
		w.entry.RemoveChild(registry.EntryOf(b))
		delete(w.scratch, key)
	}
}

// reserve returns the buffer for key. If it is smaller than size bytes, create replaces it.
func (w *workspace) reserve(key scratchKey, size int, create func(size int) (*ccl.Buffer[byte], error)) *ccl.Buffer[byte] {
	old := w.scratch[key]
	if w.err != nil || old != nil && old.Len() >= size {
		return old
	}
	if old != nil {
		// Growing in steps of an eighth to a sixteenth avoids an allocation for each new length.
		step := 1 << max(0, bits.Len(uint(size))-4)
		size = max(size, min(divideRoundingUp(size, step)*step, w.q.Device().MaxAllocSize()))
	}
	w.discard(key)
	b := w.attachToQueue(create(size))
	if b != nil {
		w.scratch[key] = b
	}
	return b
}

// reserveArray returns length elements of scratch memory, with unspecified contents.
func (w *workspace) reserveArray(key scratchKey, element *dataType, length int) array {
	b := w.reserve(key, max(length, 1)*element.size, func(size int) (*ccl.Buffer[byte], error) {
		return ccl.NewBuffer[byte](w.q.Context(), size)
	})
	return array{mem: b, length: length, element: element}
}

// clearBuffer sets all the bytes of a result or of a scratch buffer to 0.
func (w *workspace) clearBuffer(a array) {
	if w.err == nil {
		w.err = a.mem.(*ccl.Buffer[byte]).Fill(w.q, 0)
	}
}

// reserveTileStatus returns carry.cl's status buffer, with capacity for statusCount
// statuses, and the first of two epochs that are higher than any in it.
func (w *workspace) reserveTileStatus(statusCount int) (tileStatus ccl.Arg, epoch uint32) {
	key := scratchKey{name: "tile status"}
	if w.epoch > math.MaxUint32-2 {
		w.discard(key)
		w.epoch = 0
	}
	// The zeros come with the buffer. A command to write them could fail, and later ones still run.
	b := w.reserve(key, statusCount*ulongType.size, func(size int) (*ccl.Buffer[byte], error) {
		return ccl.NewBufferFrom(w.q.Context(), make([]byte, size))
	})
	w.epoch += 2
	return ccl.Unchecked(b), w.epoch - 1
}

// reserveCarryTree returns the CARRY_PARAMETERS of NVIDIA's path.
func (w *workspace) reserveCarryTree(tileCount int, sum *dataType) (tileStatus ccl.Arg, epoch uint32) {
	// Each of five levels is a 32nd of the last, rounded up to 32 nodes. A status holds 4 bytes of a sum.
	return w.reserveTileStatus(divideRoundingUp(sum.size, 4) * (tileCount + tileCount/31 + 5*32))
}
