package memcheck_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/reclaim"
	"github.com/goccl/goccl/memcheck"
)

func TestLeakedGoroutinesAreReportedAtTheUsersLine(t *testing.T) {
	q := cltest.Queue(t, cltest.NewUncheckedContext(t))
	before := memcheck.IgnoreCurrent()
	var expected []string
	var wg, started sync.WaitGroup
	expect := func(location string) {
		expected = append(expected, location+": leaked goroutine: in state chan receive")
		started.Add(1)
	}
	block := func() {
		started.Done()
		<-t.Context().Done()
	}
	canceled, cancel := context.WithCancel(t.Context())
	cancel()

	expect(locateNextLine())
	go block()
	expect(locateNextLine())
	wg.Go(func() { block() })
	expect(locateNextLine())
	wg.Go(func() { block() })
	expect(locateNextLine())
	time.AfterFunc(0, func() { block() })
	expect(locateNextLine())
	context.AfterFunc(canceled, func() { block() })
	expect(locateNextLine())
	check(must(q.EnqueueMarker()).OnComplete(func(error) { block() }))
	expect(locateNextLine()) // the go statement is in another module
	assert.Never(t, func() bool { block(); return false }, time.Millisecond, time.Microsecond)

	check(q.Finish())
	started.Wait()
	assert.ElementsMatch(t, expected, listHeadlines(getProcessReport(before)))
}

func TestPollerOfIgnoredContextIsNotReported(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	q := cltest.Queue(t, ctx)
	user := cltest.DestroyOnCleanup(t, must(ccl.NewUserEvent(ctx)), nil)
	before := memcheck.IgnoreCurrent()
	require.NotZero(t, user.Handle()) // another binding could complete it, so it is polled
	done := must(q.EnqueueMarker(user.Event())).Done()
	assert.Empty(t, getProcessReport(before))
	check(user.Complete())
	<-done
}

func TestSlowDeferredReleaseIsNotALeakedGoroutine(t *testing.T) {
	before := memcheck.IgnoreCurrent()
	new(reclaim.Queue).Add(reclaim.Condition{MayBlock: true}, func() { <-t.Context().Done() })
	assert.Empty(t, getProcessReport(before))
}
