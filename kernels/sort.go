package kernels

import "github.com/goccl/goccl/ccl"

// The variants of ordinal.cl.
const (
	ascending  = ""
	descending = "DESCENDING"
)

// Sort puts keys in ascending order, which for floats is that of slices.Sort:
// NaNs come first, and -0 equals +0. Equal keys keep their order, and every key
// keeps its bits. There are at most 2^32 - 1 keys. Sort does not block.
func Sort[K Number](q *ccl.Queue, keys ccl.Region[K]) error {
	return sortKeys("Sort", q, toSpan(keys), ascending)
}

// SortDescending is [Sort] with the opposite comparison: NaNs come last, and equal keys
// still keep their order. It does not block.
func SortDescending[K Number](q *ccl.Queue, keys ccl.Region[K]) error {
	return sortKeys("SortDescending", q, toSpan(keys), descending)
}

// SortByKey is [Sort], and applies the permutation of keys to values too. values is of any type
// that a buffer can hold, is as long as keys, and does not overlap it. SortByKey does not block.
func SortByKey[K Number, V any](q *ccl.Queue, keys ccl.Region[K], values ccl.Region[V]) error {
	return sortPairs("SortByKey", q, toSpan(keys), toSpan(values), ascending)
}

// SortByKeyDescending is [SortByKey] in the order of [SortDescending]. It does not block.
func SortByKeyDescending[K Number, V any](q *ccl.Queue, keys ccl.Region[K], values ccl.Region[V]) error {
	return sortPairs("SortByKeyDescending", q, toSpan(keys), toSpan(values), descending)
}

func sortKeys(name string, q *ccl.Queue, keySpan ccl.Span, order string) error {
	return enqueue(name, q, func(w *workspace) {
		keys := w.checkNumbers("keys", keySpan, reads|writes)
		w.requireCountable(keys)
		w.sort(records{keys: keys}, order)
	})
}

func sortPairs(name string, q *ccl.Queue, keySpan, valueSpan ccl.Span, order string) error {
	return enqueue(name, q, func(w *workspace) {
		keys, values := w.checkNumbers("keys", keySpan, reads|writes), w.checkWords("values", valueSpan, reads|writes)
		w.requireCountable(keys)
		w.requireSameLength(keys, values.getElements())
		w.requireDisjoint(keys, values.array)
		if values.wordsPerElement == 1 {
			w.sort(records{keys, values.array}, order)
		} else {
			w.sortIndirectly(values, func(indexes array) { w.sort(records{keys, indexes}, order) })
		}
	})
}

// sortIndirectly has sortIndexes reorder the indexes of values, which then move once.
func (w *workspace) sortIndirectly(values wordArray, sortIndexes func(indexes array)) {
	// All that can fail comes first, so that keys and values stay consistent.
	p := w.acquirePermutation(gathering, values, uintType)
	indexes := w.enumerate(scratchKey{name: "order"}, values.elementCount)
	unsorted := values
	unsorted.array = w.copyToScratch(values.array, 0)
	sortIndexes(indexes)
	w.permute(p, values, unsorted, indexes, array{})
}

// enumerate returns the numbers from 0 to length-1, in scratch memory.
func (w *workspace) enumerate(key scratchKey, length int) array {
	indexes := w.reserveArray(key, uintType, length)
	w.evaluate(indexes, formula{expr: "i", length: length})
	return indexes
}
