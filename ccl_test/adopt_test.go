package ccl_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/info"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/kernels"
)

// In these tests package cl simulates another binding.

type adoptable interface {
	comparable
	Handle() uintptr
	RefCount() int
	Destroy()
}

// newAdopter returns a function that adopts a handle which the other binding has just created, and
// then releases that binding's reference.
func newAdopter[W adoptable](t *testing.T, kind cl.Kind, adopt func(uintptr) (W, error)) func(cl.Handle, error) W {
	return func(h cl.Handle, err error) W {
		t.Helper()
		require.NoError(t, err)
		w, err := adopt(h)
		require.Equal(t, h, cltest.DestroyOnCleanup(t, w, err).Handle())
		require.NoError(t, kind.Release(h))
		return w
	}
}

func assertAdoptReturnsSameWrapper[W adoptable](t *testing.T, w W, adopt func(uintptr) (W, error), wrongTypeHandle uintptr) {
	t.Helper()
	count := w.RefCount()
	second, err := adopt(w.Handle())
	require.NoError(t, err)
	assert.Same(t, w, second)
	second.Destroy()
	assert.Equal(t, count, w.RefCount(), "%v", w)

	_, err = adopt(wrongTypeHandle)
	assertRejected(t, err, "handle belongs to")
	_, err = adopt(0)
	assertRejected(t, err, "null")
}

func TestAdoptingAWrappedHandleReturnsItsWrapper(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, u, queue := cltest.Buffer(t, f.ctx, []uint32{1}), f.newUserEvent(), f.q.Handle()
	assertAdoptReturnsSameWrapper(t, f.q.Device().Platform(), ccl.NewPlatformFromHandle, queue)
	assertAdoptReturnsSameWrapper(t, f.q.Device(), ccl.NewDeviceFromHandle, queue)
	assertAdoptReturnsSameWrapper(t, f.ctx, ccl.NewContextFromHandle, queue)
	assertAdoptReturnsSameWrapper(t, f.q, ccl.NewQueueFromHandle, x.Handle())
	assertAdoptReturnsSameWrapper(t, f.program, ccl.NewProgramFromHandle, queue)
	assertAdoptReturnsSameWrapper(t, x, ccl.NewBufferFromHandle[uint32], cltest.Buffer(t, f.ctx, []float32{1}).Handle())
	assertAdoptReturnsSameWrapper(t, f.requireEvent(x.EnqueueFill(f.q, 2, u.Event())), ccl.NewEventFromHandle, queue)
	require.NoError(t, u.Complete())

	skipWithoutImages(t, f.ctx)
	assertAdoptReturnsSameWrapper(t, createImage(t, f.ctx, rgbaUInt8, ccl.Image1D.Of(1), []uint32{1}), ccl.NewImageFromHandle[uint32], x.Handle())
	assertAdoptReturnsSameWrapper(t, createSampler(t, f.ctx, ccl.Sampling{}), ccl.NewSamplerFromHandle, queue)
}

func TestAdoptingQueueAndBuffersAdoptsTheirContext(t *testing.T) {
	cltest.Serial(t)
	devices, err := ccl.Devices()
	require.NoError(t, err)
	d := devices[0]
	context, err := cl.CreateContext(d.Platform().Handle(), []cl.Handle{d.Handle()})
	require.NoError(t, err)
	q := newAdopter(t, cl.Queues, ccl.NewQueueFromHandle)(cl.CreateCommandQueue(context, d.Handle(), cl.QueueProfilingEnable))
	require.NoError(t, cl.Contexts.Release(context))
	assert.Same(t, d, q.Device())
	assert.Equal(t, context, q.Context().Handle())

	step := cltest.Buffer(t, q.Context(), []uint32{}).SubBufferAlignment()
	expected, buffer := newScrambledWords(step+2), newAdopter(t, cl.Mems, ccl.NewBufferFromHandle[uint32])
	x := buffer(cl.CreateBuffer(context, cl.MemCopyHostPtr|cl.MemHostReadOnly, 4*len(expected), memview.Bytes(expected)))
	subBuffer := buffer(cl.CreateSubBuffer(x.Handle(), 0, 4*step, 8))
	assert.Equal(t, ccl.HostReadOnly, x.Flags()&^ccl.ReadWrite)
	assert.Equal(t, 2, x.RefCount(), "the sub-buffer holds it")
	assert.ErrorIs(t, subBuffer.CopyTo(q, x.Slice(step-1, step+1)), clerr.MemCopyOverlap)

	require.NoError(t, cltest.Program(t, q.Context(), coreSource).Launch("chain", q, ccl.Range(1), subBuffer, 4))
	expected[step] = expected[step]*31 + 4
	assert.Equal(t, expected, cltest.Read(t, q, x))
}

