package ccl_test

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/memcheck"
)

func newAddends(n int) (a, b, sum []int32) {
	random := func(int) int32 { return rand.Int32N(1 << 30) }
	a, b = cltest.Make(n, random), cltest.Make(n, random)
	return a, b, cltest.Make(n, func(i int) int32 { return a[i] + b[i] })
}

func TestEventsOrderTwoLaunchesWithBoundArguments(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		n := cltest.Size(1024, 5<<20/4, 5<<20/4)
		hostA, hostB, expected := newAddends(n)
		var buffers [4]*ccl.Buffer[int32]
		for i := range buffers {
			buffers[i] = cltest.Buffer(t, f.ctx, make([]int32, n))
		}
		a, b, c, d := buffers[0], buffers[1], buffers[2], buffers[3]

		var writes ccl.Events
		require.NoError(t, writes.Wait())
		writes = append(writes, f.requireEvent(a.EnqueueWrite(f.q, hostA)), f.requireEvent(b.EnqueueWrite(f.q, hostB)))
		require.NoError(t, writes.Wait())
		for _, e := range writes {
			assert.Zero(t, e.RefCount(), "a finished event has left the table")
		}

		add, err := ccl.NewKernel(f.program, "add")
		require.NoError(t, cltest.DestroyOnCleanup(t, add, err).SetArg(3, n))
		grid := ccl.Range(n).Local(min(256, f.q.Device().MaxWorkGroupSize()))
		require.NoError(t, add.SetArgs(a, b, c))
		first := f.requireEvent(add.Enqueue(f.q, grid, nil))
		require.NoError(t, add.SetArgs(a, b, d))
		second := f.requireEvent(add.Enqueue(f.q, grid, nil))

		f.requireEvent(f.q.EnqueueBarrier(first))
		require.NoError(t, second.Wait())
		hostC := make([]int32, n)
		read := f.requireEvent(c.EnqueueRead(f.q, hostC))
		hostD := cltest.Read(t, f.q, d)
		require.NoError(t, read.Wait())
		assert.Equal(t, expected, hostC)
		assert.Equal(t, expected, hostD)
	})
}

// findSiblingDevices returns two devices that can share a context, or nil if the test
// has passed in a process that has them.
func findSiblingDevices(t *testing.T) []*ccl.Device {
	t.Helper()
	devices, err := ccl.Devices()
	require.NoError(t, err)
	for _, d := range devices {
		if siblings := d.Platform().Devices(); len(siblings) > 1 {
			return siblings[:2]
		}
	}
	if quirks.Of(devices[0]).Has(quirks.DevicesFromEnvironment) {
		// PoCL reads the variable only when it is loaded, so this requires a child process.
		require.False(t, runInChildProcess(t, `POCL_DEVICES=pthread pthread`, "CCL_DEVICE=portable"), "PoCL offers one device")
		return nil
	}
	t.Skip("no platform has two devices")
	return nil
}

func TestQueueBarrierSynchronizesTwoDevices(t *testing.T) {
	cltest.Serial(t)
	devices := findSiblingDevices(t)
	if devices == nil {
		return
	}
	before := memcheck.IgnoreCurrent()
	ctx, err := ccl.NewContextFromDevices(devices...)
	require.NoError(t, err)
	program, err := ccl.NewProgram(ctx, coreSource)
	require.NoError(t, err)
	require.NoError(t, program.Build())
	barrier, err := ccl.NewQueueBarrier(2)
	require.NoError(t, err)

	n := cltest.Size(1024, 10<<20/4, 10<<20/4)
	work := func(d *ccl.Device, hostA, hostB, actual []int32) error {
		q, err1 := ccl.NewQueue(ctx, ccl.OnDevice(d))
		add, err2 := ccl.NewKernel(program, "add")
		a, err3 := ccl.NewBuffer[int32](ctx, n)
		b, err4 := ccl.NewBuffer[int32](ctx, n)
		wroteA, err5 := a.EnqueueWrite(q, hostA)
		wroteB, err6 := b.EnqueueWrite(q, hostB)
		added, err7 := add.Enqueue(q, ccl.Range(n), ccl.Events{wroteA, wroteB}, a, b, a, n)
		read, err8 := a.EnqueueRead(q, actual, added)
		if err := cmp.Or(err1, err2, err3, err4, err5, err6, err7, err8); err != nil {
			return barrier.Abort(err)
		}
		assert.Same(t, d, q.Device())
		return barrier.Arrive(added, read)
	}
	var expected, actual [2][]int32
	var workers sync.WaitGroup
	for i, d := range devices {
		hostA, hostB, sum := newAddends(n)
		expected[i], actual[i] = sum, make([]int32, n)
		workers.Go(func() { assert.NoError(t, work(d, hostA, hostB, actual[i])) })
	}
	require.NoError(t, barrier.Await())
	assert.Equal(t, expected[0], actual[0])
	assert.Equal(t, expected[1], actual[1])
	workers.Wait()
	barrier.Destroy()

	assert.Len(t, ctx.MemObjects(), 4)
	assert.Error(t, memcheck.Check(before))
	ctx.DestroyAll()
	assert.NoError(t, memcheck.Check(before))
}

func TestQueueBarrierWakesWaitersOnCancelAbortAndDestroy(t *testing.T) {
	cltest.Serial(t)
	_, err := ccl.NewQueueBarrier(0)
	assert.ErrorIs(t, err, clerr.ErrArgument)

	b, err := ccl.NewQueueBarrier(2)
	require.NoError(t, cltest.DestroyOnCleanup(t, b, err).Arrive())
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, b.AwaitContext(canceled), context.Canceled)
	cause := errors.New("no input")
	require.NoError(t, b.Abort(cause))
	assert.ErrorIs(t, b.Await(), cause)
	assert.ErrorContains(t, b.Arrive(), "already arrived")

	abandoned, err := ccl.NewQueueBarrier(1)
	require.NoError(t, err)
	result := make(chan error)
	go func() { result <- abandoned.Await() }()
	abandoned.Destroy()
	assert.ErrorIs(t, <-result, clerr.ErrDestroyed)
}
