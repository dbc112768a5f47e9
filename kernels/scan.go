package kernels

import "github.com/goccl/goccl/ccl"

var scanTemplate = &template{
	writeFunctions: writeExpressionAndOperator,
	files:          []string{"inputs.cl", "group.cl", "carry.cl", "store.cl", "scan.cl"},
	tune:           tuneGroupScan,
}

// InclusiveScan sets each element of dst to the reduction by op of the elements of
// src up to and including its own index: with Add, 1 2 3 gives 1 3 6. The two
// have the same length, and may be the same or overlap. Float results are the same on
// every run. InclusiveScan does not block.
func InclusiveScan[T Number](q *ccl.Queue, dst, src ccl.Region[T], op Op) error {
	return scanSpans("InclusiveScan", q, toSpan(dst), toSpan(src), op, inclusive)
}

// ExclusiveScan is [InclusiveScan] without the element at each index, so it
// starts with the identity of op: with Add, 1 2 3 gives 0 1 3. It does not block.
func ExclusiveScan[T Number](q *ccl.Queue, dst, src ccl.Region[T], op Op) error {
	return scanSpans("ExclusiveScan", q, toSpan(dst), toSpan(src), op, exclusive)
}

// A scanKind is the kernel's parameter `exclusive`.
type scanKind uint32

const (
	inclusive scanKind = iota
	exclusive
)

func scanSpans(name string, q *ccl.Queue, dst, src ccl.Span, op Op, kind scanKind) error {
	return enqueue(name, q, func(w *workspace) {
		to, from := w.checkNumbers("dst", dst, writes), w.checkNumbers("src", src, reads)
		w.requireSameLength(to, from)
		w.checkOperator(op, from.element)
		if from.overlapsPartially(to) {
			from = w.copyToScratch(from, 0)
		}
		w.scan(to, from, spec{element: from.element, op: op}, kind, 0)
	})
}

// scan enqueues a scan with the types and the operator of s. level is the depth of the recursion.
func (w *workspace) scan(dst, src array, s spec, kind scanKind, level int) {
	f := newFormula(identityExpression, src)
	p := w.acquireProgram(f.buildSpec(spec{template: scanTemplate, element: s.element, sum: s.sum, op: s.op}))
	tileCount := p.countTiles(src.length)
	carries, epoch := w.computeCarries(tileCount, s, level+1, func() array {
		// Off NVIDIA's path the two programs have one shape, and so the same tiles.
		reduction := p.spec
		reduction.template = reduceTemplate
		return w.reduceTiles(w.acquireProgram(reduction), f, level)
	})
	w.launchOnInputs(p, "scan", tileCount, f, dst.arg(), dst.offset, kind, carries, epoch)
}

// countSpec has the type and the operator of count.cl.
var countSpec = spec{element: uintType, op: Add}

// computeCarries returns the CARRY_PARAMETERS of carry.cl, for the types and the operator of s.
// Where tiles cannot wait for each other, it has their totals computed, and scans those at the given level.
func (w *workspace) computeCarries(tileCount int, s spec, level int, computeTotals func() array) (carries any, epoch uint32) {
	switch {
	case w.path == nvidiaPath:
		return w.reserveCarryTree(tileCount, s.getSumType())
	case tileCount <= 1:
		return nil, 0
	}
	totals := computeTotals()
	w.scan(totals, totals, s, exclusive, level)
	return totals.arg(), 0
}
