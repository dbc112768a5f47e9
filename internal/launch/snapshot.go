package launch

import (
	"fmt"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/registry"
)

// snapshot is a stored launch. It binds its arguments again when it is issued.
type snapshot struct {
	kernel    *Kernel
	arguments []Argument
	indirect  *[]*mem.Object
	plan      plan
	pinned    []*registry.Entry
	// clone has the arguments instead, if another binding has set some of them.
	clone cl.Handle
}

// Snapshot implements [command.ReusedOp].
func (inst *instance) Snapshot() (command.Snapshot, error) {
	k := inst.kernel
	// The driver would report these only when the launch is issued.
	if err := inst.plan.limits.checkGroupShape(&inst.plan.requested, k.RequiresUniformGroups, clerr.InvalidWorkGroupSize); err != nil {
		return nil, err
	}
	s := &snapshot{kernel: k, indirect: inst.indirect, plan: inst.plan, pinned: append(slices.Clone(inst.pinned), k.Entry)}
	s.plan.parts = slices.Clone(s.plan.parts)
	s.arguments = inst.copyArguments()
	if index := slices.IndexFunc(s.arguments, func(a Argument) bool { return a.Form == Unset }); index >= 0 {
		if !k.CanClone {
			return nil, k.wrapArgumentError(index, fmt.Errorf("a launch that waits on the host requires OpenCL 2.1 to copy "+
				"an argument that another binding has set; pass it to Launch (%w)", clerr.ErrNotSupported))
		}
		var err error
		if s.clone, err = cl.CloneKernel(inst.driver.Kernel); err != nil {
			return nil, err
		}
	}
	for _, entry := range s.pinned {
		entry.Pin()
	}
	return s, nil
}

func (inst *instance) copyArguments() (arguments []Argument) {
	for i := range inst.slots {
		a := inst.slots[i].Argument
		a.value = slices.Clone(a.value)
		arguments = append(arguments, a)
	}
	return arguments
}

// Issue implements [command.Op].
func (s *snapshot) Issue(call *cl.Command) (err error) {
	k := s.kernel
	if s.clone != 0 {
		return s.plan.issue(call, s.clone)
	}
	// Prefer the primary instance, since some drivers retain the buffers of each kernel's last launch.
	inst := &k.primary
	if !k.isExposed.Load() && k.primaryMu.TryLock() {
		defer k.primaryMu.Unlock()
	} else if inst, err = k.acquireIdleInstance(); err == nil {
		defer k.releaseIdleInstance(inst)
	} else {
		return err
	}
	for i := range s.arguments {
		if err := inst.set(i, &s.arguments[i], false); err != nil {
			return k.wrapArgumentError(i, err)
		}
	}
	if s.indirect != nil {
		if err := inst.setIndirect(s.indirect, false); err != nil {
			return err
		}
	}
	return s.plan.issue(call, inst.driver.Kernel)
}

// Release implements [command.Snapshot].
func (s *snapshot) Release() {
	if s.clone != 0 {
		if err := cl.Kernels.Release(s.clone); err != nil {
			s.kernel.Entry.Report(registry.ReleaseFailed, err.Error())
		}
	}
	for _, entry := range s.pinned {
		entry.Unpin()
	}
}
