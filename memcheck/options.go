package memcheck

import (
	"time"

	"go.uber.org/goleak"

	"github.com/goccl/goccl/internal/registry"
)

// Option configures [Check], [VerifyNone] and [VerifyTestMain]. A nil Option is ignored.
type Option func(*options)

type options struct {
	baseline   baseline
	timeout    time.Duration
	goroutines []goleak.Option
}

// baseline is the state at a call of IgnoreCurrent.
type baseline struct {
	references      map[uint64]registry.RefSnapshot // by the ID of each entry
	faultCounts     map[uint64]int                  // the count of each, by ID
	totalFaultCount int
	pinnedBytes     int64
}

func applyOptions(list []Option) *options {
	o := &options{timeout: time.Minute}
	for _, option := range list {
		if option != nil {
			option(o)
		}
	}
	return o
}

// IgnoreCurrent excludes from a check the references, faults and goroutines that exist at this
// call. A later Ref on an existing wrapper is still reported. It does not wait for a device.
func IgnoreCurrent() Option {
	before := baseline{references: map[uint64]registry.RefSnapshot{}, faultCounts: map[uint64]int{}, pinnedBytes: registry.PinnedBytes.Load()}
	for _, e := range registry.Entries(nil) {
		before.references[e.ID()] = e.SnapshotReferences()
	}
	var faults []registry.Fault
	faults, before.totalFaultCount = registry.Faults(nil)
	for _, f := range faults {
		before.faultCounts[f.ID] = f.Count
	}
	goroutines := goleak.IgnoreCurrent()
	return func(o *options) { o.baseline, o.goroutines = before, append(o.goroutines, goroutines) }
}

// Timeout sets the duration d for which a check waits for the commands of destroyed queues before
// it reports them. The default is one minute; if d <= 0, the check does not wait.
func Timeout(d time.Duration) Option { return func(o *options) { o.timeout = d } }

// Goroutines passes goleakOptions to goleak, for example to ignore the goroutines of other
// libraries. [Check] does not inspect goroutines, and ignores this option.
func Goroutines(goleakOptions ...goleak.Option) Option {
	return func(o *options) { o.goroutines = append(o.goroutines, goleakOptions...) }
}
