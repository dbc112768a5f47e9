package sched

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
)

// scriptedDriver replaces the OpenCL library. Its commands complete when the host waits
// for them, unless the test has paused it.
type scriptedDriver struct {
	mu       sync.Mutex
	statuses map[cl.Handle]int32 // of unreleased events
	commands []*driverCommand
	lastID   cl.Handle
	resume   chan struct{} // waits block until it is closed
}

type driverCommand struct {
	label string
	event cl.Handle
	wait  []cl.Handle
}

func (d *scriptedDriver) call(c *cl.Call) {
	name := c.Func.Name
	if name == "clWaitForEvents" || name == "clFinish" {
		<-d.resume
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	readHandles := func(count, address uintptr) []cl.Handle {
		return slices.Clone(memview.Slice[cl.Handle](memview.At(address, 8*int(count))))
	}
	switch n := len(c.Args); {
	case strings.HasPrefix(name, "clEnqueue"):
		if c.Args[n-1] != 0 {
			c.Event = d.createEvent()
		}
		d.commands = append(d.commands, &driverCommand{event: c.Event, wait: readHandles(c.Args[n-3], c.Args[n-2])})
	case name == "clCreateUserEvent":
		c.Result = d.createEvent()
	case name == "clReleaseEvent":
		delete(d.statuses, c.Args[0])
	case name == "clGetEventInfo":
		memview.Slice[int32](memview.At(c.Args[3], 4))[0] = d.statuses[c.Args[0]]
	case name == "clWaitForEvents":
		for _, h := range readHandles(c.Args[0], c.Args[1]) {
			d.statuses[h] = cl.Complete
		}
	}
}

func (d *scriptedDriver) createEvent() cl.Handle {
	d.lastID += 8
	d.statuses[d.lastID] = cl.Queued
	return d.lastID
}

// listIssued returns the labels of the test's commands, in the order that they were issued.
func (d *scriptedDriver) listIssued() (labels []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range d.commands {
		if c.label != "" {
			labels = append(labels, c.label)
		}
	}
	return labels
}

// labeledOp is an operation that the driver's record names.
type labeledOp struct {
	driver *scriptedDriver
	label  string
}

func (op labeledOp) Issue(call *cl.Command) error {
	err := call.Marker()
	op.driver.mu.Lock()
	defer op.driver.mu.Unlock()
	op.driver.commands[len(op.driver.commands)-1].label = op.label
	return err
}

// wrapper stands in for the public wrappers.
type wrapper struct{ event *Event }

func (wrapper) String() string { return "wrapper" }

var testClass = &registry.Class{Name: "test object", Dispose: func(e *registry.Entry) { e.FinishDisposal(nil) }}

const dependencyFailed = clerr.ExecStatusErrorForEventsInWaitList

type fixture struct {
	t      require.TestingT
	driver *scriptedDriver
	ctx    *Context
	queues []*Queue
}

// newFixture returns a function that checks that all events were released, and removes the driver.
func newFixture(t require.TestingT) (f *fixture, closeFixture func()) {
	WrapEvent = func(e *Event) fmt.Stringer { return wrapper{e} }
	UnwrapEvent = func(e *registry.Entry) *Event { return e.Wrapper().(wrapper).event }
	driver := &scriptedDriver{statuses: map[cl.Handle]int32{}, resume: closedChannel}
	scope := new(registry.Scope)
	f = &fixture{t: t, driver: driver, ctx: &Context{Entry: new(registry.Entry), FreeMemory: func(error) bool { return false }}}
	require.NoError(t, f.ctx.Entry.Register(registry.Spec{Class: testClass, Wrapper: wrapper{}, Scope: scope}))
	restore := cl.Intercept(driver.call)
	return f, func() {
		defer restore()
		f.ctx.FailUserEvents()
		for _, q := range f.queues {
			_ = q.Finish()
		}
		scope.Close()
		scope.FreeAll()
		assert.Empty(t, driver.statuses, "unreleased events")
		assert.Zero(t, scope.PendingReleaseCount(), "entries that are still pinned")
	}
}

// runInBubble runs test where synctest.Wait lets it choose the interleaving.
func runInBubble(t *testing.T, test func(t *testing.T, f *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f, closeFixture := newFixture(t)
		defer closeFixture()
		test(t, f)
	})
}

func (f *fixture) registerEntry(entry *registry.Entry) *registry.Entry {
	require.NoError(f.t, entry.Register(registry.Spec{Class: testClass, Wrapper: wrapper{}, Scope: f.ctx.Entry.Scope()}))
	return entry
}

func (f *fixture) newQueue(outOfOrder bool) *Queue {
	q := new(Queue)
	q.Init(f.ctx, QueueConfig{
		Entry: f.registerEntry(new(registry.Entry)), Handle: 1, OutOfOrder: outOfOrder,
		CreateAuxiliary: func() (cl.Handle, error) { return 2, nil },
	})
	f.queues = append(f.queues, q)
	return q
}

func (f *fixture) newCommand(label string, mode command.Mode) *command.Command {
	return &command.Command{Kind: command.KindFill, Op: labeledOp{driver: f.driver, label: label}, Mode: mode, Name: &label}
}

func (f *fixture) submit(q *Queue, c *command.Command, wait ...*Event) *Event {
	e, err := q.Submit(c, wait)
	require.NoError(f.t, err)
	return e
}

func (f *fixture) enqueue(q *Queue, label string, wait ...*Event) *Event {
	return f.submit(q, f.newCommand(label, command.Async), wait...)
}

func (f *fixture) newUserEvent() *Event { return f.ctx.NewUserEvent(f.ctx.Entry) }
