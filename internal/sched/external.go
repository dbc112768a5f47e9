package sched

import (
	"fmt"
	"maps"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/registry"
)

var (
	kindUser     = &command.Kind{Name: "USER"}
	kindImported = &command.Kind{Name: "ADOPTED"}
)

// NewUserEvent returns an incomplete user event, whose entry is borrowed from owner.
// The caller has the context's entry in use.
func (c *Context) NewUserEvent(owner *registry.Entry) *Event {
	e := c.newExternal(kindUser)
	e.mu.Lock()
	e.register(owner)
	e.mu.Unlock()
	c.addExternal(e)
	return e
}

func (c *Context) newExternal(kind *command.Kind) *Event {
	e := c.newEvent(kind)
	e.node = &node{event: e}
	if c.tracer != nil {
		e.ensureDetails().trace = c.tracer.TraceExternalEvent()
	}
	return e
}

func (c *Context) addExternal(e *Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.externals == nil {
		c.externals = map[*Event]struct{}{}
	}
	c.externals[e] = struct{}{}
}

// Complete completes a user event and issues the commands that become ready. It
// reports false if the event had ended already.
func (e *Event) Complete() bool {
	e.pollProxy()
	return e.end(nil)
}

// Fail fails a user event and drops the commands that depend on it. It reports false
// if the event had ended already.
func (e *Event) Fail() bool {
	e.pollProxy()
	return e.end(e.newUserEventError())
}

func (e *Event) newUserEventError() error {
	if name := e.name(); name != kindUser.Name {
		return fmt.Errorf("user event %q was failed (%w)", name, clerr.ExecStatusErrorForEventsInWaitList)
	}
	return fmt.Errorf("user event was failed (%w)", clerr.ExecStatusErrorForEventsInWaitList)
}

func (e *Event) end(err error) bool {
	c := e.ctx
	c.mu.Lock()
	if e.node.isResolved {
		c.mu.Unlock()
		return false
	}
	if err == nil {
		startTrace(e.getTrace())
	}
	c.run(c.resolveAndUnlock(e.node, err, nil))
	return true
}

// FailUserEvents fails all incomplete user events.
func (c *Context) FailUserEvents() {
	c.mu.Lock()
	externals := slices.Collect(maps.Keys(c.externals))
	c.mu.Unlock()
	for _, e := range externals {
		if e.kind == kindUser {
			e.Fail()
		}
	}
}

// ImportEvent takes over one count of another binding's event, and returns a wrapper
// with one reference. Its dependents wait on the host, since that binding may fail
// it. queue is the event's, or 0. The caller has the context's entry in use.
func (c *Context) ImportEvent(handle, queue cl.Handle) (*Event, error) {
	e := c.newExternal(kindImported)
	e.setInDriver(0, []cl.Handle{handle})
	entry := new(registry.Entry)
	e.ensureDetails().entry = entry
	e.pin()
	eventClass.CountUnregistered(-1)
	err := entry.Register(registry.Spec{
		Class: eventClass, Wrapper: WrapEvent(e), Handle: handle, Scope: c.Entry.Scope(), Holds: []*registry.Entry{c.Entry},
	})
	if err == nil {
		err = entry.Hold() // which every event has until it is finalized
	}
	if err != nil {
		e.unpin()
		return nil, err
	}
	c.addExternal(e)
	e.AddCallback(func() { e.end(e.err) })
	// The queue of a command that has completed may be released.
	if e.Status() > cl.Complete && queue != 0 {
		_ = cl.RetryOnce(func() error { return cl.Flush(queue) }) // if this fails, so does the command
		e.Status()
	}
	e.Watch()
	return e, nil
}
