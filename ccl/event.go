package ccl

import (
	"cmp"
	"context"
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
)

// Event is the execution status of one command (cl_event). It is borrowed from its queue and needs
// no Destroy. Once the command has completed, the queue retires the event: it releases the handle,
// unless a Ref keeps it. A retired event's methods still work, and it is valid in any wait list of
// its context.
type Event sched.Event

func (e *Event) schedEvent() *sched.Event { return (*sched.Event)(e) }

func (e *Event) tableEntry() *registry.Entry { return e.schedEvent().Entry() }

// validate rejects a nil or zero event.
func (e *Event) validate() error { return nameInvalidWrapper(e, e.schedEvent().Validate()) }

// Ref adds a reference, which requires its own Destroy, and returns e.
func (e *Event) Ref() *Event { e.tableEntry().Ref(); return e }

// Destroy releases one reference. It accepts nil and does not block.
func (e *Event) Destroy() { e.tableEntry().Destroy() }

// RefCount returns the user's references plus the library's holds; 0 once freed.
func (e *Event) RefCount() int { return e.tableEntry().RefCount() }

// String returns the wrapper's kind and name.
func (e *Event) String() string { return e.tableEntry().String() }

// Handle returns the cl_event, for use with another binding, or 0 once e is retired. If the command
// still waits on the host, the handle is a user event that completes or fails with e.
func (e *Event) Handle() uintptr {
	e.schedEvent().Observe()
	return e.schedEvent().Handle()
}

// SetName sets the name shown in errors, leak reports and profiles. It also works after
// the command has completed.
func (e *Event) SetName(name string) {
	if e != nil {
		e.schedEvent().SetName(name)
	}
}

// Wait blocks until the command has completed or failed, and returns its error. It calls
// clWaitForEvents, which has the lowest latency but may spin on a core.
func (e *Event) Wait() error {
	if err := e.validate(); err != nil {
		return wrapError("wait for", e, err)
	}
	err := e.schedEvent().Wait()
	e.schedEvent().Observe()
	return err
}

// WaitContext is Wait without spinning, and returns ctx.Err() if ctx is done first. The command
// then continues, and the caller must still not access its host memory.
func (e *Event) WaitContext(ctx context.Context) error {
	err := e.validate()
	switch {
	case err != nil:
	case ctx == nil:
		err = errNilContext
	case e.schedEvent().WaitCancelable(ctx.Done()):
		e.schedEvent().Observe()
		return e.schedEvent().Err()
	default:
		err = ctx.Err()
	}
	return wrapError("wait for", e, err)
}

// Done returns a channel that is closed when the command has completed or failed. Wait then returns
// its error without blocking.
func (e *Event) Done() <-chan struct{} {
	e.schedEvent().Observe() // the tracer cannot see the receive from the channel
	return e.schedEvent().Done()
}

// OnComplete registers f, which is called with the command's error once that has completed or
// failed. It does not block, and returns ErrArgument if f is nil. f runs on its own goroutine,
// never on a driver thread, so it may use the library; a panic in it terminates the program.
func (e *Event) OnComplete(f func(error)) error {
	err := e.validate()
	if err == nil && f == nil {
		err = errNilCallback
	}
	if err != nil {
		return wrapError("add a callback to", e, err)
	}
	// The goroutine starts here so that it is in the caller's testing/synctest bubble, if any.
	done := e.Done()
	go func() {
		<-done
		f(e.schedEvent().Err())
	}()
	return nil
}

var errNilCallback = fmt.Errorf("callback is nil (%w)", clerr.ErrArgument)

// Events is a wait list. Nil entries are ignored.
type Events []*Event

// Wait blocks until all events have completed, and returns the error of the first that failed.
func (events Events) Wait() error { return events.waitForEach((*Event).Wait) }

// WaitContext is Wait without spinning, and returns ctx.Err() if ctx is done first.
func (events Events) WaitContext(ctx context.Context) error {
	return events.waitForEach(func(e *Event) error { return e.WaitContext(ctx) })
}

func (events Events) waitForEach(wait func(*Event) error) (first error) {
	if len(events) > 1 {
		events.flush()
	}
	for _, e := range events {
		if e != nil {
			first = cmp.Or(first, wait(e))
		}
	}
	return first
}

// flush flushes the queues of all events, so that they execute concurrently.
func (events Events) flush() {
	for _, e := range events {
		if e != nil {
			_ = e.schedEvent().Flush() // a wait flushes again
		}
	}
}