func TestSubBufferAdoptedBeforeItsParentOverlapsIt(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	step, buffer := cltest.Buffer(t, ctx, []uint32{}).SubBufferAlignment(), newAdopter(t, cl.Mems, ccl.NewBufferFromHandle[uint32])
	parent, err := cl.CreateBuffer(ctx.Handle(), 0, 4*3*step, nil)
	require.NoError(t, err)
	late, last := buffer(cl.CreateSubBuffer(parent, 0, 4*step, 4*2*step)), buffer(cl.CreateSubBuffer(parent, 0, 4*2*step, 4))
	x := buffer(parent, nil)
	assert.True(t, ccl.Overlap(late, x.Slice(0, step+1)))
	assert.False(t, ccl.Overlap(late, x.Slice(0, step)))
	assert.True(t, ccl.Overlap(late, last))
	assert.False(t, ccl.Overlap(late.Slice(0, step), last))
	assert.False(t, ccl.Overlap(late, (*ccl.View[uint32])(nil)))
}

func TestConcurrentAdoptionsReturnOneWrapper(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	h, err := cl.CreateBuffer(ctx.Handle(), 0, 6, nil)
	require.NoError(t, err)
	_, err = ccl.NewBufferFromHandle[uint32](h)
	assertRejected(t, err, "buffer size 6 bytes is not a multiple of the size of uint32, 4 bytes")
	_, err = ccl.NewImageFromHandle[uint16](h)
	assertRejected(t, err, "handle is a buffer")

	var adopted [8]*ccl.Buffer[uint16]
	var adopters sync.WaitGroup
	for i := range adopted {
		adopters.Go(func() {
			var err error
			adopted[i], err = ccl.NewBufferFromHandle[uint16](h)
			assert.NoError(t, err)
		})
	}
	adopters.Wait()
	assert.Equal(t, len(adopted), adopted[0].RefCount())
	for _, b := range adopted {
		assert.Same(t, adopted[0], b)
		b.Destroy()
	}
	count, err := cl.QueryValue[uint32](cl.Mems.Info(h), cl.MemReferenceCount)
	require.NoError(t, err)
	assert.EqualValues(t, 1, count, "only the other binding's reference remains")
	require.NoError(t, cl.Mems.Release(h))
}

func TestAdoptedImagesAndSamplersReportTheirProperties(t *testing.T) {
	t.Parallel()
	ctx, q := setUpImageTest(t)
	format, expected := cl.Format{Order: cl.RGBA, Type: cl.UnsignedInt8}, newScrambledWords(24)
	desc := cl.ImageDesc{Type: cl.MemObjectImage2dArray, Width: 4, Height: 3, ArraySize: 2}
	h, err := cl.CreateImage(ctx.Handle(), cl.MemCopyHostPtr|cl.MemReadOnly, format, desc, memview.Bytes(expected))
	require.NoError(t, err)
	_, err = ccl.NewBufferFromHandle[uint32](h)
	assertRejected(t, err, "handle is an image")
	_, err = ccl.NewImageFromHandle[uint16](h)
	assertRejected(t, err, "uint16 has 2 bytes, but format RGBA UInt8 requires 4")
	image := newAdopter(t, cl.Mems, ccl.NewImageFromHandle[uint32])
	img := image(h, nil)
	assert.Equal(t, ccl.Image2DArray.Of(4, 3, 2), img.Shape())
	assert.Equal(t, rgbaUInt8, img.Format())
	assert.Equal(t, ccl.ReadOnly, img.Flags())
	assert.Equal(t, expected, readPixels(t, q, img))

	s := newAdopter(t, cl.Samplers, ccl.NewSamplerFromHandle)(cl.CreateSampler(ctx.Handle(), true, cl.AddressMirroredRepeat, cl.FilterLinear))
	assert.Equal(t, ccl.Sampling{Normalized: true, Linear: true, Edge: ccl.EdgeMirror}, s.Sampling())
	assert.Same(t, ctx, s.Context())

	if hasImageKind(t, ctx, ccl.Image1DBuffer) {
		storage, out := createUnguardedBuffer(t, ctx, []byte{1, 0, 0, 0, 2, 0, 0, 0}), cltest.Buffer(t, ctx, []uint32{0})
		line := image(cl.CreateImage(ctx.Handle(), 0, format, cl.ImageDesc{Type: cl.MemObjectImage1dBuffer, Width: 2, Buffer: storage.Handle()}, nil))
		assert.Equal(t, 2, storage.RefCount(), "the image holds it")
		require.NoError(t, line.Crop(ccl.Rect(1).At(1)).CopyToBuffer(q, out))
		assert.Equal(t, []uint32{2}, cltest.Read(t, q, out))
	}
}

