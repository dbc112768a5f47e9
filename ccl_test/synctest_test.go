package ccl_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

// exerciseWaits uses each way of waiting, with the caller's clock.
func exerciseWaits(t *testing.T, f *fixture) {
	x, u := cltest.Buffer(t, f.ctx, []uint32{1}), newUserEvent(t, f.ctx)
	e, err := f.program.Enqueue("spin", f.q, ccl.Range(1), ccl.Events{u.Event()}, x, spinRounds/10)
	require.NoError(t, err)
	timeoutCtx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, e.WaitContext(timeoutCtx), context.DeadlineExceeded)

	results := make(chan error, 2)
	time.AfterFunc(10*time.Millisecond, func() { results <- u.Complete() })
	require.NoError(t, u.Event().Wait())
	require.NoError(t, e.OnComplete(func(err error) { results <- err }))
	<-e.Done()
	require.NoError(t, errors.Join(<-results, <-results, f.q.FinishContext(t.Context())))
	assert.Equal(t, []uint32{computeExpectedSpin(1, spinRounds/10)}, cltest.Read(t, f.q, x))
}

func TestContextWorksInsideASynctestBubble(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { exerciseWaits(t, newFixture(t)) })
}

func TestBubblesShareAContextWithEachOtherAndTheOutside(t *testing.T) {
	t.Parallel()
	shared := newFixture(t)
	for _, name := range []string{"first bubble", "second bubble", "outside"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := &fixture{t, shared.ctx, cltest.Queue(t, shared.ctx), shared.program}
			if name == "outside" {
				exerciseWaits(t, f)
			} else {
				synctest.Test(t, func(t *testing.T) { exerciseWaits(t, f) })
			}
		})
	}
}

func TestEventOutlivesTheBubbleThatWaitedForIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	u := f.newUserEvent()
	e := f.requireEvent(f.q.EnqueueMarker(u.Event()))
	synctest.Test(t, func(t *testing.T) {
		timeoutCtx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		assert.ErrorIs(t, e.WaitContext(timeoutCtx), context.DeadlineExceeded)
	})
	require.NoError(t, u.Complete())
	assert.NoError(t, e.Wait())
}
