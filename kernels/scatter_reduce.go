package kernels

import "github.com/goccl/goccl/ccl"

var (
	scatterReduceTemplate = newAccumulateTemplate("scatter_reduce.cl")
	checkIndexesTemplate  = &template{files: []string{"fault.cl", "check_indexes.cl"}}
)

// ScatterReduce combines each src[i] into dst[indexes[i]] with op. The old value is the first
// operand: with Add, it adds to the sums of groups. src and indexes have the same length. dst may
// overlap them, and no array has more than 2^32 - 1 elements.
//
// On a GPU the built-in operators use atomics, so Add and Mul of floats may round differently
// on each run. A [Custom] operator, such as Custom("a + b", "0"), combines in the order of
// src and gives the same bits on every run, for the cost of a sort.
//
// ScatterReduce blocks. An index outside dst is skipped, and is an ErrArgument that names the first
// such position in indexes.
func ScatterReduce[T Number, I Integer](q *ccl.Queue, dst, src ccl.Region[T], indexes ccl.Region[I], op Op) error {
	return enqueueAndCheckIndexes("ScatterReduce", q, toSpan(dst), indexes, func(w *workspace, fault array) array {
		to, values := w.checkNumbers("dst", toSpan(dst), reads|writes), w.checkNumbers("src", toSpan(src), reads)
		bins := w.checkNumbers("indexes", toSpan(indexes), reads)
		w.requireSameLength(values, bins)
		w.requireCountable(to, values)
		w.checkOperator(op, to.element)
		hasAtomics := to.element.size == 4 || to.element.size == 8 && w.q.Device().HasExtension("cl_khr_int64_base_atomics")
		if w.path == serialPath || hasAtomics && op.isCommutative {
			f := newFormula("", bins, values)
			w.copyAliasedInputs(f, to)
			w.accumulate(spec{template: scatterReduceTemplate, op: op}, to, f, 1, fault.arg())
		} else {
			w.scatterSortedRuns(to, values, bins, op, fault)
		}
		return to
	})
}

// scatterSortedRuns sorts copies of values and indexes, and combines each run into dst.
func (w *workspace) scatterSortedRuns(dst, values, indexes array, op Op, fault array) {
	p := w.acquireProgram(newSpec(checkIndexesTemplate, "", indexes.element))
	keys := w.reserveArray(scratchKey{name: "order"}, uintType, indexes.length)
	w.launch(p, "check_indexes", p.countTiles(keys.length), keys.arg(), indexes.arg(), indexes.offset, keys.length, dst.length, fault.arg())
	values = w.copyToScratch(values, 0)
	words := values
	words.element = getUnsignedType(values.element.size)
	w.sort(records{keys, words}, ascending)
	w.scanRuns(scatteringRuns, runOutputs{values: dst}, newFormula("", keys, values), op)
}
