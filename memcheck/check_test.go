package memcheck_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/memcheck"
)

// listHeadlines returns the first line of each problem in a report.
func listHeadlines(report string) (lines []string) {
	for _, line := range strings.Split(report, "\n")[1:] {
		if !strings.HasPrefix(line, " ") {
			lines = append(lines, line)
		}
	}
	return lines
}

func getProcessReport(options ...memcheck.Option) string {
	var r recorder
	memcheck.VerifyNone(&r, options...)
	return r.finish()
}

func TestOnlyTheRootCauseIsReported(t *testing.T) {
	before := memcheck.IgnoreCurrent()
	ctx := must(ccl.NewContext())
	parent := must(ccl.NewBuffer[int32](ctx, 16))
	location := locateNextLine()
	subBuffer := must(ccl.NewSubBuffer(parent, 0, 8))
	parent.Destroy()
	ctx.Destroy()
	assert.Equal(t, []string{location + ": leaked buffer"}, listHeadlines(getProcessReport(before)))
	subBuffer.Destroy()
	assert.Empty(t, getProcessReport(before))
}

func TestIncompleteUserEventIsTheOnlyProblem(t *testing.T) {
	before := memcheck.IgnoreCurrent()
	ctx := must(ccl.NewContext())
	location := locateNextLine()
	userEvent := must(ccl.NewUserEvent(ctx))
	withUserEvent := memcheck.IgnoreCurrent()
	q, x := must(ccl.NewQueue(ctx)), must(ccl.NewBuffer[int32](ctx, 16))
	must(x.EnqueueWrite(q, make([]int32, 16), userEvent.Event()))
	x.Destroy()
	q.Destroy()
	ctx.Destroy()

	// The incomplete user event also defers releases, keeps memory pinned and keeps the poller running.
	assert.Equal(t, []string{location + ": leaked user event: it was never completed"}, listHeadlines(getProcessReport(before)))
	assert.Empty(t, getProcessReport(withUserEvent))
	check(userEvent.Complete())
	userEvent.Destroy()
	assert.Empty(t, getProcessReport(before))
}

// simulateRunningCommands makes the driver report CL_RUNNING for every event until restore is called.
func simulateRunningCommands() (restore func()) {
	return cl.Intercept(func(c *cl.Call) {
		c.Do()
		if c.Func.Name == "clGetEventInfo" && c.Args[1] == cl.EventCommandExecutionStatus {
			memview.Slice[int32](memview.At(c.Args[3], 4))[0] = cl.Running
		}
	})
}

func TestCheckWaitsForCommandsOfDestroyedQueues(t *testing.T) {
	before := memcheck.IgnoreCurrent()
	location := locateNextLine()
	ctx := must(ccl.NewContext())
	if quirks.Of(ctx.Devices()[0]).Has(quirks.ExecutesOnlyInWait) {
		ctx.Destroy()
		t.Skip("Oclgrind runs a command only inside a wait, so none is ever left running")
	}
	restore := simulateRunningCommands()
	q, x := must(ccl.NewQueue(ctx)), must(ccl.NewBuffer[int32](ctx, 16))
	written := must(x.EnqueueWrite(q, make([]int32, 16)))
	check(written.OnComplete(func(error) { x.Destroy() }))
	q.Destroy()
	ctx.Destroy()

	assert.ErrorContains(t, memcheck.Check(before, memcheck.Timeout(10*time.Millisecond)), location+": unfinished work in context")
	time.AfterFunc(400*time.Millisecond, restore)
	assert.Empty(t, getProcessReport(before))
	assert.Zero(t, memcheck.PinnedBytes())
}

func TestLeakedEventRefIsTheOnlyProblem(t *testing.T) {
	before := memcheck.IgnoreCurrent()
	ctx := must(ccl.NewContext())
	q, userEvent := must(ccl.NewQueue(ctx)), must(ccl.NewUserEvent(ctx))
	location := locateNextLine()
	marker := must(q.EnqueueMarker(userEvent.Event())).Ref()
	check(userEvent.Complete())
	userEvent.Destroy()
	q.Destroy()
	ctx.Destroy()
	assert.Equal(t, []string{location + ": leaked Ref on event"}, listHeadlines(getProcessReport(before)))
	marker.Destroy()
	assert.Empty(t, getProcessReport(before))
}

//cclvet:ignore tests an extra release
func TestIgnoreCurrentCountsOnlyWhatIsNew(t *testing.T) {
	ctx := must(ccl.NewContext())
	x := must(ccl.NewBuffer[int32](ctx, 1))
	x.Destroy()
	var baselines []memcheck.Option
	for range 5 {
		baselines = append(baselines, memcheck.IgnoreCurrent())
		x.Destroy()
	}
	assert.ErrorContains(t, memcheck.Check(baselines[2]), "extra Destroy of buffer (3 times)")
	now := memcheck.IgnoreCurrent()
	require.NoError(t, memcheck.Check(now))
	location := locateNextLine()
	ctx.Ref()
	assert.ErrorContains(t, memcheck.Check(now), location+": leaked Ref on context")
	ctx.Destroy()
	ctx.Destroy()
	require.NoError(t, memcheck.Check(now))
}

