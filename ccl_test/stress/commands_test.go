package stress_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
)

const dependencyFailed = clerr.ExecStatusErrorForEventsInWaitList

// computeExpectedChain computes the result of the kernel "chain" on the host.
func computeExpectedChain(x []int32, term int32) []int32 {
	return cltest.Make(len(x), func(i int) int32 { return x[i]*31 + term })
}

func TestFaultsInMultipartCommands(t *testing.T) {
	const prime = 10_007
	onEachQueueKind(t, func(t *testing.T, option ccl.QueueOption) {
		failEachCall(t, withProgram(func(ctx *ccl.Context, q *ccl.Queue, program *ccl.Program) {
			x := must(ccl.NewBufferFrom(ctx, makeSequence(prime, 1)))
			defer x.Destroy()
			launches := validator.countCalls("clEnqueueNDRangeKernel")
			check(program.Launch("chain", q, ccl.Range(prime), x, 5))
			assertTrue(validator.countCalls("clEnqueueNDRangeKernel") > launches+1, "the launch is not split")
			assertEqual(computeExpectedChain(makeSequence(prime, 1), 5), must(x.ReadAll(q)))

			triples := must(ccl.NewBuffer[[3]int32](ctx, 2))
			defer triples.Destroy()
			must(triples.EnqueueFill(q, [3]int32{1, 2, 3}))
			must(triples.EnqueueWrite(q, nil))
			assertEqual([][3]int32{{1, 2, 3}, {1, 2, 3}}, must(triples.ReadAll(q)))
		}, option))
	})
}

func TestFaultsInPollingWaits(t *testing.T) {
	failEachCall(t, withQueue(func(ctx *ccl.Context, q *ccl.Queue) {
		other := must(ccl.NewQueue(ctx))
		defer other.Destroy()
		x := newBuffer(ctx)
		defer x.Destroy()
		check(x.Fill(q, 7))
		waits := validator.countCalls("clWaitForEvents") + validator.countCalls("clFinish")
		check(q.FinishContext(context.Background()))
		assertTrue(validator.countCalls("clWaitForEvents")+validator.countCalls("clFinish") > waits, "no wait has succeeded")

		actual, callbackResult := make([]int32, length), make(chan error, 1)
		read := must(x.EnqueueRead(other, actual, must(q.EnqueueMarker())))
		check(read.OnComplete(func(err error) { callbackResult <- err }))
		check(errors.Join(read.WaitContext(context.Background()), <-callbackResult))
		assertEqual(slices.Repeat([]int32{7}, length), actual)
	}))
}

func TestFaultsWhenAQueueIsDestroyedWithItsCommands(t *testing.T) {
	failEachCall(t, withQueue(func(ctx *ccl.Context, q *ccl.Queue) {
		x := newBuffer(ctx)
		defer x.Destroy()
		actual := make([]int32, length)
		read := func() *ccl.Event {
			temporaryQueue := must(ccl.NewQueue(ctx))
			defer temporaryQueue.Destroy()
			must(x.EnqueueWrite(temporaryQueue, makeSequence(length, 1)))
			read := must(x.EnqueueRead(temporaryQueue, actual))
			check(x.Fill(temporaryQueue, 0))
			return read
		}()
		<-read.Done()
		check(read.Wait())
		assertEqual(makeSequence(length, 1), actual)
	}))
}

// newUserEventScenario returns a scenario that enqueues commands which wait for a new user event,
// and then calls finish.
func newUserEventScenario(option ccl.QueueOption, finish func(q *ccl.Queue, x *ccl.Buffer[int32], userEvent *ccl.UserEvent)) func() {
	return withOwnContext(func(ctx *ccl.Context, q *ccl.Queue) {
		x := must(ccl.NewBufferFrom(ctx, makeSequence(length, 1)))
		defer x.Destroy()
		y := newBuffer(ctx)
		defer y.Destroy()
		check(y.Fill(q, 0))
		userEvent := must(ccl.NewUserEvent(ctx))
		defer userEvent.Destroy()
		must(x.EnqueueWrite(q, makeSequence(length, 2), userEvent.Event()))
		check(y.Fill(q, 1))
		newBuffer(ctx).Destroy() // its release is deferred
		finish(q, x, userEvent)
	}, option)
}

func TestFaultsInCommandsWaitingForUserEvent(t *testing.T) {
	for name, finish := range map[string]func(*ccl.Queue, *ccl.Buffer[int32], *ccl.UserEvent){
		"completed": func(q *ccl.Queue, x *ccl.Buffer[int32], userEvent *ccl.UserEvent) {
			check(userEvent.Complete())
			assertEqual(makeSequence(length, 2), must(x.ReadAll(q)))
		},
		"failed": func(q *ccl.Queue, x *ccl.Buffer[int32], userEvent *ccl.UserEvent) {
			check(userEvent.Fail())
			assertTrue(q.Finish() != nil, "the failure is not reported")
			// If the injected fault hit the first Finish, the dependency failure is still pending.
			if err := q.Finish(); !errors.Is(err, dependencyFailed) {
				check(err)
			}
			assertEqual(makeSequence(length, 1), must(x.ReadAll(q)))
		},
		"incomplete at DestroyAll": func(q *ccl.Queue, _ *ccl.Buffer[int32], _ *ccl.UserEvent) { q.Context().DestroyAll() },
	} {
		t.Run(name, func(t *testing.T) {
			onEachQueueKind(t, func(t *testing.T, option ccl.QueueOption) { failEachCall(t, newUserEventScenario(option, finish)) })
		})
	}
}

// retryOnce calls step again if it fails. Both calls may fail only if the device is lost.
func retryOnce(step func() error) {
	s, err := validator.faultInjector.Load(), step()
	if err == nil || s == nil || s.hasLostDevice() {
		check(err)
		return
	}
	s.hasSeenError.Store(true)
	if err := step(); err != nil {
		panic("the retry of a failed call failed: " + err.Error())
	}
}

func TestFailedCallHasNoSideEffects(t *testing.T) {
	onEachQueueKind(t, func(t *testing.T, option ccl.QueueOption) {
		failEachCall(t, withProgram(func(ctx *ccl.Context, q *ccl.Queue, program *ccl.Program) {
			x := newBuffer(ctx)
			defer x.Destroy()
			expected, actual := makeSequence(length, 1), make([]int32, length)
			retryOnce(func() error { return x.Write(q, expected) })
			for _, term := range []int32{1, 2, 2} {
				retryOnce(func() error { return program.Launch("chain", q, ccl.Range(length), x, term) })
				expected = computeExpectedChain(expected, term)
			}
			retryOnce(q.Flush)
			retryOnce(q.Finish)
			retryOnce(func() error { return x.Read(q, actual) })
			assertEqual(expected, actual)
		}, option))
	})
}
