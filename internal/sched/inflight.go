package sched

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/goccl/goccl/internal/cl"
)

const (
	// A queue finalizes completed events after retireInterval commands, or sooner once
	// they have pinned retireBytes of host memory.
	retireInterval = 256
	retireBytes    = 16 << 20
	// Every checkpointInterval commands, one gets an event that the caller did not request, so
	// that a loop of NoEvent commands has something to wait for.
	checkpointInterval = 1024
	// An enqueue waits when the host is more than maxInFlightCommands ahead of the device.
	maxInFlightCommands = 4096
)

// inFlightList has a queue's events in the driver, oldest first, until they are finalized.
type inFlightList struct {
	isNonEmpty atomic.Bool
	mu         sync.Mutex
	list       []*Event // its elements are never overwritten, so readers need no copy
}

func (l *inFlightList) add(e *Event) {
	l.mu.Lock()
	if len(l.list) == 0 {
		l.isNonEmpty.Store(true)
	}
	l.list = append(l.list, e)
	l.mu.Unlock()
}

func (l *inFlightList) events() []*Event {
	if !l.isNonEmpty.Load() {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.list)
}

// searchSequence returns the index of the first event whose number is at least sequence.
func searchSequence(events []*Event, sequence uint64) int {
	return sort.Search(len(events), func(i int) bool { return events[i].sequence >= sequence })
}

// trimInFlight removes the finalized events at the front of the list.
func (q *Queue) trimInFlight() {
	l := &q.inFlight
	l.mu.Lock()
	defer l.mu.Unlock()
	n := 0
	for n < len(l.list) && l.list[n].IsFinalized() {
		n++
	}
	if n > 0 {
		storeMax(&q.timeline.Completed, l.list[n-1].sequence)
		l.list = l.list[n:]
		l.isNonEmpty.Store(len(l.list) > 0)
	}
}

// Poll finalizes the completed events at the front of q. It does not wait.
func (q *Queue) Poll() { q.pollCompletedEvents(false) }

// pollCompletedEvents is Poll. With scanAll, it also looks behind a running command of
// an out-of-order queue.
func (q *Queue) pollCompletedEvents(scanAll bool) {
	pending := q.inFlight.events()
	if len(pending) == 0 {
		return
	}
	// rusticl's statuses lag behind a wait for a later command.
	n := searchSequence(pending, q.timeline.Completed.Load()+1)
	if !q.OutOfOrder && n < len(pending) {
		// A completion implies that all earlier commands have ended; a failure does not.
		isIncomplete := func(i int) bool { return i >= n && pending[i].queryStatus() != cl.Complete }
		if last := len(pending) - 1; isIncomplete(last) {
			n = sort.Search(last, isIncomplete)
		} else {
			n = last + 1
		}
	}
	completed := pending[:n:n]
	for _, e := range pending[n:] {
		if e.queryStatus() <= cl.Complete {
			completed = append(completed, e)
		} else if !scanAll || !q.OutOfOrder {
			break
		}
	}
	waitAndFinalize(completed)
	q.trimInFlight()
}

// claimRetire reports whether the caller, which holds q.mu, must call retire.
func (q *Queue) claimRetire() bool {
	submitted := q.submitted.Load()
	isDue := submitted >= q.lastRetire+retireInterval || q.unretiredBytes >= retireBytes
	if isDue {
		q.lastRetire, q.unretiredBytes = submitted, 0
	}
	return isDue
}

// retire keeps an endless loop in constant memory.
func (q *Queue) retire() {
	q.Poll()
	for {
		pending := q.inFlight.events()
		if len(pending) == 0 || pending[0].sequence+maxInFlightCommands >= q.submitted.Load() || q.mayBlockOnOtherBinding() {
			return
		}
		// One wait frees capacity for a whole interval of commands.
		waitAndFinalize(pending[:searchSequence(pending, pending[0].sequence+retireInterval)])
		q.trimInFlight()
	}
}
