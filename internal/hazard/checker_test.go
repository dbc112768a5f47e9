package hazard

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
)

// fixture calls a checker as the scheduler would, with one buffer of 32 four-byte elements.
type fixture struct {
	*checker
	memory        *command.Memory
	first, second *sched.Queue
}

var bufferClass = &registry.Class{Name: "buffer", Dispose: func(e *registry.Entry) { e.FinishDisposal(nil) }}

func newFixture(t testing.TB) *fixture {
	f := &fixture{newChecker(new(registry.Scope)), &command.Memory{Allocation: new(command.Allocation)}, new(sched.Queue), new(sched.Queue)}
	f.scope.SetTestStage(registry.TestRunning)
	require.NoError(t, f.memory.Entry.Register(registry.Spec{Class: bufferClass, Wrapper: &f.memory.Entry, Scope: f.scope}))
	t.Cleanup(f.memory.Entry.Destroy)
	return f
}

func (f *fixture) startCommand(q *sched.Queue, c command.Command) command.Trace {
	trace := f.TraceCommand(&sched.Submission{Command: c, Queue: q, WaitsForEarlier: !q.OutOfOrder, BlocksLater: !q.OutOfOrder})
	trace.Start()
	return trace
}

func (f *fixture) fill(q *sched.Queue, offset, size int) command.Trace {
	return f.startCommand(q, command.Command{
		Kind: command.KindFill, Op: new(command.Fill), Accesses: []command.Access{f.memory.Access(offset, size, command.Write)},
	})
}

// launch starts a kernel that may access the whole buffer.
func (f *fixture) launch(q *sched.Queue, footprint *command.Footprint) command.Trace {
	return f.startCommand(q, command.Command{
		Kind: command.KindLaunch, Op: command.Marker{}, Name: new("k"), Footprint: footprint,
		Accesses: []command.Access{f.memory.Access(0, 128, command.Read|command.Write)},
	})
}

func (f *fixture) newBitmaps(mode command.AccessMode, elements uint32) []command.Bitmap {
	return []command.Bitmap{{Allocation: f.memory.Allocation, Mode: mode, UnitSize: 4, Words: []uint32{elements}}}
}

func (f *fixture) listDetails() (details []string) {
	faults, _ := registry.Faults(f.scope)
	for _, fault := range faults {
		details = append(details, fault.Finding.Detail+"; "+fault.Finding.Site)
	}
	return details
}

func TestLaunchesConflictByTheirFootprints(t *testing.T) {
	for name, c := range map[string]struct {
		firstMode, secondMode command.AccessMode
		secondElements        uint32
		expected              []string
	}{
		"reads":           {command.Read, command.Read, 0xFF, nil},
		"atomics":         {command.Atomic, command.Atomic, 0xFF, nil},
		"disjoint writes": {command.Write, command.Write, 0x55, nil},
		"writes": {command.Write, command.Write, 0x08, []string{
			"write by kernel k, first at byte offset 12; unordered with the write by kernel k",
		}},
		"atomic and read": {command.Atomic, command.Read, 0xFF, []string{
			"read by kernel k, first at byte offset 4; unordered with the atomic access by kernel k",
		}},
	} {
		// Bit i of early resolves footprint i before its launch starts.
		for early := range 4 {
			f, footprints := newFixture(t), [2]command.Footprint{}
			bitmaps := [2][]command.Bitmap{f.newBitmaps(c.firstMode, 0xAA), f.newBitmaps(c.secondMode, c.secondElements)}
			for i, q := range []*sched.Queue{f.first, f.second} {
				if early>>i&1 != 0 {
					footprints[i].Resolve(bitmaps[i])
				}
				f.launch(q, &footprints[i])
			}
			f.ObserveAll()
			f.fill(f.first, 0, 128)
			for i := range footprints {
				if early>>i&1 == 0 {
					footprints[i].Resolve(bitmaps[i])
				}
			}
			assert.Equal(t, c.expected, f.listDetails(), "%s, early %02b", name, early)
		}
	}
}

func TestUnknownAccessesAndFailedCommandsAreNotReported(t *testing.T) {
	f, footprint := newFixture(t), new(command.Footprint)
	f.fill(f.first, 0, 64)
	f.launch(f.second, nil)
	f.launch(f.second, footprint)
	footprint.Resolve([]command.Bitmap{{Allocation: new(command.Allocation), Mode: command.Write, UnitSize: 4, Words: []uint32{1}}})
	f.fill(f.first, 64, 64).Fail()
	f.fill(f.second, 64, 64)
	assert.Empty(t, f.listDetails())
	f.fill(f.second, 0, 1)
	assert.Len(t, f.listDetails(), 1)
}

func TestLoopOfLaunchesDoesNotEvictOtherAccesses(t *testing.T) {
	f := newFixture(t)
	f.fill(f.first, 0, 4)
	for range 2 * maxAccessCount {
		footprint := new(command.Footprint)
		f.launch(f.first, footprint)
		footprint.Resolve(f.newBitmaps(command.Write, 0xF0))
	}
	f.fill(f.second, 0, 4)
	assert.Len(t, f.listDetails(), 1)
}

func TestMemoryIsBoundedWithoutAWait(t *testing.T) {
	f := newFixture(t)
	outOfOrder := &sched.Queue{QueueConfig: sched.QueueConfig{OutOfOrder: true}}
	offset := 128
	measureHeapAfterLoop := func(count int) int {
		for range count {
			footprint := new(command.Footprint)
			f.launch(f.first, footprint)
			footprint.Resolve(f.newBitmaps(command.Write, uint32(offset)))
			f.fill(outOfOrder, offset, 1)
			f.fill(new(sched.Queue), offset+1, 1)
			offset += 2
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := measureHeapAfterLoop(2000)
	assert.Less(t, measureHeapAfterLoop(8000)-before, 256<<10)
	assert.Len(t, f.chains.tails, maxChainCount)
	assert.Empty(t, f.listDetails())
}

func BenchmarkLaunchesOnTwoQueuesWithoutAWait(b *testing.B) {
	f := newFixture(b)
	for i := 0; b.Loop(); i++ {
		footprint := new(command.Footprint)
		f.launch([]*sched.Queue{f.first, f.second}[i%2], footprint)
		footprint.Resolve(f.newBitmaps(command.Write, 0x55555555<<(i%2)))
	}
}
