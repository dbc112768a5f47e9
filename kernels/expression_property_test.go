package kernels_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

// An operation is an expression over x, y and z, and its reference.
type operation struct {
	xType, yType numberType // z has yType
	expr         string
	resultType   numberType // holds the value of expr exactly
	compute      func(x, y, z *big.Float) *big.Float
}

// formatFromBits returns the expression that reinterprets a ulong as the type.
func (n numberType) formatFromBits(bits string) string {
	switch n.name {
	case "float":
		return "as_float((uint)" + bits + ")"
	case "double":
		return "as_double(" + bits + ")"
	}
	return "(" + n.name + ")" + bits
}

// checkOperations evaluates all operations in one program, in which input d selects the operation.
func checkOperations(t *testing.T, q *ccl.Queue, operations []operation) {
	sampleCount := cltest.Size(12, 300, 3000)
	r := rand.New(rand.NewPCG(1, 2))
	var cases strings.Builder
	var xs, ys, zs, selectors []uint64
	for index, o := range operations {
		if index%64 == 63 { // llvmpipe nests a switch's cases, and executes at most 80 levels
			cases.WriteString("} switch (d) {\n")
		}
		toBits := map[string]string{"float": "as_uint", "double": "as_ulong"}[o.resultType.name]
		fmt.Fprintf(&cases, "case %d: { %s x = %s; %s y = %s, z = %s; bits = %s(%s); break; }\n", index,
			o.xType.name, o.xType.formatFromBits("a"), o.yType.name, o.yType.formatFromBits("b"), o.yType.formatFromBits("c"), toBits, o.expr)
		xs = append(xs, o.xType.drawBits(r, sampleCount)...)
		ys = append(ys, o.yType.drawBits(r, sampleCount)...)
		zs = append(zs, o.yType.drawBits(r, sampleCount)...)
		selectors = append(selectors, cltest.Make(sampleCount, func(int) uint64 { return uint64(index) })...)
	}
	actual := ulongType.runMap(t, q, len(xs), "({ ulong bits = 0; switch (d) {\n"+cases.String()+"} bits; })",
		upload(t, q, xs), upload(t, q, ys), upload(t, q, zs), upload(t, q, selectors))

	for i, bits := range actual {
		o := operations[selectors[i]]
		x, y, z := o.xType.decode(xs[i]), o.yType.decode(ys[i]), o.yType.decode(zs[i])
		if expected, actual := formatExact(o.compute(x, y, z)), formatExact(o.resultType.decode(bits)); expected != actual {
			t.Fatalf("%s with %s x = %v, %s y = %v, z = %v: expected %s, actual %s", o.expr, o.xType.name, x, o.yType.name, y, z, expected, actual)
		}
	}
}

// findFloatType returns the type to which C converts the operands, if either is a float.
func findFloatType(x, y numberType) (common numberType, found bool) {
	if x.name == "double" || !y.isFloat {
		return x, x.isFloat
	}
	return y, true
}

func forEachTypePair(q *ccl.Queue, visit func(x, y numberType)) {
	for _, x := range listNumberTypes(q) {
		for _, y := range listNumberTypes(q) {
			visit(x, y)
		}
	}
}

// packBooleans returns the number whose bit i is flags[i].
func packBooleans(flags ...bool) *big.Float {
	var bits int64
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	return toExact(bits)
}

func TestComparisonsAgreeWithGoForAllTypePairs(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	var operations []operation
	forEachTypePair(q, func(xType, yType numberType) {
		const expr = "(x < y) | (x <= y) << 1 | (x == y) << 2 | (x != y) << 3 | (x >= y) << 4 | (x > y) << 5"
		operations = append(operations, operation{xType, yType, expr, intType, func(x, y, _ *big.Float) *big.Float {
			if common, found := findFloatType(xType, yType); found {
				x, y = common.convert(x), common.convert(y)
			}
			if x == nil || y == nil {
				return packBooleans(false, false, false, true)
			}
			order := x.Cmp(y)
			return packBooleans(order < 0, order <= 0, order == 0, order != 0, order >= 0, order > 0)
		}})
	})
	checkOperations(t, q, operations)
}

