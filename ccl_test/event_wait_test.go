package ccl_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
)

func TestUserEventBlocksCommandsAndWaitsCanBeCanceled(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, u := cltest.Buffer(t, f.ctx, []int32{1}), f.newUserEvent()
		stored := f.enqueue(ccl.Events{u.Event()}, "store", x, 0, 2)
		require.NoError(t, f.q.Flush())

		canceled, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorIs(t, stored.WaitContext(canceled), context.Canceled)
		assert.ErrorIs(t, ccl.Events{nil, stored}.WaitContext(canceled), context.Canceled)
		assert.ErrorIs(t, f.q.FinishContext(canceled), context.Canceled)
		status, err := stored.Status()
		require.NoError(t, err)
		assert.Contains(t, []ccl.Status{ccl.Queued, ccl.Submitted}, status)
		assert.Equal(t, []int32{1}, cltest.Read(t, cltest.Queue(t, f.ctx), cltest.Buffer(t, f.ctx, []int32{1})), "other queues are not blocked")

		require.NoError(t, u.Complete())
		require.NoError(t, f.q.FinishContext(t.Context()))
		assert.NoError(t, stored.WaitContext(canceled), "completion takes precedence over cancellation")
		assert.Equal(t, []int32{2}, cltest.Read(t, f.q, x))
	})
}

func TestWaitOnEventOfUnflushedQueueReturns(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, other := cltest.Buffer(t, f.ctx, []int32{0}), cltest.Queue(t, f.ctx)
	stored, actual := f.enqueue(nil, "store", x, 0, 7), []int32{0}
	<-f.requireEvent(x.EnqueueRead(other, actual, stored)).Done()
	assert.Equal(t, []int32{7}, actual)
}

//cclvet:ignore tests Destroy of a borrowed wrapper
func TestARetiredEventRemainsAPlainValue(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x := cltest.Buffer(t, f.ctx, []int32{0})
	q, err := ccl.NewQueue(f.ctx, ccl.Profiling())
	require.NoError(t, err)
	filled := f.requireEvent(x.EnqueueFill(q, 4))
	kept := f.requireEvent(x.EnqueueFill(q, 5)).Ref()
	filled.Destroy() // borrowed, so nothing happens
	q.Destroy()
	require.NoError(t, kept.Wait())
	assert.NotZero(t, kept.Handle(), "a Ref keeps the handle")
	kept.Destroy()
	assert.Zero(t, kept.Handle())
	assert.Zero(t, q.RefCount())

	<-filled.Done()
	assert.NoError(t, filled.Wait())
	status, err := filled.Status()
	assert.NoError(t, err)
	assert.Equal(t, ccl.Complete, status)
	times, err := filled.Times()
	require.NoError(t, err)
	assert.Positive(t, times.End)
	assert.GreaterOrEqual(t, times.End, times.Start)

	actual := []int32{0}
	read := f.requireEvent(x.EnqueueRead(f.q, actual, filled, kept))
	require.NoError(t, read.Wait())
	assert.Equal(t, []int32{5}, actual)
	_, err = read.Times()
	assert.ErrorContains(t, err, "ccl.Profiling()")
}

func TestAnEventOfAnotherContextIsRejected(t *testing.T) {
	t.Parallel()
	_, q := cltest.Setup(t)
	_, otherQueue := cltest.Setup(t)
	e, err := otherQueue.EnqueueMarker()
	require.NoError(t, err)
	_, err = q.EnqueueMarker(e)
	assert.ErrorIs(t, err, clerr.InvalidContext)
}

