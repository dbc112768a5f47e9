package reclaim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/reclaim"
	"github.com/goccl/goccl/internal/sched"
)

// memcheck ignores the goroutine of a Queue, so its exit is checked here.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestReleaseRunsOnceItsConditionHolds(t *testing.T) {
	u, err := ccl.NewUserEvent(cltest.NewUncheckedContext(t))
	cltest.DestroyOnCleanup(t, u, err)
	var q reclaim.Queue
	released := make(chan string, 4)
	add := func(name string, condition reclaim.Condition) { q.Add(condition, func() { released <- name }) }
	add("after the event", reclaim.Condition{Events: []*sched.Event{(*sched.Event)(u.Event())}})
	add("immediately", reclaim.DelayIf(false))
	require.Len(t, released, 1)
	assert.Equal(t, "immediately", <-released)

	const delay = 5 * time.Millisecond
	start := time.Now()
	add("delayed", reclaim.Condition{Delay: delay})
	assert.Equal(t, "delayed", <-released)
	assert.GreaterOrEqual(t, time.Since(start), delay)
	require.NoError(t, u.Complete())
	assert.Equal(t, "after the event", <-released)
}

func TestBlockingReleaseRunsOnAnotherGoroutine(t *testing.T) {
	handoff := make(chan string)
	new(reclaim.Queue).Add(reclaim.Condition{MayBlock: true}, func() { handoff <- "released" })
	assert.Equal(t, "released", <-handoff)
}
