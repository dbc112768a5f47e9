package ccl

import (
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/memview"
)

// NewSubBuffer creates a buffer that aliases the elements [lo:hi] of parent, and keeps parent
// alive. It returns MisalignedSubBufferOffset unless lo is a multiple of
// [Buffer.SubBufferAlignment], and InvalidValue if the bounds are out of range or flags allow more
// access than parent's.
func NewSubBuffer[T any](parent *Buffer[T], lo, hi int, flags ...MemFlag) (*Buffer[T], error) {
	return withWrapper("create a sub-buffer of", parent, func() (*Buffer[T], error) {
		x, err := parent.Slice(lo, hi).wholeExtent()
		if err != nil {
			return nil, err
		}
		if alignment := parent.SubBufferAlignment(); lo%alignment != 0 && hi > lo {
			return nil, fmt.Errorf("lo %d is misaligned, expected a multiple of %d elements (%d bytes), such as %d (%w)",
				lo, alignment, alignment*parent.element.Size, lo-lo%alignment, clerr.MisalignedSubBufferOffset)
		}
		return newAliasBuffer[T](x, hi-lo, flags)
	})
}

// NewBufferAs creates a buffer that reinterprets the bytes of b as elements of U, without a copy,
// and keeps b alive. It returns ErrArgument if U is invalid or b's size is not a multiple of U's.
func NewBufferAs[U, T any](b *Buffer[T]) (*Buffer[U], error) {
	return withWrapper("reinterpret", b, func() (*Buffer[U], error) {
		n, err := countElements[U](b.mem.Size)
		if err != nil {
			return nil, err
		}
		return newAliasBuffer[U](extent{&b.mem, 0, b.mem.Size}, n, nil)
	})
}

// countElements returns size, in bytes, as a number of T. It fails if there is a remainder.
func countElements[T any](size int) (int, error) {
	element, err := describeElement[T]()
	if err != nil {
		return 0, err
	}
	if size%element.Size != 0 {
		return 0, fmt.Errorf("buffer size %d bytes is not a multiple of the size of %s, %d bytes (%w)",
			size, element.Name, element.Size, clerr.InvalidBufferSize)
	}
	return size / element.Size, nil
}

// SubBufferAlignment returns the alignment, in elements, that the devices of the context require of
// a sub-buffer's origin (CL_DEVICE_MEM_BASE_ADDR_ALIGN).
func (b *Buffer[T]) SubBufferAlignment() int {
	alignment := 1
	for _, d := range b.Context().Devices() {
		alignment = max(alignment, d.baseAlignment)
	}
	// A device's alignment is a power of two.
	size := memview.SizeOf[T]() | alignment
	return alignment / (size & -size)
}

// newAliasBuffer creates a buffer of the n elements in x, whose memory is in use.
func newAliasBuffer[T any](x extent, n int, flags []MemFlag) (*Buffer[T], error) {
	b, err := newUnallocatedBuffer[T](getContext(x.mem), n, flags)
	if err == nil {
		err = b.mem.Alias(x.mem, x.offset)
	}
	if err != nil {
		return nil, err
	}
	h, err := b.mem.CreateSubBuffer(x.mem, x.offset)
	if err != nil {
		return nil, err
	}
	return b, b.mem.Entry.Register(x.mem.AliasSpec(b.newSpec(h)))
}
