package ccl

import (
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
	"github.com/goccl/goccl/internal/staging"
)

// enqueue submits c after wait, and prefixes any error with c's verb and subject. The event is nil
// unless c.Mode is Async.
//
// Every command takes the same path. A public method validates its parameters and builds a
// command.Command. The queue and the accessed memory are then pinned, and sched.Queue.Submit either
// issues the command to the driver, or stores it on the host until its user events complete.
// Kernel.submit and newMapping do the pinning themselves for launches and maps.
func (q *Queue) enqueue(subject wrapper, c *command.Command, wait Events) (*Event, error) {
	if err := q.beginCommandUse(c); err != nil {
		return nil, wrapError(c.Kind.Verb, subject, err)
	}
	var list waitListBuffer
	e, err := q.sched.Submit(c, list.convert(wait))
	q.endCommandUse(c.Accesses, c.HostOwner)
	return (*Event)(e), wrapError(c.Kind.Verb, subject, err)
}

// beginCommandUse pins q and all memory of c until endCommandUse, and sets c.HostOwner.
func (q *Queue) beginCommandUse(c *command.Command) error {
	if err := q.useEntry(); err != nil {
		return err
	}
	for i, access := range c.Accesses {
		if err := access.Memory.Entry.UseIn(&q.ctx.scope); err != nil {
			q.endCommandUse(c.Accesses[:i], nil)
			return err
		}
	}
	if c.HostOwner = mem.FindHostOwner(c.Host); c.HostOwner == nil {
		return nil
	}
	err := c.HostOwner.Use()
	if err != nil {
		q.endCommandUse(c.Accesses, nil)
	}
	return err
}

func (q *Queue) endCommandUse(accesses []command.Access, hostOwner *registry.Entry) {
	if hostOwner != nil {
		hostOwner.Unpin()
	}
	for _, access := range accesses {
		access.Memory.Entry.Unpin()
	}
	q.entry.Unpin()
}

func (q *Queue) useEntry() error {
	if err := q.tableEntry().Use(); err != nil {
		return nameInvalidWrapper(q, err)
	}
	return nil
}

// newCommand describes a command that transfers size bytes.
func newCommand(kind *command.Kind, mode command.Mode, op command.Op, size int, accesses ...command.Access) command.Command {
	c := command.Command{Kind: kind, Mode: mode, Op: op, Bytes: size, Accesses: accesses}
	if size == 0 {
		c.SetEmpty()
	}
	return c
}

// hostAccessMode returns how a transfer in that direction accesses device memory.
func hostAccessMode(toHost bool) command.AccessMode {
	if toHost {
		return command.Read
	}
	return command.Write
}

// enqueueTransfer is enqueue for a transfer between m and endpoints.Host, which may be staged.
// isUntouched is set if that slice is newly allocated, so its pages are not yet resident.
func (q *Queue) enqueueTransfer(m Mem, c *command.Command, endpoints command.Endpoints, isUntouched bool, wait Events) (*Event, error) {
	if err := m.memObject().CheckHostAccess(hostAccessMode(endpoints.ToHost)); err != nil {
		return nil, wrapError(c.Kind.Verb, m, err)
	}
	if c.ReportsFailures = endpoints.ToHost; !c.Empty {
		factor := staging.WriteSavings
		if isUntouched {
			factor = staging.FirstTouchSavings
		} else if endpoints.ToHost {
			factor = staging.ReadSavings
		}
		c.Host = endpoints.Host
		m.memObject().ConsiderStaging(c, endpoints.ToHost, factor)
	}
	return q.enqueue(m, c, wait)
}

// waitListBuffer is stack storage for converting a short wait list without allocating.
type waitListBuffer [4]*sched.Event

func (l *waitListBuffer) convert(events Events) []*sched.Event {
	list := l[:0]
	for _, e := range events {
		if e != nil {
			list = append(list, e.schedEvent())
		}
	}
	return list
}
