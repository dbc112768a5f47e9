package sched

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
)

// Context schedules the queues of one OpenCL context. Set its exported fields before use.
type Context struct {
	Entry  *registry.Entry
	Quirks quirks.Set
	// FreeMemory is given the error of an enqueue. It reports whether that is a bare
	// status for which it has freed memory, so that the command is retried once.
	FreeMemory func(error) bool

	observer atomic.Pointer[Observer]
	tracer   Tracer

	mu       sync.Mutex
	queues   map[*command.Timeline]*Queue // until they are released
	slowPath uint32                       // the bits that all queues have
	// externals are the incomplete user events and imported events.
	externals map[*Event]struct{}
	// blockingExternalCount is how many of them have a stored dependent.
	blockingExternalCount atomic.Int32
	storedCount           atomic.Uint64 // commands that were ever stored

	// orderCount counts the queues that were ever created, and an out-of-order one twice.
	orderCount atomic.Int64

	poller poller // for events that are in no queue's sequence

	enqueueMu    sync.Mutex
	enqueueCount uint64
	pendingMaps  []pendingMap
}

// Observer sees each command after its submission, on the submitting goroutine.
type Observer interface {
	// ObserveCommand must not keep c.Accesses or c.Op. e is nil unless c is Async.
	ObserveCommand(q *Queue, c command.Command, wait []*Event, e *Event)
}

// SetObserver makes o see all later commands.
func (c *Context) SetObserver(o Observer) {
	c.observer.Store(&o)
	c.addSlowPath(slowObserver)
}

// EnableInheritedUses makes commands follow [command.Allocation.Inherited].
func (c *Context) EnableInheritedUses() { c.addSlowPath(slowInheritedUses) }

func (c *Context) addSlowPath(bit uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.slowPath |= bit
	for _, q := range c.queues {
		q.slowPath.Or(bit)
	}
}

// Queues returns the queues that are not yet released.
func (c *Context) Queues() []*Queue {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.queues))
}

// AllowsConcurrentCommands reports whether c has ever had a second queue or an out-of-order one.
func (c *Context) AllowsConcurrentCommands() bool { return c.orderCount.Load() > 1 }

// FindQueue returns the queue of a timeline, or nil once it is released.
func (c *Context) FindQueue(t *command.Timeline) *Queue {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.queues[t]
}

// IsBlocked reports whether a command waits for a user event or an imported event,
// which may take forever.
func (c *Context) IsBlocked() bool { return c.blockingExternalCount.Load() > 0 }

// ReportReleaseError records that the driver failed to release a handle that has no wrapper.
func (c *Context) ReportReleaseError(err error) {
	if err != nil {
		c.Entry.Report(registry.ReleaseFailed, err.Error())
	}
}

// ReleaseEvents releases the events that are not 0, and records any error.
func (c *Context) ReleaseEvents(handles ...cl.Handle) {
	for _, h := range handles {
		if h != 0 {
			c.ReportReleaseError(cl.Events.Release(h))
		}
	}
}
