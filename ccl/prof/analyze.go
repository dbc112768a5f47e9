package prof

import (
	"math"
	"time"
)

// maxCommandDuration is the duration above which timestamps are invalid. A start that a
// driver left at zero gives a command the age of the device's clock as its duration.
const maxCommandDuration = 30 * 24 * time.Hour

// Analyze returns the report of records, which may be in any order and are not modified.
// It takes O(n log n) time for a fixed set of names, and makes no OpenCL call.
//
// A record with a negative Start, an End before its Start or a duration above 30 days is
// omitted, and counted in [Report.Invalid].
func Analyze(records []Record) *Report {
	report := &Report{Records: sortByStart(records)}
	report.Invalid = len(records) - len(report.Records)
	if len(report.Records) == 0 {
		return report
	}

	// A long profile exceeds the CPU's caches, so only this loop reads the sorted records.
	var (
		names           nameTotals
		queues, devices usageTotals
		busy            intervalUnion
	)
	intervals := make([]interval, len(report.Records))
	for i := range report.Records {
		r := &report.Records[i]
		intervals[i] = interval{r.Start, r.End, names.add(r)}
		queues.add(r.Queue, r)
		devices.add(r.Device, r)
		busy.add(r)
		report.Duration = addSaturating(report.Duration, r.Duration())
	}
	span := busy.end - report.Records[0].Start
	report.EffectiveDuration, report.Idle = busy.length, span-busy.length
	report.Names = names.computeAggregates(intervals, report.Duration)
	report.Overlaps = computeOverlaps(intervals, names.keys)
	report.Queues, report.Devices = queues.computeUsage(span), devices.computeUsage(span)
	report.Sort(ByTime)
	return report
}

func isValidInterval(start, end time.Duration) bool {
	return start >= 0 && end >= start && end-start <= maxCommandDuration
}

// An interval is the execution time of a record, with the index of its name.
type interval struct {
	start, end time.Duration
	nameIndex  int
}

// A groupTable has a value for each distinct key, in order of first use.
type groupTable[V any] struct {
	keys      []string
	values    []V
	indexes   map[string]int
	lastIndex int // saves the map lookup in a run of equal keys
}

// findOrAdd returns the index of key. A new key gets the zero value.
func (t *groupTable[V]) findOrAdd(key string) int {
	if t.indexes == nil {
		t.indexes = map[string]int{}
	} else if t.keys[t.lastIndex] == key {
		return t.lastIndex
	}
	index, found := t.indexes[key]
	if !found {
		index = len(t.keys)
		t.indexes[key], t.keys, t.values = index, append(t.keys, key), append(t.values, *new(V))
	}
	t.lastIndex = index
	return index
}

// An intervalUnion measures the time covered by records that are added in order of Start.
type intervalUnion struct {
	length, end time.Duration
	recordCount int
}

func (u *intervalUnion) add(r *Record) {
	u.length += max(r.End-max(r.Start, u.end), 0)
	u.end = max(u.end, r.End)
	u.recordCount++
}

// usageTotals accumulates the busy time of each queue or device.
type usageTotals struct{ groupTable[intervalUnion] }

func (t *usageTotals) add(name string, r *Record) {
	index := t.findOrAdd(name)
	t.values[index].add(r)
}

func (t *usageTotals) computeUsage(span time.Duration) []Usage {
	usages := make([]Usage, len(t.keys))
	for i, busy := range t.values {
		usages[i] = Usage{Name: t.keys[i], Count: busy.recordCount, Busy: busy.length, Idle: span - busy.length}
	}
	return usages
}

// nameTotals accumulates the totals of each command name.
type nameTotals struct{ groupTable[nameTotal] }

type nameTotal struct {
	count        int
	duration     time.Duration
	bytes        int64
	transferTime time.Duration // of the records with Bytes > 0
}

// add returns the index of r.Name.
func (t *nameTotals) add(r *Record) int {
	index := t.findOrAdd(r.Name)
	total := &t.values[index]
	total.count++
	total.duration = addSaturating(total.duration, r.Duration())
	if r.Bytes > 0 {
		total.bytes = addSaturating(total.bytes, r.Bytes)
		total.transferTime = addSaturating(total.transferTime, r.Duration())
	}
	return index
}

func (t *nameTotals) computeAggregates(intervals []interval, totalDuration time.Duration) []Aggregate {
	aggregates := make([]Aggregate, len(t.keys))
	for i, total := range t.values {
		aggregates[i] = Aggregate{
			Name: t.keys[i], Count: total.count, Total: total.duration, Share: divide(total.duration, totalDuration),
			Bytes: total.bytes, GBPerSecond: divide(total.bytes, int64(total.transferTime)), // 1 byte/ns is 1 GB/s
		}
	}
	durations := make([]sortEntry, len(intervals))
	for i, in := range intervals {
		durations[i] = sortEntry{in.end - in.start, in.nameIndex}
	}
	sortEntries(durations)
	ranks := make([]int, len(aggregates))
	for _, duration := range durations {
		a := &aggregates[duration.index]
		if ranks[duration.index] == a.Count/2 {
			a.Median = duration.key
			if a.Count%2 == 0 {
				a.Median = (a.Max + duration.key) / 2 // Max is the previous duration so far
			}
		}
		a.Max = duration.key
		ranks[duration.index]++
	}
	return aggregates
}

// addSaturating returns min(a+b, math.MaxInt64) for non-negative a and b.
func addSaturating[T ~int64](a, b T) T { return min(a, math.MaxInt64-b) + b }

// divide returns dividend/divisor, or 0 if divisor is 0.
func divide[T ~int64](dividend, divisor T) float64 {
	if divisor == 0 {
		return 0
	}
	return float64(dividend) / float64(divisor)
}
