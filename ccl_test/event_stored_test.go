package ccl_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/registry"
)

// countDriverWork returns how many calls f makes, plus the entries of their wait lists.
func countDriverWork(f func()) int {
	var count atomic.Int64
	defer cl.Intercept(func(c *cl.Call) {
		if count.Add(1); strings.HasPrefix(c.Func.Name, "clEnqueue") {
			count.Add(int64(c.Args[len(c.Args)-3]))
		}
		c.Do()
	})()
	f()
	return int(count.Load())
}

func TestManyCommandsFailWithOneUserEvent(t *testing.T) {
	cltest.Serial(t)
	for _, destroysAll := range []bool{false, true} {
		ctx, err := ccl.NewContext()
		q, x := cltest.Queue(t, cltest.DestroyOnCleanup(t, ctx, err)), cltest.Buffer(t, ctx, []int32{1})
		u := newUserEvent(t, ctx)
		var last *ccl.Event
		assert.Zero(t, countDriverWork(func() {
			for range 50_000 {
				last, err = x.EnqueueFill(q, 2, u.Event())
				require.NoError(t, err)
			}
			if !destroysAll {
				require.NoError(t, u.Fail())
			}
		}), "no dropped command reaches the driver")
		if destroysAll {
			ctx.DestroyAll()
		} else {
			assert.ErrorIs(t, q.Finish(), errDependencyFailed)
			assert.Equal(t, []int32{1}, cltest.Read(t, q, x))
		}
		assert.ErrorIs(t, last.Wait(), errDependencyFailed)
	}
}

func TestNoIndirectDependentRunsAfterFail(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, other, u := cltest.Buffer(t, f.ctx, make([]int32, 4)), cltest.Queue(t, f.ctx), f.newUserEvent()
		direct := f.enqueue(ccl.Events{u.Event()}, "store", x, 0, 1)
		f.launch("store", x, 1, 1)                                  // by queue order
		f.requireEvent(x.Slice(2, 3).EnqueueFill(other, 1, direct)) // through another command
		require.NoError(t, x.Slice(3, 4).Fill(other, 1))            // by both
		require.NoError(t, u.Fail())
		assert.ErrorIs(t, f.q.Finish(), errDependencyFailed)
		assert.ErrorIs(t, other.Finish(), errDependencyFailed)
		assert.Equal(t, make([]int32, 4), cltest.Read(t, f.q, x))
	})
}

func TestStoredLaunchesKeepTheirOwnArgumentsAndObjects(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, u := cltest.Buffer(t, f.ctx, make([]int32, 3)), f.newUserEvent()
		k, err := ccl.NewKernel(f.program, "add")
		require.NoError(t, err)
		ones, err := ccl.NewBufferFrom(f.ctx, []int32{1, 1, 1})
		require.NoError(t, err)
		f.requireEvent(f.q.EnqueueBarrier(u.Event()))
		for n := 1; n <= 3; n++ {
			require.NoError(t, k.Launch(f.q, ccl.Range(3), x, ones, x, n))
		}
		k.Destroy()
		ones.Destroy()
		require.NoError(t, u.Complete())
		assert.Equal(t, []int32{3, 2, 1}, cltest.Read(t, f.q, x))
	})
}

func TestDriverErrorOfAStoredCommandReachesItsEventAndDependents(t *testing.T) {
	f := newPlainFixture(t)
	x, u := cltest.Buffer(t, f.ctx, []int32{1, 1}), f.newUserEvent()
	rejected := f.requireEvent(x.Slice(0, 1).EnqueueFill(f.q, 2, u.Event()))
	dependent := f.enqueue(nil, "store", x, 1, 2)
	restore := cl.Intercept(func(c *cl.Call) {
		if c.Func.Name == "clEnqueueFillBuffer" {
			c.Status = clerr.OutOfHostMemory
		} else {
			c.Do()
		}
	})
	err := u.Complete()
	restore()
	require.NoError(t, err)
	assert.ErrorIs(t, rejected.Wait(), clerr.OutOfHostMemory)
	assert.ErrorIs(t, dependent.Wait(), clerr.OutOfHostMemory)
	assert.ErrorIs(t, f.q.Finish(), clerr.OutOfHostMemory)
	assert.Equal(t, []int32{1, 1}, cltest.Read(t, f.q, x))
}

func TestReleasesProceedWhileAUserEventIsIncomplete(t *testing.T) {
	f := newPlainFixture(t)
	x, other := cltest.Buffer(t, f.ctx, []int32{0}), cltest.Queue(t, f.ctx)
	releaseCount, previous := countDriverCalls(t, "clReleaseMemObject"), f.newUserEvent()
	for i := range 20 {
		next := f.newUserEvent()
		f.requireEvent(x.EnqueueFill(f.q, 1, next.Event()))
		require.NoError(t, previous.Complete())
		previous = next
		scratch, err := ccl.NewBuffer[byte](f.ctx, cltest.Size(4<<10, 4<<20, 4<<20))
		require.NoError(t, errors.Join(err, scratch.Fill(other, 1)))
		scratch.Destroy()
		require.EqualValues(t, i+1, releaseCount.Load())
	}
	require.NoError(t, previous.Complete())
}

