package memcheck_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/goccl/goccl/ccl"
)

// A modelNode is a command or a user event in a graph of happens-before edges.
type modelNode struct {
	predecessors []*modelNode
	event        *ccl.Event
	userEvent    *ccl.UserEvent // until it is completed
	start, end   int            // the accessed elements
	isWrite      bool
}

func (n *modelNode) collectAncestors(set map[*modelNode]bool) map[*modelNode]bool {
	for _, p := range n.predecessors {
		if !set[p] {
			set[p] = true
			p.collectAncestors(set)
		}
	}
	return set
}

func (n *modelNode) follows(other *modelNode) bool {
	return n.collectAncestors(map[*modelNode]bool{})[other]
}

// isBlocked reports whether a wait for the nodes would need a user event to be completed.
func isBlocked(nodes ...*modelNode) bool {
	ancestors := (&modelNode{predecessors: nodes}).collectAncestors(map[*modelNode]bool{})
	return slices.ContainsFunc(slices.Collect(maps.Keys(ancestors)), func(n *modelNode) bool { return n.userEvent != nil })
}

type modelQueue struct {
	*ccl.Queue
	commands, blockers []*modelNode
}

// orderModel runs a random program, and records its order by the rules of docs/events.md.
type orderModel struct {
	f               *hazardFixture
	queues          []*modelQueue
	nodes, observed []*modelNode
	// hasExtraOrder is set once an out-of-order queue has stored a command. The scheduler
	// may then order it after commands that were enqueued later.
	hasExtraOrder bool
}

func (m *orderModel) addCommand(t *rapid.T, q *modelQueue) {
	n := &modelNode{predecessors: slices.Concat(m.observed, q.blockers)}
	form := rapid.SampledFrom([]string{"EnqueueFill", "EnqueueRead", "Fill", "Read", "EnqueueMarker", "EnqueueBarrier"}).Draw(t, "form")
	isFence, isSynchronization := form == "Fill" || form == "Read", form == "EnqueueMarker" || form == "EnqueueBarrier"
	var wait ccl.Events
	for _, other := range m.nodes {
		if other.event != nil && !isFence && rapid.Bool().Draw(t, "waits") {
			wait, n.predecessors = append(wait, other.event), append(n.predecessors, other)
		}
	}
	if isFence || isSynchronization && len(wait) == 0 {
		n.predecessors = append(n.predecessors, q.commands...)
	}
	if !isSynchronization {
		n.start = rapid.IntRange(0, 3).Draw(t, "start")
		n.end = rapid.IntRange(n.start+1, 4).Draw(t, "end")
	}
	switch view := m.f.x.Slice(n.start, n.end); form {
	case "EnqueueFill":
		n.event, n.isWrite = must(view.EnqueueFill(q.Queue, 0, wait...)), true
	case "EnqueueRead":
		n.event = must(view.EnqueueRead(q.Queue, make([]int32, view.Len()), wait...))
	case "Fill":
		check(view.Fill(q.Queue, 0))
		n.isWrite = true
	case "Read":
		if isBlocked(n) {
			return
		}
		must(view.ReadAll(q.Queue))
		m.observed = append(m.observed, n)
	case "EnqueueMarker":
		n.event = must(q.EnqueueMarker(wait...))
	case "EnqueueBarrier":
		n.event = must(q.EnqueueBarrier(wait...))
	}
	m.nodes, q.commands = append(m.nodes, n), append(q.commands, n)
	if !q.IsOutOfOrder() || isFence || form == "EnqueueBarrier" {
		q.blockers = append(q.blockers, n)
	}
	m.hasExtraOrder = m.hasExtraOrder || q.IsOutOfOrder() && isBlocked(n)
}

func (m *orderModel) completeUserEvent(n *modelNode) {
	if n.userEvent != nil {
		check(n.userEvent.Complete())
		n.userEvent, n.predecessors = nil, slices.Clone(m.observed)
	}
}

func (m *orderModel) runStep(t *rapid.T) {
	q := m.queues[rapid.IntRange(0, len(m.queues)-1).Draw(t, "queue")]
	switch rapid.SampledFrom([]string{"command", "command", "command", "user event", "Finish", "end"}).Draw(t, "step") {
	case "command":
		m.addCommand(t, q)
	case "user event":
		u := m.f.newUserEvent()
		m.nodes = append(m.nodes, &modelNode{event: u.Event(), userEvent: u})
	case "Finish":
		if !isBlocked(q.commands...) {
			check(q.Finish())
			m.observed = append(m.observed, q.commands...)
		}
	case "end":
		if len(m.nodes) == 0 {
			return
		}
		n := m.nodes[rapid.IntRange(0, len(m.nodes)-1).Draw(t, "node")]
		if m.completeUserEvent(n); n.event != nil && !isBlocked(n) {
			check(n.event.Wait())
			m.observed = append(m.observed, n)
		}
	}
}

func (m *orderModel) hasRace() bool {
	for i, a := range m.nodes {
		for _, b := range m.nodes[:i] {
			if (a.isWrite || b.isWrite) && max(a.start, b.start) < min(a.end, b.end) && !a.follows(b) && !b.follows(a) {
				return true
			}
		}
	}
	return false
}

func TestRaceReportsAgreeWithHappensBeforeModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(random *rapid.T) {
		var m orderModel
		report := getHazardReport(t, func(f *hazardFixture) {
			m.f, m.queues = f, []*modelQueue{{Queue: f.first}, {Queue: f.second}}
			if q, err := ccl.NewQueue(f.ctx, ccl.OutOfOrder()); err == nil {
				m.queues = append(m.queues, &modelQueue{Queue: f.Add(q, err)})
			}
			defer func() { // also when a draw panics
				for _, n := range m.nodes {
					m.completeUserEvent(n)
				}
			}()
			for range rapid.IntRange(6, 16).Draw(random, "step count") {
				m.runStep(random)
			}
		})
		if !m.hasRace() {
			require.Empty(random, report)
		} else if !m.hasExtraOrder {
			require.Contains(random, report, "race on buffer")
		}
	})
}
