// Package mem manages allocations and their aliases: plain, host-pointer, SVM, pooled,
// red-zoned and mapped. It decides when each may be released.
//
// Its locks are leaves, except that a pool's is held while an allocation's uses are
// read, and a mapping's across the submission of its unmap.
package mem

import (
	"errors"
	"sync"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/reclaim"
	"github.com/goccl/goccl/internal/sched"
	"github.com/goccl/goccl/internal/staging"
)

// Context is the memory state of one OpenCL context. Set its exported fields before use.
type Context struct {
	Sched   *sched.Context
	Reclaim *reclaim.Queue

	// Properties of the first device, except that MaxAllocationSize is the minimum over all.
	BaseAlignment, MaxAllocationSize int
	IsIntegrated, IsSingleDevice     bool
	// CreateQueue creates a default queue on the first device.
	CreateQueue func() (cl.Handle, error)
	// IsPlatformIdle reports whether all commands of the platform are known to have completed.
	IsPlatformIdle func() bool
	// StagingPolicy is read at each transfer.
	StagingPolicy *staging.Policy

	service         serviceQueue
	rings           staging.RingPool
	largeMappings   sync.Map // of *Mapping
	pools           sync.Map // of *Pool
	subBuffers      retiredSubBuffers
	setObserverOnce sync.Once
}

func (c *Context) handle() cl.Handle { return c.Sched.Entry.RawHandle() }

func (c *Context) hasQuirk(flag quirks.Set) bool { return c.Sched.Quirks.Has(flag) }

// Close frees c's internal allocations, and then calls done with any error.
func (c *Context) Close(done func(error)) {
	err := c.rings.Release()
	if c.service.handle == 0 {
		done(err)
		return
	}
	c.Reclaim.Add(reclaim.DelayIf(c.hasQuirk(quirks.QueueAccessedAfterFinish)), func() {
		done(errors.Join(err, cl.Queues.Release(c.service.handle)))
	})
}

// serviceQueue is the driver queue for a context's internal commands, such as page-locking memory.
// It has no wrapper, so reference counts, profiles and the order of user commands exclude it.
type serviceQueue struct {
	mu     sync.Mutex
	handle cl.Handle
	// exclusive is held during a use, with [quirks.FinishSkipsFlushedCommands].
	exclusive sync.Mutex
}

// ensureServiceQueue returns the handle of the service queue, which it creates on first use.
func (c *Context) ensureServiceQueue() (_ cl.Handle, err error) {
	c.service.mu.Lock()
	defer c.service.mu.Unlock()
	if c.service.handle == 0 {
		c.service.handle, err = c.CreateQueue()
	}
	return c.service.handle, err
}

// WithServiceQueue calls f with a blocking command on the service queue.
func (c *Context) WithServiceQueue(f func(call *cl.Command) error) error {
	queue, err := c.ensureServiceQueue()
	if err != nil {
		return err
	}
	if c.hasQuirk(quirks.FinishSkipsFlushedCommands) {
		c.service.exclusive.Lock()
		defer c.service.exclusive.Unlock()
	}
	call := cl.NewCommand(queue)
	defer call.Free()
	call.Blocking = true
	return f(call)
}
