package ccl_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
)

// In these tests package cl simulates another binding.

// newForeignLauncher returns a function that launches a kernel of two parameters on q through its handle.
func newForeignLauncher(t *testing.T, f *fixture, kernel string, x *ccl.Buffer[uint32]) func(queue cl.Handle, value uint32) {
	t.Helper()
	if quirks.Of(f.q.Device()).Has(quirks.ExecutesOnlyInWait) {
		t.Skip("the driver executes commands only inside a wait, which cannot be interrupted")
	}
	k, err := ccl.NewKernel(f.program, kernel)
	arguments := &cl.Arguments{Kernel: cltest.DestroyOnCleanup(t, k, err).Handle()}
	return func(queue cl.Handle, value uint32) {
		call := cl.NewCommand(queue)
		defer call.Free()
		require.NoError(t, errors.Join(arguments.SetHandle(0, x.Handle()), arguments.Set(1, memview.BytesOf(&value))))
		require.NoError(t, call.NDRangeKernel(arguments.Kernel, 1, [3]int{}, [3]int{1}, [3]int{}))
	}
}

func TestQueueHandleMakesWaitsCoverAnotherBinding(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x := cltest.Buffer(t, f.ctx, []uint32{1})
		other := cltest.Queue(t, f.ctx)
		newForeignLauncher(t, f, "spin", x)(f.q.Handle(), spinRounds)
		require.NoError(t, f.q.FinishContext(t.Context()))
		assert.Equal(t, []uint32{computeExpectedSpin(1, spinRounds)}, cltest.Read(t, other, x))
	})
}

func TestAnotherBindingsCommandsKeepTheirOrderAmongStoredOnes(t *testing.T) {
	t.Parallel()
	for _, fails := range []bool{false, true} {
		f := newFixture(t)
		x := cltest.Buffer(t, f.ctx, []uint32{0})
		launchForeign, u := newForeignLauncher(t, f, "chain", x), f.newUserEvent()
		f.launch("chain", x, 1)
		f.enqueue(ccl.Events{u.Event()}, "chain", x, 2) // stored before the queue is shared
		launchForeign(f.q.Handle(), 3)
		f.launch("chain", x, 4)
		launchForeign(f.q.Handle(), 5)
		terms := []uint32{1, 2, 3, 4, 5}
		if fails {
			terms = []uint32{1, 3, 5}
			require.NoError(t, u.Fail())
			require.ErrorIs(t, f.q.Finish(), errDependencyFailed)
		} else {
			require.NoError(t, u.Complete())
		}
		expected := uint32(0)
		for _, term := range terms {
			expected = expected*31 + term
		}
		assert.Equal(t, []uint32{expected}, cltest.Read(t, f.q, x))
	}
}

func TestHandlesOfHostEventsMirrorThem(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, u := cltest.Buffer(t, f.ctx, []int32{1}), f.newUserEvent()
	stored := f.enqueue(ccl.Events{u.Event()}, "store", x, 0, 2).Ref()
	defer stored.Destroy()
	handle := stored.Handle()
	assert.Positive(t, cl.QueryEventStatus(handle))
	require.NoError(t, cl.SetUserEventStatus(u.Handle(), cl.Complete))
	for cl.QueryEventStatus(handle) > cl.Complete {
		time.Sleep(time.Millisecond)
	}
	assert.EqualValues(t, cl.Complete, cl.QueryEventStatus(handle))
	assert.Equal(t, []int32{2}, cltest.Read(t, cltest.Queue(t, f.ctx), x))
	assert.Equal(t, handle, stored.Handle())
	assert.ErrorIs(t, u.Complete(), clerr.InvalidOperation)

	failed, completed := f.newUserEvent(), f.newUserEvent()
	handle = failed.Handle()
	require.NoError(t, errors.Join(failed.Fail(), completed.Complete()))
	assert.Negative(t, cl.QueryEventStatus(handle))
	assert.EqualValues(t, cl.Complete, cl.QueryEventStatus(completed.Handle()))
}

func TestStoredLaunchKeepsAnArgumentOfAnotherBinding(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, u, k := cltest.Buffer(t, f.ctx, []uint32{1}), f.newUserEvent(), getKernel(t, f.program, "chain")
	foreign := &cl.Arguments{Kernel: k.Handle()}
	require.NoError(t, foreign.Set(1, memview.BytesOf(new(uint32(4)))))
	_, err := k.Enqueue(f.q, ccl.Range(1), ccl.Events{u.Event()}, x, ccl.Skip())
	require.NoError(t, errors.Join(foreign.Set(1, memview.BytesOf(new(uint32(9)))), u.Complete()))
	if !f.q.Device().Supports(2, 1) {
		assert.ErrorIs(t, err, clerr.ErrNotSupported)
		return
	}
	require.NoError(t, err)
	assert.Equal(t, []uint32{35}, cltest.Read(t, f.q, x))
}

func TestDroppedUnmapsKeepTheirOrderOnASharedQueue(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.q.Handle()
	first := mapRegion(t, f.q, cltest.Buffer(t, f.ctx, []int32{1}), ccl.MapRead)
	second, u := mapRegion(t, f.q, cltest.Buffer(t, f.ctx, []int32{2}), ccl.MapRead), f.newUserEvent()
	f.requireEvent(f.q.EnqueueMarker(u.Event()))
	f.requireEvent(first.EnqueueUnmap())
	f.requireEvent(second.EnqueueUnmap(u.Event()))
	require.NoError(t, u.Fail())
	assert.ErrorIs(t, f.q.FinishContext(t.Context()), errDependencyFailed)
}

func TestFailedImportedEventIsRejectedImmediately(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	imported := newAdopter(t, cl.Events, ccl.NewEventFromHandle)(cl.CreateUserEvent(ctx.Handle()))
	require.NoError(t, cl.SetUserEventStatus(imported.Handle(), -1))
	_, err := q.EnqueueMarker(imported)
	assert.ErrorContains(t, err, "its wait list has a failed event")
}
