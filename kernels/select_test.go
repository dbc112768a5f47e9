package kernels_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/kernels"
)

// isLargeExpression keeps about half of the numbers of any type, and a few by their index.
const isLargeExpression = "a > ((T)-1 < 0 ? 0 : (T)-1 / 2) || i == 20"

func filterLarge[T kernels.Number](data []T) (kept []T) {
	var middle T
	if middle--; middle > 0 {
		middle /= 2
	} else {
		middle = 0
	}
	for i, x := range data {
		if x > middle || i == 20 {
			kept = append(kept, x)
		}
	}
	return kept
}

func checkFilter[T kernels.Number](t require.TestingT, q *ccl.Queue, s sample) {
	data := generate(s, drawSummable[T])
	expected := filterLarge(data)
	checkTransform(t, q, s, data, expected, func(dst, src ccl.Region[T]) error {
		n, err := kernels.Filter(q, dst, src, isLargeExpression)
		assert.Equal(t, len(expected), n, "%+v", s)
		return err
	})
}

func testFilter[T kernels.Number](t *testing.T, q *ccl.Queue) {
	requireType[T](t, q)
	for _, s := range listSamplesFor[T](q, kernels.Filtering) {
		checkFilter[T](t, q, s)
	}
}

func TestFilterAgreesWithGo(t *testing.T) { onEachPath(t, testFilter[uint32]) }

// testSelections covers FilterIndexes, Partition and Unique.
func testSelections[T kernels.Number](t *testing.T, q *ccl.Queue) {
	requireType[T](t, q)
	for _, s := range listSamplesFor[T](q, kernels.Filtering) {
		data, threshold := generate(s, drawRepeated[T]), T(s.Seed*5)
		var indexes []uint32
		var kept, rejected []T
		for i, x := range data {
			if x > threshold {
				indexes, kept = append(indexes, uint32(i)), append(kept, x)
			} else {
				rejected = append(rejected, x)
			}
		}
		expectCount := func(expected int) func(int, error) error {
			return func(count int, err error) error {
				assert.Equal(t, expected, count, "%+v", s)
				return err
			}
		}
		checkTransform(t, q, s, data, slices.Concat(kept, rejected), func(dst, src ccl.Region[T]) error {
			return expectCount(len(kept))(kernels.Partition(q, dst, src, "a > b", threshold))
		})
		unique := slices.Compact(slices.Clone(data))
		checkTransform(t, q, s, data, unique, func(dst, src ccl.Region[T]) error {
			return expectCount(len(unique))(kernels.Unique(q, dst, src))
		})
		src, dst := uploadPadded(t, q, data, s.Offset), uploadPadded(t, q, make([]uint32, s.N), s.DstOffset)
		require.NoError(t, expectCount(len(indexes))(kernels.FilterIndexes(q, dst.View, "a > b", src.View, threshold)))
		src.expect(t, q, data, s)
		dst.expect(t, q, indexes, s)
	}
}

func TestSelectionsAgreeWithGo(t *testing.T) { onSelectedPaths(t, testSelections[float32]) }

func TestFilterKeepsAllOrNone(t *testing.T) {
	onEachPath(t, func(t *testing.T, q *ccl.Queue) {
		s := sample{N: 2*kernels.GetTileLength(q, kernels.Filtering, 4, 0) + 9, DstOffset: 1}
		for _, x := range []uint32{1, 1 << 31} {
			data := slices.Repeat([]uint32{x}, s.N)
			checkTransform(t, q, s, data, filterLarge(data), func(dst, src ccl.Region[uint32]) error {
				_, err := kernels.Filter(q, dst, src, isLargeExpression)
				return err
			})
		}
	})
}

func TestFilterStopsAtTheEndOfAShortDestination(t *testing.T) {
	onEachPath(t, func(t *testing.T, q *ccl.Queue) {
		data := generate(sample{N: 2*kernels.GetTileLength(q, kernels.Filtering, 4, 0) + 9}, drawAnyBits[uint32])
		src, expected := upload(t, q, data), filterLarge(data)
		for _, capacity := range []int{0, 1, len(expected) * 2 / 3, len(expected) - 1, len(expected)} {
			dst := uploadPadded(t, q, make([]uint32, capacity), 3)
			n, err := kernels.Filter(q, dst.View, src, isLargeExpression)
			assert.Equal(t, len(expected), n)
			if capacity < len(expected) {
				assert.ErrorIs(t, err, clerr.ErrArgument)
			} else {
				assert.NoError(t, err)
			}
			dst.expect(t, q, expected[:capacity], capacity)
		}
	})
}

func TestFilterTakesFurtherInputs(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	s := sample{N: 2*kernels.GetTileLength(q, kernels.Filtering, 4, 0) + 9}
	data := generate(s, drawAnyBits[uint32])
	s.Seed++
	scores := generate(s, drawAnyBits[uint32])
	src := upload(t, q, data)
	for _, threshold := range []int{1 << 30, 3 << 30} {
		var expected []uint32
		for i, x := range data {
			if int(scores[i]) > threshold {
				expected = append(expected, x)
			}
		}
		// The output overwrites the scores.
		dst := uploadPadded(t, q, scores, 1)
		n, err := kernels.Filter(q, dst.View, src, "b > c", dst.View, threshold)
		require.NoError(t, err)
		assert.Equal(t, len(expected), n)
		dst.expect(t, q, expected, threshold)
	}
}
