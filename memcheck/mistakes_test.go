package memcheck_test //cclvet:ignore every test has a deliberate bug

// Each test here has one deliberate bug. docs/memcheck.md shows the reports, line
// numbers included, so add new tests at the end.

import (
	"testing"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/memcheck"
)

func loadWeights(ctx *ccl.Context) *ccl.Buffer[float32] {
	weights := must(ccl.NewBuffer[float32](ctx, 1024))
	weights.SetName("weights")
	return weights
}

func TestLeak(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	loadWeights(ctx)
}

func TestLeakInLoop(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	for range 10_000 {
		must(ccl.NewProgram(ctx, outOfBoundsSource))
	}
}

type layer struct{ weights *ccl.Buffer[float32] }

func newLayer(weights *ccl.Buffer[float32]) *layer { return &layer{weights.Ref()} }

func TestLeakedRef(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	weights := must(ccl.NewBuffer[float32](ctx, 1024))
	defer weights.Destroy()
	newLayer(weights)
}

func TestOneOfTwoReferences(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	q := must(ccl.NewQueue(ctx))
	q.Ref()
	q.Destroy()
}

func TestExtraDestroy(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	x := must(ccl.NewBuffer[float32](ctx, 16))
	defer x.Destroy()
	x.Destroy()
}

func TestDestroyOfBorrowed(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	ctx.Destroy()
}

func TestUseAfterDestroy(t *testing.T) {
	report := newDocumentedRecorder(t)
	q := must(ccl.NewQueue(memcheck.Context(report)))
	q.Destroy()
	report.Errorf("%v", q.Finish())
}

func TestMappingNeverUnmapped(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	q, weights := must(ccl.NewQueue(ctx)), loadWeights(ctx)
	defer q.Destroy()
	defer weights.Destroy()
	must(weights.Map(q, ccl.MapRead))
}

func TestUserEventNeverCompleted(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	must(ccl.NewUserEvent(ctx)).SetName("start")
	stop := must(ccl.NewUserEvent(ctx))
	stop.Destroy()
}

func TestProfilerNeverDestroyed(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	q := must(ccl.NewQueue(ctx, ccl.Profiling()))
	defer q.Destroy()
	check(prof.New().AddQueue("main", q))
}

func TestFailedRelease(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	p := must(ccl.NewProgram(ctx, outOfBoundsSource))
	defer injectFailure("clReleaseProgram")()
	p.Destroy()
}

func TestLeakedGoroutine(t *testing.T) {
	defer memcheck.VerifyNone(newDocumentedRecorder(t), memcheck.IgnoreCurrent())
	for range 3 {
		go func() { <-t.Context().Done() }()
	}
}

func TestWriteOutOfBounds(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	memcheck.Disable(ctx, memcheck.Bounds)
	q, p := must(ccl.NewQueue(ctx)), must(ccl.NewProgram(ctx, outOfBoundsSource))
	defer q.Destroy()
	defer p.Destroy()
	check(p.Build())
	x := must(ccl.NewBuffer[float32](ctx, 1000))
	defer x.Destroy()
	check(p.Launch("store", q, ccl.Range(1000), x, 0))
	check(p.Launch("twice", q, ccl.Range(1024), x, 0))
}
