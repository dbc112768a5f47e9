package ccl

import (
	"context"
	"fmt"
	"sync/atomic"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/registry"
)

// Destroyer is any wrapper, or a user-defined type that owns several.
type Destroyer interface{ Destroy() }

// QueuePool distributes the tasks of a job over devices, which may belong to different platforms.
// Each device has a context, a queue and a state of type T, such as a built program, and runs the
// next task when it is idle.
//
//ccl:wrapper entry -Handle
type QueuePool[T Destroyer] struct {
	entry         registry.Entry
	workers       []*poolWorker[T]
	idle          chan *poolWorker[T] // FIFO, with capacity for all workers
	deviceLostErr atomic.Pointer[error]
}

// poolWorker is the per-device state of a pool. Only the goroutine that received it from idle may
// modify it.
type poolWorker[T Destroyer] struct {
	device          *Device
	queue           *Queue // the pool holds it, and it holds its context
	state           T
	hasState        bool // state must be destroyed
	mayHaveCommands bool // a failed task may have left commands in queue
}

var queuePoolClass = &registry.Class{Name: "queue pool", Dispose: disposeWrapper}

// NewQueuePool creates a context and a queue with options on each of devices, calls setup
// concurrently for each queue, and blocks until all calls have returned. setup borrows q and its
// context, and the pool owns the state that it returns. It returns the first error from creating a
// context or queue, from setup or from its commands; ErrArgument if devices is empty or setup is
// nil; and ErrDestroyed for a nil or freed device.
//
// A device that is listed twice gets two contexts, queues and states, so that the transfers of one
// task overlap the kernels of another.
func NewQueuePool[T Destroyer](devices []*Device, setup func(q *Queue) (T, error), options ...QueueOption) (*QueuePool[T], error) {
	switch {
	case len(devices) == 0:
		return nil, fmt.Errorf("create queue pool: devices is empty, expected at least one device (%w)", clerr.ErrArgument)
	case setup == nil:
		return nil, fmt.Errorf("create queue pool: setup is nil (%w)", clerr.ErrArgument)
	}
	p := &QueuePool[T]{idle: make(chan *poolWorker[T], len(devices))}
	spec := registry.Spec{Class: queuePoolClass, Wrapper: p}
	for i, d := range devices {
		if err := useWrapper(d); err != nil {
			return nil, fmt.Errorf("create queue pool: devices[%d]: %w", i, err)
		}
		defer d.entry.Unpin()
		w := &poolWorker[T]{device: d}
		p.workers, spec.Holds = append(p.workers, w), append(spec.Holds, &d.entry)
		p.idle <- w
	}
	if err := p.entry.Register(spec); err != nil {
		return nil, fmt.Errorf("create queue pool: %w", err)
	}
	// idle is FIFO, so each worker runs exactly one of these tasks.
	_, err := p.runJob(context.Background(), len(devices), func(_ context.Context, w *poolWorker[T], _ int) error {
		return w.setUp(setup, options)
	}, func(int) string { return "set up" })
	if err != nil {
		p.Destroy()
		return nil, fmt.Errorf("create queue pool: %w", err)
	}
	// Restore the order of devices, so that the first task runs on the first device.
	for _, w := range p.workers {
		<-p.idle
		p.idle <- w
	}
	return p, nil
}

func (w *poolWorker[T]) setUp(setup func(*Queue) (T, error), options []QueueOption) error {
	ctx, err := NewContextFromDevices(w.device)
	if err != nil {
		return err
	}
	defer ctx.Destroy() // the queue holds it
	if w.queue, err = NewQueue(ctx, options...); err != nil {
		return err
	}
	w.queue.entry.ConvertToBorrowed()
	if w.state, err = setup(w.queue); err != nil {
		return err
	}
	w.hasState = Destroyer(w.state) != nil
	// Run would otherwise attribute a failed upload to the first task.
	return w.queue.Finish()
}

// Handle returns 0, since a queue pool has no OpenCL object.
func (*QueuePool[T]) Handle() uintptr { return 0 }

func (p *QueuePool[T]) dispose() {
	destroyWorkers := func() {
		for _, w := range p.workers {
			if w.hasState {
				w.state.Destroy()
			}
			if w.queue != nil {
				w.queue.entry.ReleaseHold()
			}
		}
		p.entry.FinishDisposal(nil)
	}
	if p.checkDevices() != nil {
		go destroyWorkers() // a release may block forever on an unresponsive server
	} else {
		destroyWorkers()
	}
}

// checkDevices returns the error of the first device that was found unavailable. The error is
// permanent, since a device that reconnects may have lost its state.
func (p *QueuePool[T]) checkDevices() error {
	for _, w := range p.workers {
		_ = p.checkDevice(w) // recorded in deviceLostErr
	}
	if err := p.deviceLostErr.Load(); err != nil {
		return *err
	}
	return nil
}

func (p *QueuePool[T]) checkDevice(w *poolWorker[T]) error {
	err := w.device.checkAvailable()
	if err != nil {
		p.deviceLostErr.CompareAndSwap(nil, &err)
	}
	return err
}

// Queues returns the pool's queues in the order of its devices, for a profiler.
// They are borrowed. It returns nil once the pool is freed.
func (p *QueuePool[T]) Queues() []*Queue {
	if !p.tableEntry().IsAlive() {
		return nil
	}
	queues := make([]*Queue, len(p.workers))
	for i, w := range p.workers {
		queues[i] = w.queue
	}
	return queues
}
