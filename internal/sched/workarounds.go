package sched

import (
	"slices"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/quirks"
)

// issueOp makes the driver calls of a command whose event is e, with the workarounds
// that span queues.
func (c *Context) issueOp(cmd *command.Command, call *cl.Command, e *Event) error {
	if len(cmd.Accesses) == 0 || !c.Quirks.Has(quirks.EnqueueWalksSubBuffers) && !c.isOrderedMapping(cmd) {
		return cmd.Op.Issue(call)
	}
	return c.issueWithWorkarounds(cmd, call, e)
}

func (c *Context) issueWithWorkarounds(cmd *command.Command, call *cl.Command, e *Event) error {
	c.enqueueMu.Lock()
	defer c.enqueueMu.Unlock()
	c.enqueueCount++
	if !c.isOrderedMapping(cmd) {
		return cmd.Op.Issue(call)
	}

	// An unmap may end any mapping of its address, so it follows all maps of its allocation.
	allocation, isMap := cmd.Accesses[0].Allocation, cmd.Kind != command.KindUnmap
	c.pendingMaps = slices.DeleteFunc(c.pendingMaps, func(m pendingMap) bool { return m.event.IsFinalized() })
	for _, m := range c.pendingMaps {
		if !isMap && m.allocation == allocation && m.event.pin() {
			defer m.event.unpin()
			call.Wait = append(call.Wait, m.handle)
		}
	}
	err := cmd.Op.Issue(call)
	if isMap && err == nil {
		c.pendingMaps = append(c.pendingMaps, pendingMap{allocation, e, call.Event})
	}
	return err
}

// isOrderedMapping reports whether cmd is a map or an unmap, with [quirks.UnmapEndsOldestMapping].
func (c *Context) isOrderedMapping(cmd *command.Command) bool {
	return c.Quirks.Has(quirks.UnmapEndsOldestMapping) && !cmd.Empty &&
		(cmd.Kind == command.KindMap || cmd.Kind == command.KindMapImage || cmd.Kind == command.KindUnmap)
}

type pendingMap struct {
	allocation *command.Allocation
	event      *Event
	handle     cl.Handle // the event gets it only after enqueueMu is unlocked
}

// ExcludeEnqueues runs f while no command on memory is being enqueued, on a driver with
// [quirks.EnqueueWalksSubBuffers]. enqueueCount is how many there have been.
func (c *Context) ExcludeEnqueues(f func(enqueueCount uint64)) {
	c.enqueueMu.Lock()
	defer c.enqueueMu.Unlock()
	f(c.enqueueCount)
}

// FinishHandle is clFinish for any of the driver's queues in c.
func (c *Context) FinishHandle(queue cl.Handle) error {
	if !c.Quirks.Has(quirks.FinishSkipsFlushedCommands) {
		return cl.Finish(queue)
	}
	marker, err := enqueueMarker(queue)
	if err != nil {
		return err
	}
	defer c.ReleaseEvents(marker)
	return cl.WaitForEvents([]cl.Handle{marker})
}
