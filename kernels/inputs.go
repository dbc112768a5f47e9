package kernels

import (
	"reflect"

	"github.com/goccl/goccl/ccl"
)

// An Input is an input of an expression that is neither an array nor a Go value. [Scalar] makes one.
type Input struct{ span ccl.Span }

// Scalar returns an input that has the value of the first element of src at every index.
// The device reads it when the expression runs, so the result of [ReduceInto] or
// [MapReduceInto] can be used without blocking. An empty src is an ErrArgument of the call that uses it.
func Scalar[T Number](src ccl.Region[T]) Input { return Input{toSpan(src)} }

// maxInputs is the number of letters before i, the index.
const maxInputs = 8

// identityExpression is the expression whose value is its first input.
const identityExpression = "a"

// A formula is an expression with its inputs.
type formula struct {
	expr   string
	length int // of each array among the inputs
	inputs []input
}

type inputKind uint8

const (
	arrayInput  inputKind = iota + 1
	valueInput            // a Go value, passed as a kernel argument
	scalarInput           // one element in device memory
)

// An input is an array or, if it is a valueInput, a value of the array's element type.
type input struct {
	array
	kind              inputKind
	value             any
	isComparedAsFloat bool
}

// newFormula returns the formula of expr over arrays of the same length.
func newFormula(expr string, arrays ...array) formula {
	f := formula{expr, arrays[0].length, make([]input, len(arrays))}
	for i, a := range arrays {
		f.inputs[i] = input{array: a, kind: arrayInput}
	}
	return f
}

// buildSpec returns s with the formula's expression and input types.
func (f formula) buildSpec(s spec) spec {
	s.expr, s.inputs = f.expr, [maxInputs]inputType{}
	for i, in := range f.inputs {
		s.inputs[i] = inputType{in.element, in.kind, in.isComparedAsFloat}
	}
	return s
}

// launchOnInputs is launch for a kernel whose parameters are leading, n and INPUT_PARAMETERS.
func (w *workspace) launchOnInputs(p *program, kernel string, groupCount int, f formula, leading ...any) {
	args := append(append(w.args[:0], leading...), f.length)
	for i := range f.inputs {
		if in := &f.inputs[i]; in.kind == valueInput {
			args = append(args, in.value)
		} else {
			args = append(args, in.arg(), in.offset)
		}
	}
	w.launch(p, kernel, groupCount, args...)
	clear(args)
	w.args = args
}

// bindInputs checks a user's inputs, once in a call. Without an array among them, the length is -1.
func (w *workspace) bindInputs(expr string, result *dataType, values []any) formula {
	if len(values) > maxInputs {
		w.reject("got %d inputs; the limit is %d, a to h", len(values), maxInputs)
		return formula{}
	}
	f := formula{expr, -1, w.inputs[:len(values)]}
	for i, value := range values {
		in := w.checkInput(inputNames[i], value)
		if f.inputs[i] = in; in.kind != arrayInput {
			continue
		}
		if f.length >= 0 && in.length != f.length {
			w.reject("%s has %d elements, and the inputs before it have %d", in.name, in.length, f.length)
		}
		f.length = in.length
	}
	narrowNumbers(f.inputs, result, w.hasDoubles)
	return f
}

// requireArray rejects a formula that has no length of its own.
func (w *workspace) requireArray(f formula) {
	if f.length < 0 {
		w.reject("none of the %d inputs is a buffer or a view, so there is no length", len(f.inputs))
	}
}

var inputNames = [maxInputs]string{"input a", "input b", "input c", "input d", "input e", "input f", "input g", "input h"}

func (w *workspace) checkInput(name string, value any) input {
	switch value := value.(type) {
	case ccl.Span:
		return input{array: w.checkElements(name, value, reads), kind: arrayInput}
	case Input:
		a := w.checkNumbers(name, value.span, reads)
		if a.length == 0 {
			w.reject("%s is the Scalar of an empty array", name)
		}
		return input{array: a.truncate(1), kind: scalarInput}
	}
	in := input{array: array{element: ucharType}, kind: valueInput, value: value}
	if t := reflect.TypeOf(value); t == nil || t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		w.reject("%s is %T; expected a buffer, a view, a Scalar or a value", name, value)
	} else {
		in.element = w.checkType(name, t)
	}
	return in
}

// checkType returns the form of t, the type of the argument called name or of its elements.
func (w *workspace) checkType(name string, t reflect.Type) *dataType {
	described, err := lookupDataType(t)
	if err != nil {
		w.reject("%s: %v", name, err)
		return ucharType
	}
	return described
}
