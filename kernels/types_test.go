package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

// A namedTest is a subtest, such as one cell of the matrix of types and algorithms.
type namedTest struct {
	name string
	test func(t *testing.T, q *ccl.Queue)
}

func listTestsOf[T kernels.Number](name string, lowest, highest T) []namedTest {
	ordinary := func(r *rand.Rand) T {
		if isFloat[T]() {
			return T(r.NormFloat64())
		}
		return drawAnyBits[T](r)
	}
	// Odd integers never multiply to 0, and these floats never round.
	factor := func(r *rand.Rand) T {
		if isFloat[T]() {
			return T(2*r.IntN(2) - 1)
		}
		return 2*drawAnyBits[T](r) + 1
	}
	product := operator[T]{kernels.Mul, 1, func(a, b T) T { return a * b }, factor}
	minimum := operator[T]{kernels.Min, highest, func(a, b T) T { return min(a, b) }, ordinary}
	maximum := operator[T]{kernels.Max, lowest, func(a, b T) T { return max(a, b) }, ordinary}
	return []namedTest{
		{name + "/add", add[T]().test},
		{name + "/mul", product.test},
		{name + "/min", minimum.test},
		{name + "/max", maximum.test},
		{name + "/map", testMap[T]},
		{name + "/filter", testFilter[T]},
		{name + "/selections", testSelections[T]},
		{name + "/extremum", testExtremum[T]},
		{name + "/top_k", testTopK[T](true)},
		{name + "/bottom_k", testTopK[T](false)},
		{name + "/gather_scatter", testGatherAndScatter[T, int32](convertIndex[T])},
		{name + "/histogram", testHistogram[T]},
		{name + "/runs", testRuns[T](add[T]())},
		{name + "/segments", add[T]().testSegments},
		{name + "/segments_max", maximum.testSegments},
		{name + "/columns", add[T]().testColumns},
		{name + "/scatter_add", testScatterReduce[int64](add[T]())},
		{name + "/scatter_mul", testScatterReduce[uint32](product)},
		{name + "/scatter_min", testScatterReduce[uint32](minimum)},
		{name + "/scatter_max", testScatterReduce[int16](maximum)},
		{name + "/search", testSearch[T]},
		{name + "/merge", testMerge[T]},
		{name + "/sort_func", testSortFuncOfNumbers[T]},
		{name + "/uniform", testUniform[T]},
		{name + "/sort_descending", testSortDescending[T]},
		{name + "/sort_skips", testSortOfFewDigits[T]},
		{name + "/sort", testSort[T]},
		{name + "/sort_by_key", testSortByKey[T](convertIndex[T])},
	}
}

// Each cell costs a compilation or two, so only the full run has them all, and on both paths.
func TestEveryTypeAgreesWithGo(t *testing.T) {
	t.Parallel()
	defaults := []string{"int8/max", "int64/sort", "int64/histogram", "int64/extremum", "uint8/filter", "int16/mul", "int16/sort", "float64/min", "float64/uniform"}
	defaults = cltest.Size(defaults[:3], defaults, nil)
	for _, tests := range [][]namedTest{
		listTestsOf[int8]("int8", math.MinInt8, math.MaxInt8),
		listTestsOf[uint8]("uint8", 0, math.MaxUint8),
		listTestsOf[int16]("int16", math.MinInt16, math.MaxInt16),
		listTestsOf[uint16]("uint16", 0, math.MaxUint16),
		listTestsOf[int32]("int32", math.MinInt32, math.MaxInt32),
		listTestsOf[uint32]("uint32", 0, math.MaxUint32),
		listTestsOf[int64]("int64", math.MinInt64, math.MaxInt64),
		listTestsOf[uint64]("uint64", 0, math.MaxUint64),
		listTestsOf("float32", float32(math.Inf(-1)), float32(math.Inf(1))),
		listTestsOf("float64", math.Inf(-1), math.Inf(1)),
	} {
		for _, c := range tests {
			if cltest.Size(false, false, true) {
				t.Run(c.name, func(t *testing.T) { onEachPath(t, c.test) })
			} else if slices.Contains(defaults, c.name) {
				t.Run(c.name, func(t *testing.T) {
					t.Parallel()
					c.test(t, newCheckedQueue(t))
				})
			}
		}
	}
}

func TestRandomLengthsAndOffsetsAgreeWithGo(t *testing.T) {
	onEachPath(t, func(t *testing.T, q *ccl.Queue) {
		tile := kernels.GetTileLength(q, kernels.Scanning, 4, 0)
		draw := rapid.Custom(func(t *rapid.T) sample {
			return sample{
				N:      rapid.IntRange(0, cltest.Size(0, 2, 40)).Draw(t, "tiles")*tile + rapid.IntRange(0, tile).Draw(t, "rest"),
				Offset: rapid.IntRange(0, 70).Draw(t, "offset"), DstOffset: rapid.IntRange(0, 70).Draw(t, "dst offset"),
				InPlace: rapid.Bool().Draw(t, "in place"), Order: rapid.SampledFrom(orders).Draw(t, "order"),
				Seed: rapid.Uint64().Draw(t, "seed"),
			}
		})
		for seed := range cltest.Size(1, 20, 100) {
			s := draw.Example(seed)
			add[uint32]().checkReduce(t, q, s)
			add[uint32]().checkScans(t, q, s)
			checkFilter[uint32](t, q, s)
			checkSort[uint32](t, q, s)
		}
	})
}

// The full run goes past 2^31, to the most that can be filtered and sorted, and
// past that. Bytes are the only elements of which so many fit in an ordinary device.
func TestVeryLongArrays(t *testing.T) {
	q := newCheckedQueue(t)
	for _, n := range cltest.Size([]int{5000}, []int{1<<20 + 1000}, []int{1<<31 + 1000, 1<<32 - 1, 1<<32 + 1<<20 + 1}) {
		t.Run(strconv.Itoa(n), func(t *testing.T) { testLongArray(t, q, n) })
	}
}

func testLongArray(t *testing.T, q *ccl.Queue, n int) {
	if q.Device().MaxAllocSize() < n+1<<20 {
		t.Skip("the device has no buffer of that size")
	}
	data, err := ccl.NewBuffer[uint8](q.Context(), n)
	require.NoError(t, err)
	defer data.Destroy()
	read := func(lo, hi int) []uint8 {
		got, err := data.Slice(lo, hi).ReadAll(q)
		require.NoError(t, err)
		return got
	}

	// Ones, and then 9 8 7.
	fill := func() { require.NoError(t, kernels.Map(q, data, "i < a - 3 ? 1 : a - i + 6", n)) }
	fill()
	total, err := kernels.MapReduce[uint64](q, "a", kernels.Add, data)
	require.NoError(t, err)
	require.Equal(t, uint64(n-3+24), total)

	require.NoError(t, kernels.InclusiveScan(q, data, data, kernels.Add))
	require.Equal(t, []uint8{uint8(n - 3), uint8(n + 6), uint8(n + 14), uint8(n + 21)}, read(n-4, n))

	if n > math.MaxUint32 {
		return
	}
	fill()
	kept, err := kernels.Filter(q, data, data, "i != 5")
	require.NoError(t, err)
	require.Equal(t, n-1, kept)
	require.Equal(t, []uint8{1, 9, 8, 7, 7}, read(n-5, n))

	require.NoError(t, kernels.FreeScratch(q))
	require.NoError(t, kernels.Sort(q, data))
	require.Equal(t, []uint8{1, 7, 7, 8, 9}, read(n-5, n))
}
