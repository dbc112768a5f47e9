package sched

import (
	"container/list"
	"slices"

	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
)

// A node is a vertex of a context's dependency graph: a stored command, a user event
// or an imported event.
type node struct {
	event *Event

	// Guarded by Context.mu.
	isResolved   bool
	dependents   []*node // droppedCount of them were dropped through another node
	droppedCount int
	dependencies []*node
	// dependencyCount includes one for waitsForFront. At zero the node is ready: one
	// goroutine then executes it, and it can no longer be dropped.
	dependencyCount int
	waitsForFront   bool // of its queue's stored commands
	links           [listCount]*list.Element
	id              uint64       // increases in the order of submission
	placeholder     *placeholder // set with Queue.mu held too

	*storedCommand // nil once its resources are released
}

// storedCommand owns the arguments of a command, and pins the objects that it uses.
type storedCommand struct {
	command  command.Command
	wait     []*Event
	mapEvent *Event // of an unmap
	pinned   []*registry.Entry
}

// storedCommands lists a queue's unresolved nodes, oldest first.
type storedCommands [listCount]list.List

const (
	listAll      = iota
	listWaiters  // those that wait for all earlier commands
	listBlockers // those that block all later commands
	listCount
)

func nodeAt(element *list.Element) *node {
	if element == nil {
		return nil
	}
	return element.Value.(*node)
}

// needsHost reports whether c is executed from the host, after its dependencies have completed.
func (q *Queue) needsHost(c *command.Command, mapEvent *Event) bool {
	return c.Executor != nil || mapEvent != nil && q.ctx.Quirks.Has(quirks.UnmapRequiresCompletedMap)
}

// isBlocked reports whether c depends on a node. The caller holds q.mu.
func (q *Queue) isBlocked(c *command.Command, wait []*Event) bool {
	if q.slowPath.Load()&slowStored == 0 && !slices.ContainsFunc(wait, (*Event).isNode) {
		return false
	}
	q.ctx.mu.Lock()
	defer q.ctx.mu.Unlock()
	if slices.ContainsFunc(wait, func(e *Event) bool { return e.isNode() && !e.node.isResolved }) {
		return true
	}
	// Placeholders keep the order, so a command behind them is stored only if it may have to
	// be dropped, or is a map that a stored unmap would wait for.
	canFollowPlaceholders := q.usesPlaceholders() && !q.ctx.IsBlocked() && !q.ctx.isOrderedMapping(c)
	return !canFollowPlaceholders && (q.stored[listBlockers].Len() > 0 || q.stored[listAll].Len() > 0 && q.waitsForEarlier(c))
}

func (e *Event) isNode() bool { return e != nil && e.node != nil && !e.IsFinalized() }

// store adds c to the graph. The caller holds q.mu, and afterwards calls start.
func (q *Queue) store(c *command.Command, wait []*Event, mapEvent *Event) (n *node, isReady bool, err error) {
	stored := &storedCommand{command: *c, mapEvent: mapEvent}
	stored.wait = append(stored.wait, wait...)
	if reused, ok := c.Op.(command.ReusedOp); ok {
		if stored.command.Op, err = reused.Snapshot(); err != nil {
			return nil, false, err
		}
	}
	stored.command.Accesses = slices.Clone(c.Accesses)
	n = q.newNode(stored)
	if n.placeholder, err = q.enqueuePlaceholder(); err != nil {
		n.event.discard()
		n.release() // the caller's pins remain, so nothing is disposed of under q.mu
		return nil, false, err
	}
	q.ctx.mu.Lock()
	defer q.ctx.mu.Unlock()
	return n, q.link(n), nil
}

func (q *Queue) newNode(stored *storedCommand) *node {
	stored.pinned = []*registry.Entry{q.Entry}
	for _, access := range stored.command.Accesses {
		stored.pinned = append(stored.pinned, &access.Memory.Entry)
	}
	for _, entry := range stored.pinned {
		entry.Pin()
	}
	n := &node{event: q.newEvent(&stored.command), storedCommand: stored}
	n.event.node = n
	return n
}

// link makes n the last stored command of q, and reports whether it is ready. The
// caller holds q.ctx.mu.
func (q *Queue) link(n *node) (isReady bool) {
	n.id = q.ctx.storedCount.Add(1)
	for _, e := range n.wait {
		if e.isNode() && !e.node.isResolved {
			q.ctx.addEdge(e.node, n)
		}
	}
	if q.waitsForEarlier(&n.command) {
		if n.waitsForFront = q.stored[listAll].Len() > 0; n.waitsForFront {
			n.dependencyCount++
		}
		n.links[listWaiters] = q.stored[listWaiters].PushBack(n)
	} else if blocker := nodeAt(q.stored[listBlockers].Back()); blocker != nil {
		q.ctx.addEdge(blocker, n)
	}
	if q.blocksLater(&n.command) {
		n.links[listBlockers] = q.stored[listBlockers].PushBack(n)
	}
	n.links[listAll] = q.stored[listAll].PushBack(n)
	q.slowPath.Or(slowStored)
	return n.dependencyCount == 0
}

func (c *Context) addEdge(dependency, dependent *node) {
	if dependency.event.queue == nil && !dependency.hasDependents() {
		c.blockingExternalCount.Add(1)
	}
	dependency.dependents = append(dependency.dependents, dependent)
	dependent.dependencies = append(dependent.dependencies, dependency)
	dependent.dependencyCount++
}

func (n *node) hasDependents() bool { return len(n.dependents) > n.droppedCount }

// removeEdges takes a resolved node from the dependents of unresolved ones, in amortized
// constant time for each.
func (c *Context) removeEdges(n *node) {
	for _, d := range n.dependencies {
		if d.isResolved {
			continue
		}
		if d.droppedCount++; d.event.queue == nil && !d.hasDependents() {
			c.blockingExternalCount.Add(-1)
		}
	}
	for _, d := range n.dependencies { // separately, since n may depend on one twice
		if !d.isResolved && 2*d.droppedCount > len(d.dependents) {
			d.dependents, d.droppedCount = slices.DeleteFunc(d.dependents, func(x *node) bool { return x.isResolved }), 0
		}
	}
	n.dependencies = nil
}

// unlink marks n as resolved and takes it out of the context's lists. The caller holds c.mu.
func (c *Context) unlink(n *node) {
	n.isResolved = true
	c.removeEdges(n)
	q := n.event.queue
	if q == nil {
		if delete(c.externals, n.event); n.hasDependents() {
			c.blockingExternalCount.Add(-1)
		}
		return
	}
	for i, link := range n.links {
		if link != nil {
			q.stored[i].Remove(link)
		}
	}
	n.links = [listCount]*list.Element{}
}

// release frees what a stored command owns.
func (n *node) release() {
	stored := n.storedCommand
	if stored == nil {
		return
	}
	n.placeholder.release(n.event.ctx)
	if snapshot, ok := stored.command.Op.(command.Snapshot); ok {
		snapshot.Release()
	}
	n.storedCommand = nil
	for _, entry := range stored.pinned {
		entry.Unpin()
	}
}

// storedEvents returns the events of q's stored commands, oldest first.
func (q *Queue) storedEvents() (events []*Event) {
	if q.slowPath.Load()&slowStored == 0 {
		return nil
	}
	q.ctx.mu.Lock()
	defer q.ctx.mu.Unlock()
	for element := q.stored[listAll].Front(); element != nil; element = element.Next() {
		events = append(events, nodeAt(element).event)
	}
	return events
}
