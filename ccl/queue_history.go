package ccl

import (
	"cmp"
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/sched"
)

// HistoryLimit is the maximum number of commands in a profiling queue's history. Beyond it, the
// oldest are dropped.
const HistoryLimit = sched.HistoryLimit

// Timing is the record of one command on a profiling queue.
type Timing struct {
	Name string // its event's name, its kernel's, or else its kind
	Kind string // such as "NDRANGE_KERNEL" or "WRITE_BUFFER"
	Times
	Bytes  int64 // transferred
	Failed bool  // if set, Times is zero
	Empty  bool  // the command had no work, like a marker, so Times may be zero
}

// History returns the timings of the queue's completed commands, in the order in which their
// completion was detected, and the number dropped beyond [HistoryLimit]. It does not block, and
// returns ProfilingInfoNotAvailable if the queue lacks [Profiling]. Package prof builds reports
// from histories.
func (q *Queue) History() (timings []Timing, dropped int, err error) {
	timings, err = withWrapper("read the history of", q, func() (list []Timing, err error) {
		if !q.sched.Profiling {
			return nil, errNotProfiling
		}
		list, dropped = sched.History(&q.sched, func(r *sched.Record) Timing {
			return Timing{cmp.Or(r.Name, r.Kind.Name), r.Kind.Name, Times(r.Times), int64(r.Bytes), r.Failed, r.Empty}
		})
		q.sched.Observe()
		return list, nil
	})
	return timings, dropped, err
}

var errNotProfiling = fmt.Errorf("queue has profiling disabled; create it with ccl.NewQueue(ctx, ccl.Profiling()) (%w)",
	clerr.ProfilingInfoNotAvailable)

// ClearHistory discards the timings of the commands that have completed. It does not block.
func (q *Queue) ClearHistory() {
	if q.IsProfiling() {
		q.sched.ClearHistory()
	}
}
