package kernels

import (
	"slices"

	"github.com/goccl/goccl/ccl"
)

var mapTemplate = &template{
	writeFunctions: func(b *sourceBuilder, s spec) { b.writeExpression(s, s.element) },
	files:          []string{"inputs.cl", "store.cl", "map.cl"},
	tune:           func(sh *shape, _ spec) { sh.rows = min(sh.rows, 2) },
}

// Map sets each element of dst to the value of expr on inputs, such as "a*b + c",
// converted to T, which is a number, a vector, a complex number or a struct. The arrays
// among the inputs are as long as dst, and may be of other types. They may be dst itself,
// or overlap it. Map does not block.
func Map[T any](q *ccl.Queue, dst ccl.Region[T], expr string, inputs ...any) error {
	return enqueue("Map", q, func(w *workspace) {
		to := w.checkElements("dst", toSpan(dst), writes)
		f := w.bindInputs(expr, to.element, inputs)
		if f.length >= 0 && f.length != to.length {
			w.reject("dst has %d elements, and the inputs have %d", to.length, f.length)
		}
		f.length = to.length
		for i, in := range f.inputs {
			if to.overlapsPartially(in.array) || in.kind == scalarInput && to.overlaps(in.array) {
				f.inputs[i].array = w.copyToScratch(in.array, i)
			}
		}
		w.evaluate(to, f)
	})
}

func (w *workspace) evaluate(dst array, f formula) {
	p := w.acquireProgram(f.buildSpec(spec{template: mapTemplate, element: dst.element}))
	w.launchOnInputs(p, "map", p.countTiles(f.length), f, dst.arg(), dst.offset)
}

// copy moves the bits of src to dst, which has the same length and element type.
func (w *workspace) copy(dst, src array) {
	if dst.element.isNumber() { // types of one size share a program
		dst.element = getUnsignedType(dst.element.size)
		src.element = dst.element
	}
	w.evaluate(dst, newFormula(identityExpression, src))
}

// copyToScratch returns a copy of the call's input with that index, which is about to be overwritten.
func (w *workspace) copyToScratch(src array, index int) array {
	dst := w.reserveArray(scratchKey{"input", index}, src.element, src.length)
	w.copy(dst, src)
	return dst
}

// copyIfAliased returns src, the call's input with that index, or a copy if an output overlaps it.
func (w *workspace) copyIfAliased(src array, index int, outputs ...array) array {
	if slices.ContainsFunc(outputs, src.overlaps) {
		return w.copyToScratch(src, index)
	}
	return src
}

// copyAliasedInputs applies copyIfAliased to each input of f.
func (w *workspace) copyAliasedInputs(f formula, outputs ...array) {
	for i, in := range f.inputs {
		f.inputs[i].array = w.copyIfAliased(in.array, i, outputs...)
	}
}
