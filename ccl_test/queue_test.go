package ccl_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
)

func TestCommandsWithoutEventsKeepTheirOrderOnEveryQueue(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, y := cltest.Buffer(t, f.ctx, []uint32{1}), cltest.Buffer(t, f.ctx, []uint32{0})
		f.enqueue(nil, "spin", x, spinRounds)
		expected := computeExpectedSpin(1, spinRounds)
		for i := range uint32(cltest.Size(50, 500, 500)) {
			if expected = expected*31 + i; i%3 == 1 {
				f.enqueue(nil, "chain", x, i)
			} else {
				f.launch("chain", x, i)
			}
		}
		require.NoError(t, x.CopyTo(f.q, y))
		require.NoError(t, x.Fill(f.q, 0))
		assert.Equal(t, []uint32{expected}, cltest.Read(t, f.q, y))
		assert.Equal(t, []uint32{0}, cltest.Read(t, f.q, x))
	})
}

func TestOutOfOrderQueueRunsCommandsPastABlockedOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ccl.OutOfOrder())
	assert.True(t, f.q.IsOutOfOrder())
	x, y, u := cltest.Buffer(t, f.ctx, []int32{0}), cltest.Buffer(t, f.ctx, []int32{0}), f.newUserEvent()
	blocked := f.enqueue(ccl.Events{u.Event()}, "store", x, 0, 1)
	independent := f.enqueue(nil, "store", y, 0, 2)
	if f.q.Device().Type() == ccl.TypeGPU {
		select {
		case <-independent.Done():
		case <-time.After(10 * time.Second):
			require.NoError(t, u.Complete())
			t.Skip("the driver runs this queue in order, as the specification allows")
		}
	}
	require.NoError(t, independent.Wait())
	// The barrier's only event is retired, which must not make it wait for all earlier commands.
	require.NoError(t, f.requireEvent(f.q.EnqueueBarrier(independent)).Wait())

	require.NoError(t, u.Complete())
	require.NoError(t, blocked.Wait())
	assert.Equal(t, []int32{1}, cltest.Read(t, f.q, x))
}

func TestBarrierBlocksLaterCommandsOfOutOfOrderQueue(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ccl.OutOfOrder())
	completed := f.requireEvent(f.q.EnqueueMarker())
	for moreBarriers := range 3 {
		x, actual := cltest.Buffer(t, f.ctx, []uint32{1}), []uint32{0}
		f.enqueue(nil, "spin", x, spinRounds)
		f.requireEvent(f.q.EnqueueBarrier())
		for range moreBarriers {
			f.requireEvent(f.q.EnqueueBarrier(completed))
		}
		require.NoError(t, f.requireEvent(x.EnqueueRead(f.q, actual)).Wait())
		assert.Equal(t, []uint32{computeExpectedSpin(1, spinRounds)}, actual, "with %d more barriers", moreBarriers)
	}
}

func TestInFlightCommandCountIsBounded(t *testing.T) {
	for name, options := range queueKinds {
		t.Run(name, func(t *testing.T) {
			f := newPlainFixture(t, options...)
			x := cltest.Buffer(t, f.ctx, []uint32{0})
			live, peak := 0, 0
			restore := cl.Intercept(func(c *cl.Call) {
				if c.Do(); c.Event != 0 {
					live++
				} else if c.Func.Name == "clReleaseEvent" {
					live--
				}
				peak = max(peak, live)
			})
			defer restore()
			f.launch("spin", x, spinRounds)
			expected, last := computeExpectedSpin(0, spinRounds), (*ccl.Event)(nil)
			for i := range uint32(cltest.Size(6000, 12_000, 1_000_000)) {
				last, expected = f.enqueue(ccl.Events{last}, "chain", x, i), expected*31+i
			}
			assert.Equal(t, []uint32{expected}, cltest.Read(t, f.q, x))
			assert.Less(t, peak, 4500)
			assert.Zero(t, live)
		})
	}
}

