package kernels_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/kernels"
)

// listBinCounts returns counts for which a GPU uses one slice of local memory, several, and global memory.
func listBinCounts() []int {
	return cltest.Size([]int{1, 100, 4000, 29_000}, []int{1, 7, 256, 20_000, 100_000}, []int{1, 7, 256, 20_000, 100_000})
}

func testScatterReduce[I kernels.Integer, T kernels.Number](o operator[T]) func(*testing.T, *ccl.Queue) {
	return func(t *testing.T, q *ccl.Queue) {
		requireType[T](t, q)
		binCounts := listBinCounts()
		for i, s := range listSamples(kernels.GetTileLength(q, kernels.Histogramming, 4, 0)) {
			binCount := min(binCounts[(i+i/5)%len(binCounts)], 1<<(min(8*memview.SizeOf[I](), 32)-1))
			bins := generate(s, func(r *rand.Rand) I { return I(r.IntN(binCount)) })
			s.Order = "random"
			data, initial := generate(s, o.draw), generate(sample{N: binCount}, o.draw)
			badPosition := -1
			if i%3 == 2 && s.N > 0 {
				badPosition = s.N / 2
				bins[badPosition], bins[s.N-1] = I(binCount), ^I(0)
			}
			expected := slices.Clone(initial)
			for j, bin := range bins {
				if uint64(bin) < uint64(binCount) {
					expected[bin] = o.combine(expected[bin], data[j])
				}
			}

			src, indexes, dst := uploadPadded(t, q, data, s.Offset), uploadPadded(t, q, bins, s.DstOffset), uploadPadded(t, q, initial, i%3)
			if err := kernels.ScatterReduce(q, dst.View, src.View, indexes.View, o.op); badPosition < 0 {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, fmt.Sprintf("indexes[%d] = %d is out of range for dst", badPosition, bins[badPosition]))
			}
			dst.expect(t, q, expected, s)
			src.expect(t, q, nil, s)
			indexes.expect(t, q, nil, s)
		}
	}
}

func TestScatterReduceAgreesWithGo(t *testing.T) {
	t.Run("atomic", func(t *testing.T) { onSelectedPaths(t, testScatterReduce[int64](add[float32]())) })
	t.Run("ordered", func(t *testing.T) { onSelectedPaths(t, testScatterReduce[int64](compose)) })
}

// countInBins is Histogram in exact arithmetic.
func countInBins[T kernels.Number](data []T, binCount int, lo, hi float64) []uint32 {
	newExact := func(x float64) *big.Float { return new(big.Float).SetPrec(256).SetMode(big.ToZero).SetFloat64(x) }
	counts, width := make([]uint32, binCount), newExact(hi)
	width.Sub(width, newExact(lo))
	for _, x := range data {
		if math.IsNaN(float64(x)) {
			continue
		}
		exact := newExact(float64(x))
		if !isFloat[T]() && x < 0 {
			exact.SetInt64(int64(x))
		} else if !isFloat[T]() {
			exact.SetUint64(uint64(x))
		}
		if exact.Cmp(newExact(lo)) >= 0 && exact.Cmp(newExact(hi)) < 0 {
			bin, _ := exact.Sub(exact, newExact(lo)).Mul(exact, newExact(float64(binCount))).Quo(exact, width).Int64()
			counts[bin]++
		}
	}
	return counts
}

func testHistogram[T kernels.Number](t *testing.T, q *ccl.Queue) {
	requireType[T](t, q)
	// Small integers lie on the edges of many bins, and their products are exact in any float.
	drawSmall := func(r *rand.Rand) T {
		if x := drawAnyBits[T](r); r.IntN(8) == 0 && (!isFloat[T]() || !(math.Abs(float64(x)) < 1000)) {
			return x
		}
		return T(int64(r.IntN(120) - 20))
	}
	type histogramCase struct {
		lo, hi float64
		draw   func(*rand.Rand) T
	}
	cases := []histogramCase{{0, 70, drawSmall}, {-12, 88, drawSmall}, {2.5, 51.5, drawSmall}, {0.25, 0.75, drawSmall}}
	if end := math.Ldexp(1, 8*memview.SizeOf[T]()); !isFloat[T]() {
		cases = append(cases, histogramCase{0, end, drawAnyBits[T]}, histogramCase{-end, math.Floor(end / 3), drawAnyBits[T]})
	}
	binCounts := listBinCounts()
	for i, s := range listSamples(kernels.GetTileLength(q, kernels.Histogramming, 4, 0) / cltest.Size(1, 1, 4)) {
		c, binCount := cases[i%len(cases)], binCounts[(i+i/5)%len(binCounts)]
		data := generate(s, c.draw)
		src, counts := uploadPadded(t, q, data, s.Offset), uploadPadded(t, q, slices.Repeat([]uint32{9}, binCount), s.DstOffset)
		require.NoError(t, kernels.Histogram(q, counts.View, src.View, c.lo, c.hi))
		counts.expect(t, q, countInBins(data, binCount, c.lo, c.hi), fmt.Sprint(s, binCount, c.lo, c.hi))
		src.expect(t, q, nil, s)
	}
}

func TestHistogramAgreesWithExactArithmetic(t *testing.T) {
	t.Run("integers", func(t *testing.T) { onSelectedPaths(t, testHistogram[int32]) })
	t.Run("floats", func(t *testing.T) {
		t.Parallel()
		testHistogram[float32](t, newCheckedQueue(t))
	})
}

func TestHistogramMayOverwriteItsSamples(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	x := upload(t, q, []uint32{2, 0, 2, 1, 2, 9})
	listSamples, err := ccl.NewBufferAs[int32](x)
	require.NoError(t, kernels.Histogram(q, x.Slice(0, 3), cltest.DestroyOnCleanup(t, listSamples, err), 0, 3))
	assert.Equal(t, []uint32{1, 1, 3, 1, 2, 9}, cltest.Read(t, q, x))
}
