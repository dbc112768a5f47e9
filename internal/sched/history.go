package sched

import (
	"sync"
	"time"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/quirks"
)

// HistoryLimit is how many commands a profiling queue records.
const HistoryLimit = 1 << 20

// Times are a command's timestamps on the device's clock. One that the driver did not give is 0.
type Times struct {
	Queued, Submit, Start, End time.Duration
}

// Record is one command of a profiling queue.
type Record struct {
	Kind          *command.Kind
	Name          string // "" for the name of Kind
	Times         Times
	Bytes         int
	Failed, Empty bool
}

// recordTimes queries the times of an event that is being finalized, and adds it to
// its queue's history. The caller holds e.mu.
func (e *Event) recordTimes(d *eventDetails) {
	isProfiled := e.queue != nil && e.queue.Profiling && !d.isInternal
	if e.err == nil && (isProfiled || e.kind == kindImported) {
		first := e.handle
		if len(d.earlierParts) > 0 {
			first = d.earlierParts[0]
		}
		queryTime := e.ctx.queryTime
		d.times = Times{
			queryTime(first, cl.ProfilingCommandQueued), queryTime(first, cl.ProfilingCommandSubmit),
			queryTime(first, cl.ProfilingCommandStart), queryTime(e.handle, cl.ProfilingCommandEnd),
		}
	}
	if isProfiled {
		d.historyIndex = e.queue.history.add(Record{e.kind, e.nameLocked(), d.times, d.bytes, e.err != nil, d.isEmpty})
	}
}

func (c *Context) queryTime(h cl.Handle, param uint32) (t time.Duration) {
	_ = cl.RetryOnce(func() (err error) {
		t, err = cl.QueryValue[time.Duration](cl.ProfilingInfo(h), param)
		return err
	})
	if c.Quirks.Has(quirks.TimestampsInMachTicks) {
		return t * 125 / 3
	}
	return t
}

// Times returns the times of e, which are zero until it is finalized. isProfiled is
// false if it is known to have none.
func (e *Event) Times() (times Times, isProfiled bool) {
	isFinalized := e.IsFinalized()
	if d := e.details.Load(); d != nil && isFinalized {
		times = d.times
	}
	if e.kind == kindImported {
		return times, !isFinalized || times != Times{}
	}
	return times, e.queue != nil && e.queue.Profiling
}

type history struct {
	mu           sync.Mutex
	ring         []Record
	clearedCount uint64 // records before the last ClearHistory
	totalCount   uint64
}

// add returns the record's index, which counts from 1.
func (h *history) add(r Record) uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.ring) < HistoryLimit {
		h.ring = append(h.ring, r)
	} else {
		h.ring[(h.totalCount-h.clearedCount)%HistoryLimit] = r
	}
	h.totalCount++
	return h.totalCount
}

func (h *history) rename(index uint64, name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if index > h.totalCount-uint64(len(h.ring)) {
		h.ring[(index-1-h.clearedCount)%HistoryLimit].Name = name
	}
}

// History returns the completed commands of a profiling queue, oldest first and
// converted, and how many more were dropped.
func History[T any](q *Queue, convert func(*Record) T) (records []T, droppedCount int) {
	q.pollCompletedEvents(true)
	h := &q.history
	h.mu.Lock()
	defer h.mu.Unlock()
	droppedCount = int(h.totalCount-h.clearedCount) - len(h.ring)
	records = make([]T, len(h.ring))
	for i := range records {
		records[i] = convert(&h.ring[(droppedCount+i)%HistoryLimit])
	}
	return records, droppedCount
}

// ClearHistory forgets the commands that have completed.
func (q *Queue) ClearHistory() {
	q.pollCompletedEvents(true)
	q.history.mu.Lock()
	defer q.history.mu.Unlock()
	q.history.ring, q.history.clearedCount = nil, q.history.totalCount
}
