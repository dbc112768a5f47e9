package kernels

// Integer is any sized integer.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Float is float32 or float64.
type Float interface{ ~float32 | ~float64 }

// Number is any sized integer or float.
type Number interface{ Integer | Float }

// Op combines two values into one. The zero Op is not valid.
type Op struct {
	expr, identity string
	builtIn        string // its name in element.cl; empty for a user's
	isCommutative  bool
	isSegmented    bool // it combines the pairs of run_sum.cl
}

func newBuiltInOp(name, identity string) Op {
	return Op{expr: name + "(a, b)", identity: identity, builtIn: name, isCommutative: true}
}

// The built-in operators give the results of Go's +, *, min and max. Integers
// wrap around. Min and Max propagate NaN, and -0 is below +0. They combine vectors
// component by component. Complex numbers have only Add and Mul, and structs none.
var (
	// Add has the identity 0.
	Add = newBuiltInOp("add_values", "0")
	// Mul has the identity 1.
	Mul = newBuiltInOp("multiply_values", "T_ONE")
	// Min has the type's highest value, or +Inf, as its identity.
	Min = newBuiltInOp("select_minimum", "T_HIGHEST")
	// Max has the type's lowest value, or -Inf, as its identity.
	Max = newBuiltInOp("select_maximum", "T_LOWEST")
)

// Custom returns the operator that expr, an expression over a and b, computes. It must
// be associative, but need not be commutative: a always comes from earlier elements than b.
// identity is an expression for its two-sided identity element. If either does not
// compile, the call that uses the operator returns a BuildError.
func Custom(expr, identity string) Op { return Op{expr: expr, identity: identity} }

// maxSumSize limits the bytes of a value that an operator combines, since a work-group
// keeps two for each work-item in local memory.
const maxSumSize = 128

// checkOperator rejects an op that cannot combine values of type t.
func (w *workspace) checkOperator(op Op, t *dataType) {
	switch {
	case op == Op{}:
		w.reject("op is the zero Op; expected Add, Mul, Min, Max or Custom")
	case t.size > maxSumSize:
		w.reject("type %s has %d bytes, above the limit of %d for an operator", t.structName, t.size, maxSumSize)
	case t.structName != "" && op.builtIn != "":
		w.reject("struct %s requires a Custom operator", t.structName)
	case t.isComplex && (op == Min || op == Max):
		w.reject("complex numbers have no order for Min or Max")
	}
}
