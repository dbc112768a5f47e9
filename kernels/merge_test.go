package kernels_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

func testMerge[T kernels.Number](t *testing.T, q *ccl.Queue) {
	requireType[T](t, q)
	for i, s := range listSamplesFor[T](q, kernels.Merging) {
		data, split := generate(s, drawAnyBits[T]), []int{s.N / 2, 0, s.N / 9, s.N, s.N * 2 / 3, s.N / 2, min(1, s.N)}[i%7]
		slices.SortStableFunc(data[:split], cmp.Compare)
		slices.SortStableFunc(data[split:], cmp.Compare)
		checkTransform(t, q, s, data, mapIndexes(getSortedOrder(data), func(i int) T { return data[i] }), func(dst, src ccl.Region[T]) error {
			return kernels.Merge(q, dst, src.View().Slice(0, split), src.View().Slice(split, s.N))
		})
	}
}

// Zeros and NaNs with different bits show the order of equal elements.
func TestMergeIsStableAndAgreesWithGo(t *testing.T) { onSelectedPaths(t, testMerge[float32]) }

func TestMergeOfUnsortedInputsStaysInBounds(t *testing.T) {
	onSelectedPaths(t, func(t *testing.T, q *ccl.Queue) {
		n := 5*kernels.GetTileLength(q, kernels.Merging, 4, 0) + 3
		src := uploadPadded(t, q, generate(sample{N: n}, func(r *rand.Rand) float32 { return 1 + r.Float32() }), 64)
		dst := upload(t, q, make([]float32, n))
		require.NoError(t, kernels.Merge(q, dst, src.View.Slice(0, n/3), src.View.Slice(n/3, n)))
		assert.False(t, slices.ContainsFunc(cltest.Read(t, q, dst), func(x float32) bool { return x < 1 || x > 2 }))
		src.expect(t, q, nil, "src")
	})
}

func checkSortFunc[T any](t *testing.T, q *ccl.Queue, s sample, data []T, less string, compare func(a, b T) int) {
	sorted := uploadPadded(t, q, data, s.Offset)
	require.NoError(t, kernels.SortFunc(q, sorted.View, less))
	sorted.expect(t, q, slices.SortedStableFunc(slices.Values(data), compare), s)
}

func testSortFuncOfNumbers[T kernels.Number](t *testing.T, q *ccl.Queue) {
	requireType[T](t, q)
	for _, s := range listSamplesFor[T](q, kernels.Merging) {
		checkSortFunc(t, q, s, generate(s, drawSummable[T]), "a > b", func(a, b T) int { return cmp.Compare(b, a) })
	}
}

type fragment struct {
	Depth float32 `cl:"depth"`
	ID    uint32
}

func TestSortFuncIsStableAndAgreesWithGo(t *testing.T) {
	onSelectedPaths(t, func(t *testing.T, q *ccl.Queue) {
		for _, s := range listSamplesFor[uint64](q, kernels.Merging) {
			depths := generate(s, drawAnyBits[int8])
			data := cltest.Make(s.N, func(i int) fragment { return fragment{float32(depths[i]), uint32(i)} })
			checkSortFunc(t, q, s, data, "a.depth < b.depth", func(a, b fragment) int { return cmp.Compare(a.Depth, b.Depth) })
		}
	})
}

func TestSortFuncOfLargeElements(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	type row struct {
		Fields [8]int32
		Key    int32
	}
	s := sample{N: 2*kernels.GetTileLength(q, kernels.Merging, 4, 0) + 5, Offset: 1}
	keys := generate(s, drawAnyBits[int8])
	data := cltest.Make(s.N, func(i int) row { return row{[8]int32{int32(i), 7: -1}, int32(keys[i])} })
	checkSortFunc(t, q, s, data, "a.Key > b.Key", func(a, b row) int { return cmp.Compare(b.Key, a.Key) })
}
