package sched

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
)

// The reasons to leave the fast path, as bits of Queue.slowPath.
const (
	slowProfiling uint32 = 1 << iota
	slowOutOfOrder
	slowStored
	slowShared // with another binding, whose commands have no sequence numbers
	slowQuirk
	slowObserver
	slowTracer
	slowInheritedUses
)

// QueueConfig describes a driver's queue.
type QueueConfig struct {
	Entry      *registry.Entry
	Handle     cl.Handle
	Profiling  bool
	OutOfOrder bool
	// CreateAuxiliary creates an in-order queue with the same device and profiling.
	CreateAuxiliary func() (cl.Handle, error)
}

// Queue schedules the commands of one driver's queue.
type Queue struct {
	mu       sync.Mutex
	slowPath atomic.Uint32
	// Commands are numbered from 1 as they reach the driver.
	submitted, flushed atomic.Uint64
	timeline           *command.Timeline
	QueueConfig
	ctx *Context

	// Guarded by mu.
	call           cl.Command
	lastWithEvent  uint64
	lastRetire     uint64
	unretiredBytes int       // of host memory, pinned since lastRetire
	auxiliary      cl.Handle // for commands that execute from the host; 0 until needed
	// On an out-of-order queue, later commands wait for lastBlocker, and lastFence
	// is the last command that also waited for all earlier ones.
	lastBlocker *Event
	lastFence   uint64

	multipart multipartLock
	stored    storedCommands // guarded by ctx.mu
	inFlight  inFlightList
	poller    poller
	failure   atomic.Pointer[error] // the first since the last Read or Finish
	history   history

	// TracerState belongs to the context's [Tracer].
	TracerState any
}

// Init adds q to ctx.
func (q *Queue) Init(ctx *Context, config QueueConfig) {
	q.ctx, q.QueueConfig, q.timeline = ctx, config, new(command.Timeline)
	if q.Profiling {
		q.slowPath.Or(slowProfiling)
	}
	if q.OutOfOrder {
		q.slowPath.Or(slowOutOfOrder)
	}
	if ctx.Quirks.Has(quirks.EnqueueWalksSubBuffers) {
		q.slowPath.Or(slowQuirk)
	}
	ctx.mu.Lock()
	defer ctx.mu.Unlock()
	if ctx.queues == nil {
		ctx.queues = map[*command.Timeline]*Queue{}
	}
	ctx.queues[q.timeline] = q
	if ctx.orderCount.Add(1); q.OutOfOrder {
		ctx.orderCount.Add(1)
	}
	q.slowPath.Or(ctx.slowPath)
}

// Timeline returns the progress of q.
func (q *Queue) Timeline() *command.Timeline { return q.timeline }

// IsIdle reports whether all of q's commands in the driver are known to have completed.
func (q *Queue) IsIdle() bool { return q.timeline.Completed.Load() >= q.submitted.Load() }

func (q *Queue) isShared() bool { return q.slowPath.Load()&slowShared != 0 }

// Close begins the disposal of q, whose entry has no pins and so no stored commands.
// It returns the events to wait for before [Queue.Release].
func (q *Queue) Close() []*Event {
	pending := q.SubmittedEvents()
	if len(pending) > 0 && q.flushDriver() != nil {
		go waitAndFinalize(pending) // a wait flushes too, and the poller can no longer pin q
	}
	return pending
}

// Release releases the driver's queues.
func (q *Queue) Release() error {
	if q.OutOfOrder && q.ctx.Quirks.Has(quirks.QueueReleaseNeedsFinish) && !q.mayBlockOnOtherBinding() {
		_ = cl.RetryOnce(func() error { return cl.Finish(q.Handle) }) // q's commands have completed, so there is no result to report
	}
	q.ctx.mu.Lock()
	delete(q.ctx.queues, q.timeline)
	q.ctx.mu.Unlock()
	q.mu.Lock()
	defer q.mu.Unlock()
	storeMax(&q.timeline.Completed, q.submitted.Load())
	q.timeline.IsReleased.Store(true)
	err := cl.Queues.Release(q.Handle)
	if q.auxiliary != 0 {
		err = errors.Join(err, cl.Queues.Release(q.auxiliary))
	}
	return err
}

// Flush sends q's commands to the device. Stored ones are flushed when they are issued.
func (q *Queue) Flush() error {
	submitted := q.submitted.Load()
	err := cl.Flush(q.Handle)
	if err == nil {
		storeMax(&q.flushed, submitted)
	}
	return err
}

// flushDriver is Flush for a caller that must not wait.
func (q *Queue) flushDriver() error {
	if q.ctx.Quirks.Has(quirks.ExecutesOnlyInWait) {
		return nil
	}
	return q.Flush()
}

// flushUpTo makes sure that command number sequence will execute. A queue that can
// no longer be pinned is flushed by Close.
func (q *Queue) flushUpTo(sequence uint64) error {
	if q.flushed.Load() >= sequence || !q.Entry.Pin() {
		return nil
	}
	defer q.Entry.Unpin()
	return q.flushDriver()
}

func storeMax(counter *atomic.Uint64, value uint64) {
	for old := counter.Load(); old < value && !counter.CompareAndSwap(old, value); {
		old = counter.Load()
	}
}
