package cl

import (
	"sync"
	"unsafe"
)

var (
	enqueueMarker        = declare("clEnqueueMarkerWithWaitList")
	enqueueBarrier       = declare("clEnqueueBarrierWithWaitList")
	enqueueNDRangeKernel = declare("clEnqueueNDRangeKernel")
)

// Command holds the arguments that all clEnqueue… functions share. Its methods are
// those functions, and several calls of them may make up one command of goccl's.
type Command struct {
	Queue        Handle
	Wait         []Handle
	ReturnsEvent bool
	Blocking     bool
	// Chain makes each call wait for the event of the previous one instead of Wait.
	Chain bool

	Accepted int      // calls that succeeded
	Events   []Handle // of those calls, with ReturnsEvent
	frame
}

var commands = sync.Pool{New: func() any { return new(Command) }}

// NewCommand returns an empty command for queue. Free it after use.
func NewCommand(queue Handle) *Command { return commands.Get().(*Command).Renew(queue) }

// Renew resets c to an empty command for queue.
func (c *Command) Renew(queue Handle) *Command {
	c.Queue, c.Wait, c.ReturnsEvent, c.Blocking, c.Chain = queue, c.Wait[:0], false, false, false
	c.Accepted, c.Events = 0, c.Events[:0]
	return c
}

// Free returns c to the pool.
func (c *Command) Free() { commands.Put(c) }

// enqueue calls fn with the queue, args, the wait list and the event.
func (c *Command) enqueue(fn *Func, args ...uintptr) error {
	return c.recordResult(c.run(fn, returnsStatus, c.setArguments(args)))
}

// enqueueMap is enqueue for functions that return an address.
func (c *Command) enqueueMap(fn *Func, args ...uintptr) (uintptr, error) {
	n := c.setArguments(args)
	c.args[n] = c.passStatusOut()
	err := c.recordResult(c.run(fn, returnsResult, n+1))
	return c.Result, err
}

func (c *Command) recordResult(err error) error {
	if c.reset(); err != nil {
		return err
	}
	if c.Accepted++; c.ReturnsEvent {
		if c.Events = append(c.Events, c.Event); c.Chain {
			c.Wait = append(c.Wait[:0], c.Event)
		}
	}
	return nil
}

func (c *Command) setArguments(args []uintptr) (n int) {
	c.args[0] = c.Queue
	return c.appendEvents(1 + copy(c.args[1:], args))
}

// appendEvents adds the wait list and the event to n arguments.
func (c *Command) appendEvents(n int) int {
	c.args[n], c.args[n+1], c.args[n+2] = uintptr(len(c.Wait)), passSlice(&c.frame, c.Wait), 0
	if c.ReturnsEvent {
		c.args[n+2] = uintptr(unsafe.Pointer(&c.Event))
	}
	return n + 3
}

// Marker is clEnqueueMarkerWithWaitList.
func (c *Command) Marker() error { return c.enqueue(enqueueMarker) }

// Barrier is clEnqueueBarrierWithWaitList.
func (c *Command) Barrier() error { return c.enqueue(enqueueBarrier) }

// NDRangeKernel is clEnqueueNDRangeKernel. A zero offset or local size is NULL.
func (c *Command) NDRangeKernel(kernel Handle, dims int, offset, global, local [3]int) error {
	return c.Launch(kernel, dims, &Geometry{offset, global, local})
}

// Geometry is the sizes of a launch.
type Geometry = struct{ Offset, Global, Local [3]int }

// Launch is NDRangeKernel without copies: the driver reads g, which escapes to the heap.
func (c *Command) Launch(kernel Handle, dims int, g *Geometry) error {
	a, base := &c.args, passPointer(&c.frame, g)
	a[0], a[1], a[2], a[3], a[4], a[5] = c.Queue, kernel, uintptr(dims), 0, base+unsafe.Offsetof(g.Global), 0
	if g.Offset[0]|g.Offset[1]|g.Offset[2] != 0 {
		a[3] = base
	}
	if g.Local[0] != 0 {
		a[5] = base + unsafe.Offsetof(g.Local)
	}
	return c.recordResult(c.run(enqueueNDRangeKernel, returnsStatus, c.appendEvents(6)))
}
