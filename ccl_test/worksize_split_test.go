package ccl_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/saved"
)

// splitPrime is a global size that no efficient local size divides.
const splitPrime = 40_009

func TestAPrimeRangeRunsInPartsWithTheSameResult(t *testing.T) {
	ctx, q := cltest.Setup(t)
	k, launches := buildVisitKernel(t, ctx), countDriverCalls(t, "clEnqueueNDRangeKernel")
	for _, c := range []struct{ size, offset []int }{
		{[]int{splitPrime}, []int{0}},
		{[]int{splitPrime}, []int{77}},
		{[]int{2, splitPrime}, []int{3, 5}},
		{[]int{10_007, 2, 2}, []int{0, 1, 2}},
	} {
		box := newVisitBox(t, ctx, c.size...)
		require.NoError(t, k.Launch(q, ccl.Range(c.size...).Offset(c.offset...), box.buffer, toInt4(c.offset, 0), box.size))
		assert.Greater(t, launches.Swap(0), int64(1), c.size)
		box.requireVisits(t, q, 1)
	}

	box := newVisitBox(t, ctx, splitPrime+100)
	require.NoError(t, k.Launch(q, ccl.Range(splitPrime), box.buffer, ccl.Int4{}, box.size))
	assert.Equal(t, []uint32{splitPrime, 0}, cltest.Read(t, q, box.buffer.Slice(splitPrime-1, splitPrime+1)), "no work-item too many")

	for _, r := range []ccl.NDRange{ccl.Range(splitPrime).Local(1), ccl.Range(1 << 15), ccl.Range(40_000), ccl.Range(13)} {
		launches.Store(0)
		require.NoError(t, k.Launch(q, r, box.buffer, ccl.Int4{}, box.size))
		assert.EqualValues(t, 1, launches.Load(), r)
	}
}

func TestAGeometryDependentKernelIsLaunchedWhole(t *testing.T) {
	ctx, q := cltest.Setup(t)
	prg := cltest.Program(t, ctx, `kernel void ask(global uint *out) { out[get_global_id(0)] = QUESTION(0); }`, "-DQUESTION=get_global_size")
	out := cltest.Buffer(t, ctx, make([]uint32, splitPrime))
	require.NoError(t, prg.Launch("ask", q, ccl.Range(splitPrime), out))
	assert.Equal(t, cltest.Make(splitPrime, func(int) uint32 { return splitPrime }), cltest.Read(t, q, out))
}

func TestSplittingIsDecidedForEachKernel(t *testing.T) {
	ctx, q := cltest.Setup(t)
	built := cltest.Program(t, ctx, `
		#ifdef FLT_MAX
		uint get_size(void) { return get_global_size(0); }
		#else
		uint get_size(void) { return 0; }
		#endif
		kernel void step(global uint *out) { out[get_global_id(0)] = 1; }
		kernel void poll(global volatile uint *out) { out[get_global_id(0)] = 2; }
		kernel void measure(global uint *out) { out[get_global_id(0)] = get_size(); }`)
	data, err := built.MarshalBinary()
	require.NoError(t, err)
	loaded, err := ccl.NewProgramFromSaved(ctx, data)
	out, launches := cltest.Buffer(t, ctx, make([]uint32, splitPrime)), countDriverCalls(t, "clEnqueueNDRangeKernel")
	for _, p := range []*ccl.Program{built, cltest.DestroyOnCleanup(t, loaded, err)} {
		for name, expected := range map[string]uint32{"step": 1, "poll": 2, "measure": splitPrime} {
			launches.Store(0)
			require.NoError(t, p.Launch(name, q, ccl.Range(splitPrime), out))
			assert.Equal(t, name == "step", launches.Load() > 1, name)
			assert.Equal(t, slices.Repeat([]uint32{expected}, splitPrime), cltest.Read(t, q, out), name)
		}
	}
}

