package stress_test

import (
	"errors"
	"io"
	"sync"
	"testing"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/internal/cltest"
)

const length = 256

func makeSequence(n int, step int32) []int32 {
	return cltest.Make(n, func(i int) int32 { return int32(i) * step })
}

var gpuContext = sync.OnceValue(func() *ccl.Context { return must(ccl.NewContext()) })

// withQueue is withOwnContext, except that on a GPU all runs share one context.
func withQueue(body func(*ccl.Context, *ccl.Queue), options ...ccl.QueueOption) func() {
	if isGPU() {
		return newScenario(gpuContext().Ref, body, options)
	}
	return withOwnContext(body, options...)
}

// withOwnContext returns a scenario that runs body on a new context and queue.
func withOwnContext(body func(*ccl.Context, *ccl.Queue), options ...ccl.QueueOption) func() {
	return newScenario(func() *ccl.Context { return must(ccl.NewContext()) }, body, options)
}

func newScenario(getContext func() *ccl.Context, body func(*ccl.Context, *ccl.Queue), options []ccl.QueueOption) func() {
	return func() {
		ctx := getContext()
		defer ctx.Destroy()
		q := must(ccl.NewQueue(ctx, options...))
		defer q.Destroy()
		body(ctx, q)
	}
}

// withProgram is withQueue with the program of testdata/kernels.cl.
func withProgram(body func(*ccl.Context, *ccl.Queue, *ccl.Program), options ...ccl.QueueOption) func() {
	return withQueue(func(ctx *ccl.Context, q *ccl.Queue) {
		program := loadProgram(ctx, "kernels.cl")
		defer program.Destroy()
		body(ctx, q, program)
	}, options...)
}

func newBuffer(ctx *ccl.Context) *ccl.Buffer[int32] { return must(ccl.NewBuffer[int32](ctx, length)) }

func TestFaultsInTheCanonicalExample(t *testing.T) {
	failEachCall(t, withProgram(func(ctx *ccl.Context, q *ccl.Queue, program *ccl.Program) {
		r := must(must(program.Kernel("add")).SuggestWorksizes(q.Device(), length))
		a := newBuffer(ctx)
		defer a.Destroy()
		b := newBuffer(ctx)
		defer b.Destroy()
		c := newBuffer(ctx)
		defer c.Destroy()
		written := ccl.Events{must(a.EnqueueWrite(q, makeSequence(length, 1))), must(b.EnqueueWrite(q, makeSequence(length, 2)))}
		must(q.EnqueueBarrier(must(program.Enqueue("add", q, r, written, a, b, c, 0, length))))
		assertEqual(makeSequence(length, 3), must(c.ReadAll(q)))

		profiler := prof.New()
		defer profiler.Destroy()
		check(profiler.AddQueue("main", q))
		report := must(profiler.Calc())
		recorded := len(report.Records) + report.Invalid
		assertTrue(recorded == 4 || recorded == 5, "the profile lacks a command") // a driver need not time the barrier
		check(errors.Join(report.WriteSummary(io.Discard), report.WriteTSV(io.Discard)))
	}, ccl.Profiling()))
}

func TestFaultsInReadAndWrite(t *testing.T) {
	failEachCall(t, withQueue(func(ctx *ccl.Context, q *ccl.Queue) {
		x := must(ccl.NewBufferFrom(ctx, makeSequence(length, 1)))
		defer x.Destroy()
		assertEqual(makeSequence(length, 1), must(x.ReadAll(q)))
		check(x.Write(q, makeSequence(length, 2)))
		assertEqual(makeSequence(length, 2), must(x.ReadAll(q)))
	}))
}

func TestFaultsInAProfilersLifetime(t *testing.T) {
	failEachCall(t, withQueue(func(ctx *ccl.Context, second *ccl.Queue) {
		profiler := prof.New()
		defer profiler.Destroy()
		x := newBuffer(ctx)
		defer x.Destroy()
		y := newBuffer(ctx)
		defer y.Destroy()
		func() {
			first := must(ccl.NewQueue(ctx, ccl.Profiling()))
			defer first.Destroy()
			must(x.EnqueueCopyTo(second, y, must(x.EnqueueWrite(first, makeSequence(length, 1)))))
			check(errors.Join(profiler.AddQueue("first", first), profiler.AddQueue("second", second)))
		}()
		report := must(profiler.Calc())
		assertEqual([]int{2}, []int{len(report.Records) + report.Invalid})
		assertEqual(makeSequence(length, 1), must(y.ReadAll(second)))
	}, ccl.Profiling()))
}

func TestFaultsInEventsAndBoundArguments(t *testing.T) {
	failEachCall(t, withProgram(func(ctx *ccl.Context, q *ccl.Queue, program *ccl.Program) {
		var buffers [4]*ccl.Buffer[int32]
		for i := range buffers {
			buffers[i] = newBuffer(ctx)
			defer buffers[i].Destroy()
		}
		a, b, c, d := buffers[0], buffers[1], buffers[2], buffers[3]
		check(ccl.Events{must(a.EnqueueWrite(q, makeSequence(length, 1))), must(b.EnqueueWrite(q, makeSequence(length, 2)))}.Wait())

		k := must(ccl.NewKernel(program, "add"))
		defer k.Destroy()
		check(k.SetArgs(a, b, c, 0, length))
		first := must(k.Enqueue(q, ccl.Range(length), nil))
		check(k.SetArg(2, d))
		second := must(k.Enqueue(q, ccl.Range(length), nil))
		must(q.EnqueueBarrier(first))
		check(second.Wait())

		actual := make([]int32, length)
		read := must(c.EnqueueRead(q, actual))
		assertEqual(makeSequence(length, 3), must(d.ReadAll(q)))
		check(read.Wait())
		assertEqual(makeSequence(length, 3), actual)
	}))
}

