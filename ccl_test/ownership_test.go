package ccl_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

// wrapperSet is one wrapper of each core kind, all owned by the caller.
type wrapperSet struct {
	ctx     *ccl.Context
	q       *ccl.Queue
	program *ccl.Program
	kernel  *ccl.Kernel
	x       *ccl.Buffer[uint32]
}

func newWrapperSet(t *testing.T) (f wrapperSet) {
	t.Helper()
	var err error
	f.ctx, err = ccl.NewContext()
	require.NoError(t, err)
	f.q, err = ccl.NewQueue(f.ctx)
	require.NoError(t, err)
	f.program, err = ccl.NewProgram(f.ctx, coreSource)
	require.NoError(t, err)
	require.NoError(t, f.program.Build())
	f.kernel, err = ccl.NewKernel(f.program, "spin")
	require.NoError(t, err)
	f.x, err = ccl.NewBufferFrom(f.ctx, []uint32{1})
	require.NoError(t, err)
	return f
}

func (f wrapperSet) listDestroyMethods() []func() {
	return []func(){f.ctx.Destroy, f.q.Destroy, f.program.Destroy, f.kernel.Destroy, f.x.Destroy}
}

func TestDestroyWorksInAnyOrderRightAfterAnEnqueue(t *testing.T) {
	cltest.Serial(t)
	before := memcheck.IgnoreCurrent()
	for first := range 5 {
		f, actual := newWrapperSet(t), []uint32{0}
		require.NoError(t, f.kernel.Launch(f.q, ccl.Range(1), f.x, spinRounds))
		read, err := f.x.EnqueueRead(f.q, actual)
		require.NoError(t, err)
		require.NoError(t, f.x.Fill(f.q, 0))
		for i := range 5 {
			require.Error(t, memcheck.Check(before), "a leak until the last Destroy")
			f.listDestroyMethods()[(first+2*i)%5]()
		}
		require.NoError(t, memcheck.Check(before))
		require.NoError(t, read.Wait())
		assert.Equal(t, []uint32{computeExpectedSpin(1, spinRounds)}, actual)
	}
}

//cclvet:ignore tests Destroy of a borrowed wrapper and use after release
func TestRefCountIsReferencesPlusHolds(t *testing.T) {
	cltest.Serial(t)
	f := newWrapperSet(t)
	assert.Equal(t, 4, f.ctx.RefCount(), "the user, the queue, the program and the buffer")
	own, err := f.program.Kernel("store")
	require.NoError(t, err)
	assert.Equal(t, 2, f.program.RefCount(), "its own kernels do not hold it")
	own.Ref()
	assert.Equal(t, 3, f.program.RefCount(), "unless they are Ref'ed")

	f.ctx.Destroy()
	f.program.Destroy()
	f.kernel.Destroy()
	assert.NoError(t, f.program.Launch("chain", f.q, ccl.Range(1), f.x, 1), "usable while it is held")
	own.Destroy()
	assert.Zero(t, own.RefCount()+f.program.RefCount()+int(f.program.Handle()))
	assert.ErrorIs(t, f.program.Launch("chain", f.q, ccl.Range(1), f.x, 1), clerr.ErrDestroyed)
	assert.Equal(t, []uint32{32}, cltest.Read(t, f.q, f.x))
	f.q.Destroy()
	f.x.Destroy()
	assert.Zero(t, f.ctx.RefCount())

	device := f.q.Device()
	device.Destroy()
	device.Platform().Destroy()
	assert.NotZero(t, device.Handle())
}

//cclvet:ignore tests use after release
func TestDestroyAllEndsCallsThatAreBlockedOrRunning(t *testing.T) {
	cltest.Serial(t)
	f := newWrapperSet(t)
	for _, destroy := range f.listDestroyMethods() {
		defer destroy() // not a fault
	}
	u, err := ccl.NewUserEvent(f.ctx)
	require.NoError(t, err)
	defer u.Destroy()
	blockedQueue, err := ccl.NewQueue(f.ctx)
	require.NoError(t, err)
	dependent, err := blockedQueue.EnqueueMarker(u.Event())
	require.NoError(t, err)

	var started, ended sync.WaitGroup
	ended.Go(func() { assert.Error(t, blockedQueue.Finish()) })
	for range 4 {
		started.Add(1)
		ended.Go(func() {
			err := f.kernel.Launch(f.q, ccl.Range(1), f.x, 1)
			for started.Done(); err == nil; {
				if _, err = ccl.NewBuffer[byte](f.ctx, 1); err == nil {
					_, err = f.x.ReadAll(f.q)
				}
			}
			assert.ErrorIs(t, err, clerr.ErrDestroyed)
		})
	}
	started.Wait()
	f.ctx.DestroyAll()
	ended.Wait()
	assert.ErrorIs(t, dependent.Wait(), errDependencyFailed)
	assert.Zero(t, f.ctx.RefCount()+f.q.RefCount()+f.x.RefCount()+f.kernel.RefCount()+u.RefCount())
	assert.Empty(t, f.ctx.MemObjects())
}
