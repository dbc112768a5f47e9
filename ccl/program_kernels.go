package ccl

import (
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/sched"
)

// kernelCache is the kernels that a program owns. The map is copied on write, so that a launch by
// name acquires no lock.
type kernelCache struct {
	addMu  sync.Mutex
	byName atomic.Pointer[map[string]*Kernel]
}

func (c *kernelCache) load() map[string]*Kernel {
	if m := c.byName.Load(); m != nil {
		return *m
	}
	return nil
}

// Kernel returns the program's cached kernel called name, borrowed. [NewKernel] creates one with
// separate bound arguments, and has the same errors.
func (p *Program) Kernel(name string) (*Kernel, error) {
	k, err := p.getOwnedKernel(name)
	if err != nil {
		return nil, fmt.Errorf("get kernel %s: %w", name, err)
	}
	return k, nil
}

func (p *Program) getOwnedKernel(name string) (*Kernel, error) {
	if p.tableEntry().IsAlive() {
		if k := p.kernels.load()[name]; k != nil && !p.ctx.scope.IsClosed() {
			return k, nil
		}
	}
	if err := useWrapper(p); err != nil {
		return nil, err
	}
	defer p.entry.Unpin()
	p.kernels.addMu.Lock()
	defer p.kernels.addMu.Unlock()
	if k := p.kernels.load()[name]; k != nil {
		return k, nil
	}
	k, err := p.createKernel(name, true)
	if err != nil {
		return nil, err
	}
	if err := p.entry.AddChild(&k.entry); err != nil {
		return nil, err
	}
	kernels := map[string]*Kernel{name: k}
	maps.Copy(kernels, p.kernels.load())
	p.kernels.byName.Store(&kernels)
	return k, nil
}

// Launch is [Kernel.Launch] on the result of [Program.Kernel] for the name kernel. It does not
// block.
func (p *Program) Launch(kernel string, q *Queue, r NDRange, args ...any) error {
	_, err := p.launch(kernel, q, &r, command.NoEvent, nil, args)
	return err
}

// Enqueue is [Kernel.Enqueue] on the result of [Program.Kernel] for the name kernel. It does not
// block.
func (p *Program) Enqueue(kernel string, q *Queue, r NDRange, wait Events, args ...any) (*Event, error) {
	var list waitListBuffer
	return p.launch(kernel, q, &r, command.Async, list.convert(wait), args)
}

func (p *Program) launch(kernel string, q *Queue, r *NDRange, mode command.Mode, wait []*sched.Event, args []any) (*Event, error) {
	k, err := p.getOwnedKernel(kernel)
	if err != nil {
		return nil, fmt.Errorf("launch %s: %w", kernel, err)
	}
	return k.launch(q, r, mode, wait, args)
}
