package memcheck_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

const accessSource = `
kernel void store(global int *x, global int *other, long index) { x[index + get_global_id(0)] = 1; }
kernel void load(global int *x, global int *out) { out[0] = x[0] + 1; }
kernel void store_in_other(global int *x, global int *other) { x[other - x] = 1; }
kernel void store_null(global int *x, int is_null) { (is_null ? 0 : x)[1] = 1; }
`

func TestInstrumentationPreservesResults(t *testing.T) {
	t.Parallel()
	var outputs [][]int32
	require.Empty(t, runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
		p := buildFile(ctx, scope, "testdata/language.cl")
		for range 2 {
			out, in := scope.Add(ccl.NewBufferFrom(ctx, make([]int32, 10))), scope.Add(ccl.NewBufferFrom(ctx, []int32{1, 2, 3, 4}))
			// The product is 1 + 2^-11 + 2^-24, whose last term only a fused operation keeps.
			numbers := scope.Add(ccl.NewBufferFrom(ctx, []float32{-1, 1 + 1.0/4096, 1 + 1.0/4096, 3, 4, 5, 6, 7}))
			bytes := scope.Add(ccl.NewBufferFrom(ctx, []uint8{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}))
			check(p.Launch("language", q, ccl.Range(1), out, in, numbers, bytes))
			outputs = append(outputs, must(out.ReadAll(q)))
			memcheck.Disable(ctx, memcheck.Bounds)
		}
	}))
	require.Equal(t, outputs[1], outputs[0])
	require.EqualValues(t, 42, outputs[0][9])
}

func TestInvalidAccessModifiesNoOtherBuffer(t *testing.T) {
	t.Parallel()
	report := runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
		p := buildSource(ctx, scope, accessSource)
		parent := scope.Add(ccl.NewBufferFrom(ctx, make([]int32, 2048)))
		first, second := scope.Add(ccl.NewSubBuffer(parent, 0, 1024)), scope.Add(ccl.NewSubBuffer(parent, 1024, 2048))
		first.SetName("first")
		check(p.Launch("store", q, ccl.Range(2), first, second, 1023))
		check(p.Launch("store_in_other", q, ccl.Range(1), first, second))
		expected := make([]int32, 2048)
		expected[1023] = 1
		assert.Equal(t, expected, must(parent.ReadAll(q)))
	})
	assert.Regexp(t, `buffer "first": index 1024, with length 1024\n(.*\n)+ +in kernel store, .*\n +first by work-item 1\n`, report)
	assert.Regexp(t, `buffer "first": index 1024, with length 1024\n(.*called from.*\n)* +in kernel store_in_other, `, report)
}

func TestAMillionFaultsAtOneSiteAreOneEntry(t *testing.T) {
	t.Parallel()
	report := runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
		p, x := buildSource(ctx, scope, accessSource), scope.Add(ccl.NewBuffer[int32](ctx, 1000))
		for range 2 {
			check(p.Launch("store", q, ccl.Range(cltest.Size(6000, 501_000, 501_000)), x, nil, 0))
		}
	})
	assert.Contains(t, report, "found 1 problem:")
	assert.Contains(t, report, cltest.Size("(10000 times)", "(1000000 times)", "(1000000 times)")+": index 1000, with length 1000")
	assert.Contains(t, report, "first by work-item 1000")
}

func TestNullPointersAndAccessFlagsAreChecked(t *testing.T) {
	t.Parallel()
	run := func(isFaulty bool) string {
		return runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
			p := buildSource(ctx, scope, accessSource)
			in, out := scope.Add(ccl.NewBufferFrom(ctx, []int32{5, 5}, ccl.ReadOnly)), scope.Add(ccl.NewBufferFrom(ctx, []int32{5, 5}, ccl.WriteOnly))
			if isFaulty {
				check(p.Launch("load", q, ccl.Range(1), out, in))
				check(p.Launch("store", q, ccl.Range(1), nil, out, 3))
				check(p.Launch("store_null", q, ccl.Range(1), out, 1))
			} else {
				check(p.Launch("load", q, ccl.Range(1), in, out))
				check(p.Launch("store", q, ccl.Range(1), out, nil, 1))
				check(p.Launch("store_null", q, ccl.Range(1), out, 0))
			}
			assert.Equal(t, []int32{5, 5}, must(in.ReadAll(q)))
		})
	}
	assert.Empty(t, run(false))
	report := run(true)
	for _, problem := range []string{
		"found 4 problems", "read of WriteOnly argument x, buffer", "write of ReadOnly argument out, buffer",
		"write through argument x, which is NULL", "write through a NULL pointer",
	} {
		assert.Contains(t, report, problem)
	}
}

func TestLaunchWaitingForUserEventIsReportedAtItsLine(t *testing.T) {
	t.Parallel()
	var line string
	report := runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
		p, x := buildSource(ctx, scope, accessSource), scope.Add(ccl.NewBuffer[int32](ctx, 6))
		start, cancel := scope.Add(ccl.NewUserEvent(ctx)), scope.Add(ccl.NewUserEvent(ctx))
		line = locateNextLine()
		must(p.Enqueue("store", q, ccl.Range(1, 1).Offset(6, 2), ccl.Events{start.Event()}, x, nil, 0))
		must(p.Enqueue("store", q, ccl.Range(1), ccl.Events{cancel.Event()}, x, nil, 100))
		check(start.Complete())
		check(cancel.Fail())
	})
	assert.Contains(t, report, "found 1 problem:\n"+line+": write out of bounds")
	assert.Contains(t, report, "first by work-item (6, 2)")
}

