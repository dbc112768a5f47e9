package ccl

import (
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/reclaim"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
)

// Queue is a command queue on one device (cl_command_queue). Its commands execute in order, unless
// it was created with [OutOfOrder].
//
//ccl:wrapper entry -Handle
type Queue struct {
	entry       registry.Entry
	ctx         *Context
	device      *Device
	deviceIndex int
	sched       sched.Queue
}

var queueClass = &registry.Class{Name: "queue", Dispose: disposeWrapper}

// QueueOption is an option for [NewQueue].
type QueueOption func(*queueOptions)

type queueOptions struct {
	device     *Device
	properties uint64
}

// Profiling enables command timestamps (CL_QUEUE_PROFILING_ENABLE).
func Profiling() QueueOption {
	return func(o *queueOptions) { o.properties |= cl.QueueProfilingEnable }
}

// OutOfOrder lets the commands of Enqueue… methods run in any order that their
// wait lists allow. The methods that return no event still run after all earlier commands and
// before all later ones.
func OutOfOrder() QueueOption {
	return func(o *queueOptions) { o.properties |= cl.QueueOutOfOrderExecModeEnable }
}

// OnDevice selects d among the context's devices. The default is the first.
func OnDevice(d *Device) QueueOption { return func(o *queueOptions) { o.device = d } }

// NewQueue creates a queue on a device of ctx; nil options are ignored. It returns InvalidDevice if
// the device is not in ctx, and ErrNotSupported if it lacks out-of-order execution that options
// request.
func NewQueue(ctx *Context, options ...QueueOption) (*Queue, error) {
	return createInContext("queue", ctx, func() (*Queue, error) {
		o := queueOptions{device: ctx.devices[0]}
		for _, option := range options {
			if option != nil {
				option(&o)
			}
		}
		index, err := ctx.findDeviceIndex(o.device)
		if err != nil {
			return nil, err
		}
		if o.properties&^o.device.queueProperties&cl.QueueOutOfOrderExecModeEnable != 0 {
			return nil, fmt.Errorf("%s does not support out-of-order queues (%w)", o.device, clerr.InvalidQueueProperties)
		}
		h, err := ctx.createQueue(o.device, o.properties)
		if err != nil {
			return nil, err
		}
		return wrapQueue(ctx, h, index, o.properties)
	})
}

func (c *Context) createQueue(d *Device, properties uint64) (cl.Handle, error) {
	if d.platform.version.AtLeast(2, 0) && cl.LoaderSupports(2, 0) {
		return cl.CreateCommandQueueWithProperties(c.entry.RawHandle(), d.entry.RawHandle(), properties)
	}
	return cl.CreateCommandQueue(c.entry.RawHandle(), d.entry.RawHandle(), properties)
}

// wrapQueue takes ownership of one driver reference to h. ctx is in use.
func wrapQueue(ctx *Context, h cl.Handle, deviceIndex int, properties uint64) (*Queue, error) {
	q := &Queue{ctx: ctx, device: ctx.devices[deviceIndex], deviceIndex: deviceIndex}
	q.sched.Init(&ctx.sched, sched.QueueConfig{
		Entry: &q.entry, Handle: h,
		Profiling:       properties&cl.QueueProfilingEnable != 0,
		OutOfOrder:      properties&cl.QueueOutOfOrderExecModeEnable != 0,
		CreateAuxiliary: func() (cl.Handle, error) { return ctx.createQueue(q.device, properties&cl.QueueProfilingEnable) },
	})
	return q, q.entry.Register(ctx.newSpec(queueClass, q, h))
}

// dispose defers the release until the queue's commands have completed: their events must be
// finalized, and some drivers would block in the release.
func (q *Queue) dispose() {
	condition := reclaim.DelayIf(q.ctx.hasQuirk(quirks.QueueAccessedAfterFinish))
	condition.Events = q.sched.Close()
	q.ctx.reclaim.Add(condition, func() { q.entry.FinishDisposal(q.sched.Release()) })
}

// Handle returns the cl_command_queue, for use with another binding, or 0 once q is freed.
// Afterwards, calls that wait for the queue also wait for that binding's commands.
func (q *Queue) Handle() uintptr {
	if entry := q.tableEntry(); entry.IsAlive() && entry.Pin() {
		defer entry.Unpin()
		q.sched.Share()
	}
	return q.tableEntry().Handle()
}

// Context returns the queue's context, borrowed.
func (q *Queue) Context() *Context {
	if q == nil {
		return nil
	}
	return q.ctx
}

// Device returns the queue's device, borrowed.
func (q *Queue) Device() *Device {
	if q == nil {
		return nil
	}
	return q.device
}

// IsProfiling reports whether the queue was created with [Profiling].
func (q *Queue) IsProfiling() bool { return q != nil && q.sched.Profiling }

// IsOutOfOrder reports whether the queue was created with [OutOfOrder].
func (q *Queue) IsOutOfOrder() bool { return q != nil && q.sched.OutOfOrder }
