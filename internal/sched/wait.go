package sched

import (
	"time"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/hrtime"
	"github.com/goccl/goccl/internal/quirks"
)

// Wait blocks until e is finalized, and returns its error. It uses the driver's wait,
// which wakes soonest but may spin a core.
func (e *Event) Wait() error {
	if e.node != nil && e.queue == nil { // it is finalized by the host or by the poller
		return e.waitIdle()
	}
	if e.waitForState(stateInDriver, nil); e.IsFinalized() {
		return e.err
	}
	waitAndFinalize([]*Event{e})
	if q := e.queue; e.sequence != 0 {
		if pending := q.inFlight.events(); len(pending) > 0 && pending[0].sequence < e.sequence {
			q.Poll()
		} else {
			q.trimInFlight()
		}
	}
	return e.err
}

func (e *Event) waitIdle() error {
	e.WaitCancelable(nil)
	return e.err
}

// WaitCancelable blocks until e is finalized, with the core idle. It reports false if
// cancel is closed first.
func (e *Event) WaitCancelable(cancel <-chan struct{}) bool {
	e.Watch()
	return e.waitForState(stateFinalized, cancel)
}

func (e *Event) waitForState(state uint32, cancel <-chan struct{}) (isReached bool) {
	switch {
	case e.state.Load() >= state:
	case hrtime.InBubble():
		e.pollStateInBubble(state, cancel)
	default:
		select {
		case <-e.signalAt(state):
		case <-cancel:
		}
	}
	return e.state.Load() >= state
}

// pollStateInBubble waits without a channel, since the runtime aborts when one that was
// made in a testing/synctest bubble is closed outside it. The bubble's clock advances
// only while e waits on the host, perhaps for a goroutine that sleeps.
func (e *Event) pollStateInBubble(state uint32, cancel <-chan struct{}) {
	for start := time.Now(); e.state.Load() < state; {
		pause := time.Duration(0)
		if hrtime.Sleep(bubblePollInterval); e.state.Load() == stateOnHost {
			pause = max(time.Since(start)/8, time.Millisecond)
		}
		select {
		case <-cancel:
			return
		case <-time.After(pause):
		}
	}
}

const bubblePollInterval = 20 * time.Microsecond

var closedChannel = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

func (e *Event) signalAt(state uint32) <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.state.Load() >= state {
		return closedChannel
	}
	d := e.ensureDetails()
	if d.signals[state] == nil {
		d.signals[state] = make(chan struct{})
	}
	return d.signals[state]
}

// Done returns a channel that is closed when e is finalized, or is nil or zero.
func (e *Event) Done() <-chan struct{} {
	if e.Validate() != nil || e.IsFinalized() {
		return closedChannel
	}
	if e.Watch(); !hrtime.InBubble() {
		return e.signalAt(stateFinalized)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for !e.IsFinalized() {
			hrtime.Sleep(bubblePollInterval)
		}
	}()
	return done
}

// Flush makes sure that e's command will execute without a further call. It does not wait.
func (e *Event) Flush() error {
	if e.state.Load() != stateInDriver || e.sequence == 0 {
		return nil
	}
	return e.queue.flushUpTo(e.sequence)
}

// Status returns e's OpenCL status. At cl.Complete, for a failure too, e is finalized.
// It waits only on a driver that executes nothing outside a wait.
func (e *Event) Status() int32 {
	if e.kind == kindUser {
		if e.pollProxy(); !e.IsFinalized() {
			return cl.Submitted
		}
	}
	if e.state.Load() == stateOnHost {
		return cl.Queued
	}
	_ = e.Flush() // the next call tries again
	if e.queue == nil || !e.ctx.Quirks.Has(quirks.ExecutesOnlyInWait) {
		if status := e.queryStatus(); status > cl.Complete {
			return status
		}
	}
	waitAndFinalize([]*Event{e})
	return cl.Complete
}