// runRefSteps executes steps on ctx and returns the report: + is a Ref, always from one call site,
// - is a Destroy, and | captures the baseline.
func runRefSteps(ctx *ccl.Context, steps string) (location, report string) {
	var before memcheck.Option
	for _, step := range steps {
		switch step {
		case '+':
			location = locateNextLine()
			ctx.Ref()
		case '-':
			ctx.Destroy()
		case '|':
			before = memcheck.IgnoreCurrent()
		}
	}
	return location, getProcessReport(before)
}

func TestBaselineReferencesAreNotLeakCandidates(t *testing.T) {
	for _, test := range []struct{ name, steps, counts string }{
		{"only the creation is older", "|+", ""},
		{"the call site has older references", "++|+", ""},
		{"one of two was destroyed", "+|++-", "1 of the 2"},
		{"the call site was balanced meanwhile", "+++--|-++", "1 of the 2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			created := locateNextLine()
			ctx := must(ccl.NewContext())
			defer ctx.DestroyAll()
			location, report := runRefSteps(ctx, test.steps)
			assert.Equal(t, []string{location + ": leaked Ref on context"}, listHeadlines(report))
			suffix := "created at " + created
			if test.counts != "" {
				suffix += "\n    no Destroy for " + test.counts + " references acquired at these locations"
			}
			assert.True(t, strings.HasSuffix(report, suffix), report)
		})
	}
}

func TestRecordsOfFaultsAreBounded(t *testing.T) {
	report := getContextReport(t, func(ctx *ccl.Context) {
		for i := range registry.MaxFaults + 5 {
			registry.EntryOf(ctx).Report(registry.ReleaseFailed, fmt.Sprint("reason ", i))
		}
	})
	lines := listHeadlines(report)
	require.Len(t, lines, registry.MaxFaults+1)
	assert.Contains(t, lines[0], "reason 5")
	assert.Contains(t, lines[registry.MaxFaults], "5 earlier faults not shown")
}

func TestInternalLeakIsReported(t *testing.T) {
	before := memcheck.IgnoreCurrent()
	ctx := must(ccl.NewContext())
	check(registry.EntryOf(ctx).Hold())
	ctx.Destroy()
	assert.ErrorContains(t, memcheck.Check(before), "goccl still holds context")
	registry.EntryOf(ctx).ReleaseHold()
	require.NoError(t, memcheck.Check(before))
}

func TestQueueHeldByBaselineProfilerIsNotReported(t *testing.T) {
	cltest.Serial(t)
	p := prof.New()
	defer p.Destroy()
	before := memcheck.IgnoreCurrent()
	addQueue := func(ctx *ccl.Context) {
		q := must(ccl.NewQueue(ctx, ccl.Profiling()))
		defer q.Destroy()
		check(p.AddQueue(fmt.Sprintf("%p", q), q))
	}
	ctx := must(ccl.NewContext())
	addQueue(ctx)
	ctx.Destroy()
	assert.Empty(t, getProcessReport(before))
	assert.Empty(t, getContextReport(t, addQueue))
}

func waitForCancel(ctx context.Context) { <-ctx.Done() }

func TestGoroutinesOfOtherLibrariesCanBeIgnored(t *testing.T) {
	before := memcheck.IgnoreCurrent()
	go waitForCancel(t.Context())
	assert.Empty(t, getProcessReport(before, memcheck.Goroutines(goleak.IgnoreAnyFunction(registry.Module+"memcheck_test.waitForCancel"))))
}

type fakeTestingM func() int

func (f fakeTestingM) Run() int { return f() }

//cclvet:ignore tests a leak
func TestMain(m *testing.M) {
	// Limit PoCL's memory to 1 GB, which keeps the largest buffer small.
	check(os.Setenv("POCL_MEMORY_LIMIT", "1"))
	// The tests record faults on purpose, so they cannot end in VerifyTestMain.
	switch os.Getenv("GOCCL_TEST_AS_COMMAND") {
	case "":
		m.Run()
	default:
		memcheck.VerifyTestMain(fakeTestingM(func() int {
			ctx := must(ccl.NewContext())
			if os.Args[1] != "leak" {
				ctx.Destroy()
			}
			return map[string]int{"fail": 3}[os.Args[1]]
		}))
	}
}

func TestVerifyTestMainSetsTheExitStatus(t *testing.T) {
	t.Parallel()
	for tests, expected := range map[string]int{"pass": 0, "leak": 1, "fail": 3} {
		_, stderr, status := cltest.Run(t, cltest.Command(t, tests))
		assert.Equal(t, expected, status, tests)
		assert.Equal(t, tests == "leak", strings.Contains(stderr, "leaked context"), stderr)
	}
}
