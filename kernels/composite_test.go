package kernels_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

func TestScalarIsReadOnTheDeviceBeforeItIsOverwritten(t *testing.T) {
	onSelectedPaths(t, func(t *testing.T, q *ccl.Queue) {
		data := generate(sample{N: 2*kernels.GetTileLength(q, kernels.Reducing, 4, 0) + 3}, drawAnyBits[uint32])
		x := uploadPadded(t, q, data, 1)
		require.NoError(t, kernels.MapReduceInto(q, x.View.Slice(1, 2), "a", kernels.Add, x.View))
		require.NoError(t, kernels.Map(q, x.View, "a - b", x.View, kernels.Scalar(x.View.Slice(1, 2))))
		data[1] = add[uint32]().fold(data)
		x.expect(t, q, cltest.Make(len(data), func(i int) uint32 { return data[i] - data[1] }), "differences")
	})
}

// moments has 12 bytes, so that its arrays have no packs.
type moments struct{ Count, Mean, Squares float32 }

const mergeMoments = `
moments merge_moments(moments a, moments b) {
  const float count = a.Count + b.Count, delta = b.Mean - a.Mean, weight = count > 0 ? b.Count / count : 0;
  return (moments){count, a.Mean + delta * weight, a.Squares + b.Squares + delta * delta * a.Count * weight};
}`

func TestStructReductionGivesMeanAndVarianceInOnePass(t *testing.T) {
	onSelectedPaths(t, func(t *testing.T, q *ccl.Queue) {
		op := kernels.Custom(kernels.WithHelpers(mergeMoments, "merge_moments(a, b)"), "(T){0, 0, 0}")
		data := generate(sample{N: 2*kernels.GetTileLength(q, kernels.Reducing, 4, 0) + 3}, func(r *rand.Rand) float32 { return 100 + r.Float32() })
		var mean, squares float64
		for _, x := range data {
			mean += float64(x) / float64(len(data))
		}
		for _, x := range data {
			squares += (float64(x) - mean) * (float64(x) - mean)
		}
		got, err := kernels.MapReduce[moments](q, "(moments){1, a, 0}", op, upload(t, q, data))
		require.NoError(t, err)
		assert.Equal(t, float32(len(data)), got.Count)
		assert.InEpsilon(t, mean, got.Mean, 1e-6)
		assert.InEpsilon(t, squares, got.Squares, 1e-4)
	})
}

func TestMapMixesStructsVectorsAndComplexNumbers(t *testing.T) {
	onSelectedPaths(t, func(t *testing.T, q *ccl.Queue) {
		type unpadded struct {
			T     int32
			Value complex64
		}
		type padded struct { // T is also a macro of the kernels
			Value complex64
			T, _  int32
		}
		assert.ErrorContains(t, kernels.Map(q, upload(t, q, []int32{0}), "a.T", unpadded{}), "add `_ [4]byte` before it")
		for _, s := range listSamples(512) {
			data := cltest.Make(s.N, func(i int) padded { return padded{Value: complex(float32(i), 1), T: int32(i % 5)} })
			vectors := uploadPadded(t, q, cltest.Make(s.N, func(i int) ccl.Short3 { return ccl.Short3{1, 2, int16(i % 9)} }), s.DstOffset)
			expected := cltest.Make(s.N, func(i int) padded { return padded{Value: data[i].Value * (2 + 3i), T: int32(i%5 + i%9)} })
			checkTransform(t, q, s, data, expected, func(dst, src ccl.Region[padded]) error {
				return kernels.Map(q, dst, "(T){complex_mul(a.Value, c), a.T + b.z}", src, vectors.View, complex64(2+3i))
			})
			vectors.expect(t, q, nil, s)
		}
	})
}

func TestBuiltInOperatorsCombineVectorsAndComplexNumbers(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	product, err := kernels.Reduce(q, upload(t, q, []complex64{1i, 2 + 1i, 3}), kernels.Mul)
	require.NoError(t, err)
	assert.Equal(t, complex64(1i*(2+1i)*3), product)

	extremes, err := kernels.MapReduce[ccl.Int2](q, "(T)(a, -a)", kernels.Max, upload(t, q, []int32{4, -9, 7}))
	require.NoError(t, err)
	assert.Equal(t, ccl.Int2{7, 9}, extremes)
}

func TestReductionOfTheLargestStruct(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	type counts struct{ Bins [32]uint32 }
	const source = "T add_counts(T a, T b) { for (int j = 0; j < 32; j++) a.Bins[j] += b.Bins[j]; return a; }"
	data := cltest.Make(1000, func(i int) (c counts) { c.Bins[i%32] = uint32(i); return c })
	var expected counts
	for i := range data {
		expected.Bins[i%32] += uint32(i)
	}
	got, err := kernels.Reduce(q, upload(t, q, data), kernels.Custom(kernels.WithHelpers(source, "add_counts(a, b)"), "(T){{0}}"))
	require.NoError(t, err)
	assert.Equal(t, expected, got)
}
