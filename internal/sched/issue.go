package sched

import (
	"fmt"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
)

// waitsForEarlier reports whether c must execute after all earlier commands.
func (q *Queue) waitsForEarlier(c *command.Command) bool {
	return !q.OutOfOrder || c.Mode != command.Async || c.AfterAll
}

// blocksLater reports whether c must execute before all later commands.
func (q *Queue) blocksLater(c *command.Command) bool {
	return !q.OutOfOrder || c.Mode != command.Async || c.Kind == command.KindBarrier
}

// issue passes c to the driver without blocking, and returns its event if it needs
// one. e is the event of a stored command, or nil. The caller holds q.mu.
func (q *Queue) issue(c *command.Command, wait []*Event, e *Event) (*Event, error) {
	sequence := q.submitted.Load() + 1
	call := q.call.Renew(q.Handle)
	isStored := e != nil
	if !isStored && (c.Mode != command.NoEvent || c.Footprint != nil || q.Profiling || q.OutOfOrder || sequence%checkpointInterval == 0) {
		e = q.newEvent(c)
	}
	call.ReturnsEvent = e != nil
	var err error
	if len(wait) > 0 || q.OutOfOrder {
		err = q.issueWithWaitList(c, wait, call, e)
	} else {
		err = q.ctx.issueOp(c, call, e)
	}
	if err != nil {
		if !isStored && e != nil {
			defer e.discard()
		}
		if call.Accepted > 0 {
			q.recordSubmission(c, sequence)
		}
		return nil, q.ctx.discardParts(call, err)
	}
	startTrace(c.Trace)
	if e != nil {
		e.setInDriver(sequence, call.Events)
		q.inFlight.add(e)
		q.lastWithEvent, q.unretiredBytes = sequence, q.unretiredBytes+len(c.Host)
	}
	if q.OutOfOrder && q.blocksLater(c) {
		if q.lastBlocker = e; q.waitsForEarlier(c) {
			q.lastFence = sequence
		}
	}
	q.recordSubmission(c, sequence)
	return e, nil
}

// discardParts ends a command that failed with err. If the driver has accepted some of
// its calls, it waits for them, since they may use the caller's memory, and wraps err,
// so that [Context.FreeMemory] does not have them run again.
func (c *Context) discardParts(call *cl.Command, err error) error {
	if len(call.Events) > 0 {
		_ = cl.RetryOnce(func() error { return cl.WaitForEvents(call.Events) }) // the command has its error
		c.ReleaseEvents(call.Events...)
	}
	if call.Accepted > 0 {
		return fmt.Errorf("after %d of the command's driver calls: %w", call.Accepted, err)
	}
	return err
}

func (q *Queue) issueWithWaitList(c *command.Command, wait []*Event, call *cl.Command, e *Event) error {
	var array [8]*Event
	pinned := array[:0]
	defer func() {
		for _, dependency := range pinned {
			dependency.unpin()
		}
	}()
	add := func(dependency *Event) {
		if dependency != nil && !dependency.IsFinalized() && dependency.pin() {
			pinned, call.Wait = append(pinned, dependency), append(call.Wait, dependency.handle)
		}
	}
	for _, dependency := range wait {
		if add(dependency); dependency != nil && dependency.IsFinalized() && dependency.err != nil {
			return newWaitListError(dependency)
		}
	}
	if call.Chain = q.OutOfOrder; q.OutOfOrder {
		for _, predecessor := range q.findPredecessors(c) {
			add(predecessor)
		}
		extra, err := q.createExtraDependency(c, len(call.Wait))
		if err != nil {
			return err
		}
		if extra != 0 {
			defer q.ctx.ReleaseEvents(extra)
			call.Wait = append(call.Wait, extra)
		}
	}
	return q.ctx.issueOp(c, call, e)
}

// findPredecessors returns the commands in the driver that c must follow on an
// out-of-order queue. Barriers are among them because some drivers' do not block
// later commands, or later barriers. The caller holds q.mu.
func (q *Queue) findPredecessors(c *command.Command) []*Event {
	if q.waitsForEarlier(c) {
		pending := q.inFlight.events()
		return pending[searchSequence(pending, q.lastFence):]
	}
	if q.lastBlocker == nil || q.lastBlocker.IsFinalized() {
		return nil
	}
	return []*Event{q.lastBlocker}
}

// createExtraDependency returns an event to add to the wait list of c on an
// out-of-order queue and then release, or 0.
func (q *Queue) createExtraDependency(c *command.Command, waitCount int) (cl.Handle, error) {
	switch {
	case q.followsOtherBinding(c):
		return enqueueMarker(q.Handle)
	case waitCount > 0 || q.waitsForEarlier(c) || !isSynchronization(c):
		return 0, nil
	}
	// Finalized events are left out of wait lists, and a marker with an empty one
	// would wait for all earlier commands.
	h, err := cl.CreateUserEvent(q.ctx.Entry.RawHandle())
	if err != nil {
		return 0, err
	}
	if err := cl.SetUserEventStatus(h, cl.Complete); err != nil {
		q.ctx.ReleaseEvents(h)
		return 0, err
	}
	return h, nil
}

func isSynchronization(c *command.Command) bool {
	return c.Empty || c.Kind == command.KindMarker || c.Kind == command.KindBarrier
}

// enqueueMarker returns the event of a marker that follows all commands of a driver's queue.
func enqueueMarker(queue cl.Handle) (cl.Handle, error) {
	call := cl.NewCommand(queue)
	defer call.Free()
	call.ReturnsEvent = true
	err := call.Marker()
	return call.Event, err
}
