package kernels

import (
	"cmp"
	"slices"
)

// A template is the source of one algorithm's programs, over the shared building blocks:
//
//	tile.cl     the division of work, and tile loads and stores
//	inputs.cl   the inputs of an expression
//	group.cl    scans across a work-group
//	carry.cl    the sum of the earlier tiles
//	ordinal.cl  the order of numbers
//	fault.cl    reports of indexes out of range
//
// Each algorithm declares its template beside its host code.
type template struct {
	// writeFunctions, if set, writes what a spec's expression and operator become.
	writeFunctions func(b *sourceBuilder, s spec)
	// files follow those functions and tile.cl.
	files []string
	// tune, if set, adjusts the default shape on the paths that have work-groups.
	tune func(sh *shape, s spec)
	// minGroup, if set, is the least work-group size of those paths. Otherwise that is warpSize.
	minGroup int
}

// A spec is all that a program's text depends on, besides the device.
type spec struct {
	template *template
	variant  string    // macros for the template, such as "DESCENDING WORD_COUNT=3"
	element  *dataType // T
	sum      *dataType // what op combines and expr yields, if that is not T
	inputs   [maxInputs]inputType
	expr     string // over the inputs
	op       Op
}

// An inputType describes an input of a kernel. It is zero where there is none.
type inputType struct {
	element           *dataType
	kind              inputKind
	isComparedAsFloat bool // a double that is converted to float inside a comparison
}

// newSpec returns the spec of a program that has no expression, and reads arrays of these types.
// A nil type stands for an absent array.
func newSpec(t *template, variant string, element *dataType, arrayTypes ...*dataType) spec {
	s := spec{template: t, variant: variant, element: element}
	for i, arrayType := range arrayTypes {
		if arrayType != nil {
			s.inputs[i] = inputType{element: arrayType, kind: arrayInput}
		}
	}
	return s
}

func (s spec) getSumType() *dataType { return cmp.Or(s.sum, s.element) }

// listTypes returns T, the sum's type and those of the inputs, each once.
func (s spec) listTypes() []*dataType {
	types := []*dataType{s.element, s.getSumType()}
	for _, in := range s.inputs {
		if in.element != nil && !slices.Contains(types, in.element) {
			types = append(types, in.element)
		}
	}
	return slices.Compact(types)
}

// listArrayTypes returns the element type of each input array.
func (s spec) listArrayTypes() (types []*dataType) {
	for _, in := range s.inputs {
		if in.kind == arrayInput {
			types = append(types, in.element)
		}
	}
	return types
}

// getWidestSize returns the size of the largest elements that the program loads or stores.
func (s spec) getWidestSize() int {
	size := s.element.size
	for _, t := range s.listArrayTypes() {
		size = max(size, t.size)
	}
	return size
}
