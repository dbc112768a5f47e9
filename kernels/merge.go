package kernels

import "github.com/goccl/goccl/ccl"

var mergeTemplate = &template{
	files: []string{"ordinal.cl", "merge_order.cl", "merge.cl"},
	tune:  func(sh *shape, s spec) { tuneMerge(sh, s.element.size) },
}

// tuneMerge gives each work-item an odd number of items, so that neighbors use different memory banks.
func tuneMerge(sh *shape, itemSize int) {
	bytesPerItem := 32
	if sh.path == nvidiaPath {
		bytesPerItem = 68
	}
	sh.rows, sh.pack = (bytesPerItem/max(itemSize, 4)-1)|1, 1
}

// Merge sets dst to the elements of first and second, which are in the order of [Sort], in that
// order. Of equal elements, those of first come first. If an input is in another order, dst gets
// unspecified elements of the inputs. len(dst) is len(first)+len(second), and at most 2^32 - 1.
// dst may overlap the others. Merge does not block.
func Merge[T Number](q *ccl.Queue, dst, first, second ccl.Region[T]) error {
	return enqueue("Merge", q, func(w *workspace) {
		to := w.checkNumbers("dst", toSpan(dst), writes)
		m := merge{first: w.checkNumbers("first", toSpan(first), reads), second: w.checkNumbers("second", toSpan(second), reads)}
		if to.length != m.first.length+m.second.length {
			w.reject("dst has %d elements, and first and second have %d", to.length, m.first.length+m.second.length)
		}
		w.requireCountable(to)
		p := w.acquireProgram(newSpec(mergeTemplate, "COMPARES_NUMBERS", to.element))
		m.first, m.second = w.copyIfAliased(m.first, 0, to), w.copyIfAliased(m.second, 1, to)
		w.merge(p, to, m)
	})
}

// A merge has the MERGE_PARAMETERS of merge.cl.
type merge struct {
	first, second array
	runLength     int
	records       array // what the items index, if they are indexes
}

func (m merge) buildArgs(leading ...any) []any {
	return append(leading, m.first.arg(), m.first.offset, m.first.length, m.second.arg(), m.second.offset, m.second.length,
		m.runLength, m.records.arg(), m.records.offset)
}

func (w *workspace) merge(p *program, dst array, m merge) {
	tileCount := p.countTiles(dst.length)
	var splits array
	if p.path != serialPath && tileCount > 1 {
		splits = w.reserveArray(scratchKey{name: "splits"}, uintType, tileCount)
		w.launch(p, "find_splits", divideRoundingUp(tileCount, p.group), m.buildArgs(splits.arg(), tileCount)...)
	}
	w.launch(p, "merge_tiles", tileCount, m.buildArgs(dst.arg(), dst.offset, splits.arg())...)
}
