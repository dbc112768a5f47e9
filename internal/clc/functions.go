package clc

import (
	"regexp"
	"slices"
	"strings"
)

var (
	arithmeticFunctions = strings.Fields(`
		acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign
		cos cosh cospi erf erfc exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract
		frexp hypot ilogb ldexp lgamma lgamma_r log log2 log10 log1p logb mad maxmag minmag modf
		nan nextafter pow pown powr remainder remquo rint rootn round rsqrt sin sincos sinh sinpi
		sqrt tan tanh tanpi tgamma trunc
		abs abs_diff add_sat hadd rhadd clamp clz ctz mad_hi mad_sat max min mul_hi rotate sub_sat
		upsample popcount mad24 mul24 degrees mix radians step smoothstep sign
		cross dot distance length normalize fast_distance fast_length fast_normalize
		isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite
		isinf isnan isnormal isordered isunordered signbit any all bitselect select
		shuffle shuffle2`)

	arithmeticFamily = regexp.MustCompile(`^((convert_|as_)(u?(char|short|int|long)|half|float|double)\d*(_sat)?(_rt[eznp])?|` +
		`(native|half)_(a?cos|a?sin|tan|divide|exp\d*|log\d*|powr|recip|r?sqrt))$`)
)

// IsArithmeticFunction reports whether name is that of a built-in function that computes with
// numbers and vectors, and depends on nothing but its arguments.
func IsArithmeticFunction(name string) bool {
	return slices.Contains(arithmeticFunctions, name) || arithmeticFamily.MatchString(name)
}
