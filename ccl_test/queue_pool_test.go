package ccl_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

// deviceState is the state of a device in these tests.
type deviceState = *ccl.Buffer[int32]

func newDeviceState(q *ccl.Queue) (deviceState, error) {
	return ccl.NewBufferFrom(q.Context(), []int32{-1})
}

// listDevicesTwice has at least two entries on any machine.
func listDevicesTwice(t *testing.T) []*ccl.Device {
	t.Helper()
	devices, err := ccl.Devices()
	require.NoError(t, err)
	return slices.Repeat(devices, 2)
}

func createQueuePool(t *testing.T, devices []*ccl.Device) *ccl.QueuePool[deviceState] {
	t.Helper()
	cltest.Serial(t)
	pool, err := ccl.NewQueuePool(devices, newDeviceState)
	return cltest.DestroyOnCleanup(t, pool, err)
}

// runEchoJob runs a job whose tasks write base+i to their state and read it back, without waiting.
func runEchoJob(t *testing.T, pool *ccl.QueuePool[deviceState], n, base int) []*ccl.Queue {
	t.Helper()
	actual := make([]int32, n)
	doneBy, err := pool.Run(t.Context(), n, func(_ context.Context, q *ccl.Queue, c deviceState, i int) error {
		if err := c.Fill(q, int32(base+i)); err != nil {
			return err
		}
		_, err := c.EnqueueRead(q, actual[i:i+1])
		return err
	})
	assert.NoError(t, err)
	assert.Equal(t, cltest.Make(n, func(i int) int32 { return int32(base + i) }), actual)
	return doneBy
}

func TestQueuePoolUsesEveryDevice(t *testing.T) {
	devices := listDevicesTwice(t)
	pool := createQueuePool(t, devices)
	doneBy := runEchoJob(t, pool, 50, 7)
	require.Len(t, pool.Queues(), len(devices))
	for i, q := range pool.Queues() {
		assert.Same(t, devices[i], q.Device())
		assert.Contains(t, doneBy, q)
	}
	assert.Subset(t, pool.Queues(), doneBy)
	assert.Empty(t, runEchoJob(t, pool, 0, 0))
}

func TestQueuePoolGivesASlowDeviceNoMoreWork(t *testing.T) {
	const n = 30
	var others sync.WaitGroup
	others.Add(n - 1)
	doneBy, err := createQueuePool(t, listDevicesTwice(t)).Run(t.Context(), n, func(_ context.Context, _ *ccl.Queue, _ deviceState, i int) error {
		if i == 0 {
			others.Wait()
		} else {
			others.Done()
		}
		return nil
	})
	require.NoError(t, err)
	assert.NotContains(t, doneBy[1:], doneBy[0])
}

func TestQueuePoolIsSharedByJobs(t *testing.T) {
	pool := createQueuePool(t, listDevicesTwice(t))
	var jobs sync.WaitGroup
	for job := range 6 {
		jobs.Go(func() { runEchoJob(t, pool, 20, 1000*job) })
	}
	jobs.Wait()
}

func TestQueuePoolStopsAtAFailureAndRunsTheNextJob(t *testing.T) {
	for expected, fail := range map[string]func(*ccl.Queue, deviceState) error{
		"task failed":    func(*ccl.Queue, deviceState) error { return errors.New("task failed") },
		"panic: oh":      func(*ccl.Queue, deviceState) error { panic("oh") },
		"runtime.Goexit": func(*ccl.Queue, deviceState) error { runtime.Goexit(); return nil },
		"user event": func(q *ccl.Queue, c deviceState) error { // a command fails, and the task does not check it
			userEvent, err := ccl.NewUserEvent(q.Context())
			if err != nil {
				return err
			}
			defer userEvent.Destroy()
			_, err = c.EnqueueFill(q, 0, userEvent.Event())
			return errors.Join(err, userEvent.Fail())
		},
	} {
		t.Run(expected, func(t *testing.T) {
			pool := createQueuePool(t, listDevicesTwice(t)[:2])
			doneBy, err := pool.Run(t.Context(), 100, func(ctx context.Context, q *ccl.Queue, c deviceState, i int) error {
				switch i {
				case 0: // occupies one of the two devices until the job stops
					<-ctx.Done()
					return ctx.Err()
				case 3:
					return fail(q, c)
				}
				assert.Less(t, i, 3)
				return nil
			})
			assert.ErrorContains(t, err, "task 3 of 100 on device")
			assert.ErrorContains(t, err, expected)
			expected := make([]*ccl.Queue, 100)
			expected[1], expected[2] = pool.Queues()[1], pool.Queues()[1]
			assert.True(t, slices.Equal(expected, doneBy), "done by %v", doneBy[:4])
			runEchoJob(t, pool, 10, 0)
		})
	}
}

