package hazard

import (
	"hash/maphash"
	"slices"
	"sync"

	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
)

const (
	// Beyond these limits the oldest write is verified early, which frees its slice.
	maxPendingWriteCount = 1024
	maxPendingWriteBytes = 256 << 20
	// minReadLimit is the minimum number of recorded reads at which completed ones are pruned.
	minReadLimit = 1024
	// Beyond maxStorageCount, ranges of storage are merged.
	maxStorageCount = 256
)

// hostSlices finds slices that the program modifies during an asynchronous write. It
// hashes a slice at the submission, and again just before the program can observe the
// completion or submits a command that changes the slice. How soon the device reads the
// slice makes no difference.
type hostSlices struct {
	checker *checker

	// mu is held while a slice is hashed, so that no other goroutine's wait returns meanwhile.
	mu         sync.Mutex
	writes     []*pendingWrite // oldest first
	writeBytes int
	reads      []pendingRead
	readLimit  int
	// storage has the host memory that backs buffers, which any command on them may change.
	storage []addressRange
}

type addressRange struct{ start, end uintptr }

func newAddressRange(start uintptr, size int) addressRange {
	return addressRange{start, start + uintptr(size)}
}

func (r addressRange) overlaps(other addressRange) bool {
	return max(r.start, other.start) < min(r.end, other.end)
}

// A pendingWrite is a transfer from the host whose completion has not been observed.
type pendingWrite struct {
	addressRange
	op     *operation
	memory *command.Memory
	host   []byte
	block  command.Block   // in host
	owner  *registry.Entry // of host, or nil for Go memory
	hash   uint64
}

// A pendingRead is an asynchronous transfer to the host.
type pendingRead struct {
	addressRange
	op    *operation
	event *sched.Event
}

var hashSeed = maphash.MakeSeed()

func (w *pendingWrite) computeHash() uint64 {
	var hash maphash.Hash
	hash.SetSeed(hashSeed)
	for row := range w.block.RowCount() {
		_, _ = hash.Write(w.host[w.block.RowOffset(row):][:w.block.Region[0]]) // it never fails
	}
	return hash.Sum64()
}

// prepareCommand verifies the writes whose slices c will change or unmap.
func (h *hostSlices) prepareCommand(c *command.Command) {
	var changed, storage []addressRange
	switch op := c.Op.(type) {
	case command.HostTransfer:
		if op.GetEndpoints().ToHost {
			changed = append(changed, newAddressRange(memview.Address(c.Host), len(c.Host)))
		}
	case command.Unmap:
		changed = append(changed, newAddressRange(op.Map.Result().Address, op.Map.Result().Size))
	}
	for _, a := range c.Accesses {
		if a.Memory.Address != 0 {
			storage = append(storage, newAddressRange(a.Memory.Address+uintptr(a.Offset-a.Memory.Origin), a.Size))
		}
	}
	if changed = append(changed, storage...); len(changed) == 0 {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range storage {
		h.addStorage(r)
	}
	h.verifyWrites(func(w *pendingWrite) bool { return slices.ContainsFunc(changed, w.overlaps) })
}

func (h *hostSlices) addStorage(r addressRange) {
	index := slices.IndexFunc(h.storage, r.overlaps)
	if index < 0 && len(h.storage) < maxStorageCount {
		h.storage = append(h.storage, r)
		return
	}
	merged := &h.storage[max(index, 0)]
	merged.start, merged.end = min(merged.start, r.start), max(merged.end, r.end)
}

// addTransfer records c, whose event is e, if it is a transfer.
func (h *hostSlices) addTransfer(c *command.Command, e *sched.Event) {
	transfer, isTransfer := c.Op.(command.HostTransfer)
	if !isTransfer {
		return
	}
	ends, op, addresses := transfer.GetEndpoints(), c.Trace.(*operation), newAddressRange(memview.Address(c.Host), len(c.Host))
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case ends.ToHost:
		if len(h.reads) >= h.readLimit {
			h.reads = slices.DeleteFunc(h.reads, func(r pendingRead) bool { return r.event.IsFinalized() })
			h.readLimit = max(2*len(h.reads), minReadLimit)
		}
		h.reads = append(h.reads, pendingRead{addresses, op, e})
	case op.callSite != nil && !h.mayChange(addresses):
		w := &pendingWrite{addresses, op, ends.Memory, c.Host, command.PackedBlock(0, [3]int{len(c.Host), 1, 1}), c.HostOwner, 0}
		if rect, isRect := transfer.(*command.RectTransfer); isRect {
			w.block = rect.InHost
		}
		w.hash = w.computeHash()
		h.writes, h.writeBytes = append(h.writes, w), h.writeBytes+len(w.host)
		for len(h.writes) > maxPendingWriteCount || len(h.writes) > 1 && h.writeBytes > maxPendingWriteBytes {
			h.verifyWrite(h.writes[0])
			h.writes[0], h.writes = nil, h.writes[1:]
		}
	}
}

// mayChange reports whether an earlier command may have yet to write the addresses.
func (h *hostSlices) mayChange(addresses addressRange) bool {
	return slices.ContainsFunc(h.storage, addresses.overlaps) || slices.ContainsFunc(h.reads, func(r pendingRead) bool {
		// A command counts as observed from the call of Done, when it may still be running.
		return r.overlaps(addresses) && (!h.isObserved(r.op) || !r.event.HasCompleted())
	})
}

func (h *hostSlices) isObserved(op *operation) bool {
	h.checker.mu.Lock()
	defer h.checker.mu.Unlock()
	return op.precedes(h.checker.observed)
}

func (h *hostSlices) hasFailed(op *operation) bool {
	h.checker.mu.Lock()
	defer h.checker.mu.Unlock()
	return op.isFailed
}

func (h *hostSlices) verifyObserved() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.verifyWrites(func(w *pendingWrite) bool { return h.isObserved(w.op) })
}

func (h *hostSlices) verifyAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.verifyWrites(func(*pendingWrite) bool { return true })
}

// verifyWrites verifies and removes the writes that match. The caller holds h.mu.
func (h *hostSlices) verifyWrites(matches func(*pendingWrite) bool) {
	h.writes = slices.DeleteFunc(h.writes, func(w *pendingWrite) bool {
		isMatch := matches(w)
		if isMatch {
			h.verifyWrite(w)
		}
		return isMatch
	})
}

// verifyWrite reports w if its slice has changed. The caller removes it from h.writes.
func (h *hostSlices) verifyWrite(w *pendingWrite) {
	if h.writeBytes -= len(w.host); h.hasFailed(w.op) {
		return
	}
	if w.owner != nil {
		// The memory of a destroyed owner is freed when the transfer completes.
		if !w.owner.IsAlive() || !w.owner.Pin() {
			return
		}
		defer w.owner.Unpin()
	}
	if w.computeHash() != w.hash {
		reportModifiedSlice(w)
	}
}
