package sched

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/quirks"
)

// Submit issues or stores c, which follows the events in wait. The caller keeps q's
// entry, c's memory and c.HostOwner pinned during the call, and keeps c and wait.
// Only a Blocking command waits for the device, apart from the limit on commands in
// flight. The event is nil unless c is Async or has a Footprint.
func (q *Queue) Submit(c *command.Command, wait []*Event) (*Event, error) {
	if c.Mode != command.NoEvent || c.Multipart || len(wait) > 0 {
		return q.submit(c, wait, nil)
	}
	q.mu.Lock()
	sequence := q.submitted.Load() + 1
	if q.slowPath.Load() != 0 || sequence%checkpointInterval == 0 {
		q.mu.Unlock()
		return q.submit(c, nil, nil)
	}
	err := c.Op.Issue(q.call.Renew(q.Handle))
	if err == nil {
		q.recordSubmission(c, sequence)
	}
	q.mu.Unlock()
	if err != nil && q.ctx.FreeMemory(err) {
		return q.submit(c, nil, nil)
	}
	return nil, err
}

// SubmitUnmap is Submit for an unmap, which also follows its map's event, unless that
// is nil or has failed. If a dependency fails, its event fails like any other, but the
// driver still gets an unmap: it would otherwise keep the memory forever.
func (q *Queue) SubmitUnmap(c *command.Command, wait []*Event, mapEvent *Event) (*Event, error) {
	if mapEvent == nil || mapEvent.IsFinalized() {
		return q.submit(c, wait, nil)
	}
	return q.submit(c, append(slices.Clip(wait), mapEvent), mapEvent)
}

func (q *Queue) recordSubmission(c *command.Command, sequence uint64) {
	for i := range c.Accesses {
		c.Accesses[i].Allocation.RecordUse(q.timeline, sequence)
	}
	q.submitted.Store(sequence)
}

func (q *Queue) submit(c *command.Command, wait []*Event, mapEvent *Event) (e *Event, err error) {
	if q.ctx.tracer != nil {
		e, err = q.submitTraced(c, wait, mapEvent)
	} else {
		e, err = q.submitAndWait(c, wait, mapEvent)
	}
	if c.Mode == command.Blocking && c.ReportsFailures {
		err = cmp.Or(q.TakeFailure(), err)
	}
	return e, err
}

// submitAndWait returns only c's own error, and waits only for a Blocking command.
func (q *Queue) submitAndWait(c *command.Command, wait []*Event, mapEvent *Event) (e *Event, err error) {
	slowPath, dependencies := q.slowPath.Load(), wait
	if slowPath&slowInheritedUses != 0 {
		dependencies = q.appendInheritedUses(slices.Clip(wait), c)
	}
	if err := q.prepareWaitList(dependencies); err != nil {
		return nil, err
	}
	e, err = q.submitOnce(c, dependencies, mapEvent)
	if err != nil && q.ctx.FreeMemory(err) {
		e, err = q.submitOnce(c, dependencies, mapEvent)
	}
	if c.Mode == command.Blocking && e != nil {
		err = e.Wait()
	}
	if c.Mode != command.Async && c.Footprint == nil {
		e = nil
	}
	if slowPath&slowObserver != 0 && err == nil {
		(*q.ctx.observer.Load()).ObserveCommand(q, *c, append([]*Event(nil), wait...), e)
	}
	return e, err
}

// appendInheritedUses appends the commands that earlier owners of c's pooled memory
// left on another queue.
func (q *Queue) appendInheritedUses(wait []*Event, c *command.Command) []*Event {
	for i := range c.Accesses {
		if use := c.Accesses[i].Allocation.Inherited; use.Timeline != q.timeline && !use.IsComplete() {
			if other := q.ctx.FindQueue(use.Timeline); other != nil {
				other.mu.Lock()
				wait = append(wait, other.eventsUpTo(use.Sequence)...)
				other.mu.Unlock()
			}
		}
	}
	return wait
}