func TestAdoptedEventBlocksAndMayFailDependentCommands(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x := cltest.Buffer(t, f.ctx, []uint32{1})
	for status, expected := range map[int32]error{cl.Complete: nil, -1: errDependencyFailed} {
		foreign := newAdopter(t, cl.Events, ccl.NewEventFromHandle)(cl.CreateUserEvent(f.ctx.Handle()))
		dependent := f.enqueue(ccl.Events{foreign}, "chain", x, 4)
		require.NoError(t, cl.SetUserEventStatus(foreign.Handle(), status))
		assert.ErrorIs(t, dependent.Wait(), expected)
		assert.ErrorIs(t, f.q.Finish(), expected)
	}
	assert.Equal(t, []uint32{35}, cltest.Read(t, f.q, x))

	call := cl.NewCommand(cltest.Queue(t, f.ctx).Handle())
	defer call.Free()
	call.ReturnsEvent = true
	err := call.FillBuffer(x.Handle(), []byte{2}, 0, 4)
	filled, actual := newAdopter(t, cl.Events, ccl.NewEventFromHandle)(call.Event, err), []uint32{0}
	require.NoError(t, f.requireEvent(x.EnqueueRead(f.q, actual, filled)).Wait())
	assert.Equal(t, []uint32{0x02020202}, actual)
}

func TestAnAdoptedQueueWaitsForTheOtherBindingsCommands(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		if quirks.Of(f.q.Device()).Has(quirks.ExecutesOnlyInWait) {
			t.Skip("it runs commands only inside a wait, which cannot be interrupted")
		}
		q, err := ccl.NewQueueFromHandle(f.q.Handle())
		cltest.DestroyOnCleanup(t, q, err)
		x, spin := cltest.Buffer(t, f.ctx, []uint32{1}), getKernel(t, f.program, "spin")
		foreign := cl.Arguments{Kernel: spin.Handle()}
		require.NoError(t, errors.Join(foreign.SetHandle(0, x.Handle()), foreign.Set(1, memview.BytesOf(new(spinRounds)))))
		call, expected := cl.NewCommand(q.Handle()), uint32(1)
		defer call.Free()
		_, err = kernels.Reduce(q, x, kernels.Add) // a first build would take longer than the foreign kernel
		require.NoError(t, err)
		for name, wait := range map[string]func() error{
			"FinishContext": func() error { return q.FinishContext(t.Context()) },
			"Finish with an incomplete user event": func() error {
				u := f.newUserEvent()
				return errors.Join(q.Finish(), u.Complete())
			},
			"after a failed user event": func() error {
				if q.IsOutOfOrder() {
					return q.Finish()
				}
				u := f.newUserEvent()
				f.requireEvent(x.EnqueueFill(q, 0, u.Event()))
				require.NoError(t, u.Fail())
				assert.ErrorIs(t, q.FinishContext(t.Context()), errDependencyFailed)
				return nil
			},
			"Read": func() error { return x.Read(q, []uint32{0}) },
			"Reduce": func() error {
				sum, err := kernels.Reduce(q, x, kernels.Add)
				assert.Equal(t, computeExpectedSpin(expected, spinRounds), sum)
				return err
			},
		} {
			require.NoError(t, call.NDRangeKernel(foreign.Kernel, 1, [3]int{}, [3]int{1}, [3]int{}))
			require.NoError(t, wait())
			actual := cltest.Read(t, cltest.Queue(t, f.ctx), x)
			expected = computeExpectedSpin(expected, spinRounds)
			require.Equal(t, []uint32{expected}, actual, name)
		}
	})
}

func TestAnAdoptedEventHasTimesIfItsQueueRecordsThem(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		call := cl.NewCommand(f.q.Handle())
		defer call.Free()
		call.ReturnsEvent = true
		err := call.FillBuffer(cltest.Buffer(t, f.ctx, []uint32{1}).Handle(), []byte{2}, 0, 4)
		filled := newAdopter(t, cl.Events, ccl.NewEventFromHandle)(call.Event, err)
		require.NoError(t, filled.Wait())
		if times, err := filled.Times(); f.q.IsProfiling() {
			require.NoError(t, err)
			assert.Positive(t, times.End)
		} else if err == nil {
			assert.NotZero(t, times, "a driver may record them without profiling")
		} else {
			assert.ErrorIs(t, err, clerr.ProfilingInfoNotAvailable)
		}
	})
}

func TestAdoptedSubDeviceRunsKernels(t *testing.T) {
	cltest.Serial(t)
	devices, err := ccl.Devices()
	require.NoError(t, err)
	if !slices.Contains(queryParam(t, info.DevicePartitionProperties, devices[0]), info.DevicePartitionByCounts) {
		t.Skip("the device has no sub-devices")
	}
	handles, err := cl.CreateSubDevices(devices[0].Handle(), []uintptr{cl.DevicePartitionByCounts, 1, 0, 0})
	require.NoError(t, err)
	d := newAdopter(t, cl.Devices, ccl.NewDeviceFromHandle)(handles[0], nil)
	assert.Equal(t, 1, d.ComputeUnits())
	ctx, err := ccl.NewContextFromDevices(d)
	q, x := cltest.Queue(t, cltest.DestroyOnCleanup(t, ctx, err)), cltest.Buffer(t, ctx, []uint32{1})
	require.NoError(t, cltest.Program(t, ctx, coreSource).Launch("chain", q, ccl.Range(1), x, 4))
	assert.Equal(t, []uint32{35}, cltest.Read(t, q, x))
}
