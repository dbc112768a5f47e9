package sched

import (
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/registry"
)

// Tracer is told the order that the program gives its commands. It sees none of the
// scheduler's own waits, which depend on timing. No lock of the scheduler is held in a call.
type Tracer interface {
	// TraceCommand is called on the submitting goroutine, before the submission.
	TraceCommand(s *Submission) command.Trace
	// TraceEvent is called once the submission of an Async command has succeeded.
	TraceEvent(s *Submission, e *Event)
	// TraceExternalEvent returns the trace of a new user event or imported event.
	TraceExternalEvent() command.Trace
	// ObserveQueue is [command.Trace.Observe] for the commands of q that have started.
	ObserveQueue(q *Queue)
	// ObserveAll is called when the program may order all earlier commands in ways that
	// the scheduler does not see.
	ObserveAll()
}

// Submission describes a command to a [Tracer], which must not keep Accesses or a reused Op.
type Submission struct {
	command.Command
	Queue *Queue
	Wait  []command.Trace
	// WaitsForEarlier and BlocksLater give the order among the commands of Queue.
	WaitsForEarlier, BlocksLater bool
}

// UnwrapContext returns the scheduler of a context's entry. Package ccl sets it.
var UnwrapContext func(*registry.Entry) *Context

// SetTracer must be called before c has a queue or an event.
func (c *Context) SetTracer(t Tracer) {
	c.tracer = t
	c.addSlowPath(slowTracer)
}

// submitTraced is submit in a context that has a tracer.
func (q *Queue) submitTraced(c *command.Command, wait []*Event, mapEvent *Event) (*Event, error) {
	tracer := q.ctx.tracer
	if q.isShared() && q.slowPath.Load()&slowStored != 0 {
		tracer.ObserveAll() // behind a placeholder, c may start before a command that it follows
	}
	s := &Submission{Command: *c, Queue: q, WaitsForEarlier: q.waitsForEarlier(c), BlocksLater: q.blocksLater(c)}
	for _, e := range wait {
		if trace := e.getTrace(); trace != nil && e.ctx == q.ctx {
			s.Wait = append(s.Wait, trace)
		}
	}
	s.Trace = tracer.TraceCommand(s)
	c.Trace = s.Trace
	e, err := q.submitAndWait(c, wait, mapEvent)
	c.Trace = nil
	if err != nil {
		s.Trace.Fail()
	} else if e != nil {
		tracer.TraceEvent(s, e)
	}
	// Another binding can wait for any command of a shared queue.
	if isBlocking := c.Mode == command.Blocking && !c.Internal; isBlocking && err != nil {
		tracer.ObserveQueue(q)
	} else if isBlocking || q.isShared() {
		s.Trace.Observe()
	}
	return e, err
}

func startTrace(t command.Trace) {
	if t != nil {
		t.Start()
	}
}

// getTrace accepts a nil event.
func (e *Event) getTrace() command.Trace {
	if e != nil {
		if d := e.details.Load(); d != nil {
			return d.trace
		}
	}
	return nil
}

// Observe tells the tracer, if there is one, that the program has learned of e's
// completion, or now can without a further call. It accepts a nil event.
func (e *Event) Observe() {
	if trace := e.getTrace(); trace != nil {
		trace.Observe()
	}
}

// Observe is [Event.Observe] for the commands of q that have reached the driver.
func (q *Queue) Observe() {
	if tracer := q.ctx.tracer; tracer != nil {
		tracer.ObserveQueue(q)
	}
}

// ObserveAll is [Event.Observe] for all earlier commands.
func (c *Context) ObserveAll() {
	if c.tracer != nil {
		c.tracer.ObserveAll()
	}
}

// HasCompleted reports whether e's command has completed or failed. It neither flushes
// nor finalizes, so it runs no callback.
func (e *Event) HasCompleted() bool {
	return e.state.Load() != stateOnHost && e.queryStatus() <= cl.Complete
}