func TestQueuePoolDoesNotWaitForTheCommandsOfACanceledJob(t *testing.T) {
	pool := createQueuePool(t, listDevicesTwice(t)[:1])
	userEvent, err := ccl.NewUserEvent(pool.Queues()[0].Context())
	cltest.DestroyOnCleanup(t, userEvent, err)
	ctx, cancel := context.WithCancel(t.Context())
	task := func(_ context.Context, q *ccl.Queue, c deviceState, i int) error {
		assert.Zero(t, i)
		defer cancel()
		_, err := c.EnqueueFill(q, 0, userEvent.Event())
		return err
	}
	for range 2 { // the second job is canceled before it starts
		doneBy, err := pool.Run(ctx, 3, task)
		assert.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, make([]*ccl.Queue, 3), doneBy)
	}
	// A failure of the canceled job's commands must not be attributed to the next job.
	require.NoError(t, userEvent.Fail())
	runEchoJob(t, pool, 3, 0)
}

func TestQueuePoolFreesEverythingWhenOneSetupFails(t *testing.T) {
	cltest.Serial(t)
	broken := errors.New("broken")
	var calls atomic.Int32
	pool, err := ccl.NewQueuePool(listDevicesTwice(t), func(q *ccl.Queue) (deviceState, error) {
		if calls.Add(1) == 2 {
			return nil, broken
		}
		return newDeviceState(q)
	})
	assert.ErrorIs(t, err, broken)
	assert.ErrorContains(t, err, "set up device")
	assert.Nil(t, pool)
}

func TestQueuePoolOutlivesADestroyDuringItsJob(t *testing.T) {
	cltest.Serial(t)
	before := memcheck.IgnoreCurrent()
	pool, err := ccl.NewQueuePool(listDevicesTwice(t), newDeviceState, ccl.Profiling())
	require.NoError(t, err)
	assert.ErrorContains(t, memcheck.Check(before), "leaked queue pool")
	task := func(_ context.Context, q *ccl.Queue, c deviceState, i int) error {
		if i == 0 {
			pool.Destroy()
		}
		assert.True(t, q.IsProfiling())
		return c.Fill(q, 1)
	}
	_, err = pool.Run(t.Context(), 20, task)
	assert.NoError(t, err)
	_, err = pool.Run(t.Context(), 20, task)
	assert.ErrorIs(t, err, clerr.ErrDestroyed)
	assert.Nil(t, pool.Queues())
}

func TestQueuePoolRejectsInvalidArguments(t *testing.T) {
	cltest.Serial(t)
	devices := listDevicesTwice(t)
	stateless := func(*ccl.Queue) (ccl.Destroyer, error) { return nil, nil }
	_, err := ccl.NewQueuePool(nil, stateless)
	assert.ErrorIs(t, err, clerr.ErrArgument)
	_, err = ccl.NewQueuePool[deviceState](devices, nil)
	assert.ErrorIs(t, err, clerr.ErrArgument)
	_, err = ccl.NewQueuePool(append(devices, nil), stateless)
	assert.ErrorIs(t, err, clerr.ErrDestroyed)

	pool, err := ccl.NewQueuePool(devices, stateless)
	cltest.DestroyOnCleanup(t, pool, err)
	emptyTask := func(context.Context, *ccl.Queue, ccl.Destroyer, int) error { return nil }
	for _, n := range []int{-1, 1 << 40} {
		_, err = pool.Run(t.Context(), n, emptyTask)
		assert.ErrorIs(t, err, clerr.ErrArgument)
	}
	_, err = pool.Run(t.Context(), 1, nil)
	assert.ErrorIs(t, err, clerr.ErrArgument)
	_, err = pool.Run(t.Context(), 1, func(ctx context.Context, _ *ccl.Queue, _ ccl.Destroyer, _ int) error {
		_, err := pool.Run(ctx, 1, emptyTask)
		return err
	})
	assert.ErrorContains(t, err, "its own pool")
}

// BenchmarkQueuePool times the smallest task, beside the same calls without a pool.
func BenchmarkQueuePool(b *testing.B) {
	devices, err := ccl.Devices(ccl.Index(0))
	require.NoError(b, err)
	var state deviceState
	pool, err := ccl.NewQueuePool(devices, func(q *ccl.Queue) (_ deviceState, err error) {
		state, err = newDeviceState(q)
		return state, err
	})
	cltest.DestroyOnCleanup(b, pool, err)
	b.Run("pool", func(b *testing.B) {
		_, err := pool.Run(b.Context(), b.N, func(_ context.Context, q *ccl.Queue, c deviceState, _ int) error { return c.Fill(q, 1) })
		require.NoError(b, err)
	})
	b.Run("loop", func(b *testing.B) {
		for q := pool.Queues()[0]; b.Loop(); {
			if err := errors.Join(state.Fill(q, 1), q.Finish()); err != nil {
				b.Fatal(err)
			}
		}
	})
}
