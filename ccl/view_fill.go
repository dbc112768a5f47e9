package ccl

import (
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/launch"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
)

// Fill is [Buffer.Fill] restricted to v. It does not block.
func (v View[T]) Fill(q *Queue, value T) error {
	_, err := v.fill(q, command.NoEvent, value, nil)
	return err
}

// EnqueueFill is [Buffer.EnqueueFill] restricted to v. It does not block.
func (v View[T]) EnqueueFill(q *Queue, value T, wait ...*Event) (*Event, error) {
	return v.fill(q, command.Async, value, wait)
}

func (v View[T]) fill(q *Queue, mode command.Mode, value T, wait Events) (*Event, error) {
	x, err := v.wholeExtent()
	if err != nil {
		return nil, wrapError("fill", v.buffer, err)
	}
	return x.fill(q, v.buffer, command.KindFill, mode, memview.BytesOf(&value), wait)
}

// fill sets each element of x, a range of subject, to value. The command retains value, so the
// caller must not modify it.
func (x extent) fill(q *Queue, subject Mem, kind *command.Kind, mode command.Mode, value []byte, wait Events) (*Event, error) {
	op := &command.Fill{Memory: &x.mem.Memory, Steps: command.PlanFill(x.offset, x.size, value)}
	if len(op.Steps) > maxFillSteps && op.Steps[len(op.Steps)-1].Pattern == nil {
		if k := q.getFillKernel(x, len(value)); k != nil {
			e, err := k.launchFill(q, &launch.Request{Kind: kind, Mode: mode, Bytes: x.size, FillOffset: x.offset}, subject, x, value, wait)
			return e, wrapError("fill", subject, err)
		}
	}
	c := newCommand(kind, mode, op, x.size, x.newAccess(command.Write))
	c.Multipart = len(op.Steps) > 1
	if len(op.Steps) > 0 && op.Steps[0].Pattern == nil && x.mem.Entry.IsAlive() {
		// The seed has no red zones, since initializing those can wait for a running kernel.
		seed, err := newBuffer(getContext(x.mem), len(value), value, nil, (*mem.Object).AllocatePlain)
		if err != nil {
			return nil, wrapError("fill", subject, err)
		}
		defer seed.Destroy()
		op.Seed, c.Accesses = &seed.mem.Memory, append(c.Accesses, seed.mem.Access(0, len(value), command.Read))
	}
	return q.enqueue(subject, &c, wait)
}
