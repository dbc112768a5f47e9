package ccl_test

import (
	_ "embed"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/info"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
	"github.com/goccl/goccl/memcheck"
)

//go:embed testdata/svm.cl
var svmSource string

type listNode struct {
	Next  ccl.Pointer
	Value int64
}

type svmFixture struct {
	*fixture
	sharing ccl.Sharing
}

func newSVMFixture(t *testing.T, ctx *ccl.Context, s ccl.Sharing) svmFixture {
	t.Helper()
	cltest.RequireSVM(t, ctx, s)
	return svmFixture{&fixture{t, ctx, cltest.Queue(t, ctx), cltest.Program(t, ctx, svmSource)}, s}
}

// runOnEachSharing runs a test with and without red zones, which move a buffer
// away from the start of its allocation.
func runOnEachSharing(t *testing.T, minimum ccl.Sharing, test func(*testing.T, svmFixture)) {
	for s := minimum; s <= ccl.FineGrainAtomics; s++ {
		t.Run(s.String(), func(t *testing.T) { test(t, newSVMFixture(t, cltest.NewUncheckedContext(t), s)) })
	}
	t.Run("red zones", func(t *testing.T) {
		ctx, _ := cltest.Setup(t)
		test(t, newSVMFixture(t, ctx, minimum))
	})
}

func createSVMBuffer[T any](f svmFixture, n int) *ccl.Buffer[T] {
	f.t.Helper()
	b, err := ccl.NewSVMBuffer[T](f.ctx, n, f.sharing)
	return cltest.DestroyOnCleanup(f.t, b, err)
}

func getPointer[T any](t *testing.T, b *ccl.Buffer[T], i int) ccl.Pointer {
	t.Helper()
	p, err := b.PointerTo(i)
	require.NoError(t, err)
	return p
}

func (f svmFixture) createKernel(name string) *ccl.Kernel {
	f.t.Helper()
	k, err := ccl.NewKernel(f.program, name)
	return cltest.DestroyOnCleanup(f.t, k, err)
}

func TestSVMBufferSupportsEveryBufferCommand(t *testing.T) {
	runOnEachSharing(t, ccl.CoarseGrain, func(t *testing.T, f svmFixture) {
		x, y := createSVMBuffer[float32](f, 6), createSVMBuffer[float32](f, 6)
		plain := cltest.Buffer(t, f.ctx, []float32{8, 9})
		require.NoError(t, x.Fill(f.q, 7))
		require.NoError(t, x.Write(f.q, []float32{1, 2}))
		require.NoError(t, plain.CopyTo(f.q, x.Slice(4, 6)))
		require.NoError(t, f.program.Launch("twice", f.q, ccl.Range(5), x))
		require.NoError(t, x.CopyTo(f.q, y))

		m, err := y.Map(f.q, ccl.MapReadWrite)
		require.NoError(t, err)
		assert.Equal(t, []float32{2, 4, 14, 14, 16, 9}, m.Data())
		m.Data()[0] = 100
		require.NoError(t, m.Unmap())
		assert.Equal(t, []float32{100, 4, 14, 14, 16, 9}, cltest.Read(t, f.q, y))

		assert.Equal(t, f.sharing, x.Sharing())
		assert.Equal(t, ccl.NotShared, plain.Sharing())
		assert.Equal(t, []ccl.Mem{x, y, plain}, f.ctx.MemObjects())
		assert.Empty(t, cltest.Read(t, f.q, createSVMBuffer[float32](f, 0)))
	})
}

func TestSVMBufferWorksWithPackageKernels(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	f := newSVMFixture(t, ctx, ccl.CoarseGrain)
	x := createSVMBuffer[int32](f, 1000)
	require.NoError(t, x.Fill(f.q, 3))
	sum, err := kernels.Reduce(f.q, x, kernels.Add)
	require.NoError(t, err)
	assert.EqualValues(t, 3000, sum)
}

