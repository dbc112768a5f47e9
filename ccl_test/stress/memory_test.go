package stress_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/staging"
)

// withPool runs body with a pool that has idle memory, which the library releases
// when an allocation fails.
func withPool(body func(*ccl.Context, *ccl.Queue, *ccl.Pool), options ...ccl.QueueOption) func() {
	return withOwnContext(func(ctx *ccl.Context, q *ccl.Queue) {
		pool := must(ccl.NewPool(q))
		defer pool.Destroy()
		must(ccl.NewPooledBuffer[int32](pool, 1)).Destroy()
		body(ctx, q, pool)
	}, options...)
}

func TestFaultsInAPool(t *testing.T) {
	failEachCall(t, withPool(func(ctx *ccl.Context, own *ccl.Queue, pool *ccl.Pool) {
		other := must(ccl.NewQueue(ctx))
		defer other.Destroy()
		for round, q := range []*ccl.Queue{own, other, own} {
			func() {
				x := must(ccl.NewPooledBuffer[int32](pool, length))
				defer x.Destroy()
				must(x.EnqueueWrite(q, makeSequence(length, int32(round))))
				assertEqual(makeSequence(length, int32(round)), must(x.ReadAll(q)))
				check(x.Fill(q, -1)) // the next owner must not observe this fill
			}()
		}
		last := must(ccl.NewPooledBuffer[int32](pool, length))
		defer last.Destroy()
		temporaryQueue := must(ccl.NewQueue(ctx))
		defer temporaryQueue.Destroy()
		check(errors.Join(last.Fill(temporaryQueue, 0), pool.Trim()))
	}))
}

func TestFaultsInStagedTransfers(t *testing.T) {
	const n = 1000
	failEachCall(t, withPool(func(ctx *ccl.Context, q *ccl.Queue, _ *ccl.Pool) {
		*registry.GetAttachment[staging.Policy](registry.EntryOf(ctx)) = staging.Policy{MinSize: 1024, RingSize: 8192, MaxRings: 1}
		x := must(ccl.NewBuffer[int32](ctx, n))
		defer x.Destroy()
		writes := validator.countCalls("clEnqueueWriteBuffer")
		check(x.Write(q, makeSequence(n, 1)))
		assertTrue(validator.countCalls("clEnqueueWriteBuffer") > writes+1 || validator.faultInjector.Load() != nil, "the write is not staged")
		y := must(ccl.NewBufferFrom(ctx, makeSequence(n, 2)))
		defer y.Destroy()
		check(x.Slice(0, n/2).CopyTo(q, y))
		assertEqual(slices.Concat(makeSequence(n, 1)[:n/2], makeSequence(n, 2)[n/2:]), must(y.ReadAll(q)))
	}, ccl.Profiling()))
}

func TestFaultsInALargeNewBuffer(t *testing.T) {
	data := makeSequence(mem.MinFirstTouchSize/4, 1)
	failEachCall(t, withPool(func(ctx *ccl.Context, q *ccl.Queue, _ *ccl.Pool) {
		x := must(ccl.NewBufferFrom(ctx, data))
		defer x.Destroy()
		assertEqual(data[x.Len()-length:], must(x.Slice(x.Len()-length, x.Len()).ReadAll(q)))
	}))
}

func TestFaultsWithPinnedSlices(t *testing.T) {
	failEachCall(t, withPool(func(ctx *ccl.Context, q *ccl.Queue, _ *ccl.Pool) {
		x := newBuffer(ctx)
		defer x.Destroy()
		func() {
			pinned := must(ccl.NewPinned[int32](ctx, length))
			defer pinned.Destroy()
			copy(pinned.Data(), makeSequence(length, 1))
			must(x.EnqueueWrite(q, pinned.Data()))
		}()
		assertEqual(makeSequence(length, 1), must(x.ReadAll(q)))
	}))
}

