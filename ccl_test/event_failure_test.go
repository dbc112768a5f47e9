package ccl_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

const errDependencyFailed = clerr.ExecStatusErrorForEventsInWaitList

func TestCommandsOfEveryKindFailWithTheirUserEvent(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, y := cltest.Buffer(t, f.ctx, []int32{1, 2, 3}), cltest.Buffer(t, f.ctx, []int32{4, 5, 6})
		odd := cltest.Buffer(t, f.ctx, make([][3]int32, 5))
		u := f.newUserEvent()
		userEvent, host := u.Event(), []int32{7, 8, 9}
		events := ccl.Events{
			f.requireEvent(x.EnqueueWrite(f.q, []int32{0, 0, 0}, userEvent)),
			f.requireEvent(x.EnqueueRead(f.q, host, userEvent)),
			f.requireEvent(x.EnqueueFill(f.q, 0, userEvent)),
			f.requireEvent(odd.EnqueueFill(f.q, [3]int32{1, 2, 3}, userEvent)),
			f.requireEvent(x.EnqueueCopyTo(f.q, y, userEvent)),
			f.requireEvent(x.EnqueueWrite(f.q, nil, userEvent)),
			f.enqueue(ccl.Events{userEvent}, "store", x, 0, 0),
			f.requireEvent(f.q.EnqueueMarker(userEvent)),
			f.requireEvent(f.q.EnqueueBarrier(userEvent)),
		}
		scratch := cltest.Buffer(t, f.ctx, []int32{0})
		f.launch("store", scratch, 0, 1) // would abort PoCL if it reached the driver without an event
		done := events[0].Done()
		require.NoError(t, u.Fail())

		<-done
		for i, e := range events {
			assert.ErrorIs(t, e.Wait(), errDependencyFailed, "command %d", i)
			<-e.Done()
			status, err := e.Status()
			assert.Equal(t, ccl.Failed, status)
			assert.Error(t, err)
		}
		assert.ErrorIs(t, f.q.Finish(), errDependencyFailed)
		require.NoError(t, f.q.Finish(), "a failure is reported once")
		assert.Equal(t, []int32{7, 8, 9}, host)
		assert.Equal(t, []int32{1, 2, 3}, cltest.Read(t, f.q, x))
		assert.Equal(t, []int32{4, 5, 6}, cltest.Read(t, f.q, y))
		assert.Equal(t, make([][3]int32, 5), cltest.Read(t, f.q, odd))
	})
}

func TestReadReportsACommandThatFailedBeforeIt(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, u := cltest.Buffer(t, f.ctx, []int32{1}), f.newUserEvent()
		f.enqueue(ccl.Events{u.Event()}, "store", x, 0, 2)
		require.NoError(t, u.Fail())
		require.NoError(t, cltest.Buffer(t, f.ctx, []int32{0}).Write(f.q, []int32{1}))
		_, err := x.ReadAll(f.q)
		assert.ErrorIs(t, err, errDependencyFailed)
		assert.ErrorContains(t, err, `command "store" failed with a user event`)

		f.launch("store", x, 0, 3)
		assert.Equal(t, []int32{3}, cltest.Read(t, f.q, x))
	})
}

func TestBlockedCallsReturnWhenTheirUserEventFails(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		other := cltest.Queue(t, f.ctx)
		for range 20 {
			x, u := cltest.Buffer(t, f.ctx, []int32{1}), f.newUserEvent()
			stored := f.enqueue(ccl.Events{u.Event()}, "store", x, 0, 2)
			f.requireEvent(other.EnqueueMarker(stored))
			var blocked sync.WaitGroup
			blocked.Go(func() { assert.Error(t, x.Read(f.q, make([]int32, 1))) })
			blocked.Go(func() { assert.ErrorIs(t, other.Finish(), errDependencyFailed) })
			blocked.Go(func() { assert.ErrorIs(t, stored.Wait(), errDependencyFailed) })
			blocked.Go(func() { assert.ErrorIs(t, u.Event().Wait(), errDependencyFailed) })
			blocked.Go(func() { assert.NoError(t, u.Fail()) })
			blocked.Wait()
		}
	})
}

func TestAFailedEventInAWaitListNeverReachesTheDriver(t *testing.T) {
	f := newPlainFixture(t)
	x, u := cltest.Buffer(t, f.ctx, []int32{1}), f.newUserEvent()
	dependent := f.requireEvent(x.EnqueueFill(f.q, 2, u.Event()))
	require.NoError(t, u.Fail())
	defer cl.Intercept(func(c *cl.Call) {
		assert.NotContains(t, c.Func.Name, "Enqueue")
		c.Do()
	})()
	require.Error(t, dependent.Wait())
	for _, failed := range []*ccl.Event{u.Event(), dependent} {
		_, err := x.EnqueueFill(f.q, 3, nil, failed)
		assert.ErrorIs(t, err, errDependencyFailed)
	}
}

