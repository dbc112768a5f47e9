package ccl_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/staging"
)

// stagedWordCount words wrap around the ring of createStagingContext several times, and end in a short chunk.
const stagedWordCount = 50_021

// createStagingContext returns a context that stages transfers on any device, from the first one on.
func createStagingContext(t *testing.T) *ccl.Context {
	t.Helper()
	ctx := cltest.NewUncheckedContext(t)
	*registry.GetAttachment[staging.Policy](registry.EntryOf(ctx)) = staging.Policy{MinSize: 16 << 10, RingSize: 64 << 10, MaxRings: 2}
	return ctx
}

func newScrambledWords(n int) []uint32 {
	return cltest.Make(n, func(i int) uint32 { return uint32(i+1) * 2654435761 })
}

// countDriverTransfers returns how many reads and writes f issues to the driver.
func countDriverTransfers(f func()) int {
	var count atomic.Int64
	defer cl.Intercept(func(call *cl.Call) {
		if strings.HasPrefix(call.Func.Name, "clEnqueueWrite") || strings.HasPrefix(call.Func.Name, "clEnqueueRead") {
			count.Add(1)
		}
		call.Do()
	})()
	f()
	return int(count.Load())
}

// readUnstaged reads in chunks that are too small to be staged.
func readUnstaged(t *testing.T, q *ccl.Queue, b *ccl.Buffer[uint32]) []uint32 {
	t.Helper()
	actual := make([]uint32, b.Len())
	require.NoError(t, q.Finish())
	const chunkLength = 4000
	for start := 0; start < len(actual); start += chunkLength {
		end := min(start+chunkLength, len(actual))
		require.NoError(t, b.Slice(start, end).Read(q, actual[start:end]))
	}
	return actual
}

func runStagedOnEachQueueKind(t *testing.T, test func(t *testing.T, ctx *ccl.Context, q *ccl.Queue)) {
	for name, option := range map[string]ccl.QueueOption{"in order": nil, "profiling": ccl.Profiling(), "out of order": ccl.OutOfOrder()} {
		t.Run(name, func(t *testing.T) {
			ctx := createStagingContext(t)
			test(t, ctx, cltest.Queue(t, ctx, option))
		})
	}
}

func TestStagedTransfersMoveExactlyTheirRange(t *testing.T) {
	runStagedOnEachQueueKind(t, func(t *testing.T, ctx *ccl.Context, q *ccl.Queue) {
		for _, n := range []int{4096, 4097, 16384, stagedWordCount} {
			data, actual := newScrambledWords(n), make([]uint32, n)
			b, err := ccl.NewBuffer[uint32](ctx, 3+n+5)
			cltest.DestroyOnCleanup(t, b, err)
			_, err = b.EnqueueFill(q, 9)
			require.NoError(t, err)

			assert.Greater(t, countDriverTransfers(func() { require.NoError(t, b.Slice(3, b.Len()).Write(q, data)) }), 1)
			assert.Equal(t, slices.Concat([]uint32{9, 9, 9}, data, []uint32{9, 9, 9, 9, 9}), readUnstaged(t, q, b))
			require.NoError(t, b.Slice(10, 11).Fill(q, 1))
			data[7] = 1
			assert.Greater(t, countDriverTransfers(func() { require.NoError(t, b.Slice(3, b.Len()).Read(q, actual)) }), 1)
			assert.Equal(t, data, actual)
		}
	})
}

func TestNewBufferFromIsStagedWhereItsFlagsAllow(t *testing.T) {
	ctx, data := createStagingContext(t), newScrambledWords(stagedWordCount)
	q := cltest.Queue(t, ctx)
	for flag, staged := range map[ccl.MemFlag]bool{0: true, ccl.ReadOnly: true, ccl.HostReadOnly: false, ccl.AllocHostPtr: false} {
		var b *ccl.Buffer[uint32]
		calls := countDriverTransfers(func() {
			created, err := ccl.NewBufferFrom(ctx, data, flag)
			b = cltest.DestroyOnCleanup(t, created, err)
		})
		assert.Equal(t, staged, calls > 0, flag)
		assert.Equal(t, data, readUnstaged(t, q, b))
	}
	assert.Len(t, ctx.MemObjects(), 4, "staging memory is not the user's")
}

func TestSmallAndPageLockedTransfersAreNotStaged(t *testing.T) {
	ctx := createStagingContext(t)
	q, b := cltest.Queue(t, ctx), cltest.Buffer(t, ctx, make([]uint32, stagedWordCount))
	onHost, err := ccl.NewBuffer[uint32](ctx, stagedWordCount, ccl.AllocHostPtr)
	cltest.DestroyOnCleanup(t, onHost, err)
	write := func(b *ccl.Buffer[uint32], src []uint32) int {
		return countDriverTransfers(func() { require.NoError(t, b.Write(q, src)) })
	}
	assert.Equal(t, 1, write(b, make([]uint32, 4095)), "small")
	assert.Equal(t, 1, write(onHost, make([]uint32, stagedWordCount)), "to host memory")
	assert.Equal(t, 1, write(b, createPinnedWords(t, ctx, stagedWordCount).Data()[5:]), "from a pinned slice")
	mapping, err := onHost.Map(q, ccl.MapRead)
	require.NoError(t, err)
	assert.Equal(t, 1, write(b, mapping.Data()[5:]), "from a mapping")
	require.NoError(t, mapping.Unmap())
}

