package memcheck

import (
	"fmt"
	"os"
	"time"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/hazard"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sanitize"
	"github.com/goccl/goccl/internal/sched"
)

// TestingT is the subset of testing.T that [VerifyNone] requires.
type TestingT interface {
	Helper()
	Errorf(format string, args ...any)
}

// TestingM is the subset of testing.M that [VerifyTestMain] requires.
type TestingM interface{ Run() int }

// TB is the subset of testing.TB that [Context] requires.
type TB interface {
	TestingT
	FailNow()
	Cleanup(func())
}

func checkAll(options []Option) error {
	o := applyOptions(options)
	r := o.checkProcess()
	o.addGoroutines(r)
	return r.err()
}

// VerifyNone runs [Check] and goleak with options, and reports any problem through t.Errorf. It
// checks the whole process, so no other test may run in parallel. It blocks as Check does.
func VerifyNone(t TestingT, options ...Option) {
	t.Helper()
	if err := checkAll(options); err != nil {
		t.Errorf("%v", err)
	}
}

// VerifyTestMain calls m.Run and, if the tests pass, runs [Check] and goleak with options. It
// never returns: it exits with the status of m.Run or, after printing a report to standard error,
// with 1.
func VerifyTestMain(m TestingM, options ...Option) {
	status := m.Run()
	if status == 0 {
		if err := checkAll(options); err != nil {
			fmt.Fprintln(os.Stderr, err)
			status = 1
		}
	}
	os.Exit(status)
}

// Context returns a borrowed context for the test t, which may be parallel. filters select the
// devices, as in [ccl.NewContext]. If that fails, Context calls t.Errorf and t.FailNow.
//
// When t ends, a cleanup blocks for up to one minute until the context's commands complete. It
// then fails t for any leak or misuse in the context, invalid access or local-memory race in a
// kernel, or race between commands, and frees all objects in the context. See [Disable]. If t has
// a Logf method, kernels that could not be instrumented are logged.
//
// Buffers have red zones, and new buffers are filled with the byte 0x7B, so code that assumes
// zeroed memory gives wrong results on every device.
func Context(t TB, filters ...ccl.Filter) *ccl.Context {
	t.Helper()
	ctx, err := ccl.NewContext(filters...)
	if err != nil {
		t.Errorf("memcheck: %v", err)
		t.FailNow()
		return nil
	}
	root := registry.EntryOf(ctx)
	root.ConvertToBorrowed()
	root.Scope().SetTestStage(registry.TestRunning)
	sanitizer := sanitize.New(root.Scope(), hazard.Attach(sched.UnwrapContext(root)))
	if !isCheckedByOclgrind(ctx) {
		root.Scope().HasRedZones.Store(true)
		root.Scope().Sanitizer = sanitizer
	}
	t.Cleanup(func() {
		t.Helper()
		if err := applyOptions(nil).endTest(ctx).err(); err != nil {
			t.Errorf("%v", err)
		}
		if logger, canLog := t.(interface{ Logf(string, ...any) }); canLog {
			for _, omission := range sanitizer.ListOmissions() {
				logger.Logf("memcheck: %s", omission)
			}
		}
	})
	return ctx
}

// isCheckedByOclgrind reports whether Oclgrind's diagnostics are being collected, as under "ccl
// oclgrind". Oclgrind detects more than red zones do, and red zones would hide invalid reads from
// it.
func isCheckedByOclgrind(ctx *ccl.Context) bool {
	return os.Getenv("OCLGRIND_LOG") != "" && quirks.Of(ctx.Devices()[0]).Has(quirks.ChecksMemoryAccesses)
}

func (o *options) endTest(ctx *ccl.Context) *report {
	root := registry.EntryOf(ctx)
	scope := root.Scope()
	captureView := func() view { return captureTestView(scope) }
	// Remove the test's hold, which frees the context unless a leaked object holds it.
	root.ReleaseHold()
	r := o.waitAndReport(captureView)

	if v := captureView(); len(v.listBusyScopes()) == 0 {
		o.freeAll(r, ctx, v)
	}
	scope.Close()
	scope.SetTestStage(registry.TestEnded)
	o.addFaults(r, scope)
	return r
}

// freeAll frees the objects that a test leaked, which also checks their red zones.
func (o *options) freeAll(r *report, ctx *ccl.Context, v view) {
	freed := make(chan struct{})
	go func() {
		defer close(freed)
		ctx.DestroyAll()
		for _, e := range v.entries {
			if !e.Class().ExemptFromFreeAll {
				e.DiscardReferences()
			}
		}
	}()
	select {
	case <-freed:
	case <-time.After(o.timeout):
		r.add(describeUnfinishedWork(v.scopes[0], o.timeout), 1)
	}
}
