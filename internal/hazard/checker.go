package hazard

import (
	"sync"

	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
)

// checker is the tracer of one context.
type checker struct {
	scope      *registry.Scope
	hostSlices hostSlices

	// mu also guards all operations, histories and queueClocks.
	mu     sync.Mutex
	chains chainSet
	// observed has the commands whose completion the program may know of.
	observed clock
	lastID   uint64
	// Commands up to lastUncheckedID that have yet to start are not checked.
	lastUncheckedID uint64
	// unstartedCount is the number of commands that have neither started nor failed.
	unstartedCount int
	openMappings   map[*command.Map]*operation
	callSites      callSites
}

// queueClocks is the order within one queue.
type queueClocks struct {
	all      clock
	blockers clock // the commands that all later ones follow
}

// Attach checks the commands of ctx, which has no queue or event yet, and reports the
// conflicts as faults of its scope. mayConflict reports whether the queues and mappings
// that ctx has had so far allow a conflict with the next command.
func Attach(ctx *sched.Context) (mayConflict func() bool) {
	c := newChecker(ctx.Entry.Scope())
	ctx.SetTracer(c)
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return len(c.openMappings) > 0 || ctx.AllowsConcurrentCommands()
	}
}

func newChecker(scope *registry.Scope) *checker {
	c := &checker{scope: scope, openMappings: map[*command.Map]*operation{}, callSites: callSites{}}
	c.hostSlices.checker = c
	return c
}

// getState returns the *T in a TracerState field, which it creates on first use.
func getState[T any](field *any) *T {
	if *field == nil {
		*field = new(T)
	}
	return (*field).(*T)
}

func (c *checker) TraceCommand(s *sched.Submission) command.Trace {
	c.hostSlices.prepareCommand(&s.Command)
	op := &operation{checker: c, kind: s.Kind, submission: &submission{
		wait: s.Wait, waitsForEarlier: s.WaitsForEarlier, blocksLater: s.BlocksLater,
	}}
	var stack rawStack
	isChecked := len(s.Accesses) > 0 && !s.Empty && !s.Internal && c.scope.IsEnabled(registry.CheckHazards)
	if isChecked {
		stack.capture()
	}

	c.mu.Lock()
	c.lastID++
	c.unstartedCount++
	op.id, op.clock, op.submission.queue = c.lastID, c.observed, getState[queueClocks](&s.Queue.TracerState)
	if unmap, isUnmap := s.Op.(command.Unmap); isUnmap {
		c.endMapping(unmap.Map, op)
	} else if isChecked {
		op.callSite = c.callSites.intern(&stack)
		op.describeAccesses(&s.Command)
	}
	c.mu.Unlock()

	if isChecked && s.Footprint != nil {
		s.Footprint.OnResolved(op.resolveFootprint)
	}
	return op
}

// endMapping makes unmap the end of a mapping. If it fails, the mapping is no longer checked.
func (c *checker) endMapping(m *command.Map, unmap *operation) {
	if mapping := c.openMappings[m]; mapping != nil {
		delete(c.openMappings, m)
		mapping.unmap, unmap.submission.wait = unmap, append(unmap.submission.wait, mapping)
	}
}

func (c *checker) TraceEvent(s *sched.Submission, e *sched.Event) {
	c.hostSlices.addTransfer(&s.Command, e)
}

func (c *checker) TraceExternalEvent() command.Trace { return &externalEvent{checker: c} }

func (c *checker) ObserveQueue(q *sched.Queue) {
	c.mu.Lock()
	c.observed = c.observed.join(getState[queueClocks](&q.TracerState).all)
	c.mu.Unlock()
	c.hostSlices.verifyObserved()
}

func (c *checker) ObserveAll() {
	c.mu.Lock()
	c.observed, c.lastUncheckedID = c.chains.getAll(), c.lastID
	c.mu.Unlock()
	c.hostSlices.verifyAll()
}
