package sched

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goccl/goccl/internal/hrtime"
	"github.com/goccl/goccl/internal/quirks"
)

const (
	// For spinDuration the poller only yields between its rounds: a short command
	// completes sooner than a sleeping thread wakes.
	spinDuration    = 50 * time.Microsecond
	maxPollInterval = time.Millisecond
)

// A poller runs one goroutine while it has events that something depends on and no goroutine
// waits for. Drivers run event callbacks late, never, or with the wrong status.
type poller struct {
	mu     sync.Mutex
	events map[*Event]struct{}
	// generation changes when events becomes empty, which ends the goroutine.
	generation atomic.Uint64
}

// Watch makes e be finalized soon after its command has completed.
func (e *Event) Watch() {
	if e.IsFinalized() {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if d := e.ensureDetails(); !d.isWatched && !e.IsFinalized() {
		if d.isWatched = true; e.isPolled(d) {
			e.startPolling()
		}
	}
}

// isPolled reports whether the driver can tell when e, which is not finalized, completes.
// The caller holds e.mu.
func (e *Event) isPolled(d *eventDetails) bool {
	return e.state.Load() == stateInDriver || e.kind == kindUser && d.proxy != 0
}

func (e *Event) findPoller() (p *poller, poll func()) {
	if e.sequence != 0 {
		return &e.queue.poller, e.queue.pollWatchedEvents
	}
	return &e.ctx.poller, e.ctx.pollWatchedEvents
}

func (e *Event) startPolling() {
	p, poll := e.findPoller()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.events == nil {
		p.events = map[*Event]struct{}{}
	}
	if p.events[e] = struct{}{}; len(p.events) == 1 {
		go p.run(p.generation.Load(), poll)
	}
}

func (e *Event) stopPolling() {
	p, _ := e.findPoller()
	p.mu.Lock()
	defer p.mu.Unlock()
	if delete(p.events, e); len(p.events) == 0 {
		p.generation.Add(1)
	}
}

func (p *poller) run(generation uint64, poll func()) {
	start := time.Now()
	// slept stands in for the clock in a testing/synctest bubble.
	for slept := time.Duration(0); p.generation.Load() == generation; {
		roundStart := time.Now()
		if poll(); p.generation.Load() != generation {
			return
		}
		// Pauses add a small share to the time that a command has taken so far, and a
		// round over very many events must not take the whole core.
		waited, round := max(roundStart.Sub(start), slept), time.Since(roundStart)
		if waited+round < spinDuration {
			runtime.Gosched()
			slept += 100 * time.Nanosecond
			continue
		}
		pause := max(min(waited/8, maxPollInterval), min(4*round, 20*maxPollInterval))
		hrtime.Sleep(pause)
		slept += pause
	}
}

func (q *Queue) pollWatchedEvents() {
	if q.ctx.Quirks.Has(quirks.ExecutesOnlyInWait) {
		waitAndFinalize(q.inFlight.events())
	}
	_ = q.flushUpTo(q.submitted.Load()) // the next round tries again
	q.pollCompletedEvents(true)
}

func (c *Context) pollWatchedEvents() {
	c.poller.mu.Lock()
	events := slices.Collect(maps.Keys(c.poller.events))
	c.poller.mu.Unlock()
	for _, e := range events {
		e.Status()
	}
}
