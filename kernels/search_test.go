package kernels_test

import (
	"cmp"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

func testSearch[T kernels.Number](t *testing.T, q *ccl.Queue) {
	requireType[T](t, q)
	sortedLengths := []int{0, 1, 2, 1000, 3, 1024, cltest.Size(5000, 70_001, 1<<20)}
	all := listSamplesFor[T](q, kernels.Searching)
	for i, s := range append(all, sample{N: cltest.Size(9000, 300_000, 1<<21)}) { // the last has enough queries for subtrees
		if i == len(all) {
			sortedLengths = []int{s.N + 77}
		}
		draw := []func(*rand.Rand) T{drawRepeated[T], drawAnyBits[T]}[i%2]
		sortedData := generate(sample{N: sortedLengths[i%len(sortedLengths)], Order: "sorted", Seed: s.Seed}, draw)
		queryData := generate(s, draw)
		sorted, queries := uploadPadded(t, q, sortedData, s.DstOffset), uploadPadded(t, q, queryData, s.Offset)
		for limit, search := range []func(*ccl.Queue, ccl.Region[uint32], ccl.Region[T], ccl.Region[T]) error{kernels.LowerBound[T], kernels.UpperBound[T]} {
			dst := uploadPadded(t, q, make([]uint32, s.N), s.DstOffset)
			require.NoError(t, search(q, dst.View, sorted.View, queries.View))
			dst.expect(t, q, cltest.Make(s.N, func(i int) uint32 {
				return uint32(sort.Search(len(sortedData), func(j int) bool { return cmp.Compare(sortedData[j], queryData[i]) >= limit }))
			}), s)
		}
		sorted.expect(t, q, nil, s)
		queries.expect(t, q, nil, s)
	}
}

func TestBoundsAgreeWithGo(t *testing.T) { onSelectedPaths(t, testSearch[float32]) }
