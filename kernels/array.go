package kernels

import (
	"fmt"
	"math"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/memview"
)

// An array is a range of a buffer, as elements of a type that may differ from the buffer's own.
type array struct {
	mem            ccl.Mem
	offset, length int
	element        *dataType
	name           string   // of the parameter, for errors
	span           ccl.Span // what the user gave; nil for scratch memory
}

// arg returns the kernel argument that points to the start of the buffer.
func (a array) arg() any {
	if a.mem == nil {
		return nil
	}
	return ccl.Unchecked(a.mem)
}

// truncate returns at most the first length elements of a.
func (a array) truncate(length int) array {
	a.length = min(a.length, length)
	return a
}

func (a array) overlaps(b array) bool { return ccl.Overlap(a.span, b.span) }

// overlapsPartially reports whether the arrays overlap other than element for element in one buffer.
func (a array) overlapsPartially(b array) bool {
	return (a.mem != b.mem || a.offset != b.offset) && a.overlaps(b)
}

func newArgumentError(format string, args ...any) error {
	return fmt.Errorf("%s (%w)", fmt.Sprintf(format, args...), clerr.ErrArgument)
}

// toSpan returns nil for a nil Region.
func toSpan[T any](r ccl.Region[T]) ccl.Span {
	if span, ok := r.(ccl.Span); ok || r == nil {
		return span
	}
	return r.View()
}

// An access is what the kernels do with an array.
type access uint8

const (
	reads access = 1 << iota
	writes
)

// checkSpan returns an argument as an array that has no element type yet. It is empty
// unless isValid.
func (w *workspace) checkSpan(name string, span ccl.Span, use access) (a array, isValid bool) {
	switch {
	case memview.IsNil(span):
		w.fail(fmt.Errorf("%s is nil (%w)", name, clerr.ErrDestroyed))
	case span.Err() != nil:
		w.fail(fmt.Errorf("%s: %w", name, span.Err()))
	case span.Mem().Context() != w.q.Context():
		w.fail(fmt.Errorf("%s belongs to another context than q (%w)", name, clerr.InvalidContext))
	case use&writes != 0 && span.Mem().Flags()&ccl.ReadOnly != 0:
		w.reject("%s is written, but its buffer has flag ReadOnly", name)
	case use&reads != 0 && span.Mem().Flags()&ccl.WriteOnly != 0:
		w.reject("%s is read, but its buffer has flag WriteOnly", name)
	default:
		return array{span.Mem(), span.Offset(), span.Len(), ucharType, name, span}, true
	}
	return array{element: ucharType, name: name}, false
}

// checkNumbers checks an argument whose elements are numbers.
func (w *workspace) checkNumbers(name string, span ccl.Span, use access) array {
	a, isValid := w.checkSpan(name, span, use)
	if !isValid {
		return a
	}
	if number := lookupNumberType(span.ElemType()); number != nil {
		a.element = number
	} else {
		w.reject("%s has elements of type %s; expected integers, float32 or float64", name, span.ElemType())
	}
	return a
}

// checkElements checks an argument whose elements are of any type that an expression can use.
func (w *workspace) checkElements(name string, span ccl.Span, use access) array {
	a, isValid := w.checkSpan(name, span, use)
	if isValid {
		a.element = w.checkType(name, span.ElemType())
	}
	return a
}

// A wordArray is an array of any type, as the widest unsigned integers of which an element is a whole number.
type wordArray struct {
	array           // counted in words
	elementCount    int
	wordsPerElement int
}

func (w *workspace) checkWords(name string, span ccl.Span, use access) wordArray {
	a, isValid := w.checkSpan(name, span, use)
	if !isValid {
		return wordArray{a, 0, 1}
	}
	size := int(span.ElemType().Size())
	a.element = getUnsignedType(min(size&-size, 8))
	count := size / a.element.size
	a.offset, a.length = a.offset*count, a.length*count
	return wordArray{a, span.Len(), count}
}

// getElements returns a with its length counted in elements, for checks.
func (a wordArray) getElements() array { return a.truncate(a.elementCount) }

// requireCountable rejects arrays whose elements a kernel cannot count in 32 bits.
func (w *workspace) requireCountable(arrays ...array) {
	for _, a := range arrays {
		if uint64(a.length) > math.MaxUint32 {
			w.reject("%s has %d elements, above the limit of 2^32 - 1", a.name, a.length)
		}
	}
}

func (w *workspace) requireSameLength(a, b array) {
	if a.length != b.length {
		w.reject("%s has %d elements, and %s has %d", a.name, a.length, b.name, b.length)
	}
}

// requireDisjoint rejects two outputs that overlap.
func (w *workspace) requireDisjoint(a, b array) {
	if a.overlaps(b) {
		w.reject("outputs %s and %s overlap", a.name, b.name)
	}
}
