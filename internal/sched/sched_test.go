package sched

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
)

// The model lists every dependency of every command, and knows nothing of the graph's shortcuts.
func TestExactlyTheDependentsOfFailedUserEventsAreDropped(t *testing.T) {
	type modelNode struct {
		event                        *Event
		label                        string
		queue                        *Queue
		blocksLater                  bool
		dependencies                 []*modelNode
		isResolved, isFailed, isUser bool
	}
	rapid.Check(t, func(t *rapid.T) {
		f, closeFixture := newFixture(t)
		defer closeFixture()
		queues := []*Queue{f.newQueue(false), f.newQueue(true), f.newQueue(true)}
		var nodes []*modelNode
		t.Repeat(map[string]func(*rapid.T){
			"create user event": func(*rapid.T) { nodes = append(nodes, &modelNode{event: f.newUserEvent(), isUser: true}) },
			"end user event": func(t *rapid.T) {
				open := slices.DeleteFunc(slices.Clone(nodes), func(n *modelNode) bool { return !n.isUser || n.isResolved })
				if len(open) == 0 {
					t.Skip()
				}
				u := open[rapid.IntRange(0, len(open)-1).Draw(t, "index")]
				if u.isResolved, u.isFailed = true, rapid.Bool().Draw(t, "fails"); u.isFailed {
					require.True(t, u.event.Fail())
				} else {
					require.True(t, u.event.Complete())
				}
			},
			"submit": func(t *rapid.T) {
				n := &modelNode{label: fmt.Sprint(len(nodes)), queue: queues[rapid.IntRange(0, 2).Draw(t, "queue")]}
				c := f.newCommand(n.label, command.Async)
				form := rapid.SampledFrom([]string{"async", "no event", "marker", "barrier", "barrier with list"}).Draw(t, "form")
				if c.AfterAll = form == "marker" || form == "barrier"; form == "no event" {
					c.Mode = command.NoEvent
				} else if form == "barrier" || form == "barrier with list" {
					c.Kind = command.KindBarrier
				}
				n.blocksLater = !n.queue.OutOfOrder || form != "async" && form != "marker"
				var wait []*Event
				for _, earlier := range nodes {
					isListed := c.Mode == command.Async && !c.AfterAll && earlier.event != nil && !earlier.isFailed && rapid.IntRange(0, 3).Draw(t, "waits") == 0
					if isListed {
						wait = append(wait, earlier.event)
					}
					if isListed || earlier.queue == n.queue && !earlier.isFailed && (earlier.blocksLater || c.AfterAll || form == "no event") {
						n.dependencies = append(n.dependencies, earlier)
					}
				}
				n.event, nodes = f.submit(n.queue, c, wait...), append(nodes, n)
			},
			"": func(t *rapid.T) {
				issued, isBlocked := f.driver.listIssued(), false
				defer func() { require.Equal(t, isBlocked, f.ctx.IsBlocked()) }()
				for _, n := range nodes {
					if n.isUser {
						continue
					}
					n.isFailed = slices.ContainsFunc(n.dependencies, func(d *modelNode) bool { return d.isFailed })
					n.isResolved = n.isFailed || !slices.ContainsFunc(n.dependencies, func(d *modelNode) bool { return !d.isResolved })
					isBlocked = isBlocked || !n.isResolved
					position := slices.Index(issued, n.label)
					require.Equal(t, n.isResolved && !n.isFailed, position >= 0, "command %s was issued", n.label)
					if n.event != nil {
						require.Equal(t, n.isFailed, n.event.IsFinalized() && n.event.Err() != nil, "command %s has failed", n.label)
					}
					for _, d := range n.dependencies {
						require.True(t, position < 0 || slices.Index(issued, d.label) < position, "command %s was issued before %s", n.label, d.label)
					}
				}
			},
		})
	})
}

func TestOutOfOrderCommandsNameTheirPredecessorsInTheDriver(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		q := f.newQueue(true)
		first, second := f.enqueue(q, "first"), f.enqueue(q, "second")
		f.submit(q, f.newCommand("fence", command.NoEvent))
		f.enqueue(q, "last", first)
		commands := f.driver.commands
		assert.Empty(t, commands[1].wait)
		assert.Equal(t, []cl.Handle{first.handle, second.handle}, commands[2].wait)
		assert.Equal(t, []cl.Handle{first.handle, commands[2].event}, commands[3].wait)
	})
}

func TestBlockingCommandBehindAFailureReportsItOnce(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		q, u := f.newQueue(false), f.newUserEvent()
		f.enqueue(q, "earlier", u)
		read, result := f.newCommand("read", command.Blocking), make(chan error)
		read.ReportsFailures = true
		go func() {
			_, err := q.Submit(read, nil)
			result <- err
		}()
		synctest.Wait()
		f.enqueue(q, "later")
		u.Fail()
		assert.ErrorContains(t, <-result, `command "earlier" failed`)
		assert.NoError(t, q.Finish())
		assert.Empty(t, f.driver.listIssued())
	})
}

func TestFinishIgnoresCommandsThatAreStoredAfterItsCall(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		q, first, second := f.newQueue(false), f.newUserEvent(), f.newUserEvent()
		f.enqueue(q, "before", first)
		result := make(chan error)
		go func() { result <- q.Finish() }()
		synctest.Wait()
		f.enqueue(q, "after", second)
		first.Complete()
		assert.NoError(t, <-result)
		assert.Equal(t, []string{"before"}, f.driver.listIssued())
	})
}

