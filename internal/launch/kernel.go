// Package launch binds a kernel's arguments, plans its ranges and submits its launches.
//
// An instance's lock is held across [sched.Queue.Submit], and so comes before the
// scheduler's locks. A stored launch, which is issued under those, never waits for one.
package launch

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
	"github.com/goccl/goccl/internal/signature"
)

// Kernel launches one function of a program. Set its exported fields, then call Init.
type Kernel struct {
	Entry  *registry.Entry
	Params []signature.Param
	Limits []Limits // for each device of the context
	Quirks quirks.Set

	ConvertObject Converter
	// CreateHandle creates another cl_kernel for the same function.
	CreateHandle func() (cl.Handle, error)
	// IsSplittable reports whether the function gives the same result if its range is split into several launches.
	IsSplittable func() bool
	// RequiresUniformGroups is set if the program is known not to support non-uniform work-groups.
	RequiresUniformGroups bool
	// CanClone is set if the platform has clCloneKernel.
	CanClone bool
	// Checker, if not nil, instruments the launches.
	Checker Checker

	// The slices of bound and indirect are copied on write.
	bindMu   sync.Mutex // orders the writers of bound
	bound    atomic.Pointer[[]Argument]
	indirect atomic.Pointer[[]*mem.Object]

	// isExposed is set once another binding has the primary's handle.
	isExposed atomic.Bool
	primaryMu sync.Mutex
	primary   instance
	idleMu    sync.Mutex
	idle      []*instance
}

// Init takes ownership of one driver reference to handle.
func (k *Kernel) Init(handle cl.Handle) { k.primary.init(k, handle) }

// Expose records that another binding may set arguments. Afterwards, launches are serialized on the
// primary instance, and set every argument.
func (k *Kernel) Expose() { k.isExposed.Store(true) }

// Release releases the cl_kernel of every instance. No launch is running or stored.
func (k *Kernel) Release() error {
	err := cl.Kernels.Release(k.primary.driver.Kernel)
	for _, inst := range k.idle {
		err = errors.Join(err, cl.Kernels.Release(inst.driver.Kernel))
	}
	return err
}

// Request is the descriptor fields that distinguish a launch from a fill that runs as a kernel.
type Request struct {
	Kind        *command.Kind
	Name        *string
	Bytes       int
	FillOffset  int
	DeviceIndex int // of the queue's device in the context
	Mode        command.Mode
}

// Launch submits a launch of k to q. The caller has both in use, and they are of one context.
func (k *Kernel) Launch(q *sched.Queue, request *Request, r *Range, wait []*sched.Event, args []any) (e *sched.Event, err error) {
	if len(args) != 0 && len(args) != len(k.Params) {
		return nil, k.newArgumentCountError(len(args))
	}
	inst, isExposed := &k.primary, k.isExposed.Load()
	if isExposed {
		k.primaryMu.Lock()
	} else if !k.primaryMu.TryLock() {
		if inst, err = k.acquireIdleInstance(); err != nil {
			return nil, err
		}
	}
	if err = inst.bind(args, isExposed); err == nil {
		limits := &k.Limits[request.DeviceIndex]
		if p := &inst.plan; p.limits != limits || p.localBytes != inst.localBytes || p.requested != *r {
			err = inst.updatePlan(limits, r)
		}
	}
	if err == nil {
		c := &inst.command
		if c.Mode = request.Mode; c.Kind != request.Kind || c.Name != request.Name || c.Bytes != request.Bytes || c.FillOffset != request.FillOffset {
			c.Kind, c.Name, c.Bytes, c.FillOffset = request.Kind, request.Name, request.Bytes, request.FillOffset
		}
		if k.Checker == nil {
			e, err = q.Submit(c, wait)
		} else {
			e, err = inst.submitChecked(q, wait)
		}
	}
	for _, entry := range inst.pinned {
		entry.Unpin()
	}
	if inst.pinned = inst.pinned[:0]; inst == &k.primary {
		k.primaryMu.Unlock()
	} else {
		k.releaseIdleInstance(inst)
	}
	return e, err
}

// acquireIdleInstance returns an instance other than the primary, for the caller's exclusive use.
func (k *Kernel) acquireIdleInstance() (*instance, error) {
	k.idleMu.Lock()
	if last := len(k.idle) - 1; last >= 0 {
		inst := k.idle[last]
		k.idle = k.idle[:last]
		k.idleMu.Unlock()
		return inst, nil
	}
	k.idleMu.Unlock()
	h, err := k.CreateHandle()
	if err != nil {
		return nil, err
	}
	inst := new(instance)
	inst.init(k, h)
	return inst, nil
}

func (k *Kernel) releaseIdleInstance(inst *instance) {
	k.idleMu.Lock()
	defer k.idleMu.Unlock()
	k.idle = append(k.idle, inst)
}

// SetIndirect replaces the SVM buffers that the kernel accesses only through pointers.
func (k *Kernel) SetIndirect(buffers []*mem.Object) { k.indirect.Store(&buffers) }

// FormatParams returns the parameter list, in parentheses.
func (k *Kernel) FormatParams() string {
	text := "("
	for i, p := range k.Params {
		if i > 0 {
			text += ", "
		}
		text += p.String()
	}
	return text + ")"
}

func (k *Kernel) newArgumentCountError(argumentCount int) error {
	return fmt.Errorf("got %d arguments for the %d parameters %s (%w)", argumentCount, len(k.Params), k.FormatParams(), clerr.ErrArgument)
}

// wrapArgumentError names the parameter that err is about.
func (k *Kernel) wrapArgumentError(index int, err error) error {
	label := fmt.Sprint("argument ", index)
	if name := k.Params[index].Name; name != "" {
		label += " (" + name + ")"
	}
	if errors.Is(err, clerr.ErrArgument) || errors.Is(err, clerr.ErrDestroyed) || errors.As(err, new(clerr.Code)) {
		return fmt.Errorf("%s: %w", label, err)
	}
	return fmt.Errorf("%s: %w (%w)", label, err, clerr.ErrArgument)
}
