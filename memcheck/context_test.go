package memcheck_test

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

func TestParallelTestsGetSeparateReports(t *testing.T) {
	cltest.Serial(t) // each problem is reported once, and then freed
	const tests = 12
	reports := make([]string, tests)
	var faulted, ended sync.WaitGroup
	faulted.Add(tests)
	for i := range tests {
		ended.Go(func() {
			reports[i] = getContextReport(t, func(ctx *ccl.Context) {
				x := must(ccl.NewBuffer[byte](ctx, 1))
				x.SetName(fmt.Sprint(i))
				for range i % 3 {
					x.Destroy()
				}
				faulted.Done()
				faulted.Wait()
			})
		})
	}
	ended.Wait()
	for i, report := range reports {
		if i%3 == 1 {
			assert.Empty(t, report)
			continue
		}
		require.Len(t, listHeadlines(report), 1)
		assert.Contains(t, report, fmt.Sprintf([]string{`leaked buffer "%d"`, "", `extra Destroy of buffer "%d"`}[i%3], i))
	}
}

//cclvet:ignore tests a leak
func TestEverythingIsFreedWhenTheTestEnds(t *testing.T) {
	cltest.Serial(t)
	var q *ccl.Queue
	var written *ccl.Event
	report := getContextReport(t, func(ctx *ccl.Context) {
		q = must(ccl.NewQueue(ctx))
		userEvent, x := must(ccl.NewUserEvent(ctx)), must(ccl.NewBuffer[byte](ctx, 1))
		written = must(x.EnqueueWrite(q, []byte{1}, userEvent.Event()))
	})
	assert.Len(t, listHeadlines(report), 3)
	assert.Error(t, written.Wait())
	assert.Zero(t, q.RefCount())
	assert.ErrorIs(t, q.Finish(), clerr.ErrDestroyed)
	assert.ErrorContains(t, q.Finish(), "when its test ended")
	q.Destroy() // must not be reported
}

func TestDestroyAllLeavesNothingToReport(t *testing.T) {
	t.Parallel()
	assert.Empty(t, getContextReport(t, func(ctx *ccl.Context) {
		defer must(ccl.NewQueue(ctx)).Destroy()
		must(ccl.NewUserEvent(ctx))
		ctx.DestroyAll()
	}))
}

//cclvet:ignore tests an extra release
func TestExtraDestroyInCleanupIsReportedAtTheFirstDestroy(t *testing.T) {
	t.Parallel()
	var location string
	report := getContextReport(t, func(ctx *ccl.Context) {
		t.Run("inner", func(t *testing.T) {
			q := must(ccl.NewQueue(ctx))
			t.Cleanup(q.Destroy)
			location = locateNextLine()
			q.Destroy()
		})
	})
	assert.Equal(t, []string{location + ": extra Destroy of queue"}, listHeadlines(report))
	assert.Contains(t, report, "the extra Destroy is in a test's cleanup")
}

//cclvet:ignore tests an extra release and use after release
func TestRefAfterDestroyIsOneProblem(t *testing.T) {
	t.Parallel()
	var location string
	report := getContextReport(t, func(ctx *ccl.Context) {
		q := must(ccl.NewQueue(ctx))
		q.Destroy()
		location = locateNextLine()
		q.Ref().Destroy()
	})
	assert.Equal(t, []string{location + ": Ref on destroyed queue"}, listHeadlines(report))
}

//cclvet:ignore tests a leak
func TestNamesAreEscapedInReports(t *testing.T) {
	t.Parallel()
	report := getContextReport(t, func(ctx *ccl.Context) {
		for _, name := range []string{"a\n\x1b[2J", "b"} {
			must(ccl.NewBuffer[byte](ctx, 512)).SetName(name)
		}
	})
	require.Len(t, listHeadlines(report), 1)
	assert.Contains(t, report, `leaked buffer "a\n\x1b[2J" and others (2 times, 1 KiB in total)`)
}

func TestContextStopsTheTestWithoutDevice(t *testing.T) {
	t.Parallel()
	var r recorder
	assert.Nil(t, memcheck.Context(&r, ccl.Named("no such device")))
	assert.True(t, r.isStopped)
	assert.Contains(t, r.finish(), `none has "no such device" in its name`)
}

func TestPackageTestingIsNotLinked(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	assert.Contains(t, strings.Fields(string(out)), "go.uber.org/goleak")
	assert.NotContains(t, strings.Fields(string(out)), "testing")
}

func TestDestroyInCallbackFromC(t *testing.T) {
	t.Parallel()
	var location string
	report := getContextReport(t, func(ctx *ccl.Context) {
		q := must(ccl.NewQueue(ctx))
		q.Destroy()
		purego.SyscallN(purego.NewCallback(func() uintptr {
			location = locateNextLine()
			q.Destroy()
			return 0
		}))
	})
	assert.Equal(t, []string{location + ": extra Destroy of queue"}, listHeadlines(report))
}
