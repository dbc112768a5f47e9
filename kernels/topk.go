package kernels

import (
	"math/bits"

	"github.com/goccl/goccl/ccl"
)

var topKTemplate = &template{
	files: []string{"ordinal.cl", "topk.cl"},
	tune:  func(sh *shape, _ spec) { sh.rows, sh.pack = 1, 1 },
}

// maxIgnoringNaN selects the float that SortDescending puts first.
var maxIgnoringNaN = Op{expr: "b > a || a != a ? b : a", identity: "NAN", isCommutative: true}

// TopK stores the len(values) largest elements of src in values, largest first, and their
// indexes in indexes. They are the first that [SortDescending] would give: equal elements
// are in the order of their indexes, and a NaN is below every number.
//
// values and indexes have the same length, at most that of src, which is at most 2^32 - 1. They
// may overlap src, but not each other. TopK does not block.
func TopK[T Number](q *ccl.Queue, values ccl.Region[T], indexes ccl.Region[uint32], src ccl.Region[T]) error {
	return selectFirstSorted("TopK", q, toSpan(values), toSpan(indexes), toSpan(src), descending)
}

// BottomK is [TopK] for the smallest elements of src, in the order of [Sort], where NaNs
// come first. It does not block.
func BottomK[T Number](q *ccl.Queue, values ccl.Region[T], indexes ccl.Region[uint32], src ccl.Region[T]) error {
	return selectFirstSorted("BottomK", q, toSpan(values), toSpan(indexes), toSpan(src), ascending)
}

func selectFirstSorted(name string, q *ccl.Queue, valueSpan, indexSpan, srcSpan ccl.Span, order string) error {
	return enqueue(name, q, func(w *workspace) {
		values, indexes := w.checkNumbers("values", valueSpan, writes), w.checkNumbers("indexes", indexSpan, writes)
		src := w.checkNumbers("src", srcSpan, reads)
		w.requireSameLength(values, indexes)
		w.requireDisjoint(values, indexes)
		if w.requireCountable(src); values.length > src.length {
			w.reject("values has %d elements, and src has only %d", values.length, src.length)
		}
		if k := values.length; k > 0 && w.err == nil {
			candidates := w.collectCandidates(src, k, order)
			w.sort(candidates, order)
			w.copy(values, candidates.keys.truncate(k))
			w.copy(indexes, candidates.values.truncate(k))
		}
	})
}

// collectCandidates returns elements of src that include the first k of its sorted order, with
// their indexes, which ascend.
//
// It divides src into chunks, and sorts those by their first element in that order. The first k
// chunks hold the result, since k elements precede all those of any other. So src is read once,
// whatever its values, and chunks of about sqrt(len(src)/k) elements keep both sorts short.
func (w *workspace) collectCandidates(src array, k int, order string) records {
	keysKey, indexesKey := scratchKey{name: "candidates"}, scratchKey{name: "candidate indexes"}
	chunkBits := (bits.Len(uint(src.length/k)) - 1) / 2
	if chunkBits < 2 {
		keys := w.reserveArray(keysKey, src.element, src.length)
		w.copy(keys, src)
		return records{keys, w.enumerate(indexesKey, src.length)}
	}

	op := Min
	if order == descending && src.element.isFloat() {
		op = maxIgnoringNaN
	} else if order == descending {
		op = Max
	}
	chunkCount := divideRoundingUp(src.length, 1<<chunkBits)
	chunks := w.enumerate(scratchKey{name: "order"}, chunkCount)
	extremes := w.reserveArray(scratchKey{name: "chunk extremes"}, src.element, chunkCount)
	w.reduceRows(extremes, src, 1<<chunkBits, op)
	w.sort(records{extremes, chunks}, order)
	w.sort(records{keys: chunks.truncate(k)}, ascending)

	p, length := w.acquireProgram(newSpec(topKTemplate, order, src.element)), k<<chunkBits
	candidates := records{w.reserveArray(keysKey, src.element, length), w.reserveArray(indexesKey, uintType, length)}
	w.launch(p, "gather_chunks", p.countTiles(length), candidates.keys.arg(), candidates.values.arg(), length,
		chunks.arg(), chunkBits, src.arg(), src.offset, src.length)
	return candidates
}
