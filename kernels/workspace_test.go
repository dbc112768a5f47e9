package kernels_test

import (
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

func TestProgramCacheEvictsAboveItsCapacity(t *testing.T) {
	defer func(limit int) { *kernels.MaxPrograms = limit }(*kernels.MaxPrograms)
	*kernels.MaxPrograms = 2
	_, q := cltest.Setup(t)
	other, x := cltest.Queue(t, q.Context()), upload(t, q, []int32{1})

	require.NoError(t, kernels.Map(q, x, "a + b", x, 1))
	require.NoError(t, kernels.Map(q, x, "a * b", x, 5))
	first := kernels.GetPrograms(q)
	require.NoError(t, q.Finish())

	require.NoError(t, kernels.Map(other, x, "a + b", x, 1<<20))
	assert.Same(t, first["a + b"], kernels.GetPrograms(q)["a + b"], "another number or queue needs no new program")

	require.NoError(t, kernels.Map(other, x, "-a", x))
	assert.Len(t, kernels.GetPrograms(q), 2)
	assert.Zero(t, first["a * b"].RefCount(), "the least recently used program is released")
	assert.Positive(t, first["a + b"].RefCount())
	assert.Equal(t, []int32{-(10 + 1<<20)}, cltest.Read(t, other, x))
}

func TestScratchIsReusedAndFreed(t *testing.T) {
	t.Parallel()
	q, err := ccl.NewQueue(sharedContext)
	require.NoError(t, err)
	kernels.SetNonTemporalThreshold(q, testNonTemporalThreshold)
	keys := upload(t, q, make([]uint32, 100))

	require.NoError(t, kernels.Sort(q, keys))
	first := kernels.GetScratchBuffers(q)
	require.NotEmpty(t, first)
	require.NoError(t, kernels.Sort(q, keys.Slice(0, 50)))
	assert.True(t, slices.Equal(first, kernels.GetScratchBuffers(q)))
	assert.NotContains(t, sharedContext.MemObjects(), ccl.Mem(first[0]))

	require.NoError(t, kernels.FreeScratch(q))
	assert.Zero(t, first[0].RefCount())

	require.NoError(t, kernels.Sort(q, keys))
	second := kernels.GetScratchBuffers(q)
	q.Destroy()
	assert.Zero(t, second[0].RefCount())
}

// runDependentAlgorithms enqueues algorithms that each need the last one's result and reuse its scratch memory.
func runDependentAlgorithms(t *testing.T, q *ccl.Queue, seed int) {
	expected := generate(sample{N: kernels.GetTileLength(q, kernels.Sorting, 4, 0) + 1000*seed + 1, Seed: uint64(seed)}, drawAnyBits[uint32])
	x, err := ccl.NewBufferFrom(q.Context(), expected)
	if !assert.NoError(t, err) {
		return
	}
	defer x.Destroy()
	for range cltest.Size(1, 3, 10) {
		assert.NoError(t, kernels.InclusiveScan(q, x, x, kernels.Add))
		assert.NoError(t, kernels.Sort(q, x))
		expected = add[uint32]().sums(expected)[1:]
		slices.Sort(expected)

		total, err := kernels.Reduce(q, x, kernels.Add)
		assert.NoError(t, err)
		assert.Equal(t, add[uint32]().sums(expected)[len(expected)], total)
	}
	got, err := x.ReadAll(q)
	assert.NoError(t, err)
	assert.True(t, slices.Equal(expected, got))
}

func TestGoroutinesShareQueuesAndPrograms(t *testing.T) {
	t.Parallel()
	queues := []*ccl.Queue{newCheckedQueue(t), newCheckedQueue(t), newCheckedQueue(t)}
	var wg sync.WaitGroup
	for i := range 9 {
		wg.Go(func() { runDependentAlgorithms(t, queues[i%len(queues)], i) })
	}
	wg.Wait()
}

func TestOutOfOrderQueueKeepsTheOrder(t *testing.T) {
	t.Parallel()
	runDependentAlgorithms(t, newCheckedQueue(t, ccl.OutOfOrder()), 1)
}

func TestEpochsMayWrapAround(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	kernels.SetEpoch(q, math.MaxUint32-7)
	runDependentAlgorithms(t, q, 2)
}

func TestWaitingForAResultBlocksNoOtherCall(t *testing.T) {
	q := newCheckedQueue(t) // the test is not parallel, since its user event slows every queue of the context
	x := upload(t, q, []uint32{1, 2, 3})
	require.NoError(t, getError(kernels.Reduce(q, x, kernels.Add)))
	userEvent, err := ccl.NewUserEvent(q.Context())
	require.NoError(t, err)
	defer userEvent.Destroy()
	require.NoError(t, getError(q.EnqueueBarrier(userEvent.Event())))

	var wg sync.WaitGroup
	for n := range 4 {
		wg.Go(func() {
			total, err := kernels.Reduce(q, x.Slice(0, n), kernels.Add)
			assert.NoError(t, err)
			assert.EqualValues(t, n*(n+1)/2, total)
		})
	}
	time.Sleep(20 * time.Millisecond) // The test passes without it, but the goroutines would rarely be blocked yet.
	require.NoError(t, kernels.ReduceInto(q, upload(t, q, []uint32{0}), x, kernels.Add))
	require.NoError(t, userEvent.Complete())
	wg.Wait()
}
