package ccl

import (
	"fmt"
	"math"
	"math/bits"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/display"
	"github.com/goccl/goccl/internal/mem"
)

// Mem is a buffer of any element type, or an image.
type Mem interface {
	Context() *Context
	Size() int // in bytes
	Flags() MemFlag
	Destroy()
	RefCount() int
	Handle() uintptr
	SetName(name string)
	String() string

	objectArgument
}

// MemFlag is a bit of cl_mem_flags. The default is ReadWrite.
type MemFlag uint64

// The flags for kernel access, host access and placement. Within each of the first two
// groups they are mutually exclusive.
const (
	ReadWrite MemFlag = cl.MemReadWrite
	ReadOnly  MemFlag = cl.MemReadOnly
	WriteOnly MemFlag = cl.MemWriteOnly

	HostReadOnly  MemFlag = cl.MemHostReadOnly
	HostWriteOnly MemFlag = cl.MemHostWriteOnly
	HostNoAccess  MemFlag = cl.MemHostNoAccess

	// AllocHostPtr requests memory that the host can map cheaply.
	AllocHostPtr MemFlag = cl.MemAllocHostPtr

	kernelAccess = MemFlag(mem.KernelAccessFlags)
	hostAccess   = MemFlag(mem.HostAccessFlags)
)

func combineFlags(flags []MemFlag) (MemFlag, error) {
	var combined MemFlag
	for _, f := range flags {
		combined |= f
	}
	var reason string
	switch {
	case combined&^(kernelAccess|hostAccess|AllocHostPtr) != 0:
		reason = fmt.Sprintf("invalid flags %#x, expected MemFlag constants", uint64(combined))
	case bits.OnesCount64(uint64(combined&kernelAccess)) > 1:
		reason = "flags " + mem.FormatFlags(uint64(combined&kernelAccess)) + " are mutually exclusive"
	case bits.OnesCount64(uint64(combined&hostAccess)) > 1:
		reason = "flags " + mem.FormatFlags(uint64(combined&hostAccess)) + " are mutually exclusive"
	default:
		return combined, nil
	}
	return 0, fmt.Errorf("%s (%w)", reason, clerr.InvalidValue)
}

// computeAllocationSize returns the size in bytes of n elements, or an error if that exceeds a
// device's allocation limit. NVIDIA's driver accepts any size, and fails at the first use.
func (c *Context) computeAllocationSize(n, elementSize int) (int, error) {
	if n < 0 {
		return 0, fmt.Errorf("length %d is negative (%w)", n, clerr.InvalidBufferSize)
	}
	for _, d := range c.devices {
		if n > math.MaxInt/elementSize || n*elementSize > d.maxAllocSize {
			return 0, fmt.Errorf("%d elements of %d bytes exceed the limit of %s (%d bytes) for one allocation on %s (%w, %w)",
				n, elementSize, display.FormatBytes(uint64(d.maxAllocSize)), d.maxAllocSize, d.name, clerr.InvalidBufferSize, clerr.ErrOutOfMemory)
		}
	}
	return n * elementSize, nil
}

// countAllocation returns the error that memcheck.FailAllocation injects. It precedes the
// allocation, so no retry after a trim of the pools hides that error.
func (c *Context) countAllocation() error {
	if c.scope.ShouldFailAllocation() {
		return clerr.MemObjectAllocationFailure
	}
	return nil
}

// initObject validates the size and flags of m, which has count elements.
func (c *Context) initObject(m *mem.Object, count, elementSize int, flags []MemFlag) error {
	size, err := c.computeAllocationSize(count, elementSize)
	if err != nil {
		return err
	}
	combined, err := combineFlags(flags)
	m.Init(&c.mem, size, elementSize, uint64(combined))
	return err
}

// getContext returns the wrapper of m's context, or nil for a nil or zero object.
func getContext(m *mem.Object) *Context {
	if m == nil || m.Context == nil {
		return nil
	}
	return m.Context.Sched.Entry.Wrapper().(*Context)
}
