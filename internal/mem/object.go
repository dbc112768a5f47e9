package mem

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/registry"
)

// Object is a buffer or an image, without its element type.
type Object struct {
	command.Memory
	Context           *Context
	Size, ElementSize int // in bytes
	Flags             uint64

	root *Object // that owns the storage; may be the object itself
	// importedParent is the parent of an imported root, which had no wrapper then, or 0.
	importedParent cl.Handle
	importedOrigin int

	// These fields are used only in a root.
	allocation command.Allocation // unless it is pooled
	block      *poolBlock
	redZones   *redZones
	svm        *svmStorage
	// hasSubBuffers is set when the first sub-buffer is created, and stays set.
	hasSubBuffers atomic.Bool

	// hasDestructor is set if a destructor callback is registered with the driver.
	hasDestructor atomic.Bool
	afterRelease  atomic.Pointer[releaseCallback]
}

// Init makes m a root of size bytes in c, which has no storage yet.
func (m *Object) Init(c *Context, size, elementSize int, flags uint64) {
	m.Context, m.Size, m.ElementSize, m.Flags, m.root, m.Allocation = c, size, elementSize, flags, m, &m.allocation
}

// IsSubBuffer reports whether the driver sees m as a sub-buffer.
func (m *Object) IsSubBuffer() bool { return m.root != m || m.redZones != nil }

// Allocate creates the driver buffer for m, initialized with data unless that is empty.
func (m *Object) Allocate(data []byte) (cl.Handle, error) {
	switch c := m.Context; {
	case c.Sched.Entry.Scope().HasRedZones.Load():
		return m.allocateWithRedZones(data)
	case m.svm != nil:
		return m.allocateSVM(m.Flags, max(m.Size, 1), 0)
	}
	if h := m.allocateWithFastCopy(data); h != 0 {
		return h, nil
	}
	return m.AllocatePlain(data)
}

// AllocatePlain is Allocate with a single clCreateBuffer: no red zones, SVM or staging.
func (m *Object) AllocatePlain(data []byte) (cl.Handle, error) {
	flags := m.Flags
	if len(data) > 0 {
		flags |= cl.MemCopyHostPtr
	}
	// OpenCL has no empty buffers.
	return m.Context.createBuffer(flags, max(m.Size, 1), data)
}

func (c *Context) createBuffer(flags uint64, size int, host []byte) (cl.Handle, error) {
	return RetryAfterTrim(c, func() (cl.Handle, error) { return cl.CreateBuffer(c.handle(), flags, size, host) })
}

// Alias makes m an alias of parent's storage from the byte offset on. m's flags may restrict
// parent's access, and inherit the rest.
func (m *Object) Alias(parent *Object, offset int) error {
	kernel, host := m.Flags&KernelAccessFlags, m.Flags&HostAccessFlags
	parentKernel, parentHost := parent.Flags&KernelAccessFlags, parent.Flags&HostAccessFlags
	switch {
	case m.Flags&cl.MemAllocHostPtr != 0:
		return fmt.Errorf("flag AllocHostPtr does not apply to a sub-buffer or a buffer image (%w)", clerr.InvalidValue)
	case parentKernel&^cl.MemReadWrite != 0 && kernel != 0 && kernel != parentKernel,
		parentHost != 0 && host&^cl.MemHostNoAccess != 0 && host != parentHost:
		return fmt.Errorf("flags %s allow more access than flags %s of %s (%w)",
			FormatFlags(m.Flags), FormatFlags(parent.Flags), &parent.Entry, clerr.InvalidValue)
	}
	m.Flags = cmp.Or(kernel, parentKernel) | cmp.Or(host, parentHost) | parent.Flags&^(KernelAccessFlags|HostAccessFlags)
	m.SetParent(parent, offset)
	return nil
}

// SetParent records that m starts at offset in parent.
func (m *Object) SetParent(parent *Object, offset int) {
	m.root, m.Allocation, m.Origin = parent.root, parent.Allocation, parent.Origin+offset
	m.root.hasSubBuffers.Store(true)
	if parent.Address != 0 {
		m.Address = parent.Address + uintptr(offset)
	}
}

// SetImportedParent records that m starts at origin in a buffer that has no wrapper.
func (m *Object) SetImportedParent(parent cl.Handle, origin int) {
	m.importedParent, m.importedOrigin = parent, origin
}

// CreateSubBuffer returns the driver buffer for m, after [Object.Alias] with the same arguments.
func (m *Object) CreateSubBuffer(parent *Object, offset int) (cl.Handle, error) {
	m.Context.applySubBufferBackpressure()
	if m.isSVMWithoutSubBuffers() {
		return m.createOverSVM(m.Flags & (KernelAccessFlags | HostAccessFlags))
	}
	// OpenCL has no sub-buffers of sub-buffers.
	outermost, origin, err := cl.QueryParentBuffer(parent.Entry.RawHandle())
	if err != nil {
		return 0, err
	}
	if m.Size > 0 {
		origin += offset
	}
	return cl.CreateSubBuffer(outermost, m.Flags&(KernelAccessFlags|HostAccessFlags), origin, max(m.Size, 1))
}

// AliasSpec turns spec into that of a wrapper which shares m's storage, and so adds no bytes.
func (m *Object) AliasSpec(spec registry.Spec) registry.Spec {
	spec.Holds, spec.Bytes = []*registry.Entry{m.Context.Sched.Entry, &m.Entry}, 0
	return spec
}

// FindSharedOffsets returns the byte offsets of a and b in a common address space: one allocation,
// or host memory. ok is false if they have none.
func FindSharedOffsets(a, b *Object) (aStart, bStart int, ok bool) {
	if a.root == nil || b.root == nil { // a zero wrapper
		return 0, 0, false
	}
	outermost := func(m *Object) cl.Handle { return cmp.Or(m.root.importedParent, m.root.Entry.RawHandle()) }
	if outermost(a) == outermost(b) {
		return a.root.importedOrigin + a.Origin, b.root.importedOrigin + b.Origin, true
	}
	return int(a.Address), int(b.Address), a.Address != 0 && b.Address != 0
}

// CheckHostAccess returns an error if m's flags forbid a host access of mode. The driver would only
// return CL_INVALID_OPERATION.
func (m *Object) CheckHostAccess(mode command.AccessMode) error {
	var verb string
	switch {
	case mode&command.Read != 0 && m.Flags&(cl.MemHostWriteOnly|cl.MemHostNoAccess) != 0:
		verb = "read"
	case mode&command.Write != 0 && m.Flags&(cl.MemHostReadOnly|cl.MemHostNoAccess) != 0:
		verb = "write"
	default:
		return nil
	}
	return fmt.Errorf("%s has flag %s, which forbids a host %s (%w, %w)",
		&m.Entry, FormatFlags(m.Flags&HostAccessFlags), verb, clerr.InvalidOperation, clerr.ErrArgument)
}

// releaseOnError releases h, which a constructor cannot return because of err.
func releaseOnError(h cl.Handle, err error) (cl.Handle, error) {
	return 0, errors.Join(err, cl.Mems.Release(h))
}
