package sched

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/command"
)

// start executes a node that was just stored if it is ready, and limits the commands
// that are stored behind commands which execute from the host.
func (n *node) start(isReady bool) {
	e := n.event
	q := e.queue
	switch {
	case isReady && n.command.Mode == command.Blocking && n.command.Executor != nil:
		n.execute()
	case isReady:
		q.ctx.run([]*node{n})
	default:
		q.ctx.mu.Lock()
		isFull := q.stored[listAll].Len() > maxInFlightCommands && !q.ctx.IsBlocked()
		q.ctx.mu.Unlock()
		if isFull && !q.mayBlockOnOtherBinding() {
			e.waitForState(stateInDriver, nil)
		}
	}
}

// run issues ready nodes, and those that become ready as a result. It does not wait
// for the device.
func (c *Context) run(ready []*node) {
	var issued []*Queue
	// Commands that are stored meanwhile are not the caller's work, and may never end.
	for lastID := c.storedCount.Load(); len(ready) > 0; ready = ready[1:] {
		n := ready[0]
		if n.id > lastID {
			go c.run(ready)
			break
		}
		isIssued, err := n.issue()
		if err != nil && c.FreeMemory(err) {
			isIssued, err = n.issue()
		}
		if !isIssued && err == nil {
			go n.execute()
			continue
		}
		if q := n.event.queue; !slices.Contains(issued, q) {
			issued = append(issued, q)
		}
		ready = c.resolve(n, err, ready)
	}
	for _, q := range issued {
		_ = q.flushUpTo(q.submitted.Load()) // a wait flushes again
	}
}

// issue passes a ready node to the driver, unless it must execute from the host.
func (n *node) issue() (isIssued bool, err error) {
	q, c := n.event.queue, &n.command
	if err := q.prepareWaitList(n.wait); err != nil {
		return false, err
	}
	q.lock(c)
	defer q.unlock(c)
	if n.placeholder != nil || q.needsHost(c, n.mapEvent) {
		return false, nil
	}
	_, err = q.issue(c, n.wait, n.event)
	return err == nil, err
}

// resolve takes n out of the graph, and appends the nodes that become ready. A non-nil
// err is the command's own, which also drops its dependents.
func (c *Context) resolve(n *node, err error, ready []*node) []*node {
	if err != nil && n.command.Mode != command.Blocking {
		err = fmt.Errorf("command %q failed: %w", n.event.name(), err)
	}
	c.mu.Lock()
	return c.resolveAndUnlock(n, err, ready)
}

// resolveAndUnlock also finalizes the event of a user event or a failed command, and
// of each dropped one. All of that is one step under c.mu, so a goroutine that sees
// one of the failures submits its next command behind none of them.
func (c *Context) resolveAndUnlock(n *node, err error, ready []*node) []*node {
	c.unlink(n)
	resolved := []*node{n}
	// The caller of a blocking command gets its error, as if it had never been submitted.
	if err != nil && (n.storedCommand == nil || n.command.Mode != command.Blocking) {
		resolved, ready = c.dropDependents(resolved, ready)
	} else {
		ready = releaseDependents(n, ready)
	}
	var cleanups []cleanup
	if err != nil || n.event.queue == nil {
		for i, r := range resolved {
			result := err
			if i > 0 {
				result = newDependencyError(r.event, err)
			}
			if cleanup, ok := r.event.setResult(result); ok {
				cleanups = append(cleanups, cleanup)
			}
		}
	}
	for _, r := range resolved { // last, since a goroutine that finds the bit clear takes no lock
		if q := r.event.queue; q != nil && q.stored[listAll].Len() == 0 {
			q.slowPath.And(^slowStored)
		}
	}
	c.mu.Unlock()
	for _, cleanup := range cleanups {
		cleanup.run()
	}
	for _, r := range resolved {
		r.release()
	}
	return ready
}

func releaseDependents(n *node, ready []*node) []*node {
	dependents := n.dependents
	if q := n.event.queue; q != nil {
		if front := nodeAt(q.stored[listAll].Front()); front != nil && front.waitsForFront {
			front.waitsForFront, dependents = false, append(dependents, front)
		}
	}
	for _, dependent := range dependents {
		if dependent.dependencyCount--; dependent.dependencyCount == 0 && !dependent.isResolved {
			ready = append(ready, dependent)
		}
	}
	n.dependents = nil
	return ready
}

// dropDependents unlinks and appends all nodes that depend on those in failed.
func (c *Context) dropDependents(failed, ready []*node) (_, _ []*node) {
	for i := 0; i < len(failed); i++ {
		n := failed[i]
		for _, dependent := range n.dependents {
			if !dependent.isResolved {
				c.unlink(dependent)
				failed = append(failed, dependent)
			}
		}
		n.dependents = nil
		if q, first := n.event.queue, len(failed); q != nil {
			for last := nodeAt(q.stored[listWaiters].Back()); last != nil && last.id > n.id; last = nodeAt(q.stored[listWaiters].Back()) {
				c.unlink(last)
				failed = append(failed, last)
			}
			slices.Reverse(failed[first:])
		}
	}
	// A replacement that the driver has rejected is not replaced in turn.
	unmaps := slices.DeleteFunc(slices.Clone(failed), func(n *node) bool {
		return n.storedCommand == nil || n.command.Kind != command.KindUnmap || n == failed[0] && n.command.Internal
	})
	slices.SortFunc(unmaps, func(a, b *node) int { return cmp.Compare(a.id, b.id) }) // the order of their placeholders
	for _, n := range unmaps {
		if replacement := n.replaceUnmap(); n.event.queue.link(replacement) {
			ready = append(ready, replacement)
		}
	}
	return failed, ready
}

// replaceUnmap returns an internal copy of a dropped unmap, which depends only on its map.
func (n *node) replaceUnmap() *node {
	stored := &storedCommand{command: n.command}
	stored.command.Mode, stored.command.Internal, stored.command.Trace = command.Async, true, nil
	if m := n.mapEvent; m != nil && (m.node == nil || !m.node.isResolved || m.state.Load() == stateInDriver) {
		stored.mapEvent, stored.wait = m, []*Event{m}
	}
	replacement := n.event.queue.newNode(stored)
	replacement.placeholder, n.placeholder = n.placeholder, nil
	return replacement
}

// newDependencyError returns the error of a command that was dropped because of cause.
func newDependencyError(e *Event, cause error) error {
	if errors.Is(cause, clerr.ExecStatusErrorForEventsInWaitList) {
		return fmt.Errorf("command %q failed with a user event before it (%w)", e.name(), clerr.ExecStatusErrorForEventsInWaitList)
	}
	return fmt.Errorf("command %q depends on a failed event (%w): %w", e.name(), clerr.ExecStatusErrorForEventsInWaitList, cause)
}
