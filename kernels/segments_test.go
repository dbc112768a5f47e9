package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

func (o operator[T]) fold(data []T) T { return o.sums(data)[len(data)] }

func (o operator[T]) testSegments(t *testing.T, q *ccl.Queue) {
	requireType[T](t, q)
	huge, r := cltest.Size(17_000, 64*64*130+5, 1<<23), rand.New(rand.NewPCG(1, 2))
	drawLengths := func(count, limit int) []int { return cltest.Make(count, func(int) int { return r.IntN(limit) }) }
	for i, lengths := range [][]int{
		{}, {0}, {1}, {0, 0, 0}, {huge},
		drawLengths(600, 3), drawLengths(300, 40), drawLengths(cltest.Size(9, 70, 700), 300), drawLengths(cltest.Size(3, 20, 700), 3000),
		slices.Concat(make([]int, 3000), []int{huge}, make([]int, 3000)),
		slices.Concat(drawLengths(900, 4), []int{511, 512, 513, 64 * 9, 127, 128, 4097}),
	} {
		offsets := []uint32{uint32(i % 3)} // some elements of src are in no segment
		for _, length := range lengths {
			offsets = append(offsets, offsets[len(offsets)-1]+uint32(length))
		}
		data := generate(sample{N: int(offsets[len(lengths)]) + i%2, Seed: uint64(i)}, o.draw)
		expected := cltest.Make(len(lengths), func(s int) T { return o.fold(data[offsets[s]:offsets[s+1]]) })
		src, bounds := uploadPadded(t, q, data, i%4), uploadPadded(t, q, offsets, i%2)
		dst := uploadPadded(t, q, make([]T, len(lengths)), i%5)
		require.NoError(t, kernels.ReduceSegments(q, dst.View, src.View, bounds.View, o.op))
		dst.expect(t, q, expected, i)
		if len(lengths) > len(data) {
			expected = nil
		} else {
			require.NoError(t, kernels.ReduceSegments(q, src.View.Slice(0, len(lengths)), src.View, bounds.View, o.op))
		}
		src.expect(t, q, expected, i)
		bounds.expect(t, q, nil, i)
	}
	o.checkMatrices(t, q, kernels.ReduceRows, func(data []T, row, rowCount int) []T {
		return data[row*len(data)/rowCount : (row+1)*len(data)/rowCount]
	})
}

func (o operator[T]) testColumns(t *testing.T, q *ccl.Queue) {
	requireType[T](t, q)
	o.checkMatrices(t, q, kernels.ReduceColumns, func(data []T, column, columnCount int) []T {
		return cltest.Make(len(data)/columnCount, func(row int) T { return data[row*columnCount+column] })
	})
}

// checkMatrices checks a reduction of each row or column, which getLine returns.
func (o operator[T]) checkMatrices(t *testing.T, q *ccl.Queue, reduce func(q *ccl.Queue, dst, src ccl.Region[T], op kernels.Op) error, getLine func(data []T, line, lineCount int) []T) {
	for i, size := range [][2]int{{0, 0}, {3, 0}, {1, 1}, {1100, 3}, {257, 16}, {33, 64}, {7, 65}, {9, 513}, {3, 4097}, {2, 16385}, {cltest.Size(1, 300, 5000), 1000}} {
		lineCount, length := size[0], size[1]
		s := sample{N: lineCount * length, Offset: i % 3, Seed: uint64(i)}
		data := generate(s, o.draw)
		expected := cltest.Make(lineCount, func(line int) T { return o.fold(getLine(data, line, lineCount)) })
		src := uploadPadded(t, q, data, s.Offset)
		dst := src
		if i%2 == 1 {
			dst = uploadPadded(t, q, make([]T, lineCount), 2)
			defer src.expect(t, q, nil, size)
		}
		require.NoError(t, reduce(q, dst.View.Slice(0, lineCount), src.View, o.op))
		dst.expect(t, q, expected, size)
	}
}

func TestSegmentsAndRowsAgreeWithGo(t *testing.T) {
	t.Run("commutative", func(t *testing.T) { onSelectedPaths(t, add[uint32]().testSegments) })
	t.Run("ordered", func(t *testing.T) { onSelectedPaths(t, compose.testSegments) })
}

func TestColumnsAgreeWithGo(t *testing.T) {
	t.Run("commutative", func(t *testing.T) { onSelectedPaths(t, add[uint32]().testColumns) })
	t.Run("ordered", func(t *testing.T) { onSelectedPaths(t, compose.testColumns) })
}

func TestOffsetOutOfRangeIsAnErrorAndTouchesNothing(t *testing.T) {
	onSelectedPaths(t, func(t *testing.T, q *ccl.Queue) {
		src, dst := upload(t, q, []uint32{1, 2, 4, 8}), uploadPadded(t, q, []uint32{99, 99, 99, 99, 99}, 1)
		err := kernels.ReduceSegments(q, dst.View, src, upload(t, q, []uint32{0, 2, 1, 4, 5, math.MaxUint32}), kernels.Add)
		assert.ErrorIs(t, err, clerr.ErrArgument)
		assert.ErrorContains(t, err, "offsets[1] = 2 and offsets[2] = 1 are not a range of src, which has 4 elements")
		dst.expect(t, q, []uint32{3, 99, 14}, "valid segments")
	})
}
