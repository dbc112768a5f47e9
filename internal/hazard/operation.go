package hazard

import (
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/registry"
)

// An operation is the trace of a command. Once it has started it refers to no earlier
// one, so an endless sequence of them is not retained.
type operation struct {
	checker    *checker
	id         uint64 // increases in the order of submission
	kind       *command.Kind
	kernelName string
	callSite   *registry.Stack // nil if its accesses are not checked

	submission *submission // nil once it has started or failed
	position   position    // zero until it has started
	// clock has the commands that it is known to follow and, once it has started, itself.
	clock      clock
	isFailed   bool
	isObserved bool

	isMapping bool
	unmap     *operation // of a mapping, once it is submitted

	// unresolved has the accesses of a launch until its footprint is known, and deferred
	// the comparisons that need it.
	unresolved []*access
	deferred   [][2]*access
	reported   []reportKey
}

// submission is the state that an operation needs until it starts.
type submission struct {
	queue                        *queueClocks
	wait                         []command.Trace
	waitsForEarlier, blocksLater bool
	accesses                     []*access
	mapping                      *command.Map
}

func (op *operation) Start() {
	c := op.checker
	c.mu.Lock()
	defer c.mu.Unlock()
	s := op.takeSubmission()
	predecessors := op.clock.join(s.queue.blockers)
	if s.waitsForEarlier {
		predecessors = predecessors.join(s.queue.all)
	}
	for _, dependency := range s.wait {
		predecessors = predecessors.join(dependency.(interface{ getClock() clock }).getClock())
	}
	op.position, op.clock = c.chains.add(predecessors)
	if s.queue.all = s.queue.all.join(op.clock); s.blocksLater {
		s.queue.blockers = op.clock
	}
	if op.id > c.lastUncheckedID {
		for _, a := range s.accesses {
			a.history.add(a)
		}
	}
	if op.isObserved {
		c.observed = c.observed.join(op.clock)
	}
}

func (op *operation) takeSubmission() *submission {
	s := op.submission
	op.submission = nil
	op.checker.unstartedCount--
	return s
}

func (op *operation) getClock() clock { return op.clock }

func (op *operation) Fail() {
	c := op.checker
	c.mu.Lock()
	defer c.mu.Unlock()
	if op.isFailed = true; op.submission != nil {
		delete(c.openMappings, op.takeSubmission().mapping)
	}
}

func (op *operation) Observe() {
	c := op.checker
	c.mu.Lock()
	hasClock := op.submission == nil
	op.isObserved, c.observed = true, c.observed.join(op.clock)
	c.mu.Unlock()
	if hasClock {
		c.hostSlices.verifyObserved()
	} else {
		c.hostSlices.verifyAll() // which writes it will follow is not known yet
	}
}

// precedes reports whether op's use of memory ends before any command that follows predecessors.
func (op *operation) precedes(predecessors clock) bool {
	switch end := op.unmap; {
	case op.isFailed:
		return true
	case !op.isMapping:
		return predecessors.contains(op.position)
	default:
		return end != nil && (end.id <= op.checker.lastUncheckedID || end.precedes(predecessors))
	}
}

// An externalEvent is the trace of a user event or an imported event. It follows what
// the program had observed when it completed.
type externalEvent struct {
	checker    *checker
	isComplete bool
	clock      clock
}

func (e *externalEvent) Start() {
	e.checker.mu.Lock()
	defer e.checker.mu.Unlock()
	e.isComplete, e.clock = true, e.checker.observed
}

func (e *externalEvent) getClock() clock {
	if !e.isComplete { // an imported event is finalized just before its Start
		return e.checker.observed
	}
	return e.clock
}

func (*externalEvent) Fail() {}

func (*externalEvent) Observe() {}
