package stress_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/registry"
)

const goroutineCount = 64

// A sharedFixture is one context whose objects all goroutines use, Ref and replace.
type sharedFixture struct {
	ctx     *ccl.Context
	queues  [4]atomic.Pointer[ccl.Queue]
	program atomic.Pointer[ccl.Program]
	kernel  atomic.Pointer[ccl.Kernel]
	pool    atomic.Pointer[ccl.Pool]
	input   atomic.Pointer[ccl.Buffer[int32]] // always makeSequence(length, 1)

	userEvents userEventPolicy
	// mayBeStale is set before a user event can fail. A queue reports a failure to only
	// one goroutine, so the others may then read stale data.
	mayBeStale    atomic.Bool
	verifiedCount atomic.Int64
}

type userEventPolicy int

const (
	noUserEvents userEventPolicy = iota
	completedUserEvents
	failedUserEvents
)

func TestConcurrentCreationSharingAndDestruction(t *testing.T) {
	for name, userEvents := range map[string]userEventPolicy{"no user events": noUserEvents, "completed user events": completedUserEvents, "failed user events": failedUserEvents} {
		t.Run(name, func(t *testing.T) {
			before, lastFaultID := runBaseline(t, withProgram(func(*ccl.Context, *ccl.Queue, *ccl.Program) {})), getLastFaultID()
			for round := range cltest.Size(2, 4, 200) {
				scenarioErr, fatalErr := runWithTimeout(func() { runStress(t, userEvents, uint64(round), round%2 == 1) })
				require.NoError(t, errors.Join(scenarioErr, fatalErr))
				require.NoError(t, before.waitUntilRestored())
			}
			// A Ref may race with the last Destroy.
			require.Empty(t, listFaultsSince(lastFaultID, registry.RefAfterFree))
		})
	}
}

// runStress runs random steps on goroutineCount goroutines. If destroyAll is set, two of them call
// DestroyAll mid-run.
func runStress(t *testing.T, userEvents userEventPolicy, seed uint64, destroyAll bool) {
	c := &sharedFixture{ctx: must(ccl.NewContext()), userEvents: userEvents}
	for i := range c.queues {
		c.replaceQueue(i)
	}
	c.program.Store(loadProgram(c.ctx, "kernels.cl"))
	c.replaceKernel()
	c.replacePool(c.queues[0].Load())
	c.replaceInput()

	steps := cltest.Size(4, 40, 100)
	var stepCount atomic.Int64
	var goroutines sync.WaitGroup
	for id := range uint64(goroutineCount) {
		goroutines.Go(func() {
			random := rand.New(rand.NewPCG(seed, id))
			for range steps {
				if n := stepCount.Add(1) - int64(steps*goroutineCount*3/4); destroyAll && (n == 0 || n == 1) {
					c.mayBeStale.Store(userEvents != noUserEvents)
					c.ctx.DestroyAll()
				}
				err := catchError(func() { c.runStep(random) })
				if !errors.Is(err, clerr.ErrDestroyed) && (!c.mayBeStale.Load() || !errors.Is(err, dependencyFailed)) {
					assert.NoError(t, err)
				}
			}
		})
	}
	goroutines.Wait()
	if userEvents != failedUserEvents {
		assert.Positive(t, c.verifiedCount.Load())
	}

	c.ctx.Destroy()
	for i := range c.queues {
		c.queues[i].Load().Destroy()
	}
	for _, w := range []refCounted{c.program.Load(), c.kernel.Load(), c.pool.Load(), c.input.Load()} {
		w.Destroy()
	}
}

func (c *sharedFixture) replaceQueue(i int) {
	option := queueOptions[i%len(queueOptions)]
	if !c.ctx.Devices()[0].HasOutOfOrder() {
		option = queueOptions[i%2]
	}
	c.queues[i].Swap(must(ccl.NewQueue(c.ctx, option))).Destroy()
}

func (c *sharedFixture) replaceKernel() {
	c.kernel.Swap(must(ccl.NewKernel(c.program.Load(), "add"))).Destroy()
}

