package launch

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/signature"
)

// instance is one cl_kernel of a Kernel. Arguments are state of that object, so a launch uses an
// instance exclusively from its first argument to its enqueue. The instance is also the launch's
// command.Op, so that a launch allocates nothing.
type instance struct {
	kernel *Kernel
	slots  []slot
	pinned []*registry.Entry // by the current launch
	// indirect is the list of SVM buffers that was last set on the driver kernel.
	indirect *[]*mem.Object
	// areAccessesCurrent is set while command.Accesses and localBytes agree with slots and indirect.
	areAccessesCurrent bool
	localBytes         int
	command            command.Command
	plan               plan
	scratch            Argument
	driver             cl.Arguments
}

// slot caches the argument that was last set for one parameter. It compares wrappers, since drivers
// reuse handles.
type slot struct {
	// The Go value that the argument was converted from, so that a launch with the same value
	// skips validation: its type (0 disables this), and a wrapper's address or a plain value's bytes.
	sourceType, sourceAddress uintptr
	sourceBytes               []byte
	// isBuffer is set if the source is a buffer for a pointer, whose address is that of Memory.
	isBuffer    bool
	accessMode  command.AccessMode // that the parameter declares
	accessIndex int                // of Memory in command.Accesses, while areAccessesCurrent is set
	Argument
}

func (inst *instance) init(k *Kernel, h cl.Handle) {
	inst.kernel, inst.driver.Kernel, inst.slots = k, h, make([]slot, len(k.Params))
	for i := range inst.slots {
		inst.slots[i].accessMode = declaredAccessMode(&k.Params[i])
	}
}

// pin keeps a wrapper valid until the launch has been submitted.
func (inst *instance) pin(entry *registry.Entry) error {
	err := entry.Use()
	if err == nil {
		inst.pinned = append(inst.pinned, entry)
	}
	return err
}

// bind sets the arguments of one launch on the driver kernel. args is empty or complete.
func (inst *instance) bind(args []any, isExposed bool) error {
	for i := range inst.slots {
		var err error
		if s := &inst.slots[i]; len(args) == 0 {
			err = inst.applyBoundArgument(i, isExposed)
		} else if valueType, address := memview.InterfaceWords(args[i]); valueType != s.sourceType || valueType == 0 || isExposed {
			err = inst.convertAndBind(i, args[i], isExposed)
		} else if s.Form == ByValue {
			err = inst.rebindValue(i, args[i])
		} else if address == s.sourceAddress {
			err = inst.pin(s.Entry)
		} else if s.isBuffer && address != 0 {
			err = inst.rebindBuffer(i, memview.UnboxPointer[mem.Object](args[i]), address)
		} else {
			err = inst.convertAndBind(i, args[i], false)
		}
		if err != nil {
			return inst.kernel.wrapArgumentError(i, err)
		}
	}
	if list := inst.kernel.indirect.Load(); list != nil {
		for _, m := range *list {
			if err := inst.pin(&m.Entry); err != nil {
				return fmt.Errorf("indirect buffer: %w", err)
			}
		}
		if err := inst.setIndirect(list, isExposed); err != nil {
			return err
		}
	}
	if !inst.areAccessesCurrent {
		return inst.updateAccesses()
	}
	return nil
}

// rebindValue is convertAndBind for a plain value of the same type as the last.
func (inst *instance) rebindValue(index int, value any) (err error) {
	s := &inst.slots[index]
	source := memview.Boxed(value, len(s.sourceBytes))
	if bytes.Equal(source, s.sourceBytes) {
		return nil
	}
	if s.value, err = inst.kernel.Params[index].Encode(s.value[:0], value); err == nil {
		err = inst.driver.Set(index, s.value)
	}
	if copy(s.sourceBytes, source); err != nil {
		s.Form, s.sourceType = rejected, 0
	}
	return err
}

// rebindBuffer is convertAndBind for a buffer of the same Go type as the last, which has
// passed the type check. m is on the heap if it is alive.
func (inst *instance) rebindBuffer(index int, m *mem.Object, address uintptr) error {
	k, s := inst.kernel, &inst.slots[index]
	if err := s.SetObject(k, &k.Params[index], &m.Entry, m); err != nil {
		return err
	}
	err := inst.pin(&m.Entry)
	if err == nil {
		err = inst.driver.SetHandle(index, m.Entry.RawHandle())
	}
	if s.sourceAddress = address; err != nil {
		s.Form, s.sourceType, inst.areAccessesCurrent = rejected, 0, false
	} else if inst.areAccessesCurrent {
		access := &inst.command.Accesses[s.accessIndex]
		access.Memory, access.Allocation, access.Offset, access.Size = &m.Memory, m.Allocation, m.Origin, m.Size
	}
	return err
}

