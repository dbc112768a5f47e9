package launch

import (
	"slices"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/compiler"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/sched"
)

// A Sanitizer creates instrumented variants of a context's programs. Only launches use a
// variant. Signatures, limits, binaries and handles are those of the user's own program.
type Sanitizer interface {
	// NewProgram does not build yet. createKernel is clCreateKernel for a name in the source.
	NewProgram(spec *compiler.BuildSpec, memory *mem.Context, createKernel func(cl.Handle, string) (cl.Handle, error)) CheckedProgram
	// Release is called when the context is disposed of.
	Release() error
}

// CheckedProgram is the variant of one program.
type CheckedProgram interface {
	// Prepare is the [Checker] of a kernel function.
	Prepare(function string, invocation *Invocation) Check
	Release() error
}

// A Checker is called before a launch is submitted, and may block. It returns nil if the
// launch is to run without instrumentation.
type Checker func(*Invocation) Check

// A Check is one instrumented launch.
type Check interface {
	// Issue enqueues the variant or, if that fails, unchecked.
	Issue(call *cl.Command, unchecked command.Op) error
	// Track is called once after submission, with the launch's event, or nil after an error.
	Track(e *sched.Event)
	Footprint() *command.Footprint
}

// Invocation is a copy of a launch's validated arguments and range.
type Invocation struct {
	Kernel    *Kernel
	Arguments []Argument
	indirect  *[]*mem.Object
	plan      plan
}

// Limits returns the limits of the uninstrumented kernel on the device of the launch.
func (v *Invocation) Limits() *Limits { return v.plan.limits }

// Range returns the range that the user requested.
func (v *Invocation) Range() *Range { return &v.plan.requested }

// Enqueue passes the arguments to the leading parameters of a driver kernel, and launches it.
func (v *Invocation) Enqueue(call *cl.Command, driver *cl.Arguments) error {
	for i := range v.Arguments {
		if err := v.Arguments[i].setOn(driver, i); err != nil {
			return err
		}
	}
	if v.indirect != nil {
		if err := setSVMPointers(driver.Kernel, *v.indirect); err != nil {
			return err
		}
	}
	return v.plan.issue(call, driver.Kernel)
}

// submitChecked submits the instance's launch through its kernel's Checker.
func (inst *instance) submitChecked(q *sched.Queue, wait []*sched.Event) (*sched.Event, error) {
	c := inst.command
	if c.Kind != command.KindLaunch || c.Empty {
		return q.Submit(&c, wait)
	}
	invocation := &Invocation{inst.kernel, inst.copyArguments(), inst.indirect, inst.plan}
	invocation.plan.parts = slices.Clone(inst.plan.parts)
	check := inst.kernel.Checker(invocation)
	if check == nil {
		return q.Submit(&c, wait)
	}
	c.Op, c.Footprint = reusedCheckedOp{checkedOp{check, inst}, inst}, check.Footprint()
	e, err := q.Submit(&c, wait)
	if check.Track(e); c.Mode != command.Async {
		return nil, err
	}
	return e, err
}

type checkedOp struct {
	check     Check
	unchecked command.Op
}

// Issue implements [command.Op].
func (o checkedOp) Issue(call *cl.Command) error { return o.check.Issue(call, o.unchecked) }

type reusedCheckedOp struct {
	checkedOp
	instance *instance
}

// Snapshot implements [command.ReusedOp].
func (o reusedCheckedOp) Snapshot() (command.Snapshot, error) {
	s, err := o.instance.Snapshot()
	if err != nil {
		return nil, err
	}
	return storedCheckedOp{checkedOp{o.check, s}, s}, nil
}

type storedCheckedOp struct {
	checkedOp
	snapshot command.Snapshot
}

// Release implements [command.Snapshot].
func (o storedCheckedOp) Release() { o.snapshot.Release() }
