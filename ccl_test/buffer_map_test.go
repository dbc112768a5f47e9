package ccl_test

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

func mapRegion[T any](t *testing.T, q *ccl.Queue, r ccl.Region[T], mode ccl.MapMode) *ccl.Mapping[T] {
	t.Helper()
	m, err := r.View().Map(q, mode)
	require.NoError(t, err)
	return m
}

//cclvet:ignore tests an extra release and use after release
func TestMapExposesItsRangeAndKernelsSeeItsWrites(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x := cltest.Buffer(t, f.ctx, []uint32{1, 2, 3, 4, 5})
		f.launch("spin", x, spinRounds)
		m := mapRegion(t, f.q, x.Slice(0, 2), ccl.MapReadWrite)
		assert.Equal(t, []uint32{computeExpectedSpin(1, spinRounds), 2}, m.Data())
		assert.Equal(t, 2, cap(m.Data()), "append must not write past the mapping")
		m.Data()[0] = 10
		require.NoError(t, m.Unmap())
		assert.Nil(t, m.Data())
		assert.ErrorIs(t, m.Unmap(), clerr.ErrDestroyed)
		f.launch("chain", x, 7)

		writeMapping, discardMapping := mapRegion(t, f.q, x.Slice(1, 3), ccl.MapWrite), mapRegion(t, f.q, x.Slice(3, 4), ccl.MapDiscard)
		writeMapping.Data()[1], discardMapping.Data()[0] = 30, 40
		require.NoError(t, discardMapping.Unmap())
		require.NoError(t, writeMapping.Unmap())
		assert.Equal(t, []uint32{317, 2, 30, 40, 5}, cltest.Read(t, f.q, x))

		none := mapRegion(t, f.q, x.Slice(5, 5), ccl.MapRead)
		assert.Equal(t, []uint32{}, none.Data())
		require.NoError(t, none.Unmap())
	})
}

func TestMapAndUnmapFollowTheirWaitLists(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, first, second := cltest.Buffer(t, f.ctx, []uint32{1}), f.newUserEvent(), f.newUserEvent()
		m, mapped, err := x.EnqueueMap(f.q, ccl.MapReadWrite, f.enqueue(ccl.Events{first.Event()}, "chain", x, 2))
		f.requireEvent(mapped, err)
		require.NoError(t, first.Complete())
		require.Equal(t, []uint32{33}, m.Data(), "Data waits")
		m.Data()[0] = 2
		unmapped := f.requireEvent(m.EnqueueUnmap(second.Event()))
		assert.Nil(t, m.Data())
		chained := f.enqueue(ccl.Events{unmapped}, "chain", x, 5)
		require.NoError(t, second.Complete())
		require.NoError(t, chained.Wait())
		assert.Equal(t, []uint32{67}, cltest.Read(t, f.q, x))
	})
}

func TestMapsForReadingShareTheirElementsBetweenGoroutines(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		expected := newScrambledWords(1024)
		x := cltest.Buffer(t, f.ctx, expected)
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() {
				for range cltest.Size(20, 500, 500) {
					m, err := x.Map(f.q, ccl.MapRead)
					if !assert.NoError(t, err) {
						return
					}
					assert.True(t, slices.Equal(expected, m.Data()))
					assert.NoError(t, m.Unmap())
				}
			})
		}
		readers.Wait()
	})
}

func TestPendingMapToleratesOtherAndOwnUnmap(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, busy, other := cltest.Buffer(t, f.ctx, []uint32{1, 2}), cltest.Buffer(t, f.ctx, []uint32{1}), cltest.Queue(t, f.ctx)
		mapAfterKernel := func() *ccl.Mapping[uint32] {
			m, _, err := x.EnqueueMap(f.q, ccl.MapRead, f.enqueue(nil, "spin", busy, spinRounds))
			require.NoError(t, err)
			return m
		}
		older := mapAfterKernel()
		require.NoError(t, mapRegion(t, other, x, ccl.MapRead).Unmap())
		assert.Equal(t, []uint32{1, 2}, older.Data())
		require.NoError(t, older.Unmap())

		older = mapRegion(t, other, x, ccl.MapRead)
		unmapped := f.requireEvent(mapAfterKernel().EnqueueUnmap())
		require.NoError(t, errors.Join(older.Unmap(), unmapped.Wait()))

		require.NoError(t, f.requireEvent(mapAfterKernel().EnqueueUnmap()).Wait())
		require.NoError(t, mapAfterKernel().Unmap())
	})
}

func TestMapWaitingForUserEventDoesNotBlockOtherUnmaps(t *testing.T) {
	f := newPlainFixture(t)
	unmaps := countDriverCalls(t, "clEnqueueUnmapMemObject")
	x, other, userEvent := cltest.Buffer(t, f.ctx, []uint32{1, 2}), cltest.Queue(t, f.ctx), f.newUserEvent()
	older, _, err := x.EnqueueMap(other, ccl.MapRead, userEvent.Event())
	require.NoError(t, err)
	for range 2 {
		require.NoError(t, mapRegion(t, f.q, x, ccl.MapRead).Unmap())
	}
	require.NoError(t, userEvent.Complete())
	assert.Equal(t, []uint32{1, 2}, older.Data())
	require.NoError(t, older.Unmap())
	assert.EqualValues(t, 3, unmaps.Load())
}