func (c *sharedFixture) replacePool(q *ccl.Queue) { c.pool.Swap(must(ccl.NewPool(q))).Destroy() }

func (c *sharedFixture) replaceInput() {
	c.input.Swap(must(ccl.NewBufferFrom(c.ctx, makeSequence(length, 1)))).Destroy()
}

func (c *sharedFixture) pickQueue(random *rand.Rand) *ccl.Queue {
	return c.queues[random.IntN(len(c.queues))].Load()
}

func (c *sharedFixture) runStep(random *rand.Rand) {
	switch q := c.pickQueue(random); random.IntN(32) {
	case 0:
		c.replaceQueue(random.IntN(len(c.queues)))
	case 1:
		c.replaceKernel()
	case 2:
		c.replacePool(q)
	case 3:
		c.replaceInput()
	case 4:
		check(q.Finish())
	case 5:
		check(q.FinishContext(context.Background()))
	case 6:
		check(c.pool.Load().Trim())
		c.ctx.MemObjects()
	case 7, 8, 9:
		c.enqueueAfterUserEvent(random, q)
	case 10, 11, 12, 13:
		defer q.Ref().Destroy()
		defer c.input.Load().Ref().Destroy()
		defer must(c.program.Load().Kernel("add")).Ref().Destroy()
		fallthrough
	default:
		c.launchAndVerify(random, q)
	}
}

func (c *sharedFixture) newOutput(random *rand.Rand) buffer {
	switch random.IntN(4) {
	case 0:
		return newHostBuffer(c.ctx, make([]int32, length))
	case 1:
		return newBuffer(c.ctx)
	default:
		return must(ccl.NewPooledBuffer[int32](c.pool.Load(), length))
	}
}

// launchAndVerify launches a shared kernel with arguments of its own, and checks the result.
func (c *sharedFixture) launchAndVerify(random *rand.Rand, q *ccl.Queue) {
	out, in, d, r := c.newOutput(random), c.input.Load(), random.Int32N(1000), ccl.Range(length)
	defer out.Destroy()
	actual := make([]int32, length)
	switch random.IntN(4) {
	case 0:
		check(c.kernel.Load().Launch(q, r, in, in, out, d, length))
		check(out.Read(q, actual))
		check(out.Fill(q, -1)) // the next owner of pooled memory must not observe this fill
	case 1:
		check(c.program.Load().Launch("add", q, r, in, in, out, d, length))
		mapping := must(out.Map(q, ccl.MapRead))
		copy(actual, mapping.Data())
		check(mapping.Unmap())
	case 2:
		added := must(c.kernel.Load().Enqueue(q, r, nil, in, in, out, d, length)).Ref()
		defer added.Destroy()
		check(must(out.EnqueueRead(c.pickQueue(random), actual, added)).Wait())
	default:
		added := must(c.program.Load().Enqueue("add", q, r, nil, in, in, out, d, length))
		check(must(out.EnqueueRead(c.pickQueue(random), actual, added)).WaitContext(context.Background()))
	}
	if !c.mayBeStale.Load() {
		assertEqual(cltest.Make(length, func(i int) int32 { return int32(2*i) + d }), actual)
		c.verifiedCount.Add(1)
	}
}

// enqueueAfterUserEvent briefly blocks q, for all goroutines, with a command that waits for a user
// event.
func (c *sharedFixture) enqueueAfterUserEvent(random *rand.Rand, q *ccl.Queue) {
	if c.userEvents == noUserEvents {
		return
	}
	out := c.newOutput(random)
	defer out.Destroy()
	userEvent := must(ccl.NewUserEvent(c.ctx))
	defer userEvent.Destroy()
	written, err := out.EnqueueWrite(q, makeSequence(length, 5), userEvent.Event())
	runtime.Gosched()
	finish := userEvent.Complete
	if c.userEvents == failedUserEvents && random.IntN(2) == 0 {
		c.mayBeStale.Store(true)
		finish = userEvent.Fail
	}
	if statusErr := finish(); !errors.Is(statusErr, clerr.InvalidOperation) { // DestroyAll may have failed the event
		check(errors.Join(err, statusErr))
		check(written.Wait())
	}
}