func TestMinMaxAndClampAgreeWithGoForAllTypePairs(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	selections := []operation{
		{expr: "min(x, y)", compute: func(x, y, _ *big.Float) *big.Float { return computeMin(x, y) }},
		{expr: "max(x, y)", compute: func(x, y, _ *big.Float) *big.Float { return computeMax(x, y) }},
		{expr: "clamp(x, y, z)", compute: computeClamp},
	}
	var operations []operation
	forEachTypePair(q, func(xType, yType numberType) {
		for _, s := range selections {
			if common, found := findFloatType(xType, yType); found {
				operations = append(operations, operation{xType, yType, s.expr, common, func(x, y, z *big.Float) *big.Float {
					return common.convert(s.compute(x, y, z))
				}})
				continue
			}
			// The bits of -1 and ULONG_MAX are equal, so a second operation checks the sign.
			operations = append(operations,
				operation{xType, yType, s.expr, longType, func(x, y, z *big.Float) *big.Float {
					if value := s.compute(x, y, z); value.Sign() > 0 {
						return longType.decode(ulongType.encode(value))
					}
					return s.compute(x, y, z)
				}},
				operation{xType, yType, s.expr + " < 0", intType, func(x, y, z *big.Float) *big.Float {
					return packBooleans(s.compute(x, y, z).Sign() < 0)
				}})
		}
	})
	checkOperations(t, q, operations)
}

func TestCastsOfFloatsSaturateForAllTypePairs(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	var operations []operation
	forEachTypePair(q, func(from, to numberType) {
		if from.isFloat && !to.isFloat {
			operations = append(operations, operation{from, from, "(" + to.name + ")x", to, func(x, _, _ *big.Float) *big.Float { return to.convert(x) }})
		}
	})
	checkOperations(t, q, operations)
}

// checkMap compares Map with compute, whose value is converted to resultType. The
// length leaves a remainder after the vectorized blocks and the whole packs.
func checkMap(t *testing.T, q *ccl.Queue, resultType numberType, expr string, inputTypes []numberType, compute func(in []*big.Float) *big.Float) {
	length := cltest.Size(64, 4096, 65536) + 63
	r := rand.New(rand.NewPCG(3, 4))
	var inputs []any
	var inputBits [][]uint64
	for _, inputType := range inputTypes {
		bits := inputType.drawBits(r, length)
		inputs, inputBits = append(inputs, inputType.upload(t, q, bits)), append(inputBits, bits)
	}
	for i, bits := range resultType.runMap(t, q, length, expr, inputs...) {
		in := cltest.Make(len(inputs), func(k int) *big.Float { return inputTypes[k].decode(inputBits[k][i]) })
		require.Equal(t, formatExact(resultType.convert(compute(in))), formatExact(resultType.decode(bits)),
			"%s into %s, element %d with inputs %v", expr, resultType.name, i, in)
	}
}

// listResultTypes returns usual: only its first in a small run, and all types in the full run. Each costs a build on each path.
func listResultTypes(q *ccl.Queue, defaults ...numberType) []numberType {
	return cltest.Size(defaults[:1], defaults, listNumberTypes(q))
}

func getWidestFloatType(q *ccl.Queue) numberType {
	types := listNumberTypes(q)
	return types[len(types)-1]
}

func TestFloatResultsSaturate(t *testing.T) {
	onEachPath(t, func(t *testing.T, q *ccl.Queue) {
		for _, resultType := range listResultTypes(q, ucharType, intType) {
			checkMap(t, q, resultType, "a", []numberType{floatType}, func(in []*big.Float) *big.Float { return in[0] })
		}
	})
}

func TestSelectionThatIsTheResultKeepsEveryDigit(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	inputTypes := []numberType{longType, floatType, charType, intType, ulongType, getWidestFloatType(q), uintType}
	for _, resultType := range listResultTypes(q, uintType, longType, floatType) {
		checkMap(t, q, resultType, "(clamp(max(a, b), min(c, d), max(min(e, f), (g))))", inputTypes, func(in []*big.Float) *big.Float {
			return computeClamp(computeMax(in[0], in[1]), computeMin(in[2], in[3]), computeMax(computeMin(in[4], in[5]), in[6]))
		})
	}
}

// A compiler optimizes a selection with constant arguments differently.
func TestSelectionWithConstantsAgreesWithGo(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	zero, one := toExact(0.0), toExact(1.0)
	checkMap(t, q, floatType, "max(min(a, 0), clamp(b, -1, 1))", []numberType{floatType, floatType}, func(in []*big.Float) *big.Float {
		return computeMax(computeMin(in[0], zero), computeClamp(in[1], toExact(-1.0), one))
	})
}
