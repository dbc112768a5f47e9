package kernels

import (
	"math"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/memview"
)

var extremumTemplate = &template{
	writeFunctions: func(b *sourceBuilder, s spec) {
		b.include("extremum.cl")
		writeExpressionAndOperator(b, s)
	},
	files: reduceTemplate.files,
	tune:  tuneGroupScan,
}

var selectCandidate = Op{expr: "select_candidate(a, b)", identity: "ULONG_MAX", isCommutative: true}

// ArgMin returns the least element of src, and the first index that has it. As for [Min],
// a NaN is selected before any number, and -0 is below +0. An empty src gives -1 and a zero value. src has at most
// 2^32 - 1 elements. ArgMin blocks.
func ArgMin[T Number](q *ccl.Queue, src ccl.Region[T]) (index int, value T, err error) {
	return findExtremum("ArgMin", q, src, 0)
}

// ArgMax is [ArgMin] for the greatest element of src, or the first NaN. It blocks.
func ArgMax[T Number](q *ccl.Queue, src ccl.Region[T]) (index int, value T, err error) {
	return findExtremum("ArgMax", q, src, math.MaxUint64)
}

func findExtremum[T Number](name string, q *ccl.Queue, src ccl.Region[T], flip uint64) (index int, value T, err error) {
	var from array
	candidate, err := enqueueAndRead[[2]uint64](name, q, func(w *workspace, result array) {
		from = w.checkNumbers("src", toSpan(src), reads)
		w.requireCountable(from)
		s := spec{template: extremumTemplate, element: from.element, sum: ulongType, op: selectCandidate}
		if from.element.size == 8 {
			s.sum = ulong2Type
		}
		f := newFormula("make_candidate(a, b, i)", from)
		f.inputs = append(f.inputs, input{array: array{element: ulongType}, kind: valueInput, value: flip})
		w.reduce(result, s, f, 0)
	})
	if err != nil || from.length == 0 {
		return -1, 0, err
	}
	if from.element.size < 8 {
		candidate = [2]uint64{candidate[0] >> 32, candidate[0] & math.MaxUint32}
	}
	return int(candidate[1]), decodeRank[T](candidate[0], flip, from.element), nil
}

// decodeRank is the inverse of get_rank in extremum.cl.
func decodeRank[T Number](rank, flip uint64, element *dataType) (value T) {
	bits, signBit := rank^flip, uint64(1)<<(8*element.size-1)
	switch {
	case element.isFloat() && rank == 0:
		return T(math.NaN())
	case element.isFloat() && bits&signBit == 0:
		bits = ^bits
	case element.isSigned():
		bits ^= signBit
	}
	copy(memview.BytesOf(&value), memview.BytesOf(&bits)) // the supported hosts are little-endian
	return value
}