func TestUnmapWaitingForUserEventDoesNotBlockOtherUnmaps(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, other := cltest.Buffer(t, f.ctx, []uint32{1}), cltest.Queue(t, f.ctx)
	for range cltest.Size(5, 200, 200) {
		userEvent := f.newUserEvent()
		older, _, err := x.EnqueueMap(other, ccl.MapRead, userEvent.Event())
		require.NoError(t, err)
		var unmapping sync.WaitGroup
		unmapping.Go(func() { assert.NoError(t, older.Unmap()) })
		assert.NoError(t, errors.Join(mapRegion(t, f.q, x, ccl.MapRead).Unmap(), userEvent.Complete()))
		unmapping.Wait()
	}
}

func TestFailedMapKeepsOverlappingMappingValid(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, userEvent := cltest.Buffer(t, f.ctx, []uint32{1}), f.newUserEvent()
	open := mapRegion(t, f.q, x, ccl.MapRead)
	failed, _, err := x.EnqueueMap(cltest.Queue(t, f.ctx), ccl.MapRead, userEvent.Event())
	require.NoError(t, errors.Join(err, userEvent.Fail(), failed.Unmap()))
	assert.Equal(t, []uint32{1}, open.Data())
	assert.NoError(t, open.Unmap())
}

func TestUnmapMayFailBeforeItsMapHasRun(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, userEvent := cltest.Buffer(t, f.ctx, []uint32{1}), f.newUserEvent()
		m, mapped, err := x.EnqueueMap(f.q, ccl.MapRead, f.enqueue(nil, "spin", x, spinRounds))
		require.NoError(t, err)
		unmapped := f.requireEvent(m.EnqueueUnmap(userEvent.Event()))
		require.NoError(t, userEvent.Fail())
		assert.ErrorIs(t, unmapped.Wait(), errDependencyFailed)
		assert.NoError(t, mapped.Wait())
	})
}

func TestUnmapMayFailWithUserEventOfFailedBarrier(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, first, second := cltest.Buffer(t, f.ctx, []uint32{1}), f.newUserEvent(), f.newUserEvent()
		f.requireEvent(f.q.EnqueueBarrier(first.Event(), second.Event()))
		require.NoError(t, first.Fail())
		f.launch("spin", x, spinRounds)
		m, _, err := x.EnqueueMap(f.q, ccl.MapRead)
		require.NoError(t, err)
		_, rejectErr := m.EnqueueUnmap(second.Event())
		require.NoError(t, second.Fail())
		if rejectErr != nil { // rusticl has not run the map
			_ = m.Unmap()
		}
		assert.ErrorIs(t, f.q.Finish(), errDependencyFailed)
		assert.Equal(t, 1, x.RefCount())
	})
}

func TestMapFailsWithTheFirstOfTwoBarriers(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, first, second := cltest.Buffer(t, f.ctx, []uint32{1}), f.newUserEvent(), f.newUserEvent()
		f.requireEvent(f.q.EnqueueBarrier(first.Event()))
		f.requireEvent(f.q.EnqueueBarrier(second.Event()))
		m, mapped, err := x.EnqueueMap(f.q, ccl.MapRead)
		require.NoError(t, errors.Join(err, first.Fail()))
		_, rejectErr := m.EnqueueUnmap()
		require.NoError(t, second.Complete())
		if rejectErr != nil { // rusticl has not run the map
			_ = m.Unmap()
		}
		assert.ErrorIs(t, mapped.Wait(), errDependencyFailed)
		assert.ErrorIs(t, f.q.Finish(), errDependencyFailed)
		assert.Equal(t, 1, x.RefCount())
	})
}

func TestUnmapAndItsMapMayWaitForDifferentUserEvents(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, first, second := cltest.Buffer(t, f.ctx, []uint32{1}), f.newUserEvent(), f.newUserEvent()
	m, mapped, err := x.EnqueueMap(f.q, ccl.MapRead, first.Event())
	require.NoError(t, err)
	_, rejectErr := m.EnqueueUnmap(second.Event())
	require.NoError(t, errors.Join(second.Fail(), first.Complete(), mapped.Wait()))
	if rejectErr != nil { // the driver cannot do it safely, and the mapping remains
		assert.Equal(t, []uint32{1}, m.Data())
		assert.NoError(t, m.Unmap())
	}
	assert.Equal(t, 1, x.RefCount())
}

