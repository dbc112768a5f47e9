package ccl

import (
	"slices"

	"github.com/goccl/goccl/internal/command"
)

// EnqueueMarker returns an event that completes after the events in wait or, if there are none,
// after all earlier commands of the queue. It does not block.
func (q *Queue) EnqueueMarker(wait ...*Event) (*Event, error) {
	return q.enqueueSyncCommand(command.KindMarker, command.Marker{}, wait)
}

// EnqueueBarrier is EnqueueMarker, and also makes all later commands of the queue wait for the
// returned event.
func (q *Queue) EnqueueBarrier(wait ...*Event) (*Event, error) {
	return q.enqueueSyncCommand(command.KindBarrier, command.Barrier{}, wait)
}

func (q *Queue) enqueueSyncCommand(kind *command.Kind, op command.Op, wait Events) (*Event, error) {
	hasWaitList := slices.ContainsFunc(wait, func(e *Event) bool { return e != nil })
	return q.enqueue(q, &command.Command{Kind: kind, Op: op, Mode: command.Async, AfterAll: !hasWaitList}, wait)
}
