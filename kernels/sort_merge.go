package kernels

import (
	"fmt"
	"math/bits"

	"github.com/goccl/goccl/ccl"
)

var mergeSortTemplate = &template{
	writeFunctions: func(b *sourceBuilder, s spec) {
		declarator := fmt.Sprintf("evaluate(const %s a, const %[1]s b)", s.element.name)
		b.writeFunction(declarator, "comparison", s.expr, translator{element: s.element})
	},
	files: []string{"merge_order.cl", "merge.cl", "sort_merge.cl"},
	tune: func(sh *shape, s spec) {
		if s.variant == sortingIndexes {
			tuneMerge(sh, uintType.size)
		} else {
			tuneMerge(sh, s.element.size)
		}
		if sh.path == nvidiaPath {
			sh.group = 512 // saves a pass
			if s.element.size <= 4 {
				sh.registers = 40 // three groups for each compute unit
			}
		}
	},
}

// sortingIndexes is the variant of merge_order.cl for elements of more than maxItemSize bytes.
const (
	sortingIndexes = "SORTS_INDEXES"
	maxItemSize    = 32
)

// SortFunc sorts data by less, an expression that is true if element a must precede element b,
// such as "a.depth < b.depth". The sort is stable. T is a number, a vector, a complex number or a
// struct, and there are at most 2^32 - 1 elements. SortFunc does not block.
//
// less must be a strict weak ordering, which < is not among floats that include NaN. Otherwise
// data may end with some elements repeated and others lost. For a numeric key, [SortByKey] is faster.
func SortFunc[T any](q *ccl.Queue, data ccl.Region[T], less string) error {
	return enqueue("SortFunc", q, func(w *workspace) {
		records := w.checkElements("data", toSpan(data), reads|writes)
		w.requireCountable(records)
		s := spec{template: mergeSortTemplate, element: records.element, expr: less}
		if records.element.size <= maxItemSize {
			w.sortByMerging(w.acquireProgram(s), records, array{})
			return
		}
		s.variant = sortingIndexes
		p := w.acquireProgram(s)
		w.sortIndirectly(w.checkWords("data", records.span, reads|writes), func(indexes array) { w.sortByMerging(p, indexes, records) })
	})
}

// sortByMerging sorts each tile, and then doubles the length of the sorted runs in each pass,
// to scratch memory and back alternately.
func (w *workspace) sortByMerging(p *program, items, records array) {
	if items.length < 2 {
		return
	}
	tileCount := p.countTiles(items.length)
	passCount := bits.Len(uint(tileCount - 1))
	src, dst := items, w.reserveArray(scratchKey{name: "keys"}, items.element, items.length)
	w.launch(p, "sort_tiles", tileCount, items.arg(), items.offset, dst.arg(), passCount%2, items.length, records.arg(), records.offset)
	if passCount%2 == 1 {
		src, dst = dst, src
	}
	for pass := range passCount {
		w.merge(p, dst, merge{src, src, p.tileLength() << pass, records})
		src, dst = dst, src
	}
}
