package ccl_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
)

// late_store spins for rounds iterations, and then stores value in both buffers.
const lateStoreSource = `
kernel void late_store(global uint *a, global uint *b, uint value, uint rounds) {
	uint x = value | 1;
	for (uint i = 0; i < rounds; i++) x = x * x * x + 2;
	*a = *b = x & 1 ? value : 0;
}`

func getDelayRounds() int { return cltest.Size(20_000, 10_000_000, 50_000_000) }

func newUserEvent(t *testing.T, ctx *ccl.Context) *ccl.UserEvent {
	t.Helper()
	userEvent, err := ccl.NewUserEvent(ctx)
	return cltest.DestroyOnCleanup(t, userEvent, err)
}

func TestPoolDoesNotReuseMemoryOfAStoredCommand(t *testing.T) {
	for name, c := range map[string]struct {
		second  bool
		options []ccl.QueueOption
	}{
		"second queue":     {second: true},
		"own queue":        {},
		"own out-of-order": {options: []ccl.QueueOption{ccl.OutOfOrder()}},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, q, p := setUpPoolTest(t, c.options...)
			if c.second {
				q = cltest.Queue(t, ctx)
			}
			userEvent, old := newUserEvent(t, ctx), createPooledWords(t, p, 100)
			oldHandle := old.Handle()
			_, err := old.EnqueueFill(q, 1, userEvent.Event())
			require.NoError(t, err)
			old.Destroy()

			next := cltest.DestroyOnCleanup(t, createPooledWords(t, p, 100), nil)
			assert.NotEqual(t, oldHandle, next.Handle())
			require.NoError(t, userEvent.Complete())
			require.NoError(t, q.Finish())
			assert.Equal(t, oldHandle, cltest.DestroyOnCleanup(t, createPooledWords(t, p, 100), nil).Handle(), "it is reused afterwards")
		})
	}
}

func TestRecycledBufferIsUnaffectedByPreviousOwnersFailure(t *testing.T) {
	ctx, own, p := setUpPoolTest(t)
	other, prg := cltest.Queue(t, ctx), cltest.Program(t, ctx, lateStoreSource)
	userEvent, old := newUserEvent(t, ctx), createPooledWords(t, p, 1)
	require.NoError(t, prg.Launch("late_store", own, ccl.Range(1), old, old, 1, getDelayRounds()))
	_, err := old.EnqueueRead(own, make([]uint32, 1), userEvent.Event())
	require.NoError(t, errors.Join(err, userEvent.Fail()))
	old.Destroy()

	next := cltest.DestroyOnCleanup(t, createPooledWords(t, p, 1), nil)
	require.NoError(t, next.Fill(other, 2))
	assert.ErrorIs(t, own.Finish(), errDependencyFailed)
	assert.Equal(t, []uint32{2}, cltest.Read(t, other, next))
}

func TestRecycledBufferIsOrderedAfterPreviousOwnersKernel(t *testing.T) {
	ctx, own, p := setUpPoolTest(t)
	other, prg := cltest.Queue(t, ctx), cltest.Program(t, ctx, lateStoreSource)
	secondOutput, source := cltest.Buffer(t, ctx, []uint32{0}), cltest.Buffer(t, ctx, []uint32{2})
	stores := map[string]func(q *ccl.Queue, b *ccl.Buffer[uint32]) error{
		"Write":  func(q *ccl.Queue, b *ccl.Buffer[uint32]) error { return b.Write(q, []uint32{2}) },
		"CopyTo": func(q *ccl.Queue, b *ccl.Buffer[uint32]) error { return source.CopyTo(q, b) },
		"Launch": func(q *ccl.Queue, b *ccl.Buffer[uint32]) error {
			return prg.Launch("late_store", q, ccl.Range(1), b, source, 2, 0)
		},
		"sub-buffer": func(q *ccl.Queue, b *ccl.Buffer[uint32]) error {
			subBuffer, err := ccl.NewSubBuffer(b, 0, 1)
			require.NoError(t, err)
			defer subBuffer.Destroy()
			return subBuffer.Fill(q, 2)
		},
	}
	for name, store := range stores {
		for _, queues := range [][2]*ccl.Queue{{own, other}, {other, own}} {
			require.NoError(t, p.Trim())
			old := createPooledWords(t, p, 1)
			handle := old.Handle()
			require.NoError(t, prg.Launch("late_store", queues[0], ccl.Range(1), old, secondOutput, 1, getDelayRounds()))
			require.NoError(t, queues[0].Flush())
			old.Destroy()

			b := createPooledWords(t, p, 1)
			if queues[0] == own {
				assert.Equal(t, handle, b.Handle(), "the pool's own queue delays no reuse")
			}
			require.NoError(t, store(queues[1], b))
			require.NoError(t, queues[1].Finish())
			require.NoError(t, queues[0].Finish())
			assert.Equal(t, []uint32{2}, cltest.Read(t, own, b), name)
			b.Destroy()
		}
	}
}

func TestRecycledBufferDoesNotWaitForALaterUserEvent(t *testing.T) {
	ctx, own, p := setUpPoolTest(t)
	other, old := cltest.Queue(t, ctx), createPooledWords(t, p, 1)
	require.NoError(t, old.Fill(own, 1))
	old.Destroy()
	b, userEvent := cltest.DestroyOnCleanup(t, createPooledWords(t, p, 1), nil), newUserEvent(t, ctx)
	require.Equal(t, 1, p.Stats().Hits)
	_, err := own.EnqueueMarker(userEvent.Event())
	require.NoError(t, err)
	defer func() { assert.NoError(t, userEvent.Complete()) }()

	require.NoError(t, b.Fill(other, 2))
	assert.Equal(t, []uint32{2}, cltest.Read(t, other, b))
}

func TestPoolRecyclesFromASecondQueueThatIsNeverFinished(t *testing.T) {
	ctx, _, p := setUpPoolTest(t)
	other := cltest.Queue(t, ctx)
	if quirks.Of(other.Device()).Has(quirks.ExecutesOnlyInWait) {
		t.Skip("Oclgrind runs commands only while the host waits")
	}
	require.NoError(t, p.SetLimit(1<<20))
	for p.Stats().Hits < 10 {
		b := createPooledWords(t, p, 1)
		require.NoError(t, b.Fill(other, 1))
		b.Destroy()
		require.Less(t, p.Stats().Misses, 100_000)
	}
}

func TestGoroutinesShareAPoolAcrossQueues(t *testing.T) {
	ctx, own, p := setUpPoolTest(t)
	require.NoError(t, p.SetLimit(8<<10))
	var wg sync.WaitGroup
	for id, q := range []*ccl.Queue{own, own, cltest.Queue(t, ctx), cltest.Queue(t, ctx)} {
		wg.Go(func() {
			for i := range cltest.Size(30, 200, 5000) {
				n, expected := 100+i%3*200, uint32(id<<16|i)
				b, err := ccl.NewPooledBuffer[uint32](p, n)
				assert.NoError(t, err)
				assert.NoError(t, b.Fill(q, expected))
				actual, err := b.ReadAll(q)
				assert.NoError(t, err)
				assert.Equal(t, slices.Repeat([]uint32{expected}, n), actual)
				assert.NoError(t, b.Fill(q, 0xDEAD)) // still pending when the next owner gets the block
				b.Destroy()
			}
		})
	}
	wg.Wait()
	assert.Positive(t, p.Stats().Hits)
	assert.Zero(t, p.Stats().InUse)
}
