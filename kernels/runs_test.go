package kernels_test

import (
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

// generateRuns returns keys in runs of up to maxLength. Neighboring runs may have equal keys.
func generateRuns[K kernels.Number](s sample, maxLength int) (keys []K) {
	for r := rand.New(rand.NewPCG(s.Seed, 1)); len(keys) < s.N; {
		keys = append(keys, slices.Repeat([]K{drawRepeated[K](r)}, 1+r.IntN(maxLength))...)
	}
	return keys[:s.N]
}

func testRuns[K, V kernels.Number](o operator[V]) func(*testing.T, *ccl.Queue) {
	return func(t *testing.T, q *ccl.Queue) {
		requireType[V](t, q)
		tile := kernels.GetTileLength(q, kernels.ScanningRuns, memview.SizeOf[K](), memview.SizeOf[V]())
		for i, s := range listSamples(tile) {
			keyData, valueData := generateRuns[K](s, []int{1, 3 * tile, 5, 100 * tile, 130}[i%5]), generate(s, o.draw)
			var runKeys []K
			var totals, inclusive, exclusive []V
			for j, key := range keyData {
				if j == 0 || key != keyData[j-1] {
					runKeys, totals = append(runKeys, key), append(totals, o.identity)
				}
				total := &totals[len(totals)-1]
				exclusive = append(exclusive, *total)
				*total = o.combine(*total, valueData[j])
				inclusive = append(inclusive, *total)
			}

			keys := uploadPadded(t, q, keyData, s.DstOffset)
			checkTransform(t, q, s, valueData, inclusive, func(dst, src ccl.Region[V]) error {
				return kernels.InclusiveScanByKey(q, dst, keys.View, src, o.op)
			})
			checkTransform(t, q, s, valueData, exclusive, func(dst, src ccl.Region[V]) error {
				return kernels.ExclusiveScanByKey(q, dst, keys.View, src, o.op)
			})
			checkTransform(t, q, s, valueData, totals, func(dst, src ccl.Region[V]) error {
				count, err := kernels.ReduceByKey(q, keys.View, dst, keys.View, src, o.op)
				assert.Equal(t, len(totals), count, "%+v", s)
				return err
			})
			keys.expect(t, q, runKeys, s)
		}
	}
}

func TestRunsAgreeWithGoUnderANonCommutativeOperator(t *testing.T) {
	onSelectedPaths(t, testRuns[float32](compose))
}

func TestReduceByKeyStopsAtTheEndOfShortDestinations(t *testing.T) {
	onSelectedPaths(t, func(t *testing.T, q *ccl.Queue) {
		keys, values := upload(t, q, []float32{5, 5, 6, 7}), upload(t, q, []uint64{1<<32 | 1, 1<<32 | 2, 1<<32 | 4, 1<<32 | 8})
		dstKeys, dstValues := uploadPadded(t, q, make([]float32, 2), 1), uploadPadded(t, q, make([]uint64, 2), 1)
		count, err := kernels.ReduceByKey(q, dstKeys.View, dstValues.View, keys, values, compose.op)
		assert.Equal(t, 3, count)
		assert.ErrorContains(t, err, "the result has 3 elements, but dstValues has length 2")
		dstKeys.expect(t, q, []float32{5, 6}, "keys")
		dstValues.expect(t, q, []uint64{1<<32 | 3, 1<<32 | 4}, "values")
	})
}

func TestLongRunOfFloatsIsAccurateAndRepeatable(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	data := slices.Repeat([]float32{0.1}, cltest.Size(9000, 1<<18, 1<<24))
	src, dst := upload(t, q, data), upload(t, q, data)
	var scans [2][]float32
	for i := range scans {
		require.NoError(t, kernels.InclusiveScanByKey(q, dst, src, src, kernels.Add))
		scans[i] = cltest.Read(t, q, dst)
	}
	_, worst := measureScanError(data, scans[0])
	assert.Less(t, worst, 2e-6)
	assert.True(t, slices.Equal(scans[0], scans[1]))
}
