package ccl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/registry"
)

// QueueBarrier is a single-use barrier. Goroutines that each submit to a queue arrive with their
// events, and others wait for all of those. The queues may belong to different contexts.
//
//ccl:wrapper entry -Handle
type QueueBarrier struct {
	entry      registry.Entry
	allArrived chan struct{} // closed when pendingCount is 0; the fields below are then final

	mu           sync.Mutex
	pendingCount int
	events       Events
	err          error
}

var queueBarrierClass = &registry.Class{Name: "queue barrier", Dispose: disposeWrapper}

// NewQueueBarrier creates a barrier that expects parties calls of Arrive or Abort. It returns
// ErrArgument if parties is less than 1.
func NewQueueBarrier(parties int) (*QueueBarrier, error) {
	if parties < 1 {
		return nil, fmt.Errorf("create queue barrier: parties is %d, expected at least 1 (%w)", parties, clerr.ErrArgument)
	}
	b := &QueueBarrier{pendingCount: parties, allArrived: make(chan struct{})}
	return b, b.entry.Register(registry.Spec{Class: queueBarrierClass, Wrapper: b})
}

// Handle returns 0, since a queue barrier has no OpenCL object.
func (*QueueBarrier) Handle() uintptr { return 0 }

// dispose wakes any remaining waiters with ErrDestroyed.
func (b *QueueBarrier) dispose() {
	b.mu.Lock()
	if b.pendingCount > 0 {
		b.pendingCount, b.err = 0, cmp.Or(b.err, b.entry.Use())
		close(b.allArrived)
	}
	b.mu.Unlock()
	b.entry.FinishDisposal(nil)
}

// Arrive adds one party's events and flushes their queues, without blocking. To cover all commands
// of a queue, pass its marker. It returns InvalidOperation if all parties have already arrived.
func (b *QueueBarrier) Arrive(events ...*Event) error { return b.arrive(events, nil) }

// Abort is Arrive for a party that has failed. Await then returns cause, or a generic error if that
// is nil.
func (b *QueueBarrier) Abort(cause error) error {
	return b.arrive(nil, cmp.Or(cause, errors.New("barrier aborted")))
}

func (b *QueueBarrier) arrive(events Events, cause error) error {
	if err := useWrapper(b); err != nil {
		return wrapError("arrive at", b, err)
	}
	defer b.entry.Unpin()
	events.flush()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pendingCount == 0 {
		return wrapError("arrive at", b, fmt.Errorf("all parties have already arrived (%w)", clerr.InvalidOperation))
	}
	b.events, b.err = append(b.events, events...), cmp.Or(b.err, cause)
	if b.pendingCount--; b.pendingCount == 0 {
		close(b.allArrived)
	}
	return nil
}

// Await blocks until all parties have arrived and their events have completed. It returns the first
// cause passed to Abort, or else the first error of an event.
func (b *QueueBarrier) Await() error { return b.waitForParties(context.Background(), Events.Wait) }

// AwaitContext is Await without spinning, and returns ctx.Err() if ctx is done first.
func (b *QueueBarrier) AwaitContext(ctx context.Context) error {
	return b.waitForParties(ctx, func(events Events) error { return events.WaitContext(ctx) })
}

func (b *QueueBarrier) waitForParties(ctx context.Context, wait func(Events) error) error {
	// b is unpinned before the wait, so that Destroy can interrupt that.
	err := useWrapper(b)
	if err == nil {
		b.entry.Unpin()
		err = waitForClose(ctx, b.allArrived)
	}
	if err == nil {
		err = cmp.Or(b.err, wait(b.events))
	}
	return wrapError("await", b, err)
}

// waitForClose blocks until done is closed or ctx is done. If both are, it returns nil.
func waitForClose(ctx context.Context, done <-chan struct{}) error {
	if ctx == nil {
		return errNilContext
	}
	select {
	case <-done:
	case <-ctx.Done():
	}
	select {
	case <-done:
		return nil
	default:
		return ctx.Err()
	}
}