func TestLinkedProgramsAreInstrumented(t *testing.T) {
	t.Parallel()
	report := runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
		library := scope.Add(ccl.NewProgram(ctx, "void set(global int *x) { x[INDEX] = 1; }"))
		caller := scope.Add(ccl.NewProgram(ctx, "void set(global int *);\nkernel void call(global int *x) { set(x); }"))
		check(library.Compile("-DINDEX=4"))
		check(caller.Compile())
		p := scope.Add(ccl.NewLinkedProgram(ctx, []*ccl.Program{library, caller}))
		check(p.Launch("call", q, ccl.Range(1), scope.Add(ccl.NewBuffer[int32](ctx, 4))))
	})
	assert.Contains(t, report, "index 4, with length 4")
}

func TestGenericPointersKeepTheirOrigin(t *testing.T) {
	t.Parallel()
	const source = `
		void set(int *x, int i) { x[i] = 1; }
		kernel void generic_pointers(global int *x, int i) { local int shared[2]; int own[2]; set(x, i); set(shared, i); set(own, i); }`
	for index, expected := range map[int]string{1: "^$", 2: `\(3 times\): index 2, with length 2`} {
		assert.Regexp(t, expected, runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
			p := scope.Add(ccl.NewProgram(ctx, source))
			if !q.Device().Supports(2, 0) || p.Build("-cl-std=CL2.0") != nil && p.Build("-cl-std=CL3.0") != nil {
				t.Skip("the device has no generic address space")
			}
			check(p.Launch("generic_pointers", q, ccl.Range(1), scope.Add(ccl.NewBuffer[int32](ctx, 2)), index))
		}))
	}
}

func TestAProgramWithoutSourceKeepsItsRedZonesAndIsLogged(t *testing.T) {
	t.Parallel()
	report, log := runWithLog(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
		original := buildSource(ctx, scope, accessSource)
		p := scope.Add(ccl.NewProgramFromBinaries(ctx, must(original.Binaries())))
		check(p.Build())
		assert.Equal(t, 3, must(p.Kernel("store")).NumArgs())
		check(p.Launch("store", q, ccl.Range(1), scope.Add(ccl.NewBuffer[int32](ctx, 4)), nil, int64(4)))
	})
	assert.Contains(t, report, "index 4 (byte offset 16)")
	assert.Equal(t, []string{"memcheck: kernel store is not instrumented, and has only red zones: the program has no source"}, log)
}

func TestSignaturesAndLimitsAreThoseOfTheUsersProgram(t *testing.T) {
	t.Parallel()
	var signatures []string
	var limits []ccl.WorkGroupInfo
	require.Empty(t, runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
		plain := scope.Add(ccl.NewContext())
		for _, ctx := range []*ccl.Context{ctx, plain} {
			q, k := scope.Add(ccl.NewQueue(ctx)), must(buildSource(ctx, scope, accessSource).Kernel("store"))
			check(k.Launch(q, ccl.Range(1), scope.Add(ccl.NewBuffer[int32](ctx, 1)), nil, 0))
			signatures, limits = append(signatures, k.Signature()), append(limits, must(k.WorkGroupInfo(ctx.Devices()[0])))
		}
	}))
	assert.Equal(t, signatures[1], signatures[0])
	assert.Equal(t, limits[1], limits[0])
}

func TestARaceInTheLastOfManyGroupsIsFound(t *testing.T) {
	t.Parallel()
	const source = `kernel void race(global int *out, local int *scratch, uint group) {
		scratch[get_group_id(0) == group ? 0 : get_local_id(0)] = get_local_id(0);
		out[0] = 0;
	}`
	const groupCount = 512 // each has 128 KiB of shadow, so only some are checked
	for group, isReported := range map[int]bool{0: true, groupCount - 1: true, groupCount: false} {
		report := runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
			out := scope.Add(ccl.NewBuffer[int32](ctx, 1))
			check(buildSource(ctx, scope, source).Launch("race", q, ccl.Range(2*groupCount).Local(2), out, ccl.Local[int32](4096), group))
		})
		assert.Equal(t, isReported, report != "", "group %d: %s", group, report)
	}
}

func TestKernelsOnTwoQueuesConflictOnlyInTheBytesThatTheyAccess(t *testing.T) {
	t.Parallel()
	const source = `
		kernel void store(global uchar *x, int start, int stride) { x[start + stride * get_global_id(0)] = 1; }
		kernel void load(global uchar *x, int start, int stride) { if (x[start + stride * get_global_id(0)] == 99) x[0] = 0; }
		kernel void count(global uchar *x, int start, int stride) { atomic_inc((global int *)x); }`
	type launch struct {
		kernel        string
		start, stride int
	}
	for _, c := range []struct {
		launches   []launch
		isConflict bool
	}{
		{[]launch{{"load", 0, 1}, {"load", 0, 1}}, false},
		{[]launch{{"store", 0, 1}, {"store", 100, 1}}, false},
		{[]launch{{"store", 0, 2}, {"store", 1, 2}}, false},
		{[]launch{{"count", 0, 0}, {"count", 0, 0}}, false},
		{[]launch{{"store", 0, 1}, {"store", 99, 1}}, true},
		{[]launch{{"load", 0, 2}, {"store", 198, 1}}, true},
		{[]launch{{"count", 0, 0}, {"load", 3, 1}}, true},
	} {
		report := runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
			p, queues := buildSource(ctx, scope, source), []*ccl.Queue{q, scope.Add(ccl.NewQueue(ctx))}
			x := scope.Add(ccl.NewBufferFrom(ctx, slices.Repeat([]uint8{1}, 1<<20)))
			for i, l := range c.launches {
				check(p.Launch(l.kernel, queues[i], ccl.Range(100), x, l.start, l.stride))
			}
		})
		assert.Equal(t, c.isConflict, report != "", "%v: %s", c.launches, report)
	}
}