func TestOnlyDiscreteNVIDIADevicesStageByDefault(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	q, d := cltest.Queue(t, ctx), ctx.Devices()[0]
	registry.GetAttachment[staging.Policy](registry.EntryOf(ctx)).MinIdleCores = 0 // however small or busy the host is
	data := newScrambledWords(staging.DefaultPolicy.MinSize / 4)
	b := cltest.Buffer(t, ctx, data)
	write := func() { require.NoError(t, b.Write(q, data)) }
	assert.Equal(t, 1, countDriverTransfers(write), "one transfer does not amortize page-locking")
	for range staging.DefaultPolicy.AllocationThreshold / int(staging.WriteSavings) / b.Size() {
		write()
	}
	assert.Equal(t, quirks.Of(d).Has(quirks.SlowPageableTransfers) && !d.IsIntegrated(), countDriverTransfers(write) > 1)
	assert.True(t, slices.Equal(data, cltest.Read(t, q, b)))
}

func TestLargeNewBufferIsMappedOnlyOnAnIdlePoCL(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	q, d, data := cltest.Queue(t, ctx), ctx.Devices()[0], newScrambledWords(mem.MinFirstTouchSize/4+7)
	maps := countDriverCalls(t, "clEnqueueMapBuffer")
	b, err := ccl.NewBufferFrom(ctx, data, ccl.ReadOnly)
	assert.True(t, slices.Equal(data, cltest.Read(t, q, cltest.DestroyOnCleanup(t, b, err))))
	assert.Equal(t, ccl.ReadOnly, b.Flags())
	if d.IsIntegrated() { // staging maps its ring
		assert.Equal(t, quirks.Of(d).Has(quirks.SlowBufferInitialization), maps.Load() == 1)
	}

	noAccess, err := ccl.NewBufferFrom(ctx, data, ccl.HostNoAccess)
	require.NoError(t, errors.Join(b.Fill(q, 0), cltest.DestroyOnCleanup(t, noAccess, err).CopyTo(q, b)))
	assert.True(t, slices.Equal(data, cltest.Read(t, q, b)), "the host cannot map it")

	other := cltest.NewUncheckedContext(t)
	require.NoError(t, cltest.Buffer(t, other, []uint32{1}).Fill(cltest.Queue(t, other), 0))
	before := maps.Load()
	cltest.Buffer(t, ctx, data)
	assert.True(t, maps.Load() == before || !d.IsIntegrated(), "it would wait for the other context's command")
}

func TestTransfersAreNotStagedWithoutIdleCores(t *testing.T) {
	ctx, data := createStagingContext(t), newScrambledWords(stagedWordCount)
	q, b := cltest.Queue(t, ctx), cltest.Buffer(t, ctx, make([]uint32, stagedWordCount))
	registry.GetAttachment[staging.Policy](registry.EntryOf(ctx)).MinIdleCores = runtime.GOMAXPROCS(0) + 1
	assert.Equal(t, 1, countDriverTransfers(func() { require.NoError(t, b.Write(q, data)) }))
	assert.Equal(t, data, readUnstaged(t, q, b))
}

func TestStagedTransferIsOneRecordInTheProfile(t *testing.T) {
	ctx, data := createStagingContext(t), newScrambledWords(stagedWordCount)
	q, b := cltest.Queue(t, ctx, ccl.Profiling()), cltest.Buffer(t, ctx, data)
	require.Greater(t, countDriverTransfers(func() {
		require.NoError(t, b.Fill(q, 0))
		require.NoError(t, b.Write(q, data))
		require.NoError(t, b.Fill(q, 0))
		require.NoError(t, b.Read(q, data))
	}), 2)

	history, _, err := q.History()
	require.NoError(t, err)
	var kinds []string
	for i, r := range history {
		kinds = append(kinds, r.Kind)
		assert.EqualValues(t, 4*stagedWordCount, r.Bytes)
		assert.Less(t, r.Start, r.End)
		if i > 0 && history[0].Start > 3 { // rusticl's times are constants
			assert.GreaterOrEqual(t, r.Start, history[i-1].End)
		}
	}
	assert.Equal(t, []string{"FILL_BUFFER", "WRITE_BUFFER", "FILL_BUFFER", "READ_BUFFER"}, kinds)
}

