package mem

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/reclaim"
)

// retiredSubBuffers has the destroyed sub-buffers that commands on their parents still
// retain, with [quirks.EnqueueWalksSubBuffers]. The last release must neither be
// concurrent with an enqueue, nor be left to the driver's threads.
type retiredSubBuffers struct {
	list           []*Object // guarded by ExcludeEnqueues
	isRetryPending atomic.Bool
}

const (
	// maxRetiredSubBuffers bounds the driver's walk. Beyond it, a new sub-buffer waits for the device.
	maxRetiredSubBuffers = 32
	// subBufferReleaseDelay lets the driver's threads release what completed commands retained.
	subBufferReleaseDelay = time.Millisecond
)

func (m *Object) isRetiredSubBuffer() bool {
	return (m.root != m || m.importedParent != 0) && m.BackingBuffer == 0 && m.Context.hasQuirk(quirks.EnqueueWalksSubBuffers)
}

func (c *Context) retireSubBuffer(m *Object) {
	var count int
	c.Sched.ExcludeEnqueues(func(uint64) {
		c.subBuffers.list = append(c.subBuffers.list, m)
		count = len(c.subBuffers.list)
	})
	if count <= maxRetiredSubBuffers+1 { // otherwise a retry is pending
		c.releaseSubBuffers(nil)
	}
}

// releaseSubBuffers frees the retired sub-buffers that no command retains, and schedules
// a retry for the rest. If there has been no enqueue since the context was idle after
// *idleEnqueueCount of them, the remaining references belong to another binding.
func (c *Context) releaseSubBuffers(idleEnqueueCount *uint64) {
	retired, released := &c.subBuffers, map[*Object]error{}
	var needsRetry bool
	var count uint64
	c.Sched.ExcludeEnqueues(func(enqueueCount uint64) {
		retired.list = slices.DeleteFunc(retired.list, func(m *Object) bool {
			references, _ := cl.QueryValue[uint32](cl.Mems.Info(m.Entry.RawHandle()), cl.MemReferenceCount) // unknown counts as none
			if references > 1 && (idleEnqueueCount == nil || *idleEnqueueCount != enqueueCount) {
				return false
			}
			released[m] = m.releaseHandle()
			return true
		})
		count, needsRetry = enqueueCount, len(retired.list) > 0 && !retired.isRetryPending.Swap(true)
	})
	for m, err := range released {
		m.Entry.FinishDisposal(err)
	}
	if needsRetry {
		c.Reclaim.Add(reclaim.Condition{Events: c.Sched.SubmittedEvents(), Delay: subBufferReleaseDelay}, func() {
			retired.isRetryPending.Store(false)
			c.releaseSubBuffers(&count)
		})
	}
}

// newReleaseCondition returns the condition for releasing an allocation. A command on one
// that has sub-buffers retains only those, and hidden ones for the gaps between them. A
// driver's thread releases these last, and they are freed with the allocation.
func (c *Context) newReleaseCondition(hadSubBuffers bool) reclaim.Condition {
	return reclaim.DelayIf(hadSubBuffers && c.hasQuirk(quirks.EnqueueWalksSubBuffers))
}

// applySubBufferBackpressure keeps a loop that never waits from accumulating retired sub-buffers.
func (c *Context) applySubBufferBackpressure() {
	var count int
	c.Sched.ExcludeEnqueues(func(uint64) { count = len(c.subBuffers.list) })
	if count > maxRetiredSubBuffers && c.Sched.WaitForSubmitted() {
		c.releaseSubBuffers(nil)
	}
}
