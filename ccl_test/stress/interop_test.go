package stress_test

import (
	"context"
	"errors"
	"testing"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
)

// The raw handles, which represent another binding, outlive all runs.
func TestFaultsInHandleImport(t *testing.T) {
	device := must(ccl.Devices())[0]
	ctx := must(cl.CreateContext(device.Platform().Handle(), []cl.Handle{device.Handle()}))
	queue := must(cl.CreateCommandQueue(ctx, device.Handle(), 0))
	mem := must(cl.CreateBuffer(ctx, 0, 4*length, nil))
	event := must(cl.CreateUserEvent(ctx))
	check(cl.SetUserEventStatus(event, cl.Complete))
	defer func() {
		check(errors.Join(cl.Events.Release(event), cl.Mems.Release(mem), cl.Queues.Release(queue), cl.Contexts.Release(ctx)))
	}()
	failEachCall(t, func() {
		q := must(ccl.NewQueueFromHandle(queue))
		defer q.Destroy()
		x := must(ccl.NewBufferFromHandle[int32](mem))
		defer x.Destroy()
		e := must(ccl.NewEventFromHandle(event))
		defer e.Destroy()
		must(x.EnqueueWrite(q, makeSequence(length, 1), e))
		assertEqual(makeSequence(length, 1), must(x.ReadAll(q)))
	})
}

func TestFaultsInAQueuePool(t *testing.T) {
	device := must(ccl.Devices())[0]
	failEachCall(t, func() {
		pool := must(ccl.NewQueuePool([]*ccl.Device{device, device}, func(q *ccl.Queue) (buffer, error) {
			return ccl.NewBuffer[int32](q.Context(), 1)
		}))
		defer pool.Destroy()
		actual := make([]int32, 3)
		must(pool.Run(context.Background(), len(actual), func(_ context.Context, q *ccl.Queue, x buffer, i int) error {
			return catchError(func() {
				check(x.Fill(q, int32(7*i)))
				must(x.EnqueueRead(q, actual[i:i+1]))
			})
		}))
		assertEqual(makeSequence(len(actual), 7), actual)
	})
}
