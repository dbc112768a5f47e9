package ccl_test

import (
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

// These tests inject what other systems report into the device at hand.

func TestALoaderOfOpenCL12ServesANewerPlatform(t *testing.T) {
	require.NoError(t, cl.Load())
	t.Cleanup(cl.HideFunctions("clCreateCommandQueueWithProperties", "clSVMAlloc", "clSetKernelExecInfo", "clCloneKernel", "clCreateProgramWithIL"))
	ctx, q := cltest.Setup(t)
	assert.Equal(t, []int32{1, 2}, cltest.Read(t, q, cltest.Buffer(t, ctx, []int32{1, 2})))
	assert.False(t, q.Device().Supports(2, 0))
	_, err := ccl.NewSVMBuffer[int32](ctx, 1, ccl.CoarseGrain) //cclvet:ignore it fails
	assert.ErrorIs(t, err, clerr.ErrNotSupported)
	assert.ErrorContains(t, err, "loader")
}

func TestTimestampsInMachTicksAreConverted(t *testing.T) {
	defer quirks.Force(quirks.TimestampsInMachTicks, true)()
	t.Cleanup(cl.Intercept(func(c *cl.Call) {
		if c.Do(); c.Func.Name == "clGetEventProfilingInfo" && c.Args[3] != 0 {
			// The parameters are consecutive, and end with the command's end.
			memview.Slice[int64](memview.At(c.Args[3], 8))[0] = 24 * int64(1+c.Args[1]-cl.ProfilingCommandQueued)
		}
	}))
	ctx, q := cltest.Setup(t, ccl.Profiling())
	e, err := cltest.Buffer(t, ctx, []int32{1}).EnqueueFill(q, 2, nil)
	require.NoError(t, err)
	require.NoError(t, e.Wait())
	times, err := e.Times()
	require.NoError(t, err)
	assert.Equal(t, time.Microsecond, times.End-times.Start)
}
