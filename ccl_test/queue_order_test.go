package ccl_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

// An orderedEvent is a command or a user event, with the commands that must complete
// before it does: bit i represents command i.
type orderedEvent struct {
	event          *ccl.Event
	dependencyMask uint32
}

// orderModel enqueues commands, and derives their required order from the documented rules.
type orderModel struct {
	*fixture
	stamps      *ccl.Buffer[uint32]
	waitable    []orderedEvent
	commands    []orderedEvent
	barrierMask uint32 // the dependencies of all later commands
}

func (m *orderModel) add(t *rapid.T) {
	id, verb := len(m.commands), rapid.SampledFrom([]string{"enqueue", "barrier", "marker", "launch"}).Draw(t, "verb")
	c, wait := orderedEvent{dependencyMask: m.barrierMask | 1<<id}, ccl.Events(nil)
	if verb != "launch" {
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(m.waitable)-1), 0, 2).Draw(t, "wait") {
			wait, c.dependencyMask = append(wait, m.waitable[i].event), c.dependencyMask|m.waitable[i].dependencyMask
		}
	}
	if !m.q.IsOutOfOrder() || wait == nil && verb != "enqueue" {
		c.dependencyMask = 2<<id - 1
	}
	switch verb {
	case "enqueue":
		c.event = m.enqueue(wait, "stamp", m.stamps, id)
	case "marker":
		c.event = m.requireEvent(m.q.EnqueueMarker(wait...))
	case "barrier":
		c.event, m.barrierMask = m.requireEvent(m.q.EnqueueBarrier(wait...)), c.dependencyMask
	case "launch":
		m.launch("stamp", m.stamps, id)
		m.barrierMask = c.dependencyMask
	}
	if m.commands = append(m.commands, c); c.event != nil {
		m.waitable = append(m.waitable, c)
	}
}

// User events block commands until the end, so a command with a missing dependency runs early.
func TestRandomCommandsKeepTheDocumentedOrder(t *testing.T) {
	runOnEachQueueKind(t, func(t *testing.T, f *fixture) {
		const commands = 16
		stamps := cltest.Buffer(t, f.ctx, make([]uint32, 1+commands))
		rapid.Check(t, func(rt *rapid.T) {
			require.NoError(rt, stamps.Write(f.q, make([]uint32, 1+commands)))
			userEvents := []*ccl.UserEvent{f.newUserEvent(), f.newUserEvent(), f.newUserEvent()}
			m := orderModel{fixture: f, stamps: stamps}
			for _, g := range userEvents {
				m.waitable = append(m.waitable, orderedEvent{event: g.Event()})
			}
			func() {
				for _, g := range userEvents {
					defer func() { require.NoError(rt, g.Complete()) }() // also when rapid aborts a draw
				}
				for range commands {
					m.add(rt)
				}
			}()
			actual := cltest.Read(t, f.q, stamps)[1:]
			for later, c := range m.commands {
				for earlier := range later {
					if c.dependencyMask>>earlier&1 == 1 && actual[later] != 0 {
						require.Less(rt, actual[earlier], actual[later], "command %d ran before command %d", later, earlier)
					}
				}
			}
		})
	})
}
