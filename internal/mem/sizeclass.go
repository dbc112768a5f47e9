package mem

import (
	"math/bits"
	"slices"
)

const (
	minSizeClass      = 512
	sizeClassStepBits = 3 // eight classes to each doubling
)

// roundToSizeClass returns the size to allocate for a request of bytes, which is at most maxSize.
// It adds less than an eighth, except below minSizeClass, and never exceeds maxSize.
func roundToSizeClass(bytes, maxSize int) int {
	bytes = max(bytes, minSizeClass)
	step := 1 << (bits.Len(uint(bytes)) - 1 - sizeClassStepBits)
	return bytes + min(-bytes&(step-1), maxSize-bytes)
}

// A freeList holds idle allocations by class. The zero value is empty. It is not safe
// for concurrent use.
type freeList[T any] struct {
	classes  map[int][]freeBlock[T] // oldest first
	bytes    int
	putCount uint64
}

type freeBlock[T any] struct {
	item     T
	sequence uint64 // lower is older
}

// Bytes returns the sum of the classes of all items.
func (s *freeList[T]) Bytes() int { return s.bytes }

// Put adds an item.
func (s *freeList[T]) Put(class int, item T) {
	if s.classes == nil {
		s.classes = map[int][]freeBlock[T]{}
	}
	s.putCount++
	s.classes[class] = append(s.classes[class], freeBlock[T]{item, s.putCount})
	s.bytes += class
}

// Take removes the newest item of class that satisfies isUsable: it is the likeliest to
// be in a cache.
func (s *freeList[T]) Take(class int, isUsable func(T) bool) (item T, ok bool) {
	list := s.classes[class]
	for i, candidate := range slices.Backward(list) {
		if isUsable(candidate.item) {
			s.classes[class] = slices.Delete(list, i, i+1)
			s.bytes -= class
			return candidate.item, true
		}
	}
	return item, false
}

// Shrink removes and returns the oldest items, until at most limit bytes are left.
func (s *freeList[T]) Shrink(limit int) (removed []T) {
	for s.bytes > limit {
		oldest := 0
		for class, list := range s.classes {
			if len(list) > 0 && (oldest == 0 || list[0].sequence < s.classes[oldest][0].sequence) {
				oldest = class
			}
		}
		list := s.classes[oldest]
		removed = append(removed, list[0].item)
		clear(list[:1])
		s.classes[oldest] = list[1:]
		s.bytes -= oldest
	}
	return removed
}
