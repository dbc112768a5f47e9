package ccl

import (
	"fmt"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
)

// NewBufferUsing creates a buffer in ctx whose storage is data (CL_MEM_USE_HOST_PTR), which avoids
// a copy on CPUs and integrated GPUs. Allocate data with [AlignedSlice]: a launch rejects storage
// that is misaligned for its parameter's type. The errors are those of [NewBuffer], and flags must
// not include AllocHostPtr.
//
// A device may cache a copy, so access the elements only through [Buffer.Map] afterwards. data
// stays alive and pinned until the driver frees the buffer, which can be after Destroy: see
// [Buffer.OnRelease]. A buffer over a [Pinned] slice keeps that alive.
func NewBufferUsing[T any](ctx *Context, data []T, flags ...MemFlag) (*Buffer[T], error) {
	if len(data) == 0 {
		return NewBuffer[T](ctx, 0, flags...)
	}
	return createInContext("buffer", ctx, func() (*Buffer[T], error) {
		b, err := beginBufferAllocation[T](ctx, len(data), flags)
		if err != nil {
			return nil, err
		}
		storage := memview.Bytes(data)
		owner := mem.FindHostOwner(storage)
		if owner != nil && owner.Class() != pinnedClass && owner.Scope() != &ctx.scope {
			return nil, fmt.Errorf("data is shared virtual memory of another context (%w)", clerr.InvalidContext)
		}
		h, err := b.mem.UseHostStorage(storage, owner)
		if err != nil {
			return nil, err
		}
		spec := b.newSpec(h)
		if owner != nil {
			spec.Holds = append(slices.Clip(spec.Holds), owner)
		}
		return b, b.mem.Entry.Register(spec)
	})
}

// AlignedSlice returns n zeroed elements aligned to 4096 bytes, which satisfies every vector type
// and lets integrated GPUs use them without a copy. It returns ErrArgument for an invalid T or n.
// The slice is ordinary Go memory: as with make, a failed allocation terminates the program.
func AlignedSlice[T any](n int) ([]T, error) {
	const pageSize, addressSpaceSize = 4096, 1 << 47
	element, err := describeElement[T]()
	if err == nil && (n < 0 || n > addressSpaceSize/element.Size) {
		err = fmt.Errorf("length %d is out of range [0, %d] (%w)", n, addressSpaceSize/element.Size, clerr.ErrArgument)
	}
	if err != nil {
		return nil, fmt.Errorf("allocate aligned slice: %w", err)
	}
	size := n * element.Size
	// An allocation of a page or more is on the heap, so its address is stable.
	allocation := make([]byte, size+pageSize)
	start := int(-memview.Address(allocation) % pageSize)
	return memview.Slice[T](allocation[start : start+size]), nil
}