func TestFailedUnmapKeepsOverlappingMappingValid(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, userEvent := cltest.Buffer(t, f.ctx, []uint32{1}), f.newUserEvent()
	failing, open := mapRegion(t, f.q, x, ccl.MapRead), mapRegion(t, cltest.Queue(t, f.ctx), x, ccl.MapRead)
	f.requireEvent(f.q.EnqueueMarker(userEvent.Event()))
	defer time.AfterFunc(50*time.Millisecond, func() { _ = userEvent.Fail() }).Stop()
	_ = failing.Unmap() // a driver that ignores the failed unmap requires a second one
	assert.Equal(t, []uint32{1}, open.Data())
	assert.NoError(t, open.Unmap())
}

func TestMapReportsFailuresAndLeavesNothingMapped(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, u := cltest.Buffer(t, f.ctx, []int32{1}), f.newUserEvent()
		m, mapped, err := x.EnqueueMap(f.q, ccl.MapRead, f.enqueue(ccl.Events{u.Event()}, "store", x, 0, 2))
		f.requireEvent(mapped, err)
		require.NoError(t, u.Fail())
		assert.Nil(t, m.Data())
		require.NoError(t, m.Unmap())

		_, err = x.Map(f.q, ccl.MapRead)
		assert.ErrorIs(t, err, errDependencyFailed, "the contents are stale")
		assert.Equal(t, 1, x.RefCount())
		m = mapRegion(t, f.q, x, ccl.MapRead)
		assert.Equal(t, []int32{1}, m.Data(), "a failure is reported once")
		require.NoError(t, m.Unmap())
	})
}

func TestMapAndTransfersRespectModesAndHostFlags(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	mapError := func(b *ccl.Buffer[int32], mode ccl.MapMode) error {
		m, err := b.Map(q, mode)
		if err != nil {
			return err
		}
		return m.Unmap()
	}
	one, host := ccl.Rect(1), []int32{1}
	for flag, access := range map[ccl.MemFlag]struct{ read, write bool }{
		ccl.HostReadOnly: {true, false}, ccl.HostWriteOnly: {false, true}, ccl.HostNoAccess: {}, ccl.AllocHostPtr: {true, true},
	} {
		b, err := ccl.NewBufferFrom(ctx, host, flag)
		cltest.DestroyOnCleanup(t, b, err)
		check := func(allowed bool, substring string, errs ...error) {
			for _, err := range errs {
				if allowed {
					assert.NoError(t, err)
				} else {
					assertRejected(t, err, substring)
				}
			}
		}
		check(access.read, "forbids a host read", mapError(b, ccl.MapRead), b.Read(q, host), b.ReadRect(q, one, host, one))
		check(access.write, "forbids a host write", mapError(b, ccl.MapDiscard), b.Write(q, host), b.WriteRect(q, one, host, one))
		assertRejected(t, mapError(b, 0), "invalid map mode")
		assertRejected(t, mapError(b, ccl.MapRead|ccl.MapDiscard), "invalid map mode")
	}
}

func TestMappingKeepsItsMemoryAndIsReportedUntilUnmapped(t *testing.T) {
	cltest.Serial(t)
	before := memcheck.IgnoreCurrent()
	for name, destroy := range map[string]func(wrapperSet){
		"DestroyAll": func(f wrapperSet) { f.ctx.DestroyAll() },
		"Destroy": func(f wrapperSet) {
			for _, destroy := range f.listDestroyMethods() {
				destroy()
			}
		},
	} {
		f := newWrapperSet(t)
		m := mapRegion(t, f.q, f.x, ccl.MapReadWrite)
		destroy(f)
		assert.ErrorContains(t, memcheck.Check(before), "still mapped", name)
		assert.Equal(t, []uint32{1}, m.Data(), name)
		require.NoError(t, m.Unmap(), name)
		assert.NoError(t, memcheck.Check(before), name)
	}
}

func TestMemoryIsReleasedAfterAMapOrUnmapThatFailed(t *testing.T) {
	for name, mapAfterUserEvent := range map[string]func(*fixture, *ccl.Buffer[int32], *ccl.UserEvent){
		"map": func(f *fixture, x *ccl.Buffer[int32], u *ccl.UserEvent) {
			m, _, err := x.EnqueueMap(f.q, ccl.MapWrite, u.Event())
			require.NoError(f.t, errors.Join(err, u.Fail(), m.Unmap()))
		},
		"unmap": func(f *fixture, x *ccl.Buffer[int32], u *ccl.UserEvent) {
			m, err := x.Map(f.q, ccl.MapWrite)
			require.NoError(f.t, err)
			f.requireEvent(m.EnqueueUnmap(u.Event()))
			require.NoError(f.t, u.Fail())
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newPlainFixture(t)
			x, err := ccl.NewBufferUsing(f.ctx, []int32{1, 2, 3})
			require.NoError(t, err)
			released := make(chan struct{})
			require.NoError(t, x.OnRelease(func() { close(released) }))
			mapAfterUserEvent(f, x, f.newUserEvent())
			assert.ErrorIs(t, f.q.Finish(), errDependencyFailed)
			assert.Equal(t, []int32{1, 2, 3}, cltest.Read(t, f.q, x))
			x.Destroy()
			select {
			case <-released:
			case <-time.After(time.Minute):
				t.Error("the driver never freed the buffer")
			}
		})
	}
}
