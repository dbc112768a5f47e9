package kernels

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/goccl/goccl/ccl"
)

var histogramTemplate = newAccumulateTemplate("histogram.cl")

// maxHistogramSlices is the number of passes over the samples that takes about as long as
// one with atomics in global memory.
const maxHistogramSlices = 8

// Histogram divides [lo, hi) into len(counts) equal bins, and sets counts to the number of
// elements of src in each. Other elements, and NaNs, are not counted. The bin of x is
// floor((x-lo) * len(counts) / (hi-lo)). That is exact for integers if lo and hi are integers
// too. For floats it is computed in float64, or in float32 on a device without doubles.
//
// lo and hi are finite, and lo < hi. counts is not empty, and may overlap src. Neither has more
// than 2^32 - 1 elements. Histogram does not block.
func Histogram[T Number](q *ccl.Queue, counts ccl.Region[uint32], src ccl.Region[T], lo, hi float64) error {
	return enqueue("Histogram", q, func(w *workspace) {
		bins, samples := w.checkNumbers("counts", toSpan(counts), reads|writes), w.checkNumbers("src", toSpan(src), reads)
		w.requireCountable(bins, samples)
		if bins.length == 0 {
			w.reject("counts is empty; expected an element for each bin")
		}
		if !(lo < hi) || math.IsInf(lo, 0) || math.IsInf(hi, 0) {
			w.reject("lo is %v and hi is %v; expected finite numbers with lo < hi", lo, hi)
		}
		if w.err != nil {
			return
		}

		s := spec{template: histogramTemplate, variant: "COUNTS", op: Add}
		var binningArgs []any
		switch {
		case !samples.element.isFloat():
			binningArgs = buildIntegerBinning(samples.element, bins.length, lo, hi)
		case w.hasDoubles:
			s.variant += " REAL=double"
			binningArgs = buildFloatBinning(w, math.Nextafter, bins.length, lo, hi)
		case samples.element == floatType:
			s.variant += " REAL=float"
			binningArgs = buildFloatBinning(w, math.Nextafter32, bins.length, lo, hi)
		default:
			w.failWithoutDoubles()
		}
		samples = w.copyIfAliased(samples, 0, bins)
		w.evaluate(bins, formula{expr: "0", length: bins.length})
		if binningArgs != nil {
			w.accumulate(s, bins, newFormula("", samples), maxHistogramSlices, binningArgs...)
		}
	})
}

// buildFloatBinning returns the BINNING_PARAMETERS of histogram.cl for floats computed in R.
func buildFloatBinning[R Float](w *workspace, getNext func(x, toward R) R, binCount int, lo, hi float64) []any {
	infinity := R(math.Inf(1))
	lowest, highest, width := R(lo), R(hi), R(hi-lo)
	if float64(lowest) < lo {
		lowest = getNext(lowest, infinity)
	}
	if float64(highest) >= hi {
		highest = getNext(highest, -infinity)
	}
	reciprocal := 1 / width
	if width*R(binCount) == infinity || reciprocal == infinity {
		w.reject("the range from %v to %v in %d bins overflows %T", lo, hi, binCount, width)
	}
	return []any{lowest, highest, width, getNext(getNext(reciprocal, 0), 0)}
}

// buildIntegerBinning returns the BINNING_PARAMETERS of histogram.cl for integers, or nil if
// none of the type is in [lo, hi).
func buildIntegerBinning(element *dataType, binCount int, lo, hi float64) []any {
	typeStart, typeEnd := 0.0, math.Ldexp(1, 8*element.size)
	if element.isSigned() {
		typeStart, typeEnd = -typeEnd/2, typeEnd/2
	}
	first, end := max(math.Ceil(lo), typeStart), min(math.Ceil(hi), typeEnd)
	if first >= end {
		return nil
	}
	subtract := func(x, y float64) *big.Rat {
		difference := new(big.Rat).SetFloat64(x)
		return difference.Sub(difference, new(big.Rat).SetFloat64(y))
	}
	// toFixedPoint returns the bins in a distance, rounded up, so that no sample on the edge of a bin falls below it.
	width, fractionBits := subtract(hi, lo), uint(16*max(element.size, 4))
	toFixedPoint := func(distance *big.Rat) (words ccl.UInt8) {
		dividend, divisor := new(big.Int).Mul(distance.Num(), width.Denom()), new(big.Int).Mul(distance.Denom(), width.Num())
		dividend.Lsh(dividend.Mul(dividend, big.NewInt(int64(binCount))), fractionBits)
		dividend.Add(dividend, divisor).Sub(dividend, big.NewInt(1))
		bytes := append(make([]byte, 4*len(words)), dividend.Quo(dividend, divisor).Bytes()...)
		slices.Reverse(bytes)
		for i := range words {
			words[i] = binary.LittleEndian.Uint32(bytes[4*i:])
		}
		return words
	}
	lowest, span := uint64(max(first, 0))+uint64(int64(min(first, 0))), subtract(end, first).Num()
	return []any{lowest, span.Sub(span, big.NewInt(1)).Uint64(), toFixedPoint(big.NewRat(1, 1)), toFixedPoint(subtract(first, lo))}
}
