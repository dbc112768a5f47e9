package kernels_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

func testMap[T kernels.Number](t *testing.T, q *ccl.Queue) {
	requireType[T](t, q)
	for _, s := range listSamplesFor[T](q, kernels.Mapping) {
		data, small := generate(s, drawSummable[T]), generate(s, drawAnyBits[uint8])
		expected := make([]T, s.N)
		for i := range expected {
			expected[i] = data[i]/2 + T(small[i]%8) + T(i%5) + 3
		}
		b := uploadPadded(t, q, small, s.DstOffset)
		checkTransform(t, q, s, data, expected, func(dst, src ccl.Region[T]) error {
			return kernels.Map(q, dst, "a/2 + b%8 + i%5 + c // a comment", src, b.View, T(3))
		})
		b.expect(t, q, small, s)
	}
}

func TestMapAgreesWithGo(t *testing.T) { onEachPath(t, testMap[float32]) }

func TestGoNumbersHaveTheDocumentedTypes(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	type celsius float32
	dst, x := upload(t, q, make([]int64, 6)), upload(t, q, []float32{-1, 0, 1, 2, 3, 4})
	require.NoError(t, kernels.Map(q, dst,
		"i == 0 ? max(a, 0) : i == 1 ? sizeof(b) : i == 2 ? sizeof(c) : i == 3 ? sizeof(d) : i == 4 ? e : clamp(a, 0, d)",
		x, 2.5, 1<<40, uint8(3), celsius(21)))
	assert.Equal(t, []int64{0, 4, 8, 1, 21, 3}, cltest.Read(t, q, dst))
}

func TestOverlappingOutputSeesTheOldInput(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	// The shift suits the alignment of any sub-buffer.
	const shift = 1024
	n := 2*kernels.GetTileLength(q, kernels.Scanning, 4, 0) + 5
	data := generate(sample{N: n + shift}, drawAnyBits[uint32])
	differences := make([]uint32, n)
	for i := range differences {
		differences[i] = data[i+shift] - data[i]
	}

	for name, c := range map[string]struct {
		run      func(early, late ccl.Region[uint32]) error
		expected []uint32
	}{
		"map": {func(early, late ccl.Region[uint32]) error {
			return kernels.Map(q, late, "a - b", late, early)
		}, differences},
		"scan": {func(early, late ccl.Region[uint32]) error {
			return kernels.InclusiveScan(q, late, early, kernels.Add)
		}, add[uint32]().sums(data[:n])[1:]},
		"filter": {func(early, late ccl.Region[uint32]) error {
			_, err := kernels.Filter(q, late, early, isLargeExpression)
			return err
		}, filterLarge(data[:n])},
	} {
		b := upload(t, q, data)
		require.NoError(t, c.run(b.Slice(0, n), b.Slice(shift, n+shift)))
		assert.Equal(t, c.expected, cltest.Read(t, q, b)[shift:][:len(c.expected)], name)

		b = upload(t, q, data)
		late, err := ccl.NewSubBuffer(b, shift, n+shift)
		require.NoError(t, err)
		t.Cleanup(late.Destroy)
		require.NoError(t, c.run(b.Slice(0, n), late))
		assert.Equal(t, c.expected, cltest.Read(t, q, late)[:len(c.expected)], name+" into a sub-buffer")

		storage, err := ccl.AlignedSlice[uint32](len(data))
		require.NoError(t, err)
		copy(storage, data)
		using := func(part []uint32) *ccl.Buffer[uint32] {
			b, err := ccl.NewBufferUsing(q.Context(), part)
			return cltest.DestroyOnCleanup(t, b, err)
		}
		late = using(storage[shift:])
		require.NoError(t, c.run(using(storage[:n]), late))
		assert.Equal(t, c.expected, cltest.Read(t, q, late)[:len(c.expected)], name+" over one slice")
	}
}
