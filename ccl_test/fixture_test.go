package ccl_test

import (
	_ "embed"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
)

//go:embed testdata/core.cl
var coreSource string

// fixture is a context with a queue and the program of testdata/core.cl.
type fixture struct {
	t       *testing.T
	ctx     *ccl.Context
	q       *ccl.Queue
	program *ccl.Program
}

func newFixture(t *testing.T, options ...ccl.QueueOption) *fixture {
	t.Helper()
	ctx, q := cltest.Setup(t, options...)
	return &fixture{t, ctx, q, cltest.Program(t, ctx, coreSource)}
}

// newPlainFixture is for serial tests, which may intercept driver calls or check process-wide state.
func newPlainFixture(t *testing.T, options ...ccl.QueueOption) *fixture {
	t.Helper()
	ctx := cltest.NewUncheckedContext(t)
	return &fixture{t, ctx, cltest.Queue(t, ctx, options...), cltest.Program(t, ctx, coreSource)}
}

var queueKinds = map[string][]ccl.QueueOption{
	"in order":     nil,
	"profiling":    {ccl.Profiling()},
	"out of order": {ccl.OutOfOrder()},
}

func runOnEachQueueKind(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	for name, options := range queueKinds {
		t.Run(name, func(t *testing.T) { test(t, newFixture(t, options...)) })
	}
}

func (f *fixture) newUserEvent() *ccl.UserEvent {
	f.t.Helper()
	u, err := ccl.NewUserEvent(f.ctx)
	return cltest.DestroyOnCleanup(f.t, u, err)
}

// requireEvent checks the results of an Enqueue… call, and returns the event.
func (f *fixture) requireEvent(e *ccl.Event, err error) *ccl.Event {
	f.t.Helper()
	require.NoError(f.t, err)
	require.NotNil(f.t, e)
	return e
}

func (f *fixture) launch(kernel string, args ...any) {
	f.t.Helper()
	require.NoError(f.t, f.program.Launch(kernel, f.q, ccl.Range(1), args...))
}

func (f *fixture) enqueue(wait ccl.Events, kernel string, args ...any) *ccl.Event {
	f.t.Helper()
	return f.requireEvent(f.program.Enqueue(kernel, f.q, ccl.Range(1), wait, args...))
}

// spinRounds makes the spin kernel run long enough to still be running after later enqueues.
var spinRounds = cltest.Size[uint32](2000, 10_000_000, 10_000_000)

// computeExpectedSpin is the kernel spin on the host.
func computeExpectedSpin(v, rounds uint32) uint32 {
	for range rounds {
		v = (v^v>>7)*1664525 + 1013904223
	}
	return v
}

// countDriverCalls counts the calls of a function until the test, which is serial, ends.
func countDriverCalls(t *testing.T, function string) *atomic.Int64 {
	count := new(atomic.Int64)
	t.Cleanup(cl.Intercept(func(c *cl.Call) {
		if c.Func.Name == function {
			count.Add(1)
		}
		c.Do()
	}))
	return count
}
