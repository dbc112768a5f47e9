package kernels_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

func testTopK[T kernels.Number](isTop bool) func(*testing.T, *ccl.Queue) {
	return func(t *testing.T, q *ccl.Queue) {
		requireType[T](t, q)
		selectFirst, sign := kernels.BottomK[T], 1
		if isTop {
			selectFirst, sign = kernels.TopK[T], -1
		}
		for i, s := range cltest.Size([]sample{{}, {N: 101, Offset: 1, InPlace: true}}, listSamples(5000), listSamples(50_000)) {
			data := generate(s, []func(*rand.Rand) T{drawAnyBits[T], drawRepeated[T]}[i%2])
			order := sortIndexes(s.N, func(i, j int) int { return sign * cmp.Compare(data[i], data[j]) })
			for _, k := range slices.Compact([]int{s.N / 16, min(1, s.N), min(3, s.N), s.N}[cltest.Size(2, 0, 0):]) {
				indexes := uploadPadded(t, q, make([]uint32, k), s.DstOffset)
				checkTransform(t, q, s, data, mapIndexes(order[:k], func(i int) T { return data[i] }), func(dst, src ccl.Region[T]) error {
					return selectFirst(q, dst.View().Slice(0, k), indexes.View, src)
				})
				indexes.expect(t, q, mapIndexes(order[:k], convertIndex[uint32]), s)
			}
		}
	}
}

func TestTopKAgreesWithGo(t *testing.T) { onSelectedPaths(t, testTopK[float32](true)) }

func TestBottomKAgreesWithGo(t *testing.T) {
	t.Parallel()
	testTopK[uint32](false)(t, newCheckedQueue(t))
}
