package mem

import (
	"errors"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
)

// svmStorage is the shared virtual memory under a root buffer.
type svmStorage struct {
	flags uint64  // of clSVMAlloc, for the granularity and atomics
	start uintptr // before the buffer's own address if it has red zones
}

// AllocateSVM is [Object.Allocate] in shared virtual memory.
func (m *Object) AllocateSVM(svmFlags uint64) (cl.Handle, error) {
	m.svm = &svmStorage{flags: svmFlags}
	h, err := m.Allocate(nil)
	if err != nil {
		return 0, errors.Join(err, m.freeSVM())
	}
	if svmFlags&cl.MemSVMFineGrainBuffer != 0 && m.Size > 0 {
		RegisterHostRange(memview.At(m.Address, m.Size), &m.Entry)
	}
	return h, nil
}

// allocateSVM returns a driver buffer over size new bytes, in which m starts at offset.
// The specification makes those bytes the buffer's own storage, not a copy, so every
// buffer command applies to them. The caller must call freeSVM even after an error.
func (m *Object) allocateSVM(flags uint64, size, offset int) (h cl.Handle, err error) {
	m.svm.start, err = RetryAfterTrim(m.Context, func() (uintptr, error) {
		return cl.SVMAlloc(m.Context.handle(), flags&KernelAccessFlags|m.svm.flags, size)
	})
	if err != nil {
		return 0, err
	}
	h, err = m.createOverHostStorage(flags, memview.At(m.svm.start, size))
	m.Address += uintptr(offset)
	return h, err
}

func (m *Object) isSVMWithoutSubBuffers() bool {
	return m.root.svm != nil && m.Context.hasQuirk(quirks.SVMBufferHasNoSubBuffers)
}

// createOverSVM returns a driver buffer over m's part of its root's memory. An empty
// part may lie at the end, so it is given the first byte.
func (m *Object) createOverSVM(flags uint64) (cl.Handle, error) {
	storage := memview.At(m.Address, m.Size)
	if m.Size == 0 {
		storage = memview.At(m.root.Address, 1)
	}
	return m.Context.createBuffer(flags|cl.MemUseHostPtr, len(storage), storage)
}

func (m *Object) freeSVM() error {
	if m.svm == nil || m.svm.start == 0 {
		return nil
	}
	return cl.SVMFree(m.Context.handle(), m.svm.start)
}

// SVM returns the start and flags of the clSVMAlloc that m lies in. start is 0 if there is none.
func (m *Object) SVM() (start uintptr, flags uint64) {
	if m == nil || m.root == nil || m.root.svm == nil {
		return 0, 0
	}
	return m.root.svm.start, m.root.svm.flags
}
