package memcheck

import (
	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/registry"
)

// FailAllocation makes the n-th next allocation in ctx fail, counting from 1, and replaces any
// earlier request. The error is CL_MEM_OBJECT_ALLOCATION_FAILURE, which matches
// [github.com/goccl/goccl/errors.ErrOutOfMemory]. If n < 1, or ctx is nil or zero, no
// allocation fails. FailAllocation does not block.
//
// An allocation is the creation of a buffer, image or pinned slice with its own storage, including
// from a pool or within package kernels. Sub-buffers and other aliases do not count.
//
// stop cancels the failure, and reports whether it has occurred. A test covers every error path by
// trying n = 1, 2, … until stop returns false.
func FailAllocation(ctx *ccl.Context, n int) (stop func() (hasFailed bool)) {
	entry := registry.EntryOf(ctx)
	if entry == nil || entry.Scope() == nil {
		return func() bool { return false }
	}
	return entry.Scope().FailAllocation(n)
}
