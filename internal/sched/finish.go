package sched

import (
	"cmp"
	"slices"

	"github.com/goccl/goccl/internal/command"
)

// Finish waits for q's commands, and returns the error of the first that failed since
// the last call of TakeFailure. The caller has q's entry pinned.
func (q *Queue) Finish() error {
	pending, hasInteropMarker, err := q.listUnsequencedEvents()
	// The last wait lets the driver's statuses finalize most of the others.
	for _, e := range slices.Backward(pending) {
		_ = e.Wait() // a failure is in q.failure, or was returned to a blocking caller
	}
	if submitted := q.submitted.Load(); !hasInteropMarker && err == nil {
		if err = q.ctx.FinishHandle(q.Handle); err == nil {
			storeMax(&q.timeline.Completed, submitted)
		}
	} else if err == nil {
		err = pending[0].err
	}
	if err != nil || hasInteropMarker { // a clFinish that fails may return while commands still execute
		waitAndFinalize(q.SubmittedEvents())
	}
	return cmp.Or(q.TakeFailure(), err)
}

// FinishIdle is Finish without spinning a core. It reports false if cancel is closed first.
func (q *Queue) FinishIdle(cancel <-chan struct{}) (isIdle bool, err error) {
	pending, hasInteropMarker, err := q.listUnsequencedEvents()
	pending = append(pending, q.SubmittedEvents()...)
	if hasInteropMarker {
		pending[0].Watch() // it pins q, and the caller may stop waiting
	}
	for _, e := range slices.Backward(pending) {
		if !e.WaitCancelable(cancel) {
			return false, nil
		}
	}
	if hasInteropMarker {
		err = pending[0].err
	}
	return true, cmp.Or(q.TakeFailure(), err)
}

// listUnsequencedEvents returns events for the work that has no sequence number: stored
// commands and, if hasInteropMarker, a first event that follows everything in the driver's queue.
func (q *Queue) listUnsequencedEvents() (pending []*Event, hasInteropMarker bool, err error) {
	if !q.tracksOtherBinding() {
		return q.storedEvents(), false, nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.ensureTailEvent()
	marker, err := enqueueMarker(q.Handle)
	if err != nil {
		return q.storedEvents(), false, err
	}
	return append([]*Event{q.wrapInteropMarker(marker)}, q.storedEvents()...), true, nil
}

// TakeFailure returns, once, the first failure among the commands that have completed.
// Drivers report success from a finish or a read that follows one.
func (q *Queue) TakeFailure() error {
	q.pollCompletedEvents(true)
	if q.failure.Load() == nil {
		return nil
	}
	q.ctx.mu.Lock() // the commands that are dropped together count as one failure
	defer q.ctx.mu.Unlock()
	if err := q.failure.Swap(nil); err != nil {
		return *err
	}
	return nil
}

// SubmittedEvents returns events that together complete no sooner than q's commands
// in the driver. It does not wait, and works on a queue that is freed.
func (q *Queue) SubmittedEvents() []*Event {
	q.pollCompletedEvents(true)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.ensureTailEvent()
	return slices.DeleteFunc(slices.Clone(q.inFlight.events()), (*Event).IsFinalized)
}

// SubmittedEvents is [Queue.SubmittedEvents] for all queues.
func (c *Context) SubmittedEvents() (events []*Event) {
	for _, q := range c.Queues() {
		events = append(events, q.SubmittedEvents()...)
	}
	return events
}

// PendingEvents is SubmittedEvents, and also returns the events of stored commands.
func (c *Context) PendingEvents() (events []*Event) {
	for _, q := range c.Queues() {
		events = append(events, q.storedEvents()...)
	}
	return append(events, c.SubmittedEvents()...)
}

// EventsUsing returns events that together complete no sooner than the commands in the
// driver that use a, on all queues but except, which may be nil.
func (c *Context) EventsUsing(a *command.Allocation, except *Queue) (events []*Event) {
	var array [4]*command.Timeline
	for _, t := range a.AppendTimelines(array[:0]) {
		if except != nil && t == except.timeline {
			continue
		}
		if q := c.FindQueue(t); q != nil {
			q.mu.Lock()
			events = append(events, q.eventsUpTo(a.LastUse(t).Sequence)...)
			q.mu.Unlock()
		}
	}
	return events
}

// eventsUpTo returns, for reading only, events that together complete no sooner than
// the commands up to number sequence. The caller holds q.mu.
func (q *Queue) eventsUpTo(sequence uint64) []*Event {
	if q.lastWithEvent < sequence && q.timeline.Completed.Load() < sequence {
		q.ensureTailEvent()
	}
	pending := q.inFlight.events()
	end := searchSequence(pending, sequence)
	switch {
	case q.timeline.Completed.Load() >= sequence:
		return nil
	case q.OutOfOrder:
		return slices.Clip(pending[:searchSequence(pending, sequence+1)])
	case end == len(pending):
		return nil
	}
	return pending[end : end+1 : end+1]
}

// ensureTailEvent makes sure that an event completes no sooner than the last command
// in the driver. If the driver rejects a marker, it waits instead. The caller holds q.mu.
func (q *Queue) ensureTailEvent() {
	submitted := q.submitted.Load()
	if max(q.lastWithEvent, q.timeline.Completed.Load()) >= submitted {
		return
	}
	marker := command.Command{Kind: command.KindMarker, Op: command.Marker{}, Mode: command.Async, AfterAll: true, Internal: true}
	if _, err := q.issue(&marker, nil, nil); err == nil {
		return
	}
	if err := q.ctx.FinishHandle(q.Handle); err != nil {
		q.failure.CompareAndSwap(nil, &err) // a second failure: the device is lost
	}
	storeMax(&q.timeline.Completed, submitted)
}

// WaitForSubmitted waits for the commands in the driver, on all queues. It reports false
// if it has left out a queue on which that might never end.
func (c *Context) WaitForSubmitted() (isIdle bool) {
	isIdle = true
	for _, q := range c.Queues() {
		if q.mayBlockOnOtherBinding() {
			isIdle = false
			continue
		}
		waitAndFinalize(q.SubmittedEvents())
		q.trimInFlight()
	}
	return isIdle
}
