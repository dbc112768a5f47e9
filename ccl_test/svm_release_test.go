package ccl_test

import (
	"slices"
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

const slowListSource = `
kernel void slow_total(global const Node* head, global long* sum, uint rounds) {
  uint v = 1;
  while (rounds--) v = (v ^ v >> 7) * 1664525 + 1013904223;
  sum[0] = head->next->value;
  sum[1] = v;
}`

func TestSVMIsFreedAfterAKernelThatAccessesItIndirectly(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	f := newSVMFixture(t, ctx, ccl.CoarseGrain)
	program := cltest.Program(t, ctx, svmSource+slowListSource)
	head, sum := createSVMBuffer[listNode](f, 1), cltest.Buffer(t, ctx, []int64{0, 0})
	tail, err := ccl.NewSVMBuffer[listNode](ctx, 1, ccl.CoarseGrain)
	require.NoError(t, err)
	require.NoError(t, tail.Fill(f.q, listNode{0, 42}))
	require.NoError(t, head.Fill(f.q, listNode{getPointer(t, tail, 0), 0}))
	k, err := program.Kernel("slow_total")
	require.NoError(t, err)
	require.NoError(t, k.SetIndirect(tail))

	freeing, proceed := make(chan struct{}), make(chan struct{})
	restore := cl.Intercept(func(c *cl.Call) {
		if c.Func.Name == "clSVMFree" {
			close(freeing)
			<-proceed
		}
		c.Do()
	})
	running := f.requireEvent(k.Enqueue(f.q, ccl.Range(1), nil, head, sum, spinRounds))
	tail.Destroy()
	<-freeing
	status, err := running.Status()
	restore()
	close(proceed)
	require.NoError(t, err)
	assert.Equal(t, ccl.Complete, status)
	assert.Equal(t, []int64{42, int64(computeExpectedSpin(1, spinRounds))}, cltest.Read(t, f.q, sum))
}

func TestSVMMayBeDestroyedDuringATransferToItsSlice(t *testing.T) {
	f := newPlainFixture(t)
	cltest.RequireSVM(t, f.ctx, ccl.FineGrain)
	shared, err := ccl.NewSVMBuffer[uint32](f.ctx, 1, ccl.FineGrain)
	require.NoError(t, err)
	data, err := shared.SharedData()
	require.NoError(t, err)
	read := f.requireEvent(cltest.Buffer(t, f.ctx, []uint32{1}).EnqueueRead(f.q, data))
	shared.Destroy()
	assert.NoError(t, read.Wait())
}

func TestSVMIsFreedOnceAndAfterItsBuffers(t *testing.T) {
	cltest.Serial(t)
	ctx, err := ccl.NewContext()
	cltest.RequireSVM(t, cltest.DestroyOnCleanup(t, ctx, err), ccl.CoarseGrain)
	var mu sync.Mutex
	var calls []string
	defer cl.Intercept(func(c *cl.Call) {
		if slices.Contains([]string{"clSVMFree", "clReleaseMemObject", "clReleaseContext"}, c.Func.Name) {
			mu.Lock()
			calls = append(calls, c.Func.Name)
			mu.Unlock()
		}
		c.Do()
	})()
	whole, err := ccl.NewSVMBuffer[int32](ctx, 8, ccl.CoarseGrain)
	require.NoError(t, err)
	_, err = ccl.NewSubBuffer(whole, 0, 4)
	require.NoError(t, err)
	ctx.DestroyAll()
	assert.Equal(t, []string{"clReleaseMemObject", "clReleaseMemObject", "clSVMFree", "clReleaseContext"}, calls)
}

func TestFailedSVMAllocationLeaksNothing(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	cltest.RequireSVM(t, ctx, ccl.CoarseGrain)
	for failingFunction, expectedFreeCount := range map[string]int{"clSVMAlloc": 0, "clCreateBuffer": 1} {
		freeCount := 0
		restore := cl.Intercept(func(c *cl.Call) {
			switch c.Func.Name {
			case "clSVMFree":
				freeCount++
			case failingFunction:
				if failingFunction == "clCreateBuffer" { // the other only returns NULL
					c.Status = clerr.OutOfHostMemory
				}
				return
			}
			c.Do()
		})
		_, err := ccl.NewSVMBuffer[int32](ctx, 8, ccl.CoarseGrain)
		restore()
		assert.ErrorIs(t, err, clerr.ErrOutOfMemory, failingFunction)
		assert.Equal(t, expectedFreeCount, freeCount, failingFunction)
	}
}

func TestSVMSliceOutlivesDestroyAllAndIsReportedUntilItsDestroy(t *testing.T) {
	cltest.Serial(t)
	before := memcheck.IgnoreCurrent()
	ctx, err := ccl.NewContext()
	cltest.RequireSVM(t, cltest.DestroyOnCleanup(t, ctx, err), ccl.FineGrain)
	x, err := ccl.NewSVMBuffer[int32](ctx, 1<<20, ccl.FineGrain)
	require.NoError(t, err)
	data, err := x.SharedData()
	require.NoError(t, err)
	data[len(data)-1] = 7
	ctx.DestroyAll()
	assert.EqualValues(t, 7, data[len(data)-1])
	assert.ErrorContains(t, memcheck.Check(before), "fine-grained SVM buffer")
	x.Destroy()
}
