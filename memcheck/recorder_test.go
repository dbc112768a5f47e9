package memcheck_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

// recorder is a fake testing.TB for a test that is expected to fail.
type recorder struct {
	reports   []string
	log       []string
	cleanups  []func()
	isStopped bool
}

func (r *recorder) Helper()          {}
func (r *recorder) FailNow()         { r.isStopped = true }
func (r *recorder) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

func (r *recorder) Errorf(format string, args ...any) {
	r.reports = append(r.reports, fmt.Sprintf(format, args...))
}

func (r *recorder) Logf(format string, args ...any) {
	r.log = append(r.log, fmt.Sprintf(format, args...))
}

// finish runs the cleanups, and returns what was reported.
func (r *recorder) finish() string {
	for _, f := range slices.Backward(r.cleanups) {
		f()
	}
	return strings.Join(r.reports, "\n")
}

// getContextReport runs body as a test with a memcheck.Context, and returns its report.
func getContextReport(t *testing.T, body func(ctx *ccl.Context)) (report string) {
	t.Helper()
	var r recorder
	ctx := memcheck.Context(&r)
	if r.isStopped {
		t.Fatal(r.finish())
	}
	defer func() { report = r.finish() }()
	body(ctx)
	return ""
}

// must is for calls that a test does not expect to fail.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// locateNextLine returns the file and number of the line after the call.
func locateNextLine() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", file, line+1)
}
