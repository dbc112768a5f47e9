package kernels_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

func getError[T any](_ T, err error) error { return err }

func TestInvalidArgumentsAreRejectedAndChangeNothing(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	data := []uint32{4, 3, 2, 1}
	x, short, readOnly := upload(t, q, data), upload(t, q, data[:3]), upload(t, q, data, ccl.ReadOnly)
	writeOnly, foreign := upload(t, q, data, ccl.WriteOnly), cltest.Buffer(t, cltest.Context(t), data)
	type oversized struct{ Words [33]uint32 }
	halves := upload(t, q, []ccl.Half{1, 2})

	for _, c := range []struct {
		err      error
		expected string
	}{
		{kernels.Map(q, x, "a", short), "kernels.Map: dst has 4 elements, and the inputs have 3"},
		{kernels.Map(q, x, "a + b", x, short), "input b has 3 elements"},
		{kernels.Map(q, x, "a", data), "input a is []uint32"},
		{kernels.Map(q, x, "a", nil), "input a is <nil>"},
		{kernels.Map(q, x, "a", 1, 2, 3, 4, 5, 6, 7, 8, 9), "got 9 inputs"},
		{kernels.Map(q, x, "a", upload(t, q, make([][3]int32, 4))), "input a: type [3]int32 is not"},
		{kernels.Map(q, readOnly, "a", x), "dst is written, but its buffer has flag ReadOnly"},
		{kernels.Map(q, x, "a", writeOnly), "input a is read, but its buffer has flag WriteOnly"},
		{kernels.InclusiveScan(q, short, x, kernels.Add), "dst has 3 elements, and src has 4"},
		{kernels.ExclusiveScan(q, x, x, kernels.Op{}), "op is the zero Op"},
		{kernels.ReduceInto(q, x.Slice(0, 0), x, kernels.Add), "dst is empty"},
		{getError(kernels.Reduce(q, x.Slice(2, 9), kernels.Add)), "src"},
		{getError(kernels.MapReduce[int32](q, "i", kernels.Add, 5)), "there is no length"},
		{getError(kernels.Filter(q, x, x, "b", short)), "input b has 3 elements"},
		{kernels.Map(q, x, "a", kernels.Scalar(x.Slice(0, 0))), "input a is the Scalar of an empty array"},
		{getError(kernels.Reduce(q, upload(t, q, []moments{{}}), kernels.Add)), "struct moments requires a Custom operator"},
		{getError(kernels.Reduce(q, upload(t, q, []complex64{1}), kernels.Min)), "complex numbers have no order"},
		{getError(kernels.MapReduce[oversized](q, "a", compose.op, x)), "has 132 bytes, above the limit of 128"},
		{getError(kernels.Partition(q, short, x, "a")), "dst has 3 elements, and src has 4"},
		{getError(kernels.FilterIndexes(q, x, "a", 1)), "there is no length"},
		{kernels.Gather(q, x, x, short), "dst has 4 elements, and indexes has 3"},
		{kernels.Scatter(q, short, x, short), "src has 4 elements, and indexes has 3"},
		{kernels.ScatterReduce(q, x, x, short, kernels.Add), "src has 4 elements, and indexes has 3"},
		{kernels.ScatterReduce(q, x, x, x, kernels.Op{}), "op is the zero Op"},
		{kernels.Histogram(q, x.Slice(0, 0), x, 0, 1), "counts is empty"},
		{kernels.Histogram(q, x, x, 1, 1), "lo is 1 and hi is 1"},
		{kernels.Histogram(q, x, x, 0, math.NaN()), "hi is NaN"},
		{kernels.Histogram(q, x, upload(t, q, []float32{1}), -1e308, 1e308), "overflows"},
		{getError(kernels.ReduceByKey(q, x, short, x, x, kernels.Add)), "dstKeys has 4 elements, and dstValues has 3"},
		{getError(kernels.ReduceByKey(q, x, x, x, x, kernels.Add)), "dstKeys and dstValues overlap"},
		{kernels.InclusiveScanByKey(q, x, short, x, kernels.Add), "keys has 3 elements, and values has 4"},
		{kernels.ExclusiveScanByKey(q, short, x, x, kernels.Add), "dst has 3 elements, and values has 4"},
		{kernels.ReduceSegments(q, x, x, x, kernels.Add), "offsets has 4 elements; expected 5"},
		{kernels.ReduceRows(q, short, x, kernels.Add), "src has 4 elements, which is not a multiple of the 3 of dst"},
		{kernels.ReduceColumns(q, x.Slice(0, 0), x, kernels.Add), "not a multiple of the 0 of dst"},
		{kernels.TopK(q, x, short, x), "values has 4 elements, and indexes has 3"},
		{kernels.BottomK(q, x, writeOnly, short), "values has 4 elements, and src has only 3"},
		{kernels.Merge(q, x, short, short), "dst has 4 elements, and first and second have 6"},
		{kernels.LowerBound(q, x, x, short), "dst has 4 elements, and queries has 3"},
		{kernels.SortFunc(q, halves, "a < b"), "data: type float16.Float16 is not"},
		{kernels.FillUniform(q, x, nil), "generator is nil"},
		{kernels.Sort(q, halves), "expected integers, float32 or float64"},
		{kernels.Sort(q, readOnly), "keys is written, but"},
		{kernels.SortByKey(q, x, short), "keys has 4 elements, and values has 3"},
		{kernels.SortByKey(q, x.Slice(0, 3), x.Slice(1, 4)), "overlap"},
	} {
		assert.ErrorIs(t, c.err, clerr.ErrArgument, c.expected)
		assert.ErrorContains(t, c.err, c.expected)
	}
	assert.ErrorIs(t, kernels.SortByKey(q, x, foreign), clerr.InvalidContext)
	assert.Equal(t, data, cltest.Read(t, q, x))
}

