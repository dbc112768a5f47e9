package ccl

import (
	"fmt"
	"reflect"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
)

// View is a range of a buffer's elements, with the buffer's transfer methods. It is a plain value:
// it does not keep the buffer alive, and needs no Destroy. It cannot be a kernel argument; create a
// sub-buffer for that.
type View[T any] struct {
	buffer         *Buffer[T]
	offset, length int
	boundsErr      error // from Slice
}

// Region is a *Buffer[T] or a View[T].
type Region[T any] interface{ View() View[T] }

// Span is a Region whose element type is known only at run time.
type Span interface {
	Mem() Mem
	Offset() int // in elements
	Len() int
	ElemType() reflect.Type
	Err() error
}

// getView accepts a nil Region, whose view fails when it is used.
func getView[T any](r Region[T]) View[T] {
	if memview.IsNil(r) {
		return View[T]{}
	}
	return r.View()
}

// View returns v.
func (v View[T]) View() View[T] { return v }

// Slice is [Buffer.Slice] with lo and hi relative to v's first element.
func (v View[T]) Slice(lo, hi int) View[T] {
	switch {
	case v.boundsErr != nil:
		return v
	case lo < 0 || hi < lo || hi > v.length:
		err := fmt.Errorf("slice bounds [%d:%d] are out of range for length %d (%w)", lo, hi, v.length, clerr.InvalidValue)
		return View[T]{buffer: v.buffer, boundsErr: err}
	}
	return View[T]{buffer: v.buffer, offset: v.offset + lo, length: hi - lo}
}

// Err returns ErrDestroyed if the buffer is freed, InvalidValue if a Slice was out of range, and
// otherwise nil.
func (v View[T]) Err() error {
	if err := v.buffer.Err(); err != nil {
		return err
	}
	return v.boundsErr
}

// Buffer returns the underlying buffer, borrowed.
func (v View[T]) Buffer() *Buffer[T] { return v.buffer }

// Mem returns the underlying buffer, borrowed. It implements [Span].
func (v View[T]) Mem() Mem { return v.buffer }

// Offset returns the index in the buffer of v's first element.
func (v View[T]) Offset() int { return v.offset }

// Len returns the number of elements.
func (v View[T]) Len() int { return v.length }

// ElemType returns T.
func (v View[T]) ElemType() reflect.Type { return reflect.TypeFor[T]() }

// extent is a range of bytes in a buffer.
type extent struct {
	mem          *mem.Object
	offset, size int
}

// wholeExtent returns the extent of all of v.
func (v View[T]) wholeExtent() (extent, error) { return v.prefixExtent("length", v.length) }

// prefixExtent returns the extent of v's first n elements. Its error calls n countName.
func (v View[T]) prefixExtent(countName string, n int) (extent, error) {
	size := memview.SizeOf[T]()
	if v.boundsErr == nil && n <= v.length && v.buffer != nil {
		return extent{&v.buffer.mem, v.offset * size, n * size}, nil
	}
	if err := v.Err(); err != nil {
		return extent{}, err
	}
	subject := "view"
	if v.length == v.buffer.length {
		subject = "buffer"
	}
	return extent{}, fmt.Errorf("%s %d exceeds %s length %d (%w)", countName, n, subject, v.length, clerr.InvalidValue)
}

// formatRange returns the slice bounds of length elements from offset, such as "[25:75]".
func formatRange(offset, length int) string { return fmt.Sprintf("[%d:%d]", offset, offset+length) }

func (x extent) newAccess(mode command.AccessMode) command.Access {
	return x.mem.Access(x.offset, x.size, mode)
}

func (x extent) copyLocation() command.Location {
	return command.Location{Memory: &x.mem.Memory, Offset: x.offset}
}

func (x extent) overlaps(y extent) bool {
	xStart, yStart, isSameStorage := mem.FindSharedOffsets(x.mem, y.mem)
	xStart, yStart = xStart+x.offset, yStart+y.offset
	return isSameStorage && max(xStart, yStart) < min(xStart+x.size, yStart+y.size)
}

// Overlap reports whether a and b share memory, also through sub-buffers or the slices passed to
// [NewBufferUsing]. It returns false if either is nil or has an Err.
func Overlap(a, b Span) bool {
	isValid := func(s Span) bool { return !memview.IsNil(s) && s.Err() == nil }
	return isValid(a) && isValid(b) && getExtent(a).overlaps(getExtent(b))
}

func getExtent(s Span) extent {
	size := int(s.ElemType().Size())
	return extent{s.Mem().memObject(), s.Offset() * size, s.Len() * size}
}
