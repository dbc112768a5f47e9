package sched

import (
	"fmt"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/registry"
)

// waitAndFinalize waits in the driver for events of one context that are past
// stateOnHost, and finalizes them. A status of "complete" is no synchronization point,
// so nothing else may finalize an event in the driver. The wait flushes their queues.
func waitAndFinalize(events []*Event) {
	var array [16]*Event
	pinned, call := slices.Grow(array[:0], len(events)), cl.NewCommand(0) // for its reusable list
	defer call.Free()
	for _, e := range events {
		if !e.IsFinalized() && e.pin() {
			pinned, call.Wait = append(pinned, e), e.appendHandles(call.Wait)
		}
	}
	if len(pinned) == 0 {
		return
	}
	batchErr := cl.WaitForEvents(call.Wait)
	for _, e := range pinned {
		var err error
		if batchErr != nil || e.kind == kindImported {
			err = e.waitForResult()
		}
		cleanup, isFirst := e.setResult(err)
		if e.unpin(); isFirst {
			cleanup.run()
		}
	}
}

func (e *Event) appendHandles(list []cl.Handle) []cl.Handle {
	if d := e.details.Load(); d != nil {
		list = append(list, d.earlierParts...)
	}
	return append(list, e.handle)
}

// waitForResult returns the result of e, where that of a wait does not tell it: the wait has
// failed, or e may be a failed user event, for which NVIDIA's reports success.
func (e *Event) waitForResult() error {
	err := cl.RetryOnce(func() error { return cl.WaitForEventResults(e.appendHandles(nil)) })
	if status := cl.QueryEventStatus(e.handle); err == nil && status < 0 {
		err = clerr.Code(status)
	}
	if err != nil {
		return fmt.Errorf("command %q failed (%w)", e.name(), err)
	}
	return nil
}

// cleanup is the part of finalization that runs with no lock held.
type cleanup struct {
	event     *Event
	entry     *registry.Entry // pinned
	hostOwner *registry.Entry
	proxy     cl.Handle
	callbacks []func()
}

// setResult finalizes e, unless it reports that another goroutine has.
func (e *Event) setResult(err error) (c cleanup, isFirst bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.IsFinalized() {
		return c, false
	}
	c.event, e.err = e, err
	d := e.details.Load()
	if err != nil && e.queue != nil && (d == nil || !d.isBlocking) {
		e.queue.failure.CompareAndSwap(nil, &e.err)
	}
	if d == nil || d.entry == nil {
		eventClass.CountUnregistered(-1)
	}
	if d == nil {
		e.state.Store(stateFinalized)
		return c, true
	}
	if err != nil && d.trace != nil {
		d.trace.Fail()
	}
	e.recordTimes(d)
	d.unpinHost()
	if d.entry != nil && d.entry.Pin() {
		c.entry = d.entry
		d.entry.ReleaseHold()
	}
	if d.isWatched && e.isPolled(d) {
		e.stopPolling()
	}
	c.hostOwner, c.proxy, c.callbacks, d.callbacks = d.hostOwner, d.proxy, d.callbacks, nil
	e.state.Store(stateFinalized)
	d.signal(stateInDriver)
	d.signal(stateFinalized)
	return c, true
}

func (c *cleanup) run() {
	if c.proxy != 0 {
		c.event.setProxyStatus(c.proxy)
	}
	c.event.unpin()
	if c.entry != nil {
		c.entry.Unpin()
	}
	if c.hostOwner != nil {
		c.hostOwner.Unpin()
	}
	for _, f := range c.callbacks {
		f()
	}
}

// queryStatus returns the status of an event past stateOnHost, which is negative for a failure.
func (e *Event) queryStatus() int32 {
	if !e.IsFinalized() && e.pin() {
		defer e.unpin()
		return cl.QueryEventStatus(e.handle)
	}
	if e.err != nil {
		return int32(clerr.ExecStatusErrorForEventsInWaitList)
	}
	return cl.Complete
}
