package kernels_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/kernels"
)

// findFirst returns the first index with the bits of value, or with a NaN if value is one.
func findFirst[T kernels.Number](data []T, value T) int {
	return slices.IndexFunc(data, func(x T) bool {
		return math.IsNaN(float64(x)) || x == value && math.Signbit(float64(x)) == math.Signbit(float64(value))
	})
}

func testExtremum[T kernels.Number](t *testing.T, q *ccl.Queue) {
	requireType[T](t, q)
	drawNumber := func(r *rand.Rand) T {
		if x := drawRepeated[T](r); !math.IsNaN(float64(x)) {
			return x
		}
		return 0
	}
	drawZero := func(r *rand.Rand) T { return T(math.Copysign(0, r.NormFloat64())) }
	for i, s := range listSamplesFor[T](q, kernels.Reducing) {
		data := generate(s, []func(*rand.Rand) T{drawNumber, drawZero, drawNumber, drawAnyBits[T]}[i%4])
		src := uploadPadded(t, q, data, s.Offset)
		check := func(selectValue func([]T) T, index int, value T, err error) {
			require.NoError(t, err)
			if s.N == 0 {
				require.Equal(t, -1, index)
				return
			}
			require.Equal(t, findFirst(data, selectValue(data)), index, "%+v", s)
			require.Equal(t, fmt.Sprint(data[index]), fmt.Sprint(value), "%+v", s)
		}
		index, value, err := kernels.ArgMin(q, src.View)
		check(slices.Min, index, value, err)
		index, value, err = kernels.ArgMax(q, src.View)
		check(slices.Max, index, value, err)
		src.expect(t, q, nil, s)
	}
}

func TestArgMinAndArgMaxAgreeWithGo(t *testing.T) { onSelectedPaths(t, testExtremum[float32]) }
