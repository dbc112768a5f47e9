package kernels_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

func testGatherAndScatter[T any, I kernels.Integer](makeElement func(i int) T) func(*testing.T, *ccl.Queue) {
	return func(t *testing.T, q *ccl.Queue) {
		for _, s := range listSamples(kernels.GetTileLength(q, kernels.Permuting, 4, 0)) {
			data, permutation := cltest.Make(s.N, makeElement), rand.New(rand.NewPCG(s.Seed, 0)).Perm(s.N)
			gathered := mapIndexes(permutation, makeElement)
			indexes := uploadPadded(t, q, mapIndexes(permutation, convertIndex[I]), s.DstOffset)
			checkTransform(t, q, s, data, gathered, func(dst, src ccl.Region[T]) error { return kernels.Gather(q, dst, src, indexes.View) })
			checkTransform(t, q, s, gathered, data, func(dst, src ccl.Region[T]) error { return kernels.Scatter(q, dst, src, indexes.View) })
			indexes.expect(t, q, nil, s)
		}
	}
}

type triple [3]int32

func makeTriple(i int) triple { return triple{int32(i), int32(-i), -7} }

func TestGatherAndScatterAgreeWithGo(t *testing.T) {
	onSelectedPaths(t, testGatherAndScatter[triple, int32](makeTriple))
}

func TestIndexOutOfRangeIsAnErrorAndTouchesNothing(t *testing.T) {
	onSelectedPaths(t, func(t *testing.T, q *ccl.Queue) {
		data, bad := cltest.Make(5, makeTriple), upload(t, q, []int32{2, 0, -1, 3, math.MaxInt32})
		src, dst := uploadPadded(t, q, data[:3], 2), uploadPadded(t, q, make([]triple, 5), 2)
		err := kernels.Gather(q, dst.View, src.View, bad)
		assert.ErrorIs(t, err, clerr.ErrArgument)
		assert.ErrorContains(t, err, "kernels.Gather: indexes[2] = -1 is out of range for src, which has 3 elements")
		dst.expect(t, q, []triple{data[2], data[0]}, "gather")

		err = kernels.Scatter(q, src.View, upload(t, q, data), bad)
		assert.ErrorContains(t, err, "indexes[2] = -1 is out of range for dst, which has 3 elements")
		src.expect(t, q, []triple{data[1], data[1], data[0]}, "scatter")

		x := upload(t, q, data)
		assert.ErrorContains(t, kernels.Gather(q, x, x.Slice(0, 0), bad), "indexes[0] = 2 is out of range")
		require.NoError(t, kernels.Gather(q, x.Slice(0, 2), x, bad.Slice(0, 2)), "an error does not outlast its call")
		assert.Equal(t, []triple{data[2], data[0]}, cltest.Read(t, q, x)[:2])
	})
}
