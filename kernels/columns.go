package kernels

import "github.com/goccl/goccl/ccl"

var columnsTemplate = &template{
	writeFunctions: func(b *sourceBuilder, s spec) {
		b.writeOperator(s)
		b.define("CHAIN", columnChain)
	},
	files: []string{"range.cl", "columns.cl"},
}

// columnChain is how many rows each level of ReduceColumns combines into one.
const columnChain = 64

// ReduceColumns sets dst[c] to the reduction by op of column c of src, a row-major matrix with
// len(dst) columns. The other rules are those of [ReduceRows], and it does not block.
func ReduceColumns[T Number](q *ccl.Queue, dst, src ccl.Region[T], op Op) error {
	return enqueue("ReduceColumns", q, func(w *workspace) {
		to, from, rowCount := w.checkMatrix(toSpan(dst), toSpan(src), op)
		p := w.acquireProgram(spec{template: columnsTemplate, element: to.element, op: op})
		outputsPerGroup := p.group
		if p.path == serialPath {
			outputsPerGroup = divideRoundingUp(p.tileLength(), columnChain)
		}
		for level, isLast := 0, false; !isLast; level++ {
			rowCount = divideRoundingUp(rowCount, columnChain)
			output := to
			if isLast = rowCount <= 1; !isLast {
				output = w.reserveArray(scratchKey{"totals", level}, to.element, rowCount*to.length)
			}
			w.launch(p, "reduce_columns", divideRoundingUp(output.length, outputsPerGroup),
				output.arg(), output.offset, output.length, outputsPerGroup, from.arg(), from.offset, from.length, to.length)
			from = output
		}
	})
}