func TestSVMBufferCanBeReinterpreted(t *testing.T) {
	runOnEachSharing(t, ccl.CoarseGrain, func(t *testing.T, f svmFixture) {
		floats := createSVMBuffer[float32](f, 2)
		bits, err := ccl.NewBufferAs[uint32](floats)
		cltest.DestroyOnCleanup(t, bits, err)
		require.NoError(t, bits.Write(f.q, []uint32{0x3f800000, 0xc0000000}))
		assert.Equal(t, []float32{1, -2}, cltest.Read(t, f.q, floats))
	})
}

func TestSVMHostFollowsPointersWrittenByAKernel(t *testing.T) {
	runOnEachSharing(t, ccl.CoarseGrain, func(t *testing.T, f svmFixture) {
		const n = 4
		whole := createSVMBuffer[listNode](f, 1024)
		start := whole.SubBufferAlignment()
		part, err := ccl.NewSubBuffer(whole, start, start+n)
		cltest.DestroyOnCleanup(t, part, err)
		assert.Equal(t, getPointer(t, whole, start), getPointer(t, part, 0))
		require.NoError(t, f.program.Launch("chain", f.q, ccl.Range(n), part))

		nodes := cltest.Read(t, f.q, whole)
		var values []int64
		for i, ok := start+n-1, true; ok && len(values) <= n; i, ok = whole.IndexOf(nodes[i].Next) {
			values = append(values, nodes[i].Value)
		}
		assert.Equal(t, []int64{9, 4, 1, 0}, values)
		for _, outside := range []ccl.Pointer{0, getPointer(t, whole, start-1), getPointer(t, part, n), getPointer(t, part, 1) + 1} {
			_, ok := part.IndexOf(outside)
			assert.False(t, ok, "%#x", outside)
		}
	})
}

func TestSVMKernelFollowsHostPointersIntoIndirectBuffers(t *testing.T) {
	runOnEachSharing(t, ccl.CoarseGrain, func(t *testing.T, f svmFixture) {
		firstList, secondList, sum := createSVMBuffer[listNode](f, 2), createSVMBuffer[listNode](f, 3), cltest.Buffer(t, f.ctx, []int64{0})
		require.NoError(t, firstList.Write(f.q, []listNode{{getPointer(t, secondList, 2), 1}, {0, 10}}))
		require.NoError(t, secondList.Write(f.q, []listNode{{getPointer(t, firstList, 1), 100}, {0, 1000}, {getPointer(t, secondList, 0), 10_000}}))
		k := f.createKernel("total")
		require.NoError(t, k.SetIndirect(secondList))
		require.NoError(t, k.Launch(f.q, ccl.Range(1), firstList, sum))
		assert.Equal(t, []int64{10_111}, cltest.Read(t, f.q, sum))

		memcheck.Disable(f.ctx, memcheck.Bounds) // an instrumented launch makes driver calls of its own
		execInfoCalls := countDriverCalls(t, "clSetKernelExecInfo")
		require.NoError(t, k.SetIndirect(secondList))
		for range 3 {
			require.NoError(t, k.Launch(f.q, ccl.Range(1), firstList, sum))
		}
		assert.Equal(t, []int64{10_111}, cltest.Read(t, f.q, sum))
		assert.EqualValues(t, 1, execInfoCalls.Load())

		destroyed, err := ccl.NewSVMBuffer[byte](f.ctx, 1, f.sharing)
		require.NoError(t, err)
		require.NoError(t, k.SetIndirect(secondList, destroyed))
		destroyed.Destroy()
		assert.ErrorIs(t, k.Launch(f.q, ccl.Range(1), firstList, sum), clerr.ErrDestroyed)
		require.NoError(t, k.SetIndirect(firstList, secondList))
		require.NoError(t, k.Launch(f.q, ccl.Range(1), firstList, sum))
		assert.EqualValues(t, 2, execInfoCalls.Load())
	})
}

