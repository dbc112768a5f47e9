package prof

import (
	"cmp"
	"slices"
	"time"
)

// A Record is one completed command. A [Profiler] measures times from the start of its first
// command. [ReadTSV] sets only Queue, Name, Start and End.
type Record struct {
	Queue, Name string
	Start, End  time.Duration // CL_PROFILING_COMMAND_START and _END: execution on the device

	Queued    time.Duration // CL_PROFILING_COMMAND_QUEUED: when the host enqueued it
	Submitted time.Duration // CL_PROFILING_COMMAND_SUBMIT: when the driver submitted it to the device
	Kind      string        // the command type; empty if unknown
	Device    string        // the device's name; empty if unknown
	Bytes     int64         // the number of bytes transferred
}

// Duration returns the execution time, End - Start.
func (r Record) Duration() time.Duration { return r.End - r.Start }

// A Report is the analysis of a set of commands. It refers to no OpenCL object.
type Report struct {
	Records           []Record      // sorted by Start
	Duration          time.Duration // the sum of the records' durations
	EffectiveDuration time.Duration // the time in which at least one command executed
	Elapsed           time.Duration // host time from [Profiler.Start] to [Profiler.Stop]
	Idle              time.Duration // the time in which no command executed, from the first Start to the last End

	Names    []Aggregate // by descending Total, until [Report.Sort]
	Overlaps []Overlap   // by descending Duration, until [Report.Sort]
	Queues   []Usage     // by the Start of each queue's first command
	Devices  []Usage     // by the Start of each device's first command

	// The numbers of commands that the fields above omit.
	Dropped int // evicted from a queue's history at ccl.HistoryLimit
	Invalid int // with invalid timestamps
	Failed  int // terminated with an error
}

// An Aggregate has the statistics of the commands with one name.
type Aggregate struct {
	Name               string
	Count              int
	Total, Median, Max time.Duration // of the commands' durations
	Share              float64       // Total as a fraction of [Report.Duration]
	Bytes              int64         // the number of bytes transferred
	GBPerSecond        float64       // 10⁹ bytes per second, over the commands with Bytes > 0
}

// An Overlap is the time for which commands named A and B executed concurrently, summed over
// all pairs of such commands. A <= B in byte order; A == B for commands of one name.
type Overlap struct {
	A, B     string
	Duration time.Duration
}

// Usage is the utilisation of a queue or a device by its Count commands. Busy + Idle is the
// time from the report's first Start to its last End.
type Usage struct {
	Name       string
	Count      int
	Busy, Idle time.Duration
}

// An Order is a sort order for [Report.Sort].
type Order int

// The values of [Order].
const (
	ByTime Order = iota // by descending duration, then by name
	ByName              // by name, in byte order
)

// Sort sorts r.Names and r.Overlaps by order. [Report.WriteSummary] uses the same order.
func (r *Report) Sort(order Order) {
	compareDurations := func(a, b time.Duration) int {
		if order == ByName {
			return 0
		}
		return cmp.Compare(b, a)
	}
	slices.SortFunc(r.Names, func(a, b Aggregate) int {
		return cmp.Or(compareDurations(a.Total, b.Total), cmp.Compare(a.Name, b.Name))
	})
	slices.SortFunc(r.Overlaps, func(a, b Overlap) int {
		return cmp.Or(compareDurations(a.Duration, b.Duration), cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B))
	})
}
