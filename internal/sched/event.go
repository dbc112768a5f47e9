package sched

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/registry"
)

// The states of an event, in order.
const (
	stateOnHost uint32 = iota
	stateInDriver
	stateFinalized
)

// Event is the progress of one command, user event or imported event. Every Async
// command allocates one, so what few events need is in details.
type Event struct {
	ctx         *Context
	queue       *Queue // nil for user events, imported events and interop markers
	kind        *command.Kind
	commandName *string
	node        *node // nil for a command that was issued at once

	// Set before stateInDriver. sequence stays 0 outside the queue's own driver queue.
	sequence uint64
	handle   cl.Handle

	err   error // set before stateFinalized
	state atomic.Uint32
	// pins keep the handles valid. It starts at 0 for the one that lasts until the event
	// is finalized, and is negative once they are released.
	pins    atomic.Int32
	mu      sync.Mutex
	details atomic.Pointer[eventDetails]
}

type eventDetails struct {
	earlierParts []cl.Handle // set with Event.handle
	times        Times       // set before stateFinalized
	bytes        int
	isEmpty      bool
	isInternal   bool
	isBlocking   bool
	trace        command.Trace

	// Guarded by Event.mu.
	hostPinner   runtime.Pinner
	hostBytes    int
	hostOwner    *registry.Entry
	entry        *registry.Entry
	proxy        cl.Handle // a driver's user event that mirrors this one
	name         string    // from SetName
	historyIndex uint64
	signals      [stateFinalized + 1]chan struct{} // closed at each state
	callbacks    []func()
	isWatched    bool
}

// ensureDetails needs e.mu held, unless no other goroutine has e.
func (e *Event) ensureDetails() *eventDetails {
	d := e.details.Load()
	if d == nil {
		d = new(eventDetails)
		e.details.Store(d)
	}
	return d
}

func (c *Context) newEvent(kind *command.Kind) *Event {
	e := &Event{ctx: c, kind: kind}
	eventClass.CountUnregistered(1)
	return e
}

// newEvent pins the host memory of a command that is about to be issued or stored.
func (q *Queue) newEvent(c *command.Command) *Event {
	e := q.ctx.newEvent(c.Kind)
	e.queue, e.commandName = q, c.Name
	if len(c.Host) == 0 && !q.Profiling && c.Mode != command.Blocking && c.Trace == nil {
		return e
	}
	d := e.ensureDetails()
	d.trace = c.Trace
	d.bytes, d.isEmpty, d.isInternal, d.isBlocking = c.Bytes, isSynchronization(c), c.Internal, c.Mode == command.Blocking
	if d.hostOwner = c.HostOwner; d.hostOwner != nil {
		d.hostOwner.Pin()
	} else if d.hostBytes = len(c.Host); d.hostBytes > 0 {
		d.hostPinner.Pin(&c.Host[0])
		registry.PinnedBytes.Add(int64(d.hostBytes))
	}
	return e
}

func (d *eventDetails) unpinHost() {
	if d.hostBytes > 0 {
		d.hostPinner.Unpin()
		registry.PinnedBytes.Add(-int64(d.hostBytes))
	}
}

// discard undoes newEvent for a command that was not submitted, whose caller still
// pins its HostOwner.
func (e *Event) discard() {
	eventClass.CountUnregistered(-1)
	if d := e.details.Load(); d != nil {
		if d.unpinHost(); d.hostOwner != nil {
			d.hostOwner.Unpin()
		}
	}
}

// setInDriver gives e the events of its driver calls.
func (e *Event) setInDriver(sequence uint64, handles []cl.Handle) {
	last := len(handles) - 1
	if e.node == nil && last == 0 { // no other goroutine has e
		e.sequence, e.handle = sequence, handles[0]
		e.state.Store(stateInDriver)
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sequence, e.handle = sequence, handles[last]
	if last > 0 {
		e.ensureDetails().earlierParts = append([]cl.Handle(nil), handles[:last]...)
	}
	e.state.Store(stateInDriver)
	if d := e.details.Load(); d != nil {
		if d.signal(stateInDriver); d.isWatched {
			e.startPolling()
		}
	}
}

func (d *eventDetails) signal(state uint32) {
	if d.signals[state] != nil {
		close(d.signals[state])
		d.signals[state] = nil
	}
}

// pin keeps e's handles valid until unpin. It reports false once they are released.
func (e *Event) pin() bool {
	for {
		n := e.pins.Load()
		if n < 0 || e.pins.CompareAndSwap(n, n+1) {
			return n >= 0
		}
	}
}

func (e *Event) unpin() {
	if e.pins.Add(-1) >= 0 {
		return
	}
	e.ctx.ReleaseEvents(e.handle)
	if d := e.details.Load(); d != nil {
		e.ctx.ReleaseEvents(d.earlierParts...)
		e.ctx.ReleaseEvents(d.proxy)
	}
}

// Validate returns the error for a nil or zero event.
func (e *Event) Validate() error {
	if e == nil || e.ctx == nil {
		return (*registry.Entry)(nil).Use()
	}
	return nil
}

// IsFinalized reports whether e has its result.
func (e *Event) IsFinalized() bool { return e.state.Load() == stateFinalized }

// Err returns the error of a finalized event.
func (e *Event) Err() error { return e.err }

func (e *Event) name() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return cmp.Or(e.nameLocked(), e.kind.Name)
}

// nameLocked returns "" for an event that has only the name of its kind.
func (e *Event) nameLocked() string {
	if d := e.details.Load(); d != nil && d.name != "" {
		return d.name
	}
	if e.commandName != nil {
		return *e.commandName
	}
	return ""
}

// SetName sets the name in errors, leak reports and profiles.
func (e *Event) SetName(name string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	d := e.ensureDetails()
	d.name = name
	if d.entry.SetName(name); d.historyIndex != 0 {
		e.queue.history.rename(d.historyIndex, name)
	}
}

// AddCallback calls f when e is finalized, or now if it is. It does not bring that
// about: see [Event.Watch]. f must not wait.
func (e *Event) AddCallback(f func()) {
	e.mu.Lock()
	isFinalized := e.IsFinalized()
	if !isFinalized {
		d := e.ensureDetails()
		d.callbacks = append(d.callbacks, f)
	}
	e.mu.Unlock()
	if isFinalized {
		f()
	}
}