// Earlier releases saved one decision for the whole program.
func TestASavedDecisionForAllKernelsIsHonored(t *testing.T) {
	ctx, q := cltest.Setup(t)
	data, err := cltest.Program(t, ctx, `kernel void set(global uint *out) { out[get_global_id(0)] = 1; }`).MarshalBinary()
	require.NoError(t, err)
	file, err := saved.Decode(data)
	require.NoError(t, err)
	out, launches := cltest.Buffer(t, ctx, make([]uint32, splitPrime)), countDriverCalls(t, "clEnqueueNDRangeKernel")
	for _, isSplittable := range []bool{true, false} {
		file.Splittable, file.SplittableKernels = isSplittable, nil
		data, err := file.Encode()
		require.NoError(t, err)
		p, err := ccl.NewProgramFromSaved(ctx, data)
		require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Launch("set", q, ccl.Range(splitPrime), out))
		assert.Equal(t, isSplittable, launches.Swap(0) > 1)
	}
}

func TestAKernelWithALargeTableIsSplit(t *testing.T) {
	const entryCount = 40_000
	ctx, q := cltest.Setup(t)
	entries := cltest.Make(entryCount, func(i int) string { return fmt.Sprintf("FIX(%d)", i) })
	p := cltest.Program(t, ctx, "#define FIX(n) ((int)(n) * 3)\nconstant uchar table[] = {"+strings.Join(entries, " & 255,\n")+` & 255};
		kernel void look_up(global uchar *out) { out[get_global_id(0)] = table[get_global_id(0) % sizeof table]; }`)
	out, launches := cltest.Buffer(t, ctx, make([]uint8, splitPrime)), countDriverCalls(t, "clEnqueueNDRangeKernel")
	require.NoError(t, p.Launch("look_up", q, ccl.Range(splitPrime), out))
	assert.Greater(t, launches.Load(), int64(1))
	assert.Equal(t, cltest.Make(splitPrime, func(i int) uint8 { return uint8(i % entryCount * 3) }), cltest.Read(t, q, out))
}

func TestSplitLaunchIsOneCommand(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]ccl.QueueOption{
		"in order":     {ccl.Profiling()},
		"out of order": {ccl.Profiling(), ccl.OutOfOrder()},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, q := cltest.Setup(t, options...)
			k, box, other := buildVisitKernel(t, ctx), newVisitBox(t, ctx, splitPrime), cltest.Queue(t, ctx)
			userEvent, err := ccl.NewUserEvent(ctx)
			cltest.DestroyOnCleanup(t, userEvent, err)

			e, err := k.Enqueue(q, ccl.Range(splitPrime), ccl.Events{userEvent.Event()}, box.buffer, ccl.Int4{}, box.size)
			require.NoError(t, err)
			require.NoError(t, q.Flush())
			box.requireVisits(t, other, 0)
			require.NoError(t, userEvent.Complete())
			require.NoError(t, e.Wait())
			box.requireVisits(t, other, 1)

			history, _, err := q.History()
			require.NoError(t, err)
			require.Len(t, history, 1)
			assert.Equal(t, "visit", history[0].Name)
		})
	}
}

func TestSplitLaunchIsAtomicInItsQueue(t *testing.T) {
	ctx, q := cltest.Setup(t)
	prg := cltest.Program(t, ctx, `kernel void count(global uint *x) { x[get_global_id(0)]++; }`)
	x, actual := cltest.Buffer(t, ctx, make([]uint32, splitPrime)), make([]uint32, splitPrime)

	// After the first part, a concurrent read gets time to be enqueued before the next.
	var reader sync.WaitGroup
	var once sync.Once
	defer cl.Intercept(func(c *cl.Call) {
		if c.Do(); c.Func.Name == "clEnqueueNDRangeKernel" {
			once.Do(func() {
				reader.Go(func() { assert.NoError(t, x.Read(q, actual)) })
				time.Sleep(100 * time.Millisecond)
			})
		}
	})()
	require.NoError(t, prg.Launch("count", q, ccl.Range(splitPrime), x))
	reader.Wait()
	assert.Equal(t, -1, slices.Index(actual, 0), "the first element that the read saw uncounted")
}