// Where the driver has one device, both queues are on it.
func TestFaultsOnTwoDevicesThatEndWithDestroyAll(t *testing.T) {
	devices := must(ccl.Devices(ccl.SamePlatform))
	devices = []*ccl.Device{devices[0], devices[min(1, len(devices)-1)]}
	failEachCall(t, func() {
		ctx := must(ccl.NewContextFromDevices(devices...))
		defer ctx.DestroyAll()
		program := loadProgram(ctx, "kernels.cl")
		barrier := must(ccl.NewQueueBarrier(len(devices)))
		defer barrier.Destroy()
		var results [2][length]int32
		var participants sync.WaitGroup
		defer participants.Wait()
		for i, d := range devices {
			participants.Go(func() {
				if err := catchError(func() {
					q, k, x := must(ccl.NewQueue(ctx, ccl.OnDevice(d))), must(ccl.NewKernel(program, "chain")), newBuffer(ctx)
					must(x.EnqueueWrite(q, makeSequence(length, int32(i+1))))
					check(k.Launch(q, ccl.Range(length), x, 0))
					check(barrier.Arrive(must(x.EnqueueRead(q, results[i][:]))))
				}); err != nil {
					check(barrier.Abort(err))
				}
			})
		}
		check(barrier.Await())
		assertEqual(makeSequence(length, 31), results[0][:])
		assertEqual(makeSequence(length, 62), results[1][:])
	})
}

func TestFaultsInWriteCopyRead(t *testing.T) {
	failEachCall(t, withQueue(func(ctx *ccl.Context, q *ccl.Queue) {
		a := newBuffer(ctx)
		defer a.Destroy()
		b := newBuffer(ctx)
		defer b.Destroy()
		must(a.EnqueueWrite(q, makeSequence(length, 1)))
		check(a.CopyTo(q, b))
		assertEqual(makeSequence(length, 1), must(b.ReadAll(q)))
	}))
}

func newHostBuffer(ctx *ccl.Context, data []int32) *ccl.Buffer[int32] {
	storage := must(ccl.AlignedSlice[int32](len(data)))
	copy(storage, data)
	return must(ccl.NewBufferUsing(ctx, storage))
}

func TestFaultsWithHostPointers(t *testing.T) {
	failEachCall(t, withQueue(func(ctx *ccl.Context, q *ccl.Queue) {
		b := must(ccl.NewBufferFrom(ctx, makeSequence(length, 1)))
		defer b.Destroy()
		func() {
			a := newHostBuffer(ctx, makeSequence(length, 2))
			defer a.Destroy()
			check(a.CopyTo(q, b))
			assertEqual([]ccl.Mem{b, a}, ctx.MemObjects())
		}()
		assertEqual([]ccl.Mem{b}, ctx.MemObjects())
		assertEqual(makeSequence(length, 2), must(b.ReadAll(q)))
	}))
}

func TestFaultsInMappings(t *testing.T) {
	onEachQueueKind(t, func(t *testing.T, option ccl.QueueOption) {
		failEachCall(t, withQueue(func(ctx *ccl.Context, q *ccl.Queue) {
			a := newHostBuffer(ctx, make([]int32, length))
			defer a.Destroy()
			b := newBuffer(ctx)
			defer b.Destroy()
			filling := must(a.Map(q, ccl.MapWrite))
			copy(filling.Data(), makeSequence(length, 1))
			check(filling.Unmap())
			check(a.CopyTo(q, b))

			reading, mapped, err := b.EnqueueMap(q, ccl.MapRead)
			check(err)
			defer func() { _ = reading.Unmap() }() // for a return before the EnqueueUnmap
			check(mapped.Wait())
			assertEqual(makeSequence(length, 1), reading.Data())
			check(must(reading.EnqueueUnmap()).Wait())
		}, option))
	})
}

func TestFaultsAroundAsynchronousCopies(t *testing.T) {
	const group, groups = 4, 3
	failEachCall(t, withQueue(func(ctx *ccl.Context, q *ccl.Queue) {
		program := loadProgram(ctx, "async_copy.cl")
		defer program.Destroy()
		x := must(ccl.NewBufferFrom(ctx, makeSequence(group*groups, 1)))
		defer x.Destroy()
		y := must(ccl.NewBuffer[int32](ctx, x.Len()))
		defer y.Destroy()
		check(program.Launch("async_copy", q, ccl.Range(x.Len()).Local(group), x, y, ccl.Local[int32](group)))
		assertEqual(makeSequence(x.Len(), 1), must(y.ReadAll(q)))
	}))
}

func onEachQueueKind(t *testing.T, test func(*testing.T, ccl.QueueOption)) {
	t.Run("in order", func(t *testing.T) { test(t, nil) })
	t.Run("out of order", func(t *testing.T) { test(t, ccl.OutOfOrder()) })
}
