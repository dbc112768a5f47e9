package sched

import (
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
)

// execute runs a ready node from the host: it waits until the command's dependencies
// have completed, runs it on the auxiliary queue, and waits for it. The node stays in
// the graph meanwhile, so the commands that follow it are stored and no enqueue waits.
func (n *node) execute() {
	ctx := n.event.ctx
	err := n.executeOnAuxiliaryQueue()
	if err != nil && ctx.FreeMemory(err) {
		err = n.executeOnAuxiliaryQueue()
	}
	ctx.run(ctx.resolve(n, err, nil))
}

func (n *node) executeOnAuxiliaryQueue() error {
	e, c := n.event, &n.command
	q := e.queue
	// The driver's wait wakes soonest, but may spin a core.
	wait := (*Event).waitIdle
	if c.Mode == command.Blocking {
		wait = (*Event).Wait
	}
	q.multipart.waitForTransfers() // they have no event
	auxiliary, predecessors, err := q.prepareExecution(n)
	if err != nil {
		return err
	}
	for _, predecessor := range predecessors {
		_ = wait(predecessor) // the next Read or Finish reports it
	}
	q.Poll() // earlier commands come first in the history
	for _, dependency := range n.wait {
		if dependency != nil && wait(dependency) != nil {
			return newWaitListError(dependency)
		}
	}

	call := cl.NewCommand(auxiliary)
	defer call.Free()
	call.ReturnsEvent = true
	isComplete := false
	if c.Executor != nil {
		isComplete, err = c.Executor.Execute(call)
	}
	if !isComplete {
		if err = q.ctx.issueOp(c, call, e); err == nil && cl.Flush(auxiliary) != nil {
			wait = (*Event).Wait // which flushes too
		}
	} else {
		wait = (*Event).Wait
	}
	if err != nil {
		return q.ctx.discardParts(call, err)
	}
	startTrace(c.Trace)
	e.setInDriver(0, call.Events)
	return wait(e)
}

// prepareExecution returns the auxiliary queue, and the events that n follows by queue order.
func (q *Queue) prepareExecution(n *node) (auxiliary cl.Handle, predecessors []*Event, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.auxiliary == 0 {
		if q.auxiliary, err = q.CreateAuxiliary(); err != nil {
			return 0, nil, err
		}
	}
	var marker cl.Handle
	switch {
	case n.placeholder != nil: // the driver's queue may have later commands too
		marker, n.placeholder.marker = n.placeholder.marker, 0 // 0 in a second attempt
	case !q.OutOfOrder:
		predecessors = q.eventsUpTo(q.submitted.Load())
	default:
		if predecessors = q.findPredecessors(&n.command); q.followsOtherBinding(&n.command) {
			marker, err = enqueueMarker(q.Handle)
		}
	}
	if marker != 0 {
		predecessors = append(predecessors, q.wrapInteropMarker(marker))
	}
	return q.auxiliary, predecessors, err
}
