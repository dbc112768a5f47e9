package ccl

import (
	"fmt"
	"reflect"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/signature"
)

// Buffer is an array of T in device memory (cl_mem). T is a sized number, a vector, or an array or
// struct of those that has the same layout in OpenCL C as in Go.
//
//ccl:wrapper mem.Entry
type Buffer[T any] struct {
	mem     mem.Object
	length  int
	element *signature.Element
}

var bufferClass = &registry.Class{Name: "buffer", Dispose: disposeWrapper}

// NewBuffer creates a buffer of n elements in ctx, with unspecified contents. It returns
// ErrArgument for an invalid T, invalid flags or a negative n, and ErrOutOfMemory if the allocation
// fails or exceeds [Device.MaxAllocSize].
func NewBuffer[T any](ctx *Context, n int, flags ...MemFlag) (*Buffer[T], error) {
	return newBuffer[T](ctx, n, nil, flags, (*mem.Object).Allocate)
}

// NewBufferFrom is [NewBuffer] initialized with a copy of data. It blocks until data is copied.
func NewBufferFrom[T any](ctx *Context, data []T, flags ...MemFlag) (*Buffer[T], error) {
	return newBuffer(ctx, len(data), data, flags, (*mem.Object).Allocate)
}

func newBuffer[T any](ctx *Context, n int, data []T, flags []MemFlag,
	allocate func(*mem.Object, []byte) (cl.Handle, error),
) (*Buffer[T], error) {
	return createInContext("buffer", ctx, func() (*Buffer[T], error) {
		b, err := beginBufferAllocation[T](ctx, n, flags)
		if err != nil {
			return nil, err
		}
		h, err := allocate(&b.mem, memview.Bytes(data))
		if err != nil {
			return nil, err
		}
		return b, b.mem.Entry.Register(b.newSpec(h))
	})
}

// newUnallocatedBuffer validates T, n and flags, and returns a buffer that has no storage and is
// not registered yet. ctx is in use.
func newUnallocatedBuffer[T any](ctx *Context, n int, flags []MemFlag) (*Buffer[T], error) {
	element, err := describeElement[T]()
	if err != nil {
		return nil, err
	}
	b := &Buffer[T]{length: n, element: element}
	return b, ctx.initObject(&b.mem, n, element.Size, flags)
}

// beginBufferAllocation is newUnallocatedBuffer for a buffer that will own its storage.
func beginBufferAllocation[T any](ctx *Context, n int, flags []MemFlag) (*Buffer[T], error) {
	b, err := newUnallocatedBuffer[T](ctx, n, flags)
	if err != nil {
		return nil, err
	}
	return b, ctx.countAllocation()
}

func describeElement[T any]() (*signature.Element, error) {
	element, err := signature.ElementOf[T]()
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", err, clerr.ErrArgument)
	}
	return element, nil
}

func (b *Buffer[T]) newSpec(h cl.Handle) registry.Spec {
	spec := b.Context().newSpec(getBufferClass(b.Sharing()), b, h)
	spec.Bytes = int64(b.mem.Size)
	return spec
}

func (b *Buffer[T]) dispose() { b.mem.Dispose() }

func (b *Buffer[T]) memObject() *mem.Object {
	if b == nil {
		return nil
	}
	return &b.mem
}

func (b *Buffer[T]) checkParam(p *signature.Param) error {
	if p.Class == signature.LocalPointer {
		return p.NewMismatchError("a buffer of " + b.element.Name)
	}
	return p.Accepts(b.element)
}

// Context returns the buffer's context, borrowed.
func (b *Buffer[T]) Context() *Context { return getContext(b.memObject()) }

// Len returns the number of elements.
func (b *Buffer[T]) Len() int {
	if b == nil {
		return 0
	}
	return b.length
}

// Size returns the number of bytes.
func (b *Buffer[T]) Size() int { return b.Len() * memview.SizeOf[T]() }

// View returns the whole buffer as a view.
func (b *Buffer[T]) View() View[T] { return View[T]{buffer: b, length: b.Len()} }

// Slice returns the view of elements [lo:hi]. If the bounds are out of range, using the view
// returns InvalidValue.
func (b *Buffer[T]) Slice(lo, hi int) View[T] { return b.View().Slice(lo, hi) }

// Mem returns b. It implements [Span].
func (b *Buffer[T]) Mem() Mem { return b }

// Offset returns 0. It implements [Span].
func (b *Buffer[T]) Offset() int { return 0 }

// ElemType returns T.
func (b *Buffer[T]) ElemType() reflect.Type { return reflect.TypeFor[T]() }

// Err returns ErrDestroyed if b is freed, nil or zero, and otherwise nil.
func (b *Buffer[T]) Err() error {
	if err := b.tableEntry().Use(); err != nil {
		return nameInvalidWrapper(b, err)
	}
	b.mem.Entry.Unpin()
	return nil
}

// Flags returns the flags that the buffer was created with.
func (b *Buffer[T]) Flags() MemFlag {
	if b == nil {
		return 0
	}
	return MemFlag(b.mem.Flags)
}