func TestCallbacksRunOnGoroutinesAndMayUseTheLibrary(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x := cltest.Buffer(t, f.ctx, []int32{0})
	var pending sync.WaitGroup
	for range cltest.Size(20, 1000, 1000) {
		e := f.requireEvent(f.q.EnqueueMarker())
		for range 100 {
			pending.Add(1)
			require.NoError(t, e.OnComplete(func(err error) {
				assert.NoError(t, err)
				pending.Done()
			}))
		}
	}
	pending.Add(1)
	require.NoError(t, f.enqueue(nil, "store", x, 0, 9).OnComplete(func(error) {
		defer pending.Done()
		actual, err := x.ReadAll(f.q)
		assert.NoError(t, err)
		assert.Equal(t, []int32{9}, actual)
		assert.Panics(t, func() { panic(len(actual)) }, "a panic unwinds as on any goroutine")
	}))
	pending.Wait()

	u, failed := f.newUserEvent(), make(chan error)
	require.NoError(t, f.requireEvent(f.q.EnqueueMarker(u.Event())).OnComplete(func(err error) { failed <- err }))
	require.NoError(t, u.Fail())
	assert.ErrorIs(t, <-failed, errDependencyFailed)
}

func TestUnreferencedSliceStaysPinnedUntilItsCommandCompletes(t *testing.T) {
	f := newPlainFixture(t)
	const n = 1 << 16
	x, u := cltest.Buffer(t, f.ctx, make([]int32, n)), f.newUserEvent()
	q, err := ccl.NewQueue(f.ctx)
	require.NoError(t, err)
	pinned := registry.PinnedBytes.Load()
	value := func(i int) int32 { return int32(3 * i) }
	writeEvent := f.requireEvent(x.EnqueueWrite(q, cltest.Make(n, value), u.Event()))
	q.Destroy()
	for range 4 {
		runtime.GC()
		runtime.KeepAlive(cltest.Make(n, func(int) int32 { return -1 }))
	}
	assert.Equal(t, pinned+4*n, registry.PinnedBytes.Load())

	require.NoError(t, u.Complete())
	require.NoError(t, writeEvent.Wait())
	assert.Equal(t, pinned, registry.PinnedBytes.Load())
	assert.Equal(t, cltest.Make(n, value), cltest.Read(t, f.q, x))
}

// A blocking call spins a core on NVIDIA, yet a status is no synchronization point.
func TestPollingWaitsInTheDriverOnlyAfterCompletion(t *testing.T) {
	f := newPlainFixture(t)
	if quirks.Of(f.q.Device()).Has(quirks.ExecutesOnlyInWait) {
		t.Skip("a simulator runs commands only inside a wait")
	}
	x, actual := cltest.Buffer(t, f.ctx, []uint32{1}), []uint32{0}
	f.launch("spin", x, spinRounds)
	read := f.requireEvent(x.EnqueueRead(f.q, actual)).Ref()
	defer read.Destroy()

	statuses := make(chan int32, 10)
	defer cl.Intercept(func(c *cl.Call) {
		assert.NotEqual(t, "clFinish", c.Func.Name)
		if c.Func.Name == "clWaitForEvents" {
			status, err := cl.QueryValue[int32](cl.Events.Info(read.Handle()), cl.EventCommandExecutionStatus)
			assert.NoError(t, err)
			statuses <- status
		}
		c.Do()
	})()
	require.NoError(t, read.WaitContext(t.Context()))
	require.NotEmpty(t, statuses)
	assert.EqualValues(t, cl.Complete, <-statuses)
	assert.Equal(t, []uint32{computeExpectedSpin(1, spinRounds)}, actual)
}

// A poller that spins queries the status about a thousand times in a millisecond.
func TestLongWaitContextDoesNotSpin(t *testing.T) {
	f := newPlainFixture(t)
	imported := newAdopter(t, cl.Events, ccl.NewEventFromHandle)(cl.CreateUserEvent(f.ctx.Handle()))
	blocked, queries := f.requireEvent(f.q.EnqueueMarker(imported)), countDriverCalls(t, "clGetEventInfo")
	start := time.Now()
	timeoutCtx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, blocked.WaitContext(timeoutCtx), context.DeadlineExceeded)
	require.Positive(t, queries.Load())
	assert.Less(t, queries.Load(), 30*time.Since(start).Milliseconds())
	require.NoError(t, cl.SetUserEventStatus(imported.Handle(), cl.Complete))
	require.NoError(t, blocked.Wait())
}