// prepareWaitList validates a wait list, and flushes the other queues in it.
func (q *Queue) prepareWaitList(wait []*Event) error {
	for _, e := range wait {
		switch {
		case e == nil:
		case e.ctx == nil:
			return e.Validate()
		case e.ctx != q.ctx:
			return e.Entry().NewContextMismatchError()
		// Another binding may have ended an event without a queue since the last poll.
		case (e.IsFinalized() || e.queue == nil && e.Status() == cl.Complete) && e.err != nil:
			return newWaitListError(e)
		case e.queue != q:
			if err := e.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func newWaitListError(failed *Event) error {
	return fmt.Errorf("its wait list has a failed event: %w", failed.err)
}

// submitOnce returns a nil event for a command that has completed or needs none.
func (q *Queue) submitOnce(c *command.Command, wait []*Event, mapEvent *Event) (e *Event, err error) {
	if c.Mode == command.Blocking && len(wait) == 0 && q.multipart.tryBeginTransfer() {
		// Checked under the lock: either c sees a stored command, or that one waits for c.
		err := command.ErrNeedsSeveralCalls
		if q.canBlockInDriver(c) {
			err = q.issueBlocking(c)
		}
		if q.multipart.endTransfer(); !errors.Is(err, command.ErrNeedsSeveralCalls) {
			return nil, err
		}
	}
	var n *node
	var isReady bool
	q.lock(c)
	if q.needsHost(c, mapEvent) || q.isBlocked(c, wait) {
		n, isReady, err = q.store(c, wait, mapEvent)
	} else {
		e, err = q.issue(c, wait, nil)
	}
	isRetireDue := q.claimRetire()
	q.unlock(c)
	if n != nil {
		e = n.event
		n.start(isReady)
	}
	if isRetireDue {
		q.retire()
	}
	return e, err
}

// canBlockInDriver reports whether c can use the driver's blocking call, which needs no event.
func (q *Queue) canBlockInDriver(c *command.Command) bool {
	return q.slowPath.Load()&^(slowObserver|slowTracer|slowInheritedUses) == 0 &&
		!c.Empty && c.Executor == nil && c.Kind != command.KindUnmap &&
		!q.ctx.Quirks.Has(quirks.FinishSkipsFlushedCommands) && !q.ctx.isOrderedMapping(c)
}

// issueBlocking calls the driver without q.mu, so a concurrent command with a higher
// number may get there first. That is harmless: c's memory is pinned until c completes.
func (q *Queue) issueBlocking(c *command.Command) error {
	q.mu.Lock()
	sequence := q.submitted.Load() + 1
	q.recordSubmission(c, sequence)
	q.mu.Unlock()
	call := cl.NewCommand(q.Handle)
	call.Blocking = true
	err := c.Op.Issue(call)
	if call.Free(); err == nil {
		startTrace(c.Trace)
		storeMax(&q.timeline.Completed, sequence)
	}
	return err
}

func (q *Queue) lock(c *command.Command) {
	if c.Multipart {
		q.multipart.beginParts()
	}
	q.mu.Lock()
}

func (q *Queue) unlock(c *command.Command) {
	q.mu.Unlock()
	if c.Multipart {
		q.multipart.endParts()
	}
}

// multipartLock keeps issueBlocking from coming between the driver calls of one command.
type multipartLock struct {
	mu sync.RWMutex // read-locked by a transfer until it completes
	// isContended is set once parts had to wait. Transfers then use events, so that
	// no later enqueue waits for the device.
	isContended atomic.Bool
}

func (l *multipartLock) tryBeginTransfer() bool { return !l.isContended.Load() && l.mu.TryRLock() }

func (l *multipartLock) endTransfer() { l.mu.RUnlock() }

// waitForTransfers returns once the transfers that have begun have completed.
func (l *multipartLock) waitForTransfers() {
	l.mu.Lock()
	l.mu.Unlock() //nolint:staticcheck // only waits for the readers
}

func (l *multipartLock) beginParts() {
	if !l.mu.TryLock() {
		l.isContended.Store(true)
		l.mu.Lock()
	}
}

func (l *multipartLock) endParts() { l.mu.Unlock() }
