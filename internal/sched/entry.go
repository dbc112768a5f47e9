package sched

import (
	"cmp"
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/registry"
)

// These convert between an event and its public wrapper, which the registry has.
// Package ccl sets them.
var (
	WrapEvent   func(*Event) fmt.Stringer
	UnwrapEvent func(*registry.Entry) *Event
)

var eventClass = &registry.Class{Name: "event", IgnoreExtraDestroy: true, SelfReleasing: true}

func init() {
	eventClass.Dispose = func(entry *registry.Entry) {
		if entry.Scope() != nil {
			UnwrapEvent(entry).unpin()
		}
		entry.FinishDisposal(nil)
	}
}

// Entry returns e's entry in the global table, or nil for a nil or zero event. It is
// created on demand: only a reference or a handle makes an event visible there.
func (e *Event) Entry() *registry.Entry {
	if e.Validate() != nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	d := e.ensureDetails()
	if d.entry == nil {
		owner := e.ctx.Entry
		if e.queue != nil {
			owner = e.queue.Entry
		}
		e.register(owner)
	}
	return d.entry
}

// register creates the entry, with a hold that lasts until e is finalized. Until then
// e's queue keeps the context pinned. The caller holds e.mu.
func (e *Event) register(owner *registry.Entry) {
	d := e.ensureDetails()
	d.entry = new(registry.Entry)
	if d.name != "" {
		d.entry.SetName(d.name)
	}
	// A self-releasing entry that holds nothing is never rejected.
	spec := registry.Spec{Class: eventClass, Wrapper: WrapEvent(e), Owner: owner}
	if e.IsFinalized() {
		_ = d.entry.Register(spec)
		d.entry.ReleaseHold()
		return
	}
	e.pin()
	eventClass.CountUnregistered(-1)
	spec.Scope, spec.Pins = e.ctx.Entry.Scope(), []*registry.Entry{e.ctx.Entry}
	_ = d.entry.Register(spec)
}

// Handle returns a driver's event for another binding, or 0 once e's entry is freed.
// For an event that is not in the driver, that is a user event which mirrors it.
func (e *Event) Handle() cl.Handle {
	entry := e.Entry()
	if h := entry.Handle(); h != 0 || entry.Hold() != nil {
		return h
	}
	defer entry.ReleaseHold()
	if !entry.Pin() {
		return 0
	}
	defer entry.Unpin()
	e.mu.Lock()
	defer e.mu.Unlock()
	if entry.RawHandle() == 0 {
		if h := cmp.Or(e.handle, e.createProxy()); h != 0 {
			entry.ReplaceHandle(h)
		}
	}
	return entry.Handle()
}

// createProxy returns 0 if e has a handle or the driver fails. The caller holds e.mu.
func (e *Event) createProxy() cl.Handle {
	d := e.ensureDetails()
	if e.handle != 0 {
		return 0
	}
	if d.proxy, _ = cl.CreateUserEvent(e.ctx.Entry.RawHandle()); d.proxy == 0 {
		return 0
	}
	if e.IsFinalized() {
		e.setProxyStatus(d.proxy)
	} else if d.isWatched = true; e.kind == kindUser {
		e.startPolling() // the other binding may end it
	}
	return d.proxy
}

// setProxyStatus passes the result of a finalized event on.
func (e *Event) setProxyStatus(proxy cl.Handle) {
	status := int32(cl.Complete)
	if e.err != nil {
		status = int32(clerr.ExecStatusErrorForEventsInWaitList)
	}
	// This fails if the other binding has ended the event, or if the device is lost.
	_ = cl.RetryOnce(func() error { return cl.SetUserEventStatus(proxy, status) })
}

// pollProxy ends a user event that another binding has ended through its handle.
func (e *Event) pollProxy() {
	e.mu.Lock()
	proxy := e.ensureDetails().proxy
	e.mu.Unlock()
	if proxy == 0 || e.IsFinalized() || !e.pin() {
		return
	}
	defer e.unpin()
	if status := cl.QueryEventStatus(proxy); status == cl.Complete {
		e.end(nil)
	} else if status < 0 {
		e.end(e.newUserEventError())
	}
}
