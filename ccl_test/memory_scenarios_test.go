package ccl_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

// bufferConstructors initialize a buffer by copy and by host pointer. The buffer may keep the slice.
var bufferConstructors = map[string]func(*ccl.Context, []uint32, ...ccl.MemFlag) (*ccl.Buffer[uint32], error){
	"driver storage": ccl.NewBufferFrom[uint32],
	"host storage":   ccl.NewBufferUsing[uint32],
}

func newScenarioWords() []uint32 { return newScrambledWords(cltest.Size(1001, 100_003, 100_003)) }

func TestScenarioWriteCopyRead(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		expected := newScenarioWords()
		a, b := cltest.Buffer(t, f.ctx, make([]uint32, len(expected))), cltest.Buffer(t, f.ctx, make([]uint32, len(expected)))
		f.requireEvent(a.EnqueueWrite(f.q, expected))
		require.NoError(t, a.CopyTo(f.q, b))
		assert.Equal(t, expected, cltest.Read(t, f.q, b))
	})
}

func TestScenarioHostPointers(t *testing.T) {
	for name, newBuffer := range bufferConstructors {
		t.Run(name, func(t *testing.T) {
			ctx, expected := cltest.NewUncheckedContext(t), newScenarioWords()
			q := cltest.Queue(t, ctx)
			a, err := newBuffer(ctx, slices.Clone(expected))
			require.NoError(t, err)
			b, err := ccl.NewBuffer[uint32](ctx, len(expected))
			require.NoError(t, err)
			require.NoError(t, a.CopyTo(q, b))
			assert.Equal(t, expected, cltest.Read(t, q, b))

			assert.ElementsMatch(t, []ccl.Mem{a, b}, ctx.MemObjects())
			a.Destroy()
			assert.Equal(t, []ccl.Mem{b}, ctx.MemObjects())
			b.Destroy()
			assert.Empty(t, ctx.MemObjects())
		})
	}
}

func TestScenarioMap(t *testing.T) {
	t.Parallel()
	for name, newBuffer := range bufferConstructors {
		t.Run(name, func(t *testing.T) {
			ctx, q := cltest.Setup(t)
			expected := newScenarioWords()
			a, err := newBuffer(ctx, make([]uint32, len(expected)))
			cltest.DestroyOnCleanup(t, a, err)
			b, err := newBuffer(ctx, make([]uint32, len(expected)))
			cltest.DestroyOnCleanup(t, b, err)

			in := mapRegion(t, q, a, ccl.MapWrite)
			require.Len(t, in.Data(), a.Len())
			copy(in.Data(), expected)
			require.NoError(t, in.Unmap())
			require.NoError(t, a.CopyTo(q, b))
			out := mapRegion(t, q, b, ccl.MapRead)
			assert.Equal(t, expected, out.Data())
			require.NoError(t, out.Unmap())
		})
	}
}

func TestMigrationKeepsContentsUnlessItDiscards(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, y := cltest.Buffer(t, f.ctx, []uint32{1}), cltest.Buffer(t, f.ctx, []uint32{2})
		migrated := f.requireEvent(f.q.EnqueueMigrate(ccl.ToDevice, nil, x, y))
		require.NoError(t, migrated.Wait())
		f.launch("chain", x, 4)
		require.NoError(t, f.q.Migrate(ccl.ToHost, x))
		require.NoError(t, f.q.Migrate(ccl.ToDevice|ccl.Discarding, y))
		require.NoError(t, y.Fill(f.q, 9))
		require.NoError(t, f.q.Migrate(ccl.ToHost))
		assert.Equal(t, []uint32{35}, cltest.Read(t, f.q, x))
		assert.Equal(t, []uint32{9}, cltest.Read(t, f.q, y))

		otherContext, _ := cltest.Setup(t)
		assertRejected(t, f.q.Migrate(ccl.ToHost, x, cltest.Buffer(t, otherContext, []byte{1})), "another context")
		assertRejected(t, f.q.Migrate(8, x), "invalid Migration 0x8")
		assert.ErrorContains(t, f.q.Migrate(ccl.ToHost, x, nil), "mems[1] is nil")
	})
}

func TestMigrationToTheHostSurvivesAFailedUserEvent(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		x, userEvent := cltest.Buffer(t, f.ctx, []uint32{0}), f.newUserEvent()
		f.requireEvent(x.EnqueueFill(f.q, 1, userEvent.Event()))
		require.NoError(t, f.q.Migrate(ccl.ToHost, x))
		f.requireEvent(x.EnqueueRead(f.q, []uint32{0}))
		require.NoError(t, userEvent.Fail())
		assert.ErrorIs(t, f.q.Finish(), errDependencyFailed)

		userEvent = f.newUserEvent()
		require.NoError(t, x.Fill(f.q, 2))
		f.requireEvent(x.EnqueueRead(f.q, []uint32{0}, userEvent.Event()))
		require.NoError(t, userEvent.Fail())
		assert.ErrorIs(t, f.q.Finish(), errDependencyFailed)
		require.NoError(t, f.q.Migrate(ccl.ToHost, x))
		assert.Equal(t, []uint32{2}, cltest.Read(t, f.q, x))
	})
}

func TestMigrationOfEmptySubBufferDoesNotAffectParent(t *testing.T) {
	f := newPlainFixture(t)
	subBuffer, err := ccl.NewSubBuffer(cltest.Buffer(t, f.ctx, []uint32{1}), 0, 0)
	cltest.DestroyOnCleanup(t, subBuffer, err)
	moves := countDriverCalls(t, "clEnqueueMigrateMemObjects")
	require.NoError(t, f.q.Migrate(ccl.ToDevice|ccl.Discarding, subBuffer))
	assert.Zero(t, moves.Load())
}

func TestMigrationMovesResultsBetweenDevices(t *testing.T) {
	cltest.Serial(t)
	devices := findSiblingDevices(t)
	if devices == nil {
		return
	}
	ctx, err := ccl.NewContextFromDevices(devices...)
	p, x := cltest.Program(t, cltest.DestroyOnCleanup(t, ctx, err), coreSource), cltest.Buffer(t, ctx, []uint32{1})
	first, second := cltest.Queue(t, ctx, ccl.OnDevice(devices[0])), cltest.Queue(t, ctx, ccl.OnDevice(devices[1]))
	done, err := p.Enqueue("spin", first, ccl.Range(1), nil, x, spinRounds)
	require.NoError(t, err)
	_, err = second.EnqueueMigrate(ccl.ToDevice, ccl.Events{done}, x)
	require.NoError(t, err)
	require.NoError(t, p.Launch("chain", second, ccl.Range(1), x, 4))
	assert.Equal(t, []uint32{computeExpectedSpin(1, spinRounds)*31 + 4}, cltest.Read(t, second, x))
}
