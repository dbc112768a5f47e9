package command

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/registry"
)

// Memory is the part of a buffer or an image that commands use.
type Memory struct {
	Entry      registry.Entry
	Allocation *Allocation
	Origin     int // in Allocation, in bytes
	// BackingBuffer is the buffer of a 1D buffer image, or 0.
	BackingBuffer cl.Handle
	// Address is the start of host-pointer or SVM storage, or 0.
	Address uintptr
	// ImageSize is the number of pixels along each axis, or nil for a buffer.
	ImageSize *[3]int
}

// Storage returns the handle for linear commands on m. For a 1D buffer image that is
// the buffer's, since PoCL 3.1 crashes on the image.
func (m *Memory) Storage() cl.Handle { return cmp.Or(m.BackingBuffer, m.Entry.RawHandle()) }

// Access returns an access to size bytes of m, from offset.
func (m *Memory) Access(offset, size int, mode AccessMode) Access {
	return Access{m, m.Allocation, m.Origin + offset, size, mode}
}

// AccessMode is the set of accesses that a command may make to memory.
type AccessMode uint8

// The access modes. A migration that keeps the contents has neither.
const (
	Read AccessMode = 1 << iota
	Write
	Atomic // only in a [Bitmap]
)

// Access is a range of bytes that a command may access. For a box it is the smallest
// range that contains it, with an image's pixels counted row by row.
type Access struct {
	Memory       *Memory
	Allocation   *Allocation
	Offset, Size int // in Allocation
	Mode         AccessMode
}

// Timeline is the progress of one queue, whose commands are numbered from 1. It is
// separate from the queue so that an allocation does not keep a destroyed one reachable.
type Timeline struct {
	// Completed is a number up to which all commands have completed.
	Completed atomic.Uint64
	// IsReleased is set once the queue can have no more commands, and all have completed.
	IsReleased atomic.Bool
}

// Use is a command, identified by its queue and sequence number.
type Use struct {
	Timeline *Timeline
	Sequence uint64
}

// IsComplete reports whether the command is known to have completed, as the zero Use has.
func (u Use) IsComplete() bool { return u.Sequence == 0 || u.Timeline.Completed.Load() >= u.Sequence }

// Allocation is storage that a buffer shares with its sub-buffers and images and, in a
// pool, with its earlier owners. It records its last use on each queue.
type Allocation struct {
	// Each sequence number is guarded by the lock of its queue. Most allocations have one queue.
	first         atomic.Pointer[Timeline]
	firstSequence uint64
	others        atomic.Pointer[[]otherUse] // replaced, never modified

	// Inherited is the last use by an earlier owner, which commands on other queues must follow.
	Inherited Use
	// ObserverState belongs to the scheduler's observer.
	ObserverState any
	// TracerState belongs to the scheduler's tracer. It is nil for each new owner.
	TracerState any
}

type otherUse struct {
	timeline *Timeline
	sequence *[8]uint64 // element 0, padded to a cache line
}

// RecordUse records a command. The caller holds the lock of its queue.
func (a *Allocation) RecordUse(t *Timeline, sequence uint64) {
	if a.first.Load() == t {
		a.firstSequence = sequence
	} else {
		a.recordOtherUse(t, sequence)
	}
}

func (a *Allocation) recordOtherUse(t *Timeline, sequence uint64) {
	for {
		if recorded := a.findSequence(t); recorded != nil {
			*recorded = sequence
			return
		}
		if a.first.CompareAndSwap(nil, t) {
			continue
		}
		old, others := a.others.Load(), []otherUse{{t, new([8]uint64)}}
		if old != nil {
			others = append(others, slices.DeleteFunc(slices.Clone(*old), func(u otherUse) bool { return u.timeline.IsReleased.Load() })...)
		}
		a.others.CompareAndSwap(old, &others)
	}
}

func (a *Allocation) findSequence(t *Timeline) *uint64 {
	if a.first.Load() == t {
		return &a.firstSequence
	}
	for _, u := range a.listOthers() {
		if u.timeline == t {
			return &u.sequence[0]
		}
	}
	return nil
}

func (a *Allocation) listOthers() []otherUse {
	if others := a.others.Load(); others != nil {
		return *others
	}
	return nil
}

// AppendTimelines appends the queues that may have an incomplete use.
func (a *Allocation) AppendTimelines(list []*Timeline) []*Timeline {
	if first := a.first.Load(); first != nil {
		list = append(list, first)
	}
	for _, u := range a.listOthers() {
		list = append(list, u.timeline)
	}
	return list
}

// LastUse returns the last use on a queue, or the zero Use. The caller holds the lock
// of that queue, unless no command can be submitted on the allocation.
func (a *Allocation) LastUse(t *Timeline) Use {
	if sequence := a.findSequence(t); sequence != nil {
		return Use{t, *sequence}
	}
	return Use{}
}
