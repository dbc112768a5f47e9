package kernels_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/kernels"
)

// sortIndexes returns the indexes of length elements after a stable sort.
func sortIndexes(length int, compare func(i, j int) int) []int {
	order := cltest.Make(length, func(i int) int { return i })
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(compare(i, j), i-j) })
	return order
}

func getSortedOrder[K kernels.Number](keys []K) []int {
	return sortIndexes(len(keys), func(i, j int) int { return cmp.Compare(keys[i], keys[j]) })
}

func mapIndexes[T any](indexes []int, at func(i int) T) []T {
	data := make([]T, len(indexes))
	for j, i := range indexes {
		data[j] = at(i)
	}
	return data
}

func checkSort[K kernels.Number](t require.TestingT, q *ccl.Queue, s sample) {
	data := generate(s, drawAnyBits[K])
	keys := uploadPadded(t, q, data, s.Offset)
	require.NoError(t, kernels.Sort(q, keys.View))
	keys.expect(t, q, mapIndexes(getSortedOrder(data), func(i int) K { return data[i] }), s)
}

func testSort[K kernels.Number](t *testing.T, q *ccl.Queue) {
	requireType[K](t, q)
	for _, s := range listSamplesFor[K](q, kernels.Sorting) {
		checkSort[K](t, q, s)
	}
}

// testSortByKey gives each key a value made from its index, so that ties show their order.
func testSortByKey[K kernels.Number, V any](value func(i int) V) func(*testing.T, *ccl.Queue) {
	return func(t *testing.T, q *ccl.Queue) {
		requireType[K](t, q)
		payloadSize := memview.SizeOf[V]()
		if !slices.Contains([]int{1, 2, 4, 8}, payloadSize) {
			payloadSize = 4
		}
		for _, s := range listSamples(kernels.GetTileLength(q, kernels.Sorting, memview.SizeOf[K](), payloadSize)) {
			data := generate(s, drawAnyBits[K])
			order := getSortedOrder(data)
			keys := uploadPadded(t, q, data, s.Offset)
			values := uploadPadded(t, q, mapIndexes(slices.Sorted(slices.Values(order)), value), s.DstOffset)
			require.NoError(t, kernels.SortByKey(q, keys.View, values.View))
			keys.expect(t, q, mapIndexes(order, func(i int) K { return data[i] }), s)
			values.expect(t, q, mapIndexes(order, value), s)
		}
	}
}

func testSortDescending[K kernels.Number](t *testing.T, q *ccl.Queue) {
	requireType[K](t, q)
	for _, s := range listSamples(kernels.GetTileLength(q, kernels.Sorting, memview.SizeOf[K](), 4)) {
		data := generate(s, drawAnyBits[K])
		order := sortIndexes(len(data), func(i, j int) int { return cmp.Compare(data[j], data[i]) })
		keys := uploadPadded(t, q, data, s.Offset)
		values := uploadPadded(t, q, cltest.Make(s.N, convertIndex[uint32]), s.DstOffset)
		require.NoError(t, kernels.SortByKeyDescending(q, keys.View, values.View))
		keys.expect(t, q, mapIndexes(order, func(i int) K { return data[i] }), s)
		values.expect(t, q, mapIndexes(order, convertIndex[uint32]), s)
	}
}

func TestSortDescendingIsStableAndPutsNaNsLast(t *testing.T) {
	onSelectedPaths(t, testSortDescending[float32])
}

// Each mask leaves other digits in which keys differ, so that other passes sort, copy or do nothing.
func testSortOfFewDigits[K kernels.Number](t *testing.T, q *ccl.Queue) {
	requireType[K](t, q)
	s := sample{N: 2*kernels.GetTileLength(q, kernels.Sorting, memview.SizeOf[K](), 0) + 7, Offset: 3}
	masks := []uint64{0x0100, 0xff0000ff, 0, 0xff, 0x3ff, 0x0fffff, 0x80000000, 0x01010100, 0xff00ff00ff000000}
	for _, mask := range cltest.Size(masks[:2], masks, masks) {
		data := generate(s, func(r *rand.Rand) K {
			bits := r.Uint64()&mask | 0x3141592653589793&^mask
			return memview.Slice[K](memview.BytesOf(&bits))[0]
		})
		order := getSortedOrder(data)
		keys := uploadPadded(t, q, data, s.Offset)
		values := uploadPadded(t, q, cltest.Make(s.N, convertIndex[uint32]), 1)
		require.NoError(t, kernels.SortByKey(q, keys.View, values.View))
		keys.expect(t, q, mapIndexes(order, func(i int) K { return data[i] }), mask)
		values.expect(t, q, mapIndexes(order, convertIndex[uint32]), mask)
	}
}

func TestSortOfKeysThatDifferInFewDigits(t *testing.T) { onEachPath(t, testSortOfFewDigits[uint32]) }

func TestSortDetectsOneKeyThatDiffers(t *testing.T) {
	onEachPath(t, func(t *testing.T, q *ccl.Queue) {
		data := slices.Repeat([]uint32{1 << 24}, 2*kernels.GetTileLength(q, kernels.Sorting, 4, 0)+1)
		data[len(data)-1] = 0
		keys := uploadPadded(t, q, data, 0)
		require.NoError(t, kernels.Sort(q, keys.View))
		keys.expect(t, q, slices.Sorted(slices.Values(data)), "the last key")
	})
}

func convertIndex[V kernels.Number](i int) V { return V(i) }

func TestSortAgreesWithGo(t *testing.T) { onEachPath(t, testSort[uint32]) }

// The keys include NaNs with all sorts of bits, both zeros and both infinities.
func TestSortByKeyIsStableAndOrdersFloatsAsGoDoes(t *testing.T) {
	onEachPath(t, testSortByKey[float32](convertIndex[uint64]))
}

func TestSortByKeyMovesValuesOfAnySize(t *testing.T) {
	t.Parallel()
	type particle struct {
		ID   int32
		X, Y float32
	}
	testSortByKey[int8](func(i int) particle { return particle{int32(i), 1, float32(-i)} })(t, newCheckedQueue(t))
}
