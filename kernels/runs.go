package kernels

import "github.com/goccl/goccl/ccl"

var runsTemplate = &template{
	writeFunctions: (*sourceBuilder).writeOperator,
	files:          []string{"inputs.cl", "group.cl", "carry.cl", "runs.cl"},
	tune: func(sh *shape, s spec) {
		if sh.path == nvidiaPath && sh.pack <= 4 {
			if sh.group, sh.rows = 128, 8; s.variant == scanningRuns && s.element.size == 4 {
				sh.group, sh.registers = 256, 80
			}
		}
		tuneGroupScan(sh, s)
		// The other variants keep a position and a value for each element in local memory.
		for s.variant != scanningRuns && sh.tileLength()*(ushortType.size+s.element.size)+sh.getScanBytes(s) > sh.getLocalCapacity() {
			sh.halveTile()
		}
	},
}

// The variants of runs.cl.
const (
	scanningRuns   = "SCANS"
	reducingRuns   = "REDUCES"
	scatteringRuns = "SCATTERS"
)

// ReduceByKey combines with op the values of each run of equal keys, and stores the run's first key
// and its total at the start of dstKeys and dstValues. It blocks, and returns the number
// of runs. Keys compare with ==; after [SortByKey], this is a group-by.
//
// keys and values have the same length, of at most 2^32 - 1. dstKeys and dstValues have the same length
// too, and may overlap the inputs but not each other. If they are too short, they get the
// first runs, and ReduceByKey returns the full number with an ErrArgument.
func ReduceByKey[K, V Number](q *ccl.Queue, dstKeys ccl.Region[K], dstValues ccl.Region[V], keys ccl.Region[K], values ccl.Region[V], op Op) (int, error) {
	return enqueueAndCount("ReduceByKey", q, func(w *workspace, count array) array {
		toKeys, to := w.checkNumbers("dstKeys", toSpan(dstKeys), writes), w.checkNumbers("dstValues", toSpan(dstValues), writes)
		w.requireSameLength(toKeys, to)
		w.requireDisjoint(toKeys, to)
		f := w.checkRuns(toSpan(keys), toSpan(values), op)
		w.copyAliasedInputs(f, toKeys, to)
		if f.length == 0 {
			w.clearBuffer(count)
		}
		w.scanRuns(reducingRuns, runOutputs{values: to.truncate(f.length), keys: toKeys, count: count}, f, op)
		return to
	})
}

// InclusiveScanByKey is [InclusiveScan] of values into dst, restarted at each run of equal keys.
// The three arrays have the same length, of at most 2^32 - 1, and may overlap. It does not block.
func InclusiveScanByKey[K, V Number](q *ccl.Queue, dst ccl.Region[V], keys ccl.Region[K], values ccl.Region[V], op Op) error {
	return scanSpansByKey("InclusiveScanByKey", q, toSpan(dst), toSpan(keys), toSpan(values), op, inclusive)
}

// ExclusiveScanByKey is [InclusiveScanByKey] without the value at each index, so each run
// starts with the identity of op. It does not block.
func ExclusiveScanByKey[K, V Number](q *ccl.Queue, dst ccl.Region[V], keys ccl.Region[K], values ccl.Region[V], op Op) error {
	return scanSpansByKey("ExclusiveScanByKey", q, toSpan(dst), toSpan(keys), toSpan(values), op, exclusive)
}

func scanSpansByKey(name string, q *ccl.Queue, dst, keySpan, valueSpan ccl.Span, op Op, kind scanKind) error {
	return enqueue(name, q, func(w *workspace) {
		to, f := w.checkNumbers("dst", dst, writes), w.checkRuns(keySpan, valueSpan, op)
		keys, values := &f.inputs[0].array, &f.inputs[1].array
		w.requireSameLength(to, *values)
		*keys = w.copyIfAliased(*keys, 0, to)
		if values.overlapsPartially(to) {
			*values = w.copyToScratch(*values, 1)
		}
		w.scanRuns(scanningRuns, runOutputs{values: to, kind: kind}, f, op)
	})
}

// checkRuns returns the inputs of runs.cl.
func (w *workspace) checkRuns(keySpan, valueSpan ccl.Span, op Op) formula {
	keys, values := w.checkNumbers("keys", keySpan, reads), w.checkNumbers("values", valueSpan, reads)
	w.requireSameLength(keys, values)
	w.requireCountable(keys)
	w.checkOperator(op, values.element)
	return newFormula("", keys, values)
}

// runOutputs are the outputs of runs.cl. A variant leaves zero those that it does not use.
type runOutputs struct {
	values, keys, count array
	kind                scanKind
}

func (w *workspace) scanRuns(variant string, dst runOutputs, f formula, op Op) {
	op.isSegmented = true
	s := spec{template: runsTemplate, variant: variant, element: dst.values.element, sum: uint2Type, op: op}
	if s.element.size == 8 {
		s.sum = ulong2Type
	}
	p := w.acquireProgram(f.buildSpec(s))
	tileCount := p.countTiles(f.length)
	launch := func(isCounting uint32, totals, carries any, epoch uint32) {
		w.launchOnInputs(p, "scan_runs", tileCount, f, dst.values.arg(), dst.values.offset, dst.keys.arg(), dst.keys.offset,
			dst.values.length, dst.kind, dst.count.arg(), isCounting, totals, carries, epoch)
	}
	carries, epoch := w.computeCarries(tileCount, s, 0, func() array {
		totals := w.reserveArray(scratchKey{name: "run totals"}, s.sum, tileCount)
		launch(1, totals.arg(), nil, 0)
		return totals
	})
	launch(0, nil, carries, epoch)
}
