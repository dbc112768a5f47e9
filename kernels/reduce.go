package kernels

import (
	"reflect"

	"github.com/goccl/goccl/ccl"
)

var reduceTemplate = &template{
	writeFunctions: writeExpressionAndOperator,
	files:          []string{"inputs.cl", "group.cl", "carry.cl", "reduce.cl"},
	tune:           tuneGroupScan,
}

// Reduce combines the elements of src with op, in order, and blocks until it has the result.
// For an empty src that is the identity of op. T is a number, a vector, a complex
// number, or a struct of at most 128 bytes.
//
// Floats are combined as a tree, whose shape depends only on the length and the
// device. So a sum is about as accurate as a pairwise one, and the same on every run.
func Reduce[T any](q *ccl.Queue, src ccl.Region[T], op Op) (T, error) {
	return enqueueAndRead[T]("Reduce", q, func(w *workspace, result array) {
		from := w.checkElements("src", toSpan(src), reads)
		result.element = from.element
		w.reduceWith(result, newFormula(identityExpression, from), op)
	})
}

// ReduceInto is [Reduce], but stores the result in dst[0], which must exist. It does not block.
func ReduceInto[T any](q *ccl.Queue, dst, src ccl.Region[T], op Op) error {
	return enqueue("ReduceInto", q, func(w *workspace) {
		to, from := w.checkElements("dst", toSpan(dst), writes), w.checkElements("src", toSpan(src), reads)
		w.reduceWith(to, newFormula(identityExpression, from), op)
	})
}

// MapReduce is [Reduce] over the values of the expression expr on inputs, which are converted to
// T and never stored. At least one input is an array, and all arrays have the same length. It blocks.
func MapReduce[T any](q *ccl.Queue, expr string, op Op, inputs ...any) (T, error) {
	return enqueueAndRead[T]("MapReduce", q, func(w *workspace, result array) {
		result.element = w.checkType("the result", reflect.TypeFor[T]())
		w.reduceWith(result, w.bindInputs(expr, result.element, inputs), op)
	})
}

// MapReduceInto is [MapReduce], but stores the result in dst[0], where
// [Scalar] can read it. It does not block.
func MapReduceInto[T any](q *ccl.Queue, dst ccl.Region[T], expr string, op Op, inputs ...any) error {
	return enqueue("MapReduceInto", q, func(w *workspace) {
		to := w.checkElements("dst", toSpan(dst), writes)
		w.reduceWith(to, w.bindInputs(expr, to.element, inputs), op)
	})
}

// reduceWith checks a user's reduction, and enqueues it.
func (w *workspace) reduceWith(dst array, f formula, op Op) {
	if dst.length == 0 {
		w.reject("dst is empty; expected at least 1 element")
	}
	w.requireArray(f)
	w.checkOperator(op, dst.element)
	w.reduce(dst, spec{template: reduceTemplate, element: dst.element, op: op}, f, 0)
}

// reduce sets dst[0] with the template, types and operator of s. level is the depth of the recursion.
func (w *workspace) reduce(dst array, s spec, f formula, level int) {
	p := w.acquireProgram(f.buildSpec(s))
	switch tileCount := max(1, p.countTiles(f.length)); {
	case w.path == nvidiaPath:
		tileStatus, epoch := w.reserveCarryTree(tileCount, s.getSumType())
		w.launchOnInputs(p, "reduce", tileCount, f, dst.arg(), dst.offset, tileStatus, epoch)
	case tileCount == 1:
		w.launchOnInputs(p, "reduce", 1, f, dst.arg(), dst.offset)
	default:
		w.reduce(dst, s, newFormula(identityExpression, w.reduceTiles(p, f, level)), level+1)
	}
}

// reduceTiles reduces each tile by itself. NVIDIA's path has no need to.
func (w *workspace) reduceTiles(p *program, f formula, level int) array {
	totals := w.reserveArray(scratchKey{"totals", level}, p.getSumType(), p.countTiles(f.length))
	w.launchOnInputs(p, "reduce", totals.length, f, totals.arg(), 0)
	return totals
}