func TestFaultsInSubBuffers(t *testing.T) {
	failEachCall(t, withQueue(func(ctx *ccl.Context, q *ccl.Queue) {
		parent := must(ccl.NewBufferFrom(ctx, makeSequence(2048, 1)))
		defer parent.Destroy()
		half := must(ccl.NewSubBuffer(parent, 1024, 2048))
		defer half.Destroy()
		quarter := must(ccl.NewSubBuffer(half, 0, 512))
		defer quarter.Destroy()
		check(q.Migrate(ccl.ToDevice, quarter))
		actual := make([]int32, 4)
		check(quarter.ReadRect(q, ccl.Rect(2, 2).At(1, 0).In(16, 32), actual, ccl.Rect(2, 2)))
		assertEqual([]int32{1025, 1026, 1041, 1042}, actual)
	}))
}

func TestFaultsInBuffersWithRedZones(t *testing.T) {
	failEachCall(t, withOwnContext(func(ctx *ccl.Context, q *ccl.Queue) {
		program := loadProgram(ctx, "kernels.cl")
		defer program.Destroy()
		registry.EntryOf(ctx).Scope().HasRedZones.Store(true)
		x := must(ccl.NewBufferFrom(ctx, makeSequence(length, 1)))
		defer x.Destroy()
		y := newBuffer(ctx)
		defer y.Destroy()
		check(program.Launch("add", q, ccl.Range(length), x, x, y, 0, length))
		assertEqual(makeSequence(length, 2), must(y.ReadAll(q)))
	}))
}

func TestFaultsInImages(t *testing.T) {
	format, shape := ccl.ImageFormat{Order: ccl.OrderRGBA, Type: ccl.ChannelInt32}, ccl.Image2D.Of(8, length/32)
	failEachCall(t, withQueue(func(ctx *ccl.Context, q *ccl.Queue) {
		must(ccl.NewSampler(ctx, ccl.Sampling{})).Destroy()
		pixels := make([]ccl.Int4, length/4)
		for i := range pixels {
			pixels[i] = ccl.Int4(makeSequence(length, 1)[4*i:])
		}
		a := must(ccl.NewImageFrom(ctx, format, shape, pixels))
		defer a.Destroy()
		b := must(ccl.NewImage[ccl.Int4](ctx, format, shape))
		defer b.Destroy()
		x := must(ccl.NewBuffer[ccl.Int4](ctx, len(pixels)))
		defer x.Destroy()

		check(a.CopyTo(q, b))
		check(b.Crop(ccl.Rect(1, 1)).Fill(q, ccl.Int4{9, 8, 7, 6}))
		must(b.Crop(ccl.Rect(1, 1).At(1, 0)).EnqueueWrite(q, []ccl.Int4{{5, 4, 3, 2}}))
		pixels[0], pixels[1] = ccl.Int4{9, 8, 7, 6}, ccl.Int4{5, 4, 3, 2}
		check(b.CopyToBuffer(q, x))
		check(a.CopyFromBuffer(q, x))
		assertEqual(pixels, must(a.ReadAll(q)))
		mapping := must(a.Crop(ccl.Rect(8, 1)).Map(q, ccl.MapRead))
		assertEqual(pixels[:8], mapping.Data()[:8])
		check(mapping.Unmap())
	}))
}

func TestFaultsInSharedVirtualMemory(t *testing.T) {
	for _, sharing := range []ccl.Sharing{ccl.CoarseGrain, ccl.FineGrain} {
		t.Run(sharing.String(), func(t *testing.T) {
			failEachCall(t, withProgram(func(ctx *ccl.Context, q *ccl.Queue, program *ccl.Program) {
				x := must(ccl.NewSVMBuffer[int32](ctx, length, sharing))
				defer x.Destroy()
				check(x.Write(q, makeSequence(length, 1)))
				k := must(program.Kernel("chain"))
				check(k.SetIndirect(x))
				check(k.Launch(q, ccl.Range(length), x, 0))
				assertEqual(makeSequence(length, 31), must(x.ReadAll(q)))
				check(x.Fill(q, 0)) // the memory must outlive this command
			}))
		})
	}
}
