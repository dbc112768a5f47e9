package kernels

import (
	"math"
	"reflect"

	"github.com/goccl/goccl/internal/signature"
)

// narrowNumbers decides which float64 numbers among inputs are floats, since a constant
// such as 2.5 arrives as a float64 whatever the caller meant. The rule is the same for
// every function: see "Go numbers" in docs/algorithms.md.
func narrowNumbers(inputs []input, result *dataType, hasDoubles bool) {
	var hasFloatArray, hasPreciseArray bool
	for _, in := range inputs {
		if in.kind != valueInput {
			hasFloatArray = hasFloatArray || in.element.component == signature.Float
			hasPreciseArray = hasPreciseArray || exceedsFloatPrecision(in.element)
		}
	}
	for i, in := range inputs {
		if in.kind != valueInput || in.element != doubleType {
			continue
		}
		const smallestNormal, largestExactInteger = 0x1p-126, 1 << 24
		magnitude := math.Abs(reflect.ValueOf(in.value).Float())
		isSpecial := magnitude == 0 || math.IsInf(magnitude, 0) || math.IsNaN(magnitude)
		suitsInputs := (hasFloatArray || result.component == signature.Float) && !hasPreciseArray &&
			(isSpecial || smallestNormal <= magnitude && magnitude <= math.MaxFloat32)
		suitsResult := !exceedsFloatPrecision(result) ||
			result.component != signature.Double && (isSpecial || magnitude <= largestExactInteger)

		if !hasDoubles || suitsInputs && suitsResult {
			inputs[i].element = floatType
		} else {
			inputs[i].isComparedAsFloat = suitsInputs // the value of a comparison has no digits for the result to keep
		}
	}
}

// exceedsFloatPrecision reports whether element has values that a float cannot hold.
func exceedsFloatPrecision(element *dataType) bool {
	if element.component == signature.NoScalar {
		return element.usesDouble
	}
	return element.component != signature.Float && element.component.Size() >= 4
}