func TestLaunchCreatesFewEventsAndAppliesBackpressure(t *testing.T) {
	f := newPlainFixture(t)
	x := cltest.Buffer(t, f.ctx, []uint32{0})
	createdCount, released := 0, 0
	defer cl.Intercept(func(c *cl.Call) {
		if c.Do(); c.Event != 0 {
			createdCount++
		} else if c.Func.Name == "clReleaseEvent" {
			released++
		}
	})()
	f.launch("spin", x, spinRounds)
	for range 8000 {
		f.launch("chain", x, 1)
	}
	assert.Less(t, createdCount, 10)
	assert.Positive(t, released, "backpressure waits for an event")
	require.NoError(t, f.q.Finish())
}

func TestEnqueueDoesNotBlockWhileAUserEventIsIncomplete(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, u := cltest.Buffer(t, f.ctx, []uint32{0}), f.newUserEvent()
	f.requireEvent(f.q.EnqueueBarrier(u.Event()))
	var expected uint32
	for range 5000 {
		f.launch("chain", x, 1)
		expected = expected*31 + 1
	}
	require.NoError(t, u.Complete())
	assert.Equal(t, []uint32{expected}, cltest.Read(t, f.q, x))
}

// On a busy machine, the driver's thread is still releasing objects after the last command.
func TestQueueMayBeDestroyedRightAfterFinish(t *testing.T) {
	f := newPlainFixture(t)
	x := cltest.Buffer(t, f.ctx, []int32{0, 0})
	rounds := cltest.Size[int32](20, 1000, 1000)
	for i := range rounds {
		q, err := ccl.NewQueue(f.ctx)
		require.NoError(t, err)
		var users sync.WaitGroup
		for at := range x.Len() {
			users.Go(func() { assert.NoError(t, errors.Join(x.Slice(at, at+1).Fill(q, i+1), q.Finish())) })
		}
		users.Wait()
		q.Destroy()
	}
	assert.Equal(t, []int32{rounds, rounds}, cltest.Read(t, f.q, x))
}

func TestHistoryNamesCommandsAndCountsTheirBytes(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ccl.Profiling())
	x := cltest.Buffer(t, f.ctx, make([][3]int32, 100))
	y := cltest.Buffer(t, f.ctx, []int32{0})
	f.launch("store", y, 0, 0)
	require.NoError(t, f.q.Finish())
	f.q.ClearHistory()

	require.NoError(t, x.Fill(f.q, [3]int32{1, 2, 3})) // several driver commands
	f.launch("store", y, 0, 1)
	named := f.enqueue(nil, "store", y, 0, 2)
	cltest.Read(t, f.q, x.Slice(0, 10))
	named.SetName("late name")

	timings, dropped, err := f.q.History()
	require.NoError(t, err)
	assert.Zero(t, dropped)
	bytes := map[string]int64{}
	for _, timing := range timings {
		bytes[timing.Name] = timing.Bytes
	}
	assert.Len(t, timings, 4)
	assert.Equal(t, map[string]int64{"FILL_BUFFER": 1200, "store": 0, "late name": 0, "READ_BUFFER": 120}, bytes)

	_, _, err = cltest.Queue(t, f.ctx).History()
	assert.ErrorIs(t, err, clerr.ProfilingInfoNotAvailable)
}

func TestFinishWaitsForCommandsThatWereFlushedBefore(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, other := cltest.Buffer(t, f.ctx, []uint32{1}), cltest.Queue(t, f.ctx)
		expected := uint32(1)
		for range 3 {
			f.launch("spin", x, spinRounds)
			require.NoError(t, f.q.Flush())
			require.NoError(t, f.q.Finish())
			actual := cltest.Read(t, other, x)
			expected = computeExpectedSpin(expected, spinRounds)
			assert.Equal(t, []uint32{expected}, actual)
		}
	})
}