//cclvet:ignore tests use after release
func TestDestroyedObjectsAreRejected(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	x := upload(t, q, []uint32{2, 1})
	destroyedBuffer, err := ccl.NewBuffer[uint32](q.Context(), 1)
	require.NoError(t, err)
	destroyedBuffer.Destroy()
	destroyedQueue, err := ccl.NewQueue(q.Context())
	require.NoError(t, err)
	destroyedQueue.Destroy()

	for i, err := range []error{
		kernels.Sort(q, destroyedBuffer),
		kernels.Sort(q, (*ccl.Buffer[uint32])(nil)),
		kernels.Sort(q, ccl.View[uint32]{}),
		kernels.Map(q, x, "a", (*ccl.Buffer[uint32])(nil)),
		kernels.Map(q, x, "a", (*ccl.View[uint32])(nil)),
		kernels.Sort[uint32](q, nil),
		kernels.Sort(destroyedQueue, x),
		kernels.Sort(nil, x),
		kernels.Sort(new(ccl.Queue), x),
		getError(kernels.Reduce(destroyedQueue, x, kernels.Add)),
		kernels.FreeScratch(nil),
	} {
		assert.ErrorIs(t, err, clerr.ErrDestroyed, "case %d", i)
	}
}

func TestBuildErrorQuotesTheExpression(t *testing.T) {
	t.Parallel()
	_, q := cltest.Setup(t)
	x := upload(t, q, []uint32{1})
	for expected, err := range map[string]error{
		"expression `a + c` uses c, which is input 3, but has only 2": kernels.Map(q, x, "a + c", x, 1),
		"expression `a) + (a`": kernels.Map(q, x, "a) + (a", x),
		"expression `max(a)`":  kernels.Map(q, x, "max(a)", x),
		"expression `&a`":      kernels.Map(q, x, "&a", x),
		"expression `a < d` uses d, which is input 4, but has only 2": kernels.SortFunc(q, x, "a < d"),
		"helpers:1":                        kernels.Map(q, x, kernels.WithHelpers("T f(T x) { return y; }", "f(a)"), x),
		"expression `a = 5`":               getError(kernels.Filter(q, x, x.Slice(0, 0), "a = 5")),
		"operator `a +` with identity `0`": getError(kernels.Reduce(q, x, kernels.Custom("a +", "0"))),
	} {
		assert.ErrorContains(t, err, expected)
		var build *clerr.BuildError
		assert.ErrorAs(t, err, &build)
	}
	assert.Empty(t, kernels.GetPrograms(q))
}

// The buffer is never touched, and so takes no memory on most drivers.
func TestLengthsThatCannotBeCountedAreRejected(t *testing.T) {
	q := cltest.Queue(t, cltest.NewUncheckedContext(t))
	if q.Device().MaxAllocSize() < 1<<32 {
		t.Skip("the device has no buffer of that size")
	}
	huge, err := ccl.NewBuffer[uint8](q.Context(), 1<<32)
	cltest.DestroyOnCleanup(t, huge, err)
	for _, err := range []error{kernels.Sort(q, huge), kernels.SortByKey(q, huge, huge), getError(kernels.Filter(q, huge, huge, "a"))} {
		assert.ErrorIs(t, err, clerr.ErrArgument)
		assert.ErrorContains(t, err, "above the limit of 2^32 - 1")
	}
}
