// Package reclaim defers the release of driver objects until a condition holds.
package reclaim

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goccl/goccl/internal/hrtime"
	"github.com/goccl/goccl/internal/sched"
)

// driverThreadDelay is how long to keep an object that a driver thread may still access after its
// last command has completed. OpenCL cannot report when that thread has finished, so this is its
// longest expected stall on a loaded machine.
const driverThreadDelay = 50 * time.Millisecond

// Condition specifies when a release may run. The zero value allows it immediately.
type Condition struct {
	// Events must be finalized.
	Events []*sched.Event
	// Delay must elapse after that.
	Delay time.Duration
	// MayBlock runs the release on the queue's goroutine, because it may wait for the device.
	MayBlock bool
}

// DelayIf returns the condition for an object that a driver's thread may still access
// if isAtRisk, and otherwise the zero Condition.
func DelayIf(isAtRisk bool) Condition {
	if isAtRisk {
		return Condition{Delay: driverThreadDelay}
	}
	return Condition{}
}

// tick is the resolution of delays. They are counted in real sleeps, because the fake clock of a
// testing/synctest bubble is unrelated to the progress of driver threads.
const tick = time.Millisecond

// Queue runs the deferred releases of one context, on a goroutine that exists only
// while one is due or delayed. The zero value is ready for use.
type Queue struct {
	mu        sync.Mutex
	items     []item // whose events are finalized
	tickCount int64
	isRunning bool
}

type item struct {
	dueTick int64
	release func()
}

// Add runs release once condition holds: synchronously if it already holds, and otherwise on the
// queue's goroutine. It does not wait for condition.
func (q *Queue) Add(condition Condition, release func()) {
	isPending := func(e *sched.Event) bool { return !e.IsFinalized() }
	if condition.Delay == 0 && !condition.MayBlock && !slices.ContainsFunc(condition.Events, isPending) {
		release()
		return
	}
	var remaining atomic.Int64
	remaining.Store(int64(len(condition.Events)) + 1)
	countDown := func() {
		if remaining.Add(-1) == 0 {
			q.schedule(condition.Delay, release)
		}
	}
	for _, e := range condition.Events {
		e.AddCallback(countDown)
		e.Watch()
	}
	countDown()
}

func (q *Queue) schedule(delay time.Duration, release func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	dueTick := q.tickCount
	if delay > 0 {
		dueTick += int64((delay+tick-1)/tick) + 1 // the current tick may be about to end
	}
	if q.items = append(q.items, item{dueTick, release}); !q.isRunning {
		q.isRunning = true
		go q.run()
	}
}

func (q *Queue) run() {
	for hasSlept := false; ; {
		due, delayedCount := q.removeDueItems(hasSlept)
		if len(due)+delayedCount == 0 {
			return
		}
		for _, release := range due {
			release()
		}
		if hasSlept = delayedCount > 0; hasSlept {
			hrtime.Sleep(tick)
		}
	}
}

func (q *Queue) removeDueItems(hasSlept bool) (due []func(), delayedCount int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if hasSlept {
		q.tickCount++
	}
	q.isRunning = len(q.items) > 0
	q.items = slices.DeleteFunc(q.items, func(i item) bool {
		if i.dueTick <= q.tickCount {
			due = append(due, i.release)
		}
		return i.dueTick <= q.tickCount
	})
	return due, len(q.items)
}
