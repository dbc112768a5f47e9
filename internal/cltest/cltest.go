// Package cltest creates the objects that tests on a real driver need, and
// destroys them when the test ends.
package cltest

import (
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/memcheck"
)

// Size returns the value that GOCCL_TEST_SIZE selects, which is "small" for slow drivers, "full" or unset.
func Size[T any](small, ordinary, full T) T {
	switch os.Getenv("GOCCL_TEST_SIZE") {
	case "small":
		return small
	case "full":
		return full
	default:
		return ordinary
	}
}

// executesNothing reports whether the driver accepts commands without executing them,
// as that of "scripts/with-driver intel-gpu" does.
func executesNothing() bool { return os.Getenv("GOCCL_TEST_KERNELS") == "unexecuted" }

// Context returns a [memcheck.Context]. Its kernels are instrumented only with
// GOCCL_TEST_KERNELS=instrumented: that doubles the build times, and hides from the driver
// the code that users run.
func Context(t testing.TB, filters ...ccl.Filter) *ccl.Context {
	t.Helper()
	if executesNothing() { // red zones would never be written
		ctx, err := ccl.NewContext(filters...)
		return DestroyOnCleanup(t, ctx, err)
	}
	ctx := memcheck.Context(t, filters...)
	if os.Getenv("GOCCL_TEST_KERNELS") != "instrumented" {
		memcheck.Disable(ctx, memcheck.Bounds)
	}
	return ctx
}

// Setup returns a [Context] and a queue in it. The test may be parallel.
func Setup(t testing.TB, options ...ccl.QueueOption) (*ccl.Context, *ccl.Queue) {
	t.Helper()
	ctx := Context(t)
	return ctx, Queue(t, ctx, options...)
}

// Serial checks the whole process for leaks when a non-parallel test ends.
// Call it first.
func Serial(t testing.TB) {
	t.Helper()
	before := memcheck.IgnoreCurrent()
	t.Cleanup(func() { memcheck.VerifyNone(t, before) })
}

// NewUncheckedContext is Serial, and returns an ordinary context: one without red zones.
func NewUncheckedContext(t testing.TB, filters ...ccl.Filter) *ccl.Context {
	t.Helper()
	Serial(t)
	ctx, err := ccl.NewContext(filters...)
	return DestroyOnCleanup(t, ctx, err)
}

// DestroyOnCleanup fails the test on err, and otherwise destroys w when the test ends.
func DestroyOnCleanup[W interface{ Destroy() }](t testing.TB, w W, err error) W {
	t.Helper()
	require.NoError(t, err)
	t.Cleanup(w.Destroy)
	return w
}

// Queue returns a queue. It skips the test if the device has no out-of-order
// queues and options request one.
func Queue(t testing.TB, ctx *ccl.Context, options ...ccl.QueueOption) *ccl.Queue {
	t.Helper()
	q, err := ccl.NewQueue(ctx, options...)
	if errors.Is(err, clerr.InvalidQueueProperties) && len(options) > 0 {
		t.Skip(err)
	}
	return DestroyOnCleanup(t, q, err)
}

// Program returns a built program.
func Program(t testing.TB, ctx *ccl.Context, source string, options ...string) *ccl.Program {
	t.Helper()
	p, err := ccl.NewProgram(ctx, source)
	require.NoError(t, DestroyOnCleanup(t, p, err).Build(options...))
	return p
}

// Buffer returns a buffer with a copy of data.
func Buffer[T any](t testing.TB, ctx *ccl.Context, data []T) *ccl.Buffer[T] {
	t.Helper()
	b, err := ccl.NewBufferFrom(ctx, data)
	return DestroyOnCleanup(t, b, err)
}

// AssertContents checks that r contains expected. If the driver executes nothing, it only
// waits for q, so that the rest of the test still runs.
func AssertContents[T any](t testing.TB, q *ccl.Queue, r ccl.Region[T], expected []T, message ...any) {
	t.Helper()
	if executesNothing() {
		require.NoError(t, q.Finish())
		return
	}
	assert.Equal(t, expected, Read(t, q, r), message...)
}

// Read returns the contents of a buffer or view. It skips the test if the driver executes nothing.
func Read[T any](t testing.TB, q *ccl.Queue, r ccl.Region[T]) []T {
	t.Helper()
	data, err := r.View().ReadAll(q)
	require.NoError(t, err)
	if executesNothing() {
		t.Skip("the driver does not execute commands")
	}
	return data
}

// Make returns the slice f(0) … f(n-1).
func Make[T any](n int, f func(i int) T) []T {
	data := make([]T, n)
	for i := range data {
		data[i] = f(i)
	}
	return data
}

// ReportsLocalMemory reports whether the driver counts a kernel's local arrays. PoCL 5 and 6 report 0.
func ReportsLocalMemory(d *ccl.Device) bool {
	return !quirks.Of(d).Has(quirks.LocalArraysNotCounted)
}

// RequireInstrumentation skips the test if memcheck cannot instrument kernels for the device.
func RequireInstrumentation(t testing.TB, ctx *ccl.Context) {
	t.Helper()
	if quirks.Of(ctx.Devices()[0]).Has(quirks.InstrumentedKernelsFail) {
		t.Skip("the driver cannot run instrumented kernels")
	}
}

// RequireSVM skips the test if the device lacks that kind of shared virtual memory.
func RequireSVM(t testing.TB, ctx *ccl.Context, s ccl.Sharing) {
	t.Helper()
	if level := ctx.Devices()[0].Sharing(); level < s {
		t.Skipf("the device's highest SVM level is %s", level)
	}
}