func TestDriverWorkIsLinearInStoredCommands(t *testing.T) {
	for name, c := range map[string]struct {
		option ccl.QueueOption
		submit func(f *fixture, x *ccl.Buffer[int32], count int) []*ccl.UserEvent
	}{
		"a user event for each fill": {nil, func(f *fixture, x *ccl.Buffer[int32], count int) (events []*ccl.UserEvent) {
			for i := range count {
				events = append(events, f.newUserEvent())
				f.requireEvent(x.EnqueueFill(f.q, 7, events[i].Event()))
			}
			return events
		}},
		"barriers out of order": {ccl.OutOfOrder(), func(f *fixture, x *ccl.Buffer[int32], count int) []*ccl.UserEvent {
			u := f.newUserEvent()
			f.requireEvent(x.EnqueueFill(f.q, 7, u.Event()))
			for range count {
				f.requireEvent(f.q.EnqueueBarrier())
			}
			return []*ccl.UserEvent{u}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f, count := newPlainFixture(t, c.option), cltest.Size(150, 1500, 1500)
			x := cltest.Buffer(t, f.ctx, []int32{0})
			work := countDriverWork(func() {
				for _, u := range c.submit(f, x, count) {
					require.NoError(t, u.Complete())
				}
				require.NoError(t, f.q.Finish())
			})
			assert.Less(t, work, 8*count)
			assert.Equal(t, []int32{7}, cltest.Read(t, f.q, x))
		})
	}
}

func TestEmptyCommandDoesNotWaitForAnUnrelatedUserEvent(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ccl.OutOfOrder())
	x, u := cltest.Buffer(t, f.ctx, []int32{1}), f.newUserEvent()
	f.requireEvent(x.EnqueueFill(f.q, 2, u.Event()))
	assert.NoError(t, f.requireEvent(x.Slice(0, 0).EnqueueFill(f.q, 3)).Wait())
	require.NoError(t, u.Complete())
	assert.Equal(t, []int32{2}, cltest.Read(t, f.q, x))
}

// The variable selects PoCL's device without threads. Other drivers ignore it.
func TestCompleteRunsAKernelOnADeviceWithoutThreads(t *testing.T) {
	t.Parallel()
	if !runInChildProcess(t, "POCL_DEVICES=basic") {
		return
	}
	f := newFixture(t)
	f.q.Handle()
	x, u := cltest.Buffer(t, f.ctx, []int32{1}), f.newUserEvent()
	f.enqueue(ccl.Events{u.Event()}, "store", x, 0, 2)
	require.NoError(t, u.Complete())
	assert.Equal(t, []int32{2}, cltest.Read(t, f.q, x))
}

func TestStoredLaunchIsValidatedImmediately(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, u := cltest.Buffer(t, f.ctx, []int32{1}), f.newUserEvent()
	f.requireEvent(f.q.EnqueueMarker(u.Event()))
	assert.ErrorContains(t, f.program.Launch("store", f.q, ccl.Range(10).Local(3), x, 0, 2), "local size 3 does not divide global size 10")
	require.NoError(t, errors.Join(x.Fill(f.q, 7), u.Complete()))
	assert.Equal(t, []int32{7}, cltest.Read(t, f.q, x))
}

func TestLoopOfStoredTransfersUnpinsItsSlices(t *testing.T) {
	f := newPlainFixture(t)
	const size, count = 64, 6000
	x, pinnedBefore := cltest.Buffer(t, f.ctx, make([]byte, size)), registry.PinnedBytes.Load()
	for range count {
		u, err := ccl.NewUserEvent(f.ctx)
		require.NoError(t, err)
		f.requireEvent(x.EnqueueWrite(f.q, make([]byte, size), u.Event()))
		require.NoError(t, u.Complete())
		u.Destroy()
	}
	assert.Less(t, registry.PinnedBytes.Load()-pinnedBefore, int64(5000*size))
}

func TestPartlyAcceptedCommandIsNotRetried(t *testing.T) {
	ctx, q, pool := setUpPoolTest(t)
	createPooledWords(t, pool, 1).Destroy() // an idle block, whose release would allow a retry
	x, callCount := cltest.Buffer(t, ctx, make([][3]int32, 4)), 0
	defer cl.Intercept(func(c *cl.Call) {
		if strings.HasPrefix(c.Func.Name, "clEnqueue") {
			if callCount++; callCount == 2 {
				c.Status = clerr.OutOfResources
				return
			}
		}
		c.Do()
	})()
	assert.ErrorIs(t, x.Fill(q, [3]int32{1, 2, 3}), clerr.OutOfResources)
	assert.Equal(t, 2, callCount)
}
