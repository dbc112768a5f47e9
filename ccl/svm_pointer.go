package ccl

import (
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
)

// Pointer is an address in shared virtual memory, for a field or element that a
// kernel declares as a global pointer. 0 is NULL. It keeps nothing alive.
type Pointer uint64

func requireSVM(m *mem.Object) error {
	if getSharing(m) == NotShared {
		return fmt.Errorf("%s is not in shared virtual memory; create it with NewSVMBuffer (%w)", &m.Entry, clerr.ErrArgument)
	}
	return nil
}

// PointerTo returns the address of element i. As in C, i may equal the length. It returns
// ErrArgument if i is out of range or b is not in shared virtual memory.
func (b *Buffer[T]) PointerTo(i int) (Pointer, error) {
	return withWrapper("point into", b, func() (Pointer, error) {
		if err := requireSVM(&b.mem); err != nil {
			return 0, err
		}
		if i < 0 || i > b.length {
			return 0, fmt.Errorf("index %d is out of range [0, %d] (%w)", i, b.length, clerr.InvalidValue)
		}
		return Pointer(b.mem.Address) + Pointer(i*memview.SizeOf[T]()), nil
	})
}

// IndexOf returns the index of the element that starts at p, and false if the
// buffer has none, as for NULL.
func (b *Buffer[T]) IndexOf(p Pointer) (int, bool) {
	if !b.tableEntry().IsAlive() || b.Sharing() == NotShared {
		return 0, false
	}
	offset, size := p-Pointer(b.mem.Address), Pointer(memview.SizeOf[T]())
	if offset >= Pointer(b.mem.Size) || offset%size != 0 {
		return 0, false
	}
	return int(offset / size), true
}

// SetIndirect declares the SVM buffers that the kernel accesses only through pointers in memory
// (CL_KERNEL_EXEC_INFO_SVM_PTRS), replacing the previous list. It returns ErrArgument if buffers is
// empty or one is not in shared virtual memory. Like arguments from SetArg, they stay bound and are
// not kept alive: a launch after one is freed returns ErrDestroyed.
func (k *Kernel) SetIndirect(buffers ...Mem) error {
	return k.wrapError("set the indirect buffers of", k.setIndirect(buffers))
}

func (k *Kernel) setIndirect(buffers []Mem) error {
	if err := useWrapper(k); err != nil {
		return err
	}
	defer k.entry.Unpin()
	objects, err := listMemObjects("buffers", buffers)
	if err != nil {
		return err
	}
	if len(objects) == 0 {
		return fmt.Errorf("buffers is empty, but OpenCL cannot clear the list; create another kernel with NewKernel (%w)", clerr.ErrArgument)
	}
	for _, m := range objects {
		if err := m.Entry.UseIn(k.entry.Scope()); err != nil {
			return err
		}
		m.Entry.Unpin()
		if err := requireSVM(m); err != nil {
			return err
		}
	}
	k.launcher.SetIndirect(objects)
	return nil
}