func TestStoredCommandPinsOnlyItsOwnMemory(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		q, u := f.newQueue(false), f.newUserEvent()
		used := &command.Memory{Allocation: new(command.Allocation)}
		unused := f.registerEntry(new(registry.Entry))
		f.registerEntry(&used.Entry)
		c := f.newCommand("stored", command.Async)
		c.Accesses = []command.Access{used.Access(0, 4, command.Write)}
		e := f.submit(q, c, u)
		unused.Destroy()
		used.Entry.Destroy()
		assert.Equal(t, 1, f.ctx.Entry.Scope().PendingReleaseCount())
		u.Complete()
		assert.Zero(t, f.ctx.Entry.Scope().PendingReleaseCount())
		assert.Equal(t, []*Event{e}, f.ctx.EventsUsing(used.Allocation, nil))
	})
}

func TestDroppedUnmapStillReachesTheDriverAfterItsMap(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		q, first, second := f.newQueue(true), f.newUserEvent(), f.newUserEvent()
		unmap := f.newCommand("unmap", command.Async)
		unmap.Kind = command.KindUnmap
		e, err := q.SubmitUnmap(unmap, []*Event{second}, f.enqueue(q, "map", first))
		require.NoError(t, err)
		second.Fail()
		assert.ErrorIs(t, e.Wait(), dependencyFailed)
		assert.Empty(t, f.driver.listIssued())
		first.Complete()
		assert.Equal(t, []string{"map", "unmap"}, f.driver.listIssued())
	})
}

// pausedExecutor issues its operation once it gets a result.
type pausedExecutor struct {
	op     command.Op
	result chan error
}

func (x pausedExecutor) Execute(call *cl.Command) (bool, error) {
	if err := <-x.result; err != nil {
		return true, err
	}
	return true, x.op.Issue(call)
}

func TestCommandsBehindAHostExecutorAreStoredUntilItEnds(t *testing.T) {
	for _, result := range []error{nil, clerr.OutOfResources} {
		runInBubble(t, func(t *testing.T, f *fixture) {
			q, other := f.newQueue(false), f.newQueue(false)
			staged := f.newCommand("staged", command.Async)
			executor := pausedExecutor{staged.Op, make(chan error)}
			staged.Executor = executor
			dependent := f.enqueue(other, "dependent", f.submit(q, staged))
			f.enqueue(q, "successor")
			f.enqueue(f.newQueue(false), "unrelated")
			synctest.Wait()
			assert.Equal(t, []string{"unrelated"}, f.driver.listIssued())
			executor.result <- result
			synctest.Wait()
			assert.ErrorIs(t, dependent.Wait(), result)
			assert.ErrorIs(t, q.Finish(), result)
			if result == nil {
				assert.Equal(t, []string{"unrelated", "staged", "dependent", "successor"}, f.driver.listIssued())
			} else {
				assert.Equal(t, []string{"unrelated"}, f.driver.listIssued())
			}
		})
	}
}

// pausedOp stays in its driver call until resume is closed.
type pausedOp struct {
	labeledOp
	entered, resume chan struct{}
}

func (op pausedOp) Issue(call *cl.Command) error {
	close(op.entered)
	<-op.resume
	return op.labeledOp.Issue(call)
}

// It runs outside a bubble, where a goroutine that waits for a mutex would stop synctest.Wait.
func TestHostExecutorFollowsABlockingCallThatHasNoEvent(t *testing.T) {
	f, closeFixture := newFixture(t)
	defer closeFixture()
	q, blocking, staged := f.newQueue(false), f.newCommand("blocking", command.Blocking), f.newCommand("staged", command.Async)
	op, executor := pausedOp{blocking.Op.(labeledOp), make(chan struct{}), make(chan struct{})}, pausedExecutor{staged.Op, make(chan error, 1)}
	blocking.Op, staged.Executor = op, executor
	executor.result <- nil
	go f.submit(q, blocking)
	<-op.entered
	e := f.submit(q, staged)
	for !e.IsFinalized() && q.multipart.tryBeginTransfer() { // until the executor waits for the lock
		q.multipart.endTransfer()
		runtime.Gosched()
	}
	close(op.resume)
	require.NoError(t, e.Wait())
	assert.Equal(t, []string{"blocking", "staged"}, f.driver.listIssued())
}

func TestEnqueueWaitsOnlyBeyondTheLimitOfCommandsInFlight(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		q, submittedCount := f.newQueue(false), 0
		f.driver.resume = make(chan struct{})
		go func() {
			for ; submittedCount < 2*maxInFlightCommands; submittedCount++ {
				f.submit(q, f.newCommand("", command.NoEvent))
			}
		}()
		synctest.Wait()
		assert.GreaterOrEqual(t, submittedCount, maxInFlightCommands)
		assert.Less(t, submittedCount, maxInFlightCommands+2*checkpointInterval)
		close(f.driver.resume)
		synctest.Wait()
		assert.Equal(t, 2*maxInFlightCommands, submittedCount)
	})
}

func TestOnlyAnAffectedQueueIsFinishedBeforeItsRelease(t *testing.T) {
	for _, test := range []struct {
		flags      quirks.Set
		outOfOrder bool
		expected   []string
	}{
		{quirks.QueueReleaseNeedsFinish, true, []string{"clFinish", "clReleaseCommandQueue"}},
		{quirks.QueueReleaseNeedsFinish, false, []string{"clReleaseCommandQueue"}},
		{0, true, []string{"clReleaseCommandQueue"}},
	} {
		f, closeFixture := newFixture(t)
		f.ctx.Quirks = test.flags
		q := f.newQueue(test.outOfOrder)
		var actual []string
		restore := cl.Intercept(func(c *cl.Call) { actual = append(actual, c.Func.Name) })
		require.NoError(t, q.Release())
		restore()
		assert.Equal(t, test.expected, actual)
		closeFixture()
	}
}