func TestSVMFineGrainNeedsNoMapping(t *testing.T) {
	runOnEachSharing(t, ccl.FineGrain, func(t *testing.T, f svmFixture) {
		x := createSVMBuffer[float32](f, 3)
		data, err := x.SharedData()
		require.NoError(t, err)
		copy(data, []float32{1, 2, 3})
		require.NoError(t, f.program.Launch("twice", f.q, ccl.Range(3), x))
		require.NoError(t, f.q.Finish())
		assert.Equal(t, []float32{2, 4, 6}, data)
	})
}

func TestSVMAtomicsWorkBetweenHostAndRunningKernel(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	f := newSVMFixture(t, ctx, ccl.FineGrainAtomics)
	counter := createSVMBuffer[int32](f, 1)
	data, err := counter.SharedData()
	require.NoError(t, err)
	data[0] = 0
	const items = 1 << 20
	done, added := f.requireEvent(f.program.Enqueue("count", f.q, ccl.Range(items), nil, counter)).Done(), 0
	for running := true; running; added++ {
		atomic.AddInt32(&data[0], 1)
		select {
		case <-done:
			running = false
		default:
		}
	}
	assert.Equal(t, int32(items+added), atomic.LoadInt32(&data[0]))
}

func TestSVMSupportMatchesDeviceCapabilities(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	var reported string
	if q.Device().Supports(2, 0) {
		capabilities, err := info.DeviceSVMCapabilities.Of(q.Device())
		require.NoError(t, err)
		reported = capabilities.String()
	}
	for s, capability := range map[ccl.Sharing]string{
		ccl.CoarseGrain:      "COARSE_GRAIN_BUFFER",
		ccl.FineGrain:        "FINE_GRAIN_BUFFER",
		ccl.FineGrainAtomics: "ATOMICS",
	} {
		b, err := ccl.NewSVMBuffer[byte](ctx, 1, s)
		b.Destroy()
		has := strings.Contains(reported, capability)
		assert.Equal(t, has, q.Device().Sharing() >= s, s)
		if has {
			assert.NoError(t, err, s)
			continue
		}
		assert.ErrorIs(t, err, clerr.ErrNotSupported, s)
		assert.Regexp(t, `requires OpenCL 2\.0|supports at most`, err)
	}
}

func TestSVMRejectsInvalidArguments(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	otherContext, _ := cltest.Setup(t)
	f := newSVMFixture(t, ctx, ccl.CoarseGrain)
	x, plain, k := createSVMBuffer[int32](f, 4), cltest.Buffer(t, ctx, []int32{0}), f.createKernel("twice")
	foreign, err := ccl.NewSVMBuffer[int32](otherContext, 1, ccl.CoarseGrain)
	cltest.DestroyOnCleanup(t, foreign, err)
	for expected, err := range map[string]error{
		"invalid sharing 0, expected CoarseGrain": getError(ccl.NewSVMBuffer[byte](ctx, 1, ccl.NotShared)),
		"invalid sharing 9, expected CoarseGrain": getError(ccl.NewSVMBuffer[byte](ctx, 1, 9)),
		"length -1 is negative":                   getError(ccl.NewSVMBuffer[byte](ctx, -1, ccl.CoarseGrain)),
		"AllocHostPtr does not apply":             getError(ccl.NewSVMBuffer[byte](ctx, 1, ccl.CoarseGrain, ccl.AllocHostPtr)),
		"index 5 is out of range [0, 4]":          getError(x.PointerTo(5)),
		"index -1 is out of range [0, 4]":         getError(x.PointerTo(-1)),
		"not in shared virtual memory":            getError(plain.PointerTo(0)),
		"use Map":                                 getError(x.SharedData()),
		"int32":                                   k.Launch(f.q, ccl.Range(1), x),
		"create it with NewSVMBuffer":             k.SetIndirect(x, plain),
		"belongs to another context":              k.SetIndirect(foreign),
		"cannot clear the list":                   k.SetIndirect(),
	} {
		assert.ErrorIs(t, err, clerr.ErrArgument, expected)
		assert.ErrorContains(t, err, expected)
	}
	assert.ErrorIs(t, k.SetIndirect(nil), clerr.ErrDestroyed)
}

func getError[T any](_ T, err error) error { return err }
