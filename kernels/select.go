package kernels

import "github.com/goccl/goccl/ccl"

var selectTemplate = &template{
	writeFunctions: func(b *sourceBuilder, s spec) {
		// Two kernels may evaluate the condition, and must round alike.
		b.WriteString("#pragma OPENCL FP_CONTRACT OFF\n")
		b.writeExpression(s, nil)
	},
	files: []string{"inputs.cl", "count.cl", "group.cl", "carry.cl", "select.cl"},
	tune: func(sh *shape, s spec) {
		if tuneGroupScan(sh, s); sh.path == portablePath {
			sh.rows = min(sh.rows, 2)
		}
	},
}

// The variants of select.cl.
const (
	selectElements  = ""
	selectIndexes   = "STORES_INDEXES"
	selectRunStarts = "SELECTS_RUN_STARTS"
	selectBothSides = "STORES_REJECTED NO_LOOK_BACK"
)

// Filter copies to the start of dst, in order, the elements of src for which the
// expression keep is true, such as "a > 5". In it a is the element, and b, c… are
// inputs. Filter blocks, and returns the number of selected elements. The
// rest of dst is unchanged. dst may be src or another input, or overlap them.
//
// dst may be shorter than src. If it is too short, it gets the first elements,
// and Filter returns the full number with an ErrArgument. src has at most 2^32 - 1 elements.
func Filter[T Number](q *ccl.Queue, dst, src ccl.Region[T], keep string, inputs ...any) (int, error) {
	return selectFromSpan("Filter", selectElements, q, toSpan(dst), toSpan(src), keep, inputs)
}

// FilterIndexes is [Filter], but stores in dst the indexes at which expr is true.
// At least one input is an array, and all arrays have the same length. It blocks.
func FilterIndexes(q *ccl.Queue, dst ccl.Region[uint32], expr string, inputs ...any) (int, error) {
	return enqueueAndCount("FilterIndexes", q, func(w *workspace, count array) array {
		to := w.checkNumbers("dst", toSpan(dst), writes)
		f := w.bindInputs(expr, ucharType, inputs) // the result of expr is a truth value, not an index
		w.requireArray(f)
		return w.selectInto(to, count, selectIndexes, f)
	})
}

// Unique copies to the start of dst the first element of each run of equal elements
// of src, as slices.Compact does: -0 equals +0, and a NaN equals nothing. It blocks, and
// returns their number. The rules for dst and the limit are those of [Filter].
func Unique[T Number](q *ccl.Queue, dst, src ccl.Region[T]) (int, error) {
	return selectFromSpan("Unique", selectRunStarts, q, toSpan(dst), toSpan(src), identityExpression, nil)
}

// Partition copies to dst the elements of src for which expr is true, and then the others.
// Both groups keep their order. It blocks, and returns the length of the first. dst is as
// long as src, and may overlap any input. The expression and the limit are those of [Filter].
func Partition[T Number](q *ccl.Queue, dst, src ccl.Region[T], expr string, inputs ...any) (int, error) {
	return selectFromSpan("Partition", selectBothSides, q, toSpan(dst), toSpan(src), expr, inputs)
}

func selectFromSpan(name, variant string, q *ccl.Queue, dst, src ccl.Span, expr string, inputs []any) (int, error) {
	return enqueueAndCount(name, q, func(w *workspace, count array) array {
		to, from := w.checkNumbers("dst", dst, writes), w.checkNumbers("src", src, reads)
		if w.requireCountable(from); variant == selectBothSides {
			w.requireSameLength(to, from)
		}
		return w.selectInto(to, count, variant, w.bindInputs(expr, to.element, append([]any{src}, inputs...)))
	})
}

// selectInto enqueues a selection, and returns the part of dst that it may write.
func (w *workspace) selectInto(dst, count array, variant string, f formula) array {
	w.requireCountable(array{name: "each input array", length: f.length})
	dst = dst.truncate(f.length)
	w.copyAliasedInputs(f, dst)
	p := w.acquireProgram(f.buildSpec(spec{template: selectTemplate, variant: variant, element: dst.element}))
	if f.length == 0 {
		w.clearBuffer(count)
	}
	tileCount := p.countTiles(f.length)
	countSelected := func() array {
		counts := w.reserveArray(scratchKey{name: "counts"}, uintType, tileCount+1)
		w.launchOnInputs(p, "count_selected", tileCount, f, counts.arg())
		return counts
	}
	var carries any
	var epoch uint32
	if variant == selectBothSides && tileCount > 0 { // every tile needs the total
		counts := countSelected()
		w.scan(counts, counts, countSpec, exclusive, 0)
		carries = counts.arg()
	} else {
		carries, epoch = w.computeCarries(tileCount, countSpec, 0, countSelected)
	}
	w.launchOnInputs(p, "store_selected", tileCount, f, dst.arg(), dst.offset, dst.length, count.arg(), carries, epoch)
	return dst
}