func TestOrderIsPreservedAfterFailureFollowingARunningCommand(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x := cltest.Buffer(t, f.ctx, []uint32{5})
		scratch := cltest.Buffer(t, f.ctx, []uint32{0})
		f.launch("chain", scratch, 0) // warm-up, so that the kernel is compiled
		f.launch("spin", x, spinRounds)
		require.NoError(t, f.q.Flush())
		u := f.newUserEvent()
		f.enqueue(ccl.Events{u.Event()}, "chain", scratch, 1)
		require.NoError(t, u.Fail())
		f.launch("chain", x, 2)

		assert.ErrorIs(t, f.q.Finish(), errDependencyFailed)
		assert.Equal(t, []uint32{computeExpectedSpin(5, spinRounds)*31 + 2}, cltest.Read(t, f.q, x))
	})
}

func TestCommandRightAfterAFailureRuns(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, y := cltest.Buffer(t, f.ctx, []int32{-1}), cltest.Buffer(t, f.ctx, []int32{-1})
		for round := range int32(cltest.Size(4, 100, 100)) { // NVIDIA's driver hits the race in every second round
			require.NoError(t, y.Fill(f.q, 0))
			u := f.newUserEvent()
			f.requireEvent(y.EnqueueWrite(f.q, []int32{1}, u.Event()))
			require.NoError(t, y.Fill(f.q, 2))
			require.NoError(t, u.Fail())
			require.NoError(t, x.Fill(f.q, round))

			require.ErrorIs(t, f.q.Finish(), errDependencyFailed)
			require.Equal(t, []int32{round}, cltest.Read(t, f.q, x))
		}
	})
}

func TestFinishWaitsEvenIfClFinishReturnsAtFirstFailure(t *testing.T) {
	f := newPlainFixture(t)
	x := cltest.Buffer(t, f.ctx, []uint32{5})
	running, u := f.enqueue(nil, "spin", x, spinRounds), f.newUserEvent()
	f.requireEvent(f.q.EnqueueMarker(u.Event()))
	require.NoError(t, u.Fail())
	restore := cl.Intercept(func(c *cl.Call) {
		if c.Func.Name == "clFinish" {
			c.Status = errDependencyFailed
		} else {
			c.Do()
		}
	})
	err := f.q.Finish()
	restore()

	assert.ErrorIs(t, err, errDependencyFailed)
	status, err := running.Status()
	assert.NoError(t, err)
	assert.Equal(t, ccl.Complete, status)
	assert.NoError(t, f.q.Finish(), "a failure is reported once")
}

func TestUserEventStatusIsSetOnlyOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	u := f.newUserEvent()
	require.NoError(t, u.Complete())
	assert.ErrorIs(t, u.Complete(), clerr.InvalidOperation)
	assert.ErrorIs(t, u.Fail(), clerr.InvalidOperation)
	assert.NoError(t, u.Event().Wait())
}

// capturingT records memcheck's report instead of failing the test.
type capturingT struct {
	*testing.T
	text string
}

func (l *capturingT) Errorf(format string, args ...any) { l.text += fmt.Sprintf(format, args...) }

func TestAnAbandonedUserEventFailsItsCommandsAndIsReported(t *testing.T) {
	t.Parallel()
	report := &capturingT{T: t}
	t.Cleanup(func() { assert.Contains(t, report.text, "never completed") })
	ctx := memcheck.Context(report)
	q, err := ccl.NewQueue(ctx)
	require.NoError(t, err)
	u, err := ccl.NewUserEvent(ctx)
	require.NoError(t, err)
	dependent, err := q.EnqueueMarker(u.Event())
	require.NoError(t, err)
	q.Destroy()
	u.Destroy()
	assert.ErrorIs(t, dependent.Wait(), errDependencyFailed)
}

func TestReleasesWaitWhileCommandsWaitForAUserEvent(t *testing.T) {
	f := newPlainFixture(t)
	releases := countDriverCalls(t, "clReleaseMemObject")
	x, err := ccl.NewBuffer[int32](f.ctx, 4)
	require.NoError(t, err)
	u := f.newUserEvent()
	filled := f.requireEvent(x.EnqueueFill(f.q, 1, u.Event()))
	x.Destroy()
	assert.Zero(t, x.RefCount())
	assert.Zero(t, releases.Load())

	require.NoError(t, u.Complete())
	require.NoError(t, filled.Wait())
	assert.EqualValues(t, 1, releases.Load())
}
