package ccl_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
)

// injectDeviceLoss makes every device report that it is not available, while the flag is set.
func injectDeviceLoss(t *testing.T) *atomic.Bool {
	isLost := new(atomic.Bool)
	t.Cleanup(cl.Intercept(func(c *cl.Call) {
		if c.Do(); c.Func.Name == "clGetDeviceInfo" && c.Args[1] == cl.DeviceAvailable && isLost.Load() {
			clear(memview.At(c.Args[3], int(c.Args[2])))
		}
	}))
	return isLost
}

func TestQueuePoolDiscardsResultsOfALostDevice(t *testing.T) {
	pool, isLost := createQueuePool(t, listDevicesTwice(t)[:1]), injectDeviceLoss(t)
	task := func(_ context.Context, _ *ccl.Queue, _ deviceState, i int) error {
		isLost.Store(i == 1)
		return nil
	}
	doneBy, err := pool.Run(t.Context(), 3, task)
	assert.ErrorIs(t, err, clerr.DeviceNotAvailable)
	assert.Equal(t, []*ccl.Queue{pool.Queues()[0], nil, nil}, doneBy)

	isLost.Store(false) // available again, but its state may be lost
	_, err = pool.Run(t.Context(), 1, task)
	assert.ErrorIs(t, err, clerr.DeviceNotAvailable)
}

func TestQueuePoolAbandonsTaskBlockedOnALostDevice(t *testing.T) {
	cltest.Serial(t)
	isLost := injectDeviceLoss(t)
	pool, err := ccl.NewQueuePool(listDevicesTwice(t)[:1], newDeviceState)
	require.NoError(t, err)
	release, last := make(chan struct{}), make(chan []int32)
	doneBy, err := pool.Run(t.Context(), 1, func(_ context.Context, q *ccl.Queue, c deviceState, _ int) error {
		isLost.Store(true)
		<-release
		last <- cltest.Read(t, q, c)
		return nil
	})
	pool.Destroy()
	assert.ErrorIs(t, err, clerr.DeviceNotAvailable)
	assert.Equal(t, []*ccl.Queue{nil}, doneBy)
	close(release)
	assert.Equal(t, []int32{-1}, <-last, "its state outlives the pool")
}
