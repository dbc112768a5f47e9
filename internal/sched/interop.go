package sched

import (
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/quirks"
)

// Share notes that another binding has q's handle. From then on waits cover that
// binding's commands and, on an in-order queue, its later commands follow the stored ones.
func (q *Queue) Share() {
	if q.isShared() {
		return
	}
	defer q.ctx.ObserveAll()
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.slowPath.Or(slowShared)&slowShared != 0 {
		return
	}
	for _, e := range q.storedEvents() {
		if e.state.Load() != stateOnHost && e.sequence != 0 {
			continue
		}
		p, _ := q.enqueuePlaceholder() // the other binding's enqueues will fail as this one has
		q.ctx.mu.Lock()
		if !e.node.isResolved {
			e.node.placeholder, p = p, nil
		}
		q.ctx.mu.Unlock()
		p.release(q.ctx)
	}
}

// A placeholder holds the position of a stored command in a shared in-order queue.
// The command itself cannot be issued there, behind the other binding's later
// commands, so it executes on the auxiliary queue.
type placeholder struct {
	marker cl.Handle // completes when the commands ahead of the position have
	// userEvent blocks the commands behind it. It completes even if the command is dropped.
	userEvent cl.Handle
}

func (q *Queue) usesPlaceholders() bool {
	return q.isShared() && !q.OutOfOrder && !q.ctx.Quirks.Has(quirks.ExecutesOnlyInWait|quirks.ExecutesInEnqueue)
}

// enqueuePlaceholder returns nil unless q uses them. The caller holds q.mu.
func (q *Queue) enqueuePlaceholder() (*placeholder, error) {
	if !q.usesPlaceholders() {
		return nil, nil
	}
	q.ensureTailEvent() // a later marker would be behind the placeholder
	p := new(placeholder)
	var err error
	if p.marker, err = enqueueMarker(q.Handle); err == nil {
		// A driver may report no command of a flush as complete until all of them are.
		err = q.Flush()
	}
	if err == nil {
		p.userEvent, err = cl.CreateUserEvent(q.ctx.Entry.RawHandle())
	}
	if err == nil {
		call := q.call.Renew(q.Handle)
		call.Wait = append(call.Wait, p.userEvent)
		err = call.Barrier()
	}
	if err != nil {
		p.release(q.ctx)
		return nil, err
	}
	return p, nil
}

func (p *placeholder) release(c *Context) {
	if p == nil {
		return
	}
	if p.userEvent != 0 {
		_ = cl.RetryOnce(func() error { return cl.SetUserEventStatus(p.userEvent, cl.Complete) }) // else the device is lost
	}
	c.ReleaseEvents(p.marker, p.userEvent)
}

// tracksOtherBinding reports whether markers are used to wait for another binding's
// commands. A driver that executes only in a wait could spin in one forever.
func (q *Queue) tracksOtherBinding() bool {
	return q.isShared() && !q.ctx.Quirks.Has(quirks.ExecutesOnlyInWait)
}

// followsOtherBinding reports whether c must wait for another binding's commands on an
// out-of-order queue. NoEvent commands do not: PoCL links such a marker to every pending command.
func (q *Queue) followsOtherBinding(c *command.Command) bool {
	return q.tracksOtherBinding() && (c.Mode == command.Blocking || c.AfterAll)
}

// mayBlockOnOtherBinding reports whether q's commands may be behind another binding's,
// which wait for an event that the caller has yet to complete.
func (q *Queue) mayBlockOnOtherBinding() bool {
	if !q.isShared() {
		return false
	}
	q.ctx.mu.Lock()
	defer q.ctx.mu.Unlock()
	return len(q.ctx.externals) > 0
}

// wrapInteropMarker returns the event of a marker that has no sequence number, since
// it may be behind a placeholder. q is pinned, and stays so until the marker completes.
func (q *Queue) wrapInteropMarker(marker cl.Handle) *Event {
	e := q.ctx.newEvent(command.KindMarker)
	e.setInDriver(0, []cl.Handle{marker})
	q.Entry.Pin()
	e.AddCallback(q.Entry.Unpin)
	if q.flushDriver() != nil {
		go waitAndFinalize([]*Event{e}) // which flushes too
	}
	return e
}
