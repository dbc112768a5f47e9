package ccl

import (
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/reclaim"
	"github.com/goccl/goccl/internal/registry"
)

// Pinned is a slice of page-locked host memory, which the device accesses by DMA. Transfers of any
// part of it run at full bus bandwidth, and asynchronous ones overlap with host work and with the
// kernels of other queues.
//
// Destroy may immediately follow an enqueue: the memory stays valid until the transfer completes.
// [Context.DestroyAll] does not free it, since the slice may still be in use.
//
//ccl:wrapper entry
type Pinned[T any] struct {
	entry  registry.Entry
	block  *mem.HostBlock
	length int
}

var pinnedClass = &registry.Class{Name: "pinned slice", Dispose: disposeWrapper, ExemptFromFreeAll: true}

// NewPinned allocates n zeroed elements of page-locked memory in ctx. It blocks for several times
// as long as one transfer of them, so reuse the result. The errors are those of [NewBuffer].
func NewPinned[T any](ctx *Context, n int) (*Pinned[T], error) {
	return createInContext("pinned slice", ctx, func() (*Pinned[T], error) {
		element, err := describeElement[T]()
		if err != nil {
			return nil, err
		}
		size, err := ctx.computeAllocationSize(n, element.Size)
		if err != nil {
			return nil, err
		}
		if err := ctx.countAllocation(); err != nil {
			return nil, err
		}
		p := &Pinned[T]{length: n}
		p.block, err = mem.RetryAfterTrim(&ctx.mem, func() (*mem.HostBlock, error) { return ctx.mem.AllocatePageLocked(max(size, 1)) })
		if err != nil {
			return nil, err
		}
		clear(p.block.Bytes)
		mem.RegisterHostRange(p.block.Bytes, &p.entry)
		spec := ctx.newSpec(pinnedClass, p, p.block.Handle)
		spec.Bytes = int64(size)
		return p, p.entry.Register(spec)
	})
}

// Data returns the slice, or nil once p is freed. The driver owns the memory, so accessing it after
// the last Destroy can crash the program.
func (p *Pinned[T]) Data() []T {
	if !p.tableEntry().IsAlive() {
		return nil
	}
	return memview.Slice[T](p.block.Bytes)[:p.length:p.length]
}

// Len returns the number of elements.
func (p *Pinned[T]) Len() int {
	if p == nil {
		return 0
	}
	return p.length
}

// dispose releases on another goroutine, because unlocking the pages waits for the device.
func (p *Pinned[T]) dispose() {
	p.block.Context.Reclaim.Add(reclaim.Condition{MayBlock: true}, func() {
		mem.UnregisterHostRange(&p.entry)
		p.entry.FinishDisposal(p.block.Release())
	})
}
