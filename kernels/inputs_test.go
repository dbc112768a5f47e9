package kernels_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

// The host applies the rules, so a small run, which is for further drivers, has only the first case.
func TestFloat64NumbersFollowTheRulesOfNarrowing(t *testing.T) {
	t.Parallel()
	cases := []namedTest{
		{"normal range", testFloat64NumberIsNarrowedOnlyWithinTheNormalRange},
		{"wide dst", testFloat64NumberKeepsItsPrecisionForAWideDst},
		{"MapReduce", testMapReduceTreatsANumberAsMapDoes},
		{"comparisons", testComparisonsDoNotDependOnTheResultType},
		{"beside integers", testFloat64NumberKeepsItsPrecisionBesideIntegers},
	}
	for _, c := range cltest.Size(cases[:1], cases, cases) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			q := newCheckedQueue(t)
			requireType[float64](t, q)
			c.test(t, q)
		})
	}
}

func testFloat64NumberIsNarrowedOnlyWithinTheNormalRange(t *testing.T, q *ccl.Queue) {
	x, y := upload(t, q, []float32{0x1p100}), upload(t, q, []float32{0})
	for _, tiny := range []float64{1e-50, 1e-44, -1e-44} {
		require.NoError(t, kernels.Map(q, y, "a*b", x, tiny))
		assert.Equal(t, []float32{float32(0x1p100 * tiny)}, cltest.Read(t, q, y))
	}
	// All these share one program.
	for _, b := range []float64{0, math.Copysign(0, -1), 0.1, -0x1p-126, math.MaxFloat32, math.Inf(-1), math.NaN()} {
		require.NoError(t, kernels.Map(q, y, "sizeof(a)", b))
		assert.Equal(t, []float32{4}, cltest.Read(t, q, y), b)
	}
}

func testFloat64NumberKeepsItsPrecisionForAWideDst(t *testing.T, q *ccl.Queue) {
	x, dst := upload(t, q, []float32{0, 1, 2}), upload(t, q, make([]int32, 3))
	require.NoError(t, kernels.Map(q, dst, "a+b", x, 1_700_000_001.0))
	assert.Equal(t, []int32{1_700_000_001, 1_700_000_002, 1_700_000_003}, cltest.Read(t, q, dst))
}

func testMapReduceTreatsANumberAsMapDoes(t *testing.T, q *ccl.Queue) {
	x := upload(t, q, []float32{1})
	product, err := kernels.MapReduce[int64](q, "a*b", kernels.Add, x, 1234567891.0)
	require.NoError(t, err)
	assert.Equal(t, int64(1234567891), product)
	assert.Equal(t, []int64{1234567891}, mapToSlice[int64](t, q, 1, "a*b", x, 1234567891.0))
}

// No threshold is a float32, so an element equals it only if it is narrowed.
func testComparisonsDoNotDependOnTheResultType(t *testing.T, q *ccl.Queue) {
	for _, threshold := range []float64{0.7, 1234567891, 1e20} {
		x := upload(t, q, []float32{0, float32(threshold)})
		count, err := kernels.MapReduce[int64](q, "a == b", kernels.Add, x, threshold)
		require.NoError(t, err)
		assert.Equal(t, int64(1), count, threshold)
		assert.Equal(t, []float64{0, threshold}, mapToSlice[float64](t, q, 2, "a == b ? b : 0", x, threshold))
		kept, err := kernels.Filter(q, x, x, "a == b", threshold)
		require.NoError(t, err)
		assert.Equal(t, 1, kept, threshold)
	}
}

func testFloat64NumberKeepsItsPrecisionBesideIntegers(t *testing.T, q *ccl.Queue) {
	x := upload(t, q, []int32{2_000_000_002})
	require.NoError(t, kernels.Map(q, x, "a * b", x, 0.5))
	assert.Equal(t, []int32{1_000_000_001}, cltest.Read(t, q, x))

	times, since := upload(t, q, []int64{1_700_000_001, 1_700_000_050}), upload(t, q, make([]float32, 2))
	require.NoError(t, kernels.Map(q, since, "a - b", times, 1.7e9))
	assert.Equal(t, []float32{1, 50}, cltest.Read(t, q, since))
	kept, err := kernels.Filter(q, since, since, "a < b", 1e300)
	require.NoError(t, err)
	assert.Equal(t, 2, kept)
}