func (inst *instance) convertAndBind(index int, value any, isExposed bool) error {
	a, s := &inst.scratch, &inst.slots[index]
	if err := inst.kernel.convert(a, &inst.kernel.Params[index], value); err != nil {
		return err
	}
	if a.Form == Unset {
		return inst.applyBoundArgument(index, isExposed)
	}
	if err := inst.pinAndSet(index, a, isExposed); err != nil {
		return err
	}
	valueType, address := memview.InterfaceWords(value)
	if a.Form == ByValue {
		s.sourceType, s.sourceBytes = valueType, append(s.sourceBytes[:0], memview.Boxed(value, int(reflect.TypeOf(value).Size()))...)
	} else if a.Entry != nil {
		// Another type, such as a user's around a wrapper, may stand for another object next time.
		if wrapperType, wrapperAddress := memview.InterfaceWords(a.Entry.Wrapper()); valueType == wrapperType && address == wrapperAddress {
			_, memoryAddress := memview.InterfaceWords(a.Memory)
			s.sourceType, s.sourceAddress = valueType, address
			s.isBuffer = memoryAddress == address && inst.kernel.Params[index].Class == signature.Pointer
		}
	}
	return nil
}

var errUnset = errors.New("argument is unset; pass it to Launch or call SetArg")

// applyBoundArgument sets the argument at index to the value from SetArg.
func (inst *instance) applyBoundArgument(index int, isExposed bool) error {
	if bound := inst.kernel.bound.Load(); bound != nil && (*bound)[index].Form != Unset {
		return inst.pinAndSet(index, &(*bound)[index], isExposed)
	}
	if isExposed && inst.slots[index].Form == Unset {
		return nil // the other binding may have set it
	}
	return errUnset
}

func (inst *instance) pinAndSet(index int, a *Argument, isExposed bool) error {
	if a.Entry != nil {
		if err := inst.pin(a.Entry); err != nil {
			return err
		}
	}
	return inst.set(index, a, isExposed)
}

// set passes a to the driver, unless the slot at index already has that value.
func (inst *instance) set(index int, a *Argument, isExposed bool) (err error) {
	s := &inst.slots[index]
	s.sourceType = 0
	if !isExposed && s.Form == a.Form && s.Entry == a.Entry && s.LocalSize == a.LocalSize && bytes.Equal(s.value, a.value) {
		return nil
	}
	err = a.setOn(&inst.driver, index)
	inst.areAccessesCurrent = inst.areAccessesCurrent && s.Memory == a.Memory && s.LocalSize == a.LocalSize
	s.Form, s.Entry, s.Memory, s.LocalSize, s.value = a.Form, a.Entry, a.Memory, a.LocalSize, append(s.value[:0], a.value...)
	if err != nil {
		s.Form = rejected
	}
	return err
}

// setIndirect passes list to the driver, unless it was the last one passed.
func (inst *instance) setIndirect(list *[]*mem.Object, isExposed bool) error {
	if !isExposed && inst.indirect == list {
		return nil
	}
	inst.indirect, inst.areAccessesCurrent = nil, false
	err := setSVMPointers(inst.driver.Kernel, *list)
	if err == nil {
		inst.indirect = list
	}
	return err
}

func setSVMPointers(kernel cl.Handle, buffers []*mem.Object) error {
	addresses := make([]uintptr, len(buffers))
	for i, m := range buffers {
		addresses[i], _ = m.SVM()
	}
	if err := cl.SetKernelSVMPointers(kernel, addresses); err != nil {
		return fmt.Errorf("set indirect buffers: %w", err)
	}
	return nil
}

var errSoleBufferImage = fmt.Errorf("PoCL before 7 cannot run a kernel whose only memory argument is a 1D buffer image; "+
	"add a buffer argument (%w)", clerr.ErrNotSupported)

// updateAccesses derives the accesses and the local memory of a launch from its arguments.
func (inst *instance) updateAccesses() error {
	accesses := inst.command.Accesses[:0]
	inst.localBytes = 0
	for i := range inst.slots {
		s := &inst.slots[i]
		if inst.localBytes += s.LocalSize; s.Memory != nil {
			s.accessIndex, accesses = len(accesses), append(accesses, s.Memory.Access(0, s.Memory.Size, s.accessMode))
		}
	}
	if inst.indirect != nil {
		for _, m := range *inst.indirect {
			accesses = append(accesses, m.Access(0, m.Size, command.Read|command.Write))
		}
	}
	inst.command.Accesses = accesses
	if len(accesses) == 1 && accesses[0].Memory.BackingBuffer != 0 && inst.kernel.Quirks.Has(quirks.SoleBufferImageCrashes) {
		return errSoleBufferImage
	}
	inst.areAccessesCurrent = true
	return nil
}

func (inst *instance) updatePlan(limits *Limits, r *Range) error {
	if err := inst.plan.update(limits, r, inst.localBytes, inst.kernel.IsSplittable); err != nil {
		return err
	}
	inst.command.Op, inst.command.Multipart, inst.command.Empty = inst, len(inst.plan.parts) > 1, false
	if r.isEmpty() {
		inst.command.SetEmpty()
	}
	return nil
}

// Issue implements [command.Op].
func (inst *instance) Issue(call *cl.Command) error { return inst.plan.issue(call, inst.driver.Kernel) }