func TestStagedTransferIsAtomicInItsQueue(t *testing.T) {
	runStagedOnEachQueueKind(t, func(t *testing.T, ctx *ccl.Context, q *ccl.Queue) {
		b := cltest.Buffer(t, ctx, make([]uint32, stagedWordCount))
		whole := func(n int) func(int) {
			actual := make([]uint32, n)
			return func(int) {
				assert.NoError(t, b.Read(q, actual))
				assert.Equal(t, slices.Min(actual), slices.Max(actual), "a torn transfer")
			}
		}
		var wg sync.WaitGroup
		for _, step := range []func(i int){
			func(i int) { assert.NoError(t, b.Write(q, slices.Repeat([]uint32{uint32(i)}, stagedWordCount))) },
			func(i int) { assert.NoError(t, b.Fill(q, ^uint32(i))); assert.NoError(t, q.Finish()) },
			whole(stagedWordCount), whole(4000),
		} {
			wg.Go(func() {
				for i := range cltest.Size(5, 40, 1000) {
					step(i)
				}
			})
		}
		wg.Wait()
	})
}

func TestMoreTransfersThanRingsRunConcurrently(t *testing.T) {
	ctx := createStagingContext(t)
	var wg sync.WaitGroup
	for id := range 5 {
		q, data := cltest.Queue(t, ctx), newScrambledWords(stagedWordCount + id)[id:]
		wg.Go(func() {
			for range cltest.Size(2, 10, 500) {
				b, err := ccl.NewBufferFrom(ctx, data)
				assert.NoError(t, err)
				actual, err := b.ReadAll(q)
				assert.NoError(t, err)
				assert.True(t, slices.Equal(data, actual))
				b.Destroy()
			}
		})
	}
	wg.Wait()
}

func TestLargeTransferWaitingForUserEventDoesNotBlockEnqueues(t *testing.T) {
	ctx := createStagingContext(t)
	q, b := cltest.Queue(t, ctx), cltest.Buffer(t, ctx, make([]uint32, stagedWordCount))
	userEvent, actual := newUserEvent(t, ctx), make([]uint32, stagedWordCount)
	_, err := b.EnqueueFill(q, 4, userEvent.Event())
	require.NoError(t, err)

	pinnedBefore, finished := registry.PinnedBytes.Load(), make(chan error)
	go func() { finished <- b.Read(q, actual) }()
	for registry.PinnedBytes.Load() == pinnedBefore { // until the read is being stored
		runtime.Gosched()
	}
	require.NoError(t, b.Fill(q, 5))
	require.NoError(t, userEvent.Complete())
	require.NoError(t, <-finished)
	assert.Equal(t, slices.Repeat([]uint32{4}, stagedWordCount), actual)
}

func TestLargeReadReportsAnEarlierFailureOnce(t *testing.T) {
	ctx, data := createStagingContext(t), newScrambledWords(stagedWordCount)
	q, b, userEvent := cltest.Queue(t, ctx), cltest.Buffer(t, ctx, data), newUserEvent(t, ctx)
	e, err := b.EnqueueFill(q, 4, userEvent.Event())
	require.NoError(t, err)
	require.NoError(t, userEvent.Fail())
	require.Error(t, e.WaitContext(context.Background()))

	require.NoError(t, b.Write(q, data))
	assert.Greater(t, countDriverTransfers(func() {
		assert.ErrorIs(t, b.Read(q, make([]uint32, stagedWordCount)), clerr.ExecStatusErrorForEventsInWaitList)
	}), 1)
	assert.Equal(t, data, cltest.Read(t, q, b))
}

func TestStagingRecoversFromDriverErrors(t *testing.T) {
	for _, c := range []struct {
		function string
		nth      int
		fails    bool
	}{
		{"clCreateBuffer", 1, false}, {"clEnqueueMapBuffer", 1, false}, {"clFlush", 2, false},
		{"clEnqueueWriteBuffer", 1, true}, {"clEnqueueWriteBuffer", 12, true}, {"clWaitForEvents", 5, true},
	} {
		t.Run(c.function, func(t *testing.T) {
			ctx, data := createStagingContext(t), newScrambledWords(stagedWordCount)
			q := cltest.Queue(t, ctx)
			b, err := ccl.NewBuffer[uint32](ctx, stagedWordCount)
			cltest.DestroyOnCleanup(t, b, err)
			var calls atomic.Int64
			restore := cl.Intercept(func(call *cl.Call) {
				if call.Func.Name == c.function && calls.Add(1) == int64(c.nth) {
					call.Status = clerr.OutOfHostMemory
				} else {
					call.Do()
				}
			})
			err = b.Write(q, data)
			restore()
			require.GreaterOrEqual(t, calls.Load(), int64(c.nth))
			if c.fails {
				require.ErrorIs(t, err, clerr.OutOfHostMemory)
				err = b.Write(q, data)
			}
			require.NoError(t, err)
			assert.Equal(t, data, readUnstaged(t, q, b))
		})
	}
}
