package mem

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
)

// UseHostStorage returns a driver buffer over storage, which stays pinned until the
// driver has freed that. storage is Go's memory or, if owner is not nil, a part of owner.
func (m *Object) UseHostStorage(storage []byte, owner *registry.Entry) (cl.Handle, error) {
	unpin, err := pinHostStorage(storage, owner)
	if err != nil {
		return 0, err
	}
	h, err := m.createOverHostStorage(m.Flags, storage)
	if err == nil {
		if err = m.addDestructor(h, unpin); err != nil {
			h, err = releaseOnError(h, err)
		}
	}
	if err != nil {
		unpin()
	}
	return h, err
}

func pinHostStorage(storage []byte, owner *registry.Entry) (unpin func(), err error) {
	if owner != nil {
		return owner.Unpin, owner.Use()
	}
	pinner, size := new(runtime.Pinner), int64(len(storage))
	pinner.Pin(&storage[0])
	registry.PinnedBytes.Add(size)
	return func() {
		pinner.Unpin()
		registry.PinnedBytes.Add(-size)
	}, nil
}

func (m *Object) createOverHostStorage(flags uint64, storage []byte) (cl.Handle, error) {
	if flags&cl.MemAllocHostPtr != 0 {
		return 0, fmt.Errorf("flag AllocHostPtr does not apply to host-pointer or SVM storage (%w)", clerr.InvalidValue)
	}
	m.Address = memview.Address(storage)
	return m.Context.createBuffer(flags|cl.MemUseHostPtr, len(storage), storage)
}

// HostBlock is a buffer without a wrapper, mapped in full.
type HostBlock struct {
	Context *Context
	Handle  cl.Handle
	Bytes   []byte
}

// AllocatePageLocked returns page-locked memory. OpenCL has no call for that: drivers
// lock a buffer that they allocate in host memory, and recognize its mapped address.
func (c *Context) AllocatePageLocked(size int) (*HostBlock, error) {
	return c.allocateHostBlock(cl.MemAllocHostPtr, size)
}

func (c *Context) allocateHostBlock(flags uint64, size int) (block *HostBlock, err error) {
	err = c.WithServiceQueue(func(call *cl.Command) error {
		h, err := cl.CreateBuffer(c.handle(), flags, size, nil)
		if err != nil {
			return err
		}
		address, err := call.MapBuffer(h, cl.MapWriteInvalidateRegion, 0, size)
		if err != nil {
			return errors.Join(err, cl.Mems.Release(h))
		}
		block = &HostBlock{c, h, memview.At(address, size)}
		return nil
	})
	return block, err
}

func (b *HostBlock) unmap() error {
	return b.Context.WithServiceQueue(func(call *cl.Command) error {
		err := cl.RetryOnce(func() error { return call.Unmap(b.Handle, memview.Address(b.Bytes)) })
		return cmp.Or(err, b.Context.Sched.FinishHandle(call.Queue))
	})
}

// Release frees the block. It may wait for the device.
func (b *HostBlock) Release() error { return errors.Join(b.unmap(), cl.Mems.Release(b.Handle)) }
