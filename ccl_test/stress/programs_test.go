package stress_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

// The typedef requires a probe.
const scaleSource = `typedef float real; kernel void scale(global float* x, real by) { x[0] *= by; }`

// verifyScale checks that program runs, and that no injected fault has disabled its argument
// validation.
func verifyScale(q *ccl.Queue, program *ccl.Program) {
	x := must(ccl.NewBufferFrom(q.Context(), []float32{2}))
	defer x.Destroy()
	check(program.Launch("scale", q, ccl.Range(1), x, 1.5))
	assertEqual([]float32{3}, must(x.ReadAll(q)))
	assertTrue(errors.Is(program.Launch("scale", q, ccl.Range(1), x, x), clerr.ErrArgument), "a buffer is accepted for a scalar parameter")
}

func TestFaultsInABuild(t *testing.T) {
	failEachFunction(t, withQueue(func(ctx *ccl.Context, q *ccl.Queue) {
		program := must(ccl.NewProgram(ctx, scaleSource))
		defer program.Destroy()
		retryOnce(func() error { return program.Build() })
		loaded := must(ccl.NewProgramFromSaved(ctx, must(program.MarshalBinary())))
		defer loaded.Destroy()
		verifyScale(q, loaded)
	}))
}

func TestFaultsInCompileAndLink(t *testing.T) {
	ctx := must(ccl.NewContext())
	defer ctx.DestroyAll()
	source := scaleSource
	if !cltest.Size(false, false, true) {
		source = strings.Replace(source, "real by", "float by", 1) // without a probe
	}
	compile := func() {
		driverObject := must(ccl.NewProgram(ctx, source))
		defer driverObject.Destroy()
		check(driverObject.Compile())
	}
	t.Run("compile", func(t *testing.T) { failEachFunction(t, compile) })

	driverObject := must(ccl.NewProgram(ctx, source))
	check(driverObject.Compile())
	t.Run("link", func(t *testing.T) {
		failEachFunction(t, func() {
			program := must(ccl.NewLinkedProgram(ctx, []*ccl.Program{driverObject}))
			defer program.Destroy()
			assertTrue(errors.Is(must(program.Kernel("scale")).SetArg(1, nil), clerr.ErrArgument), "nil is accepted for a scalar parameter")
		})
	})
}

func TestFaultsInTheFirstUseOfAnAlgorithm(t *testing.T) {
	failEachFunction(t, withOwnContext(func(ctx *ccl.Context, q *ccl.Queue) {
		x := must(ccl.NewBufferFrom(ctx, makeSequence(length, 1)))
		defer x.Destroy()
		y := newBuffer(ctx)
		defer y.Destroy()
		retryOnce(func() error { return kernels.Map(q, y, "3*a", x) })
		assertEqual(makeSequence(length, 3), must(y.ReadAll(q)))
	}))
}

// The runs share a context, and so its programs. Scratch memory is freed with each queue.
func TestFaultsInTheAlgorithms(t *testing.T) {
	ctx := must(ccl.NewContext())
	defer ctx.DestroyAll()
	n := cltest.Size(300, 40_000, 40_000)
	ascending := makeSequence(n, 1)
	descending := slices.Clone(ascending)
	slices.Reverse(descending)
	for name, algorithm := range map[string]func(q *ccl.Queue, x, y *ccl.Buffer[int32]){
		"reduce": func(q *ccl.Queue, x, _ *ccl.Buffer[int32]) {
			var sum int32
			retryOnce(func() (err error) { sum, err = kernels.Reduce(q, x, kernels.Add); return err })
			assertEqual([]int32{int32(n * (n - 1) / 2)}, []int32{sum})
		},
		"scan": func(q *ccl.Queue, x, y *ccl.Buffer[int32]) {
			retryOnce(func() error { return kernels.InclusiveScan(q, y, x, kernels.Max) })
			assertEqual(slices.Repeat(descending[:1], n), must(y.ReadAll(q)))
		},
		"filter": func(q *ccl.Queue, x, y *ccl.Buffer[int32]) {
			var selectedCount int
			retryOnce(func() (err error) { selectedCount, err = kernels.Filter(q, y, x, "a < 100"); return err })
			assertEqual(descending[n-100:], must(y.Slice(0, selectedCount).ReadAll(q)))
		},
		"sort": func(q *ccl.Queue, x, y *ccl.Buffer[int32]) {
			check(y.Write(q, ascending))
			check(kernels.SortByKey(q, x, y))
			assertEqual(ascending, must(x.ReadAll(q)))
			assertEqual(descending, must(y.ReadAll(q)))
			check(kernels.FreeScratch(q))
		},
	} {
		t.Run(name, func(t *testing.T) {
			failEachCall(t, func() {
				q := must(ccl.NewQueue(ctx))
				defer q.Destroy()
				x := must(ccl.NewBufferFrom(ctx, descending))
				defer x.Destroy()
				y := must(ccl.NewBuffer[int32](ctx, n))
				defer y.Destroy()
				algorithm(q, x, y)
			})
		})
	}
}
