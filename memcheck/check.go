package memcheck

import (
	"slices"
	"time"

	"github.com/goccl/goccl/internal/registry"
)

// Check returns nil if every wrapper in the process was freed and none was misused, and otherwise
// an error whose text is the report. options may set a baseline ([IgnoreCurrent]) and a [Timeout].
//
// It blocks until the commands of destroyed queues complete or the timeout expires. If it finds a
// leak, it waits another 250 ms for callbacks and goroutines to call Destroy.
func Check(options ...Option) error { return applyOptions(options).checkProcess().err() }

func (o *options) checkProcess() *report {
	r := o.waitAndReport(captureProcessView)
	o.addFaults(r, nil)
	return r
}

// A view is the set of scopes and entries that one check covers.
type view struct {
	scopes  []*registry.Scope
	entries []*registry.Entry // oldest first
	// unscopedEntries are the entries outside all contexts, such as profilers.
	unscopedEntries []*registry.Entry
	isProcess       bool
}

// captureProcessView omits the scopes of finished tests, which have their own reports.
func captureProcessView() view {
	v := view{scopes: registry.Scopes(), entries: registry.Entries(nil), isProcess: true}
	v.scopes = slices.DeleteFunc(v.scopes, func(s *registry.Scope) bool { return s.TestStage() == registry.TestEnded })
	v.entries = slices.DeleteFunc(v.entries, func(e *registry.Entry) bool { return e.Scope().TestStage() == registry.TestEnded })
	for _, e := range v.entries {
		if e.Scope() == nil {
			v.unscopedEntries = append(v.unscopedEntries, e)
		}
	}
	return v
}

// captureTestView returns a test's context, and the newer profilers that hold its queues. An older
// profiler may be shared with other tests.
func captureTestView(scope *registry.Scope) view {
	v := view{scopes: []*registry.Scope{scope}}
	all := registry.Entries(nil)
	for _, e := range all {
		holdsScope := e.Scope() == nil && e.HoldsEntryIn(scope)
		if holdsScope {
			v.unscopedEntries = append(v.unscopedEntries, e)
		}
		if e.Scope() == scope || holdsScope && e.ID() > scope.Root.ID() {
			v.entries = append(v.entries, e)
		}
	}
	v.entries = addOwningScopes(v.entries, all, scope.Root.ID())
	return v
}

// findScopesInUse returns the scopes that a reference or a running test keeps alive.
func (v view) findScopesInUse() map[*registry.Scope]bool {
	used := map[*registry.Scope]bool{}
	for _, e := range v.entries {
		if e.References() > 0 {
			used[e.Scope()] = true
		}
	}
	for _, s := range v.scopes {
		if v.isProcess && s.TestStage() == registry.TestRunning || slices.ContainsFunc(v.unscopedEntries, func(e *registry.Entry) bool { return e.HoldsEntryIn(s) }) {
			used[s] = true
		}
	}
	return used
}

// listBusyScopes returns the scopes with pending work that will complete unaided. Work that waits
// for an incomplete user event will not; that event is reported as the leak, unless it is in the
// baseline.
func (v view) listBusyScopes() (list []*registry.Scope) {
	used := v.findScopesInUse()
	for _, s := range v.scopes {
		if isRunning, isBlocked := s.GetPendingWork(); !isBlocked && (isRunning || s.PendingReleaseCount() > 0 && !used[s]) {
			list = append(list, s)
		}
	}
	return list
}

// leakGracePeriod is how long a leak must persist before it is reported. A callback or a goroutine
// that was just woken may be about to call Destroy.
const leakGracePeriod = 250 * time.Millisecond

// waitAndReport polls captureView until no work is pending or o.timeout expires, and reports the
// leaks.
func (o *options) waitAndReport(captureView func() view) *report {
	start := time.Now()
	lastBusy := start
	for pollInterval := 20 * time.Microsecond; ; pollInterval = min(2*pollInterval, 20*time.Millisecond) {
		v, r := captureView(), new(report)
		busyScopes := v.listBusyScopes()
		if len(busyScopes) > 0 {
			lastBusy = time.Now()
		}
		if hasTimedOut := time.Since(start) > o.timeout; len(busyScopes) == 0 || hasTimedOut {
			o.addLeaks(r, v)
			if r.isEmpty() && len(busyScopes) == 0 {
				o.addInternalLeaks(r, v)
			}
			for _, s := range busyScopes {
				r.add(describeUnfinishedWork(s, o.timeout), 1)
			}
			if r.isEmpty() || hasTimedOut || time.Since(lastBusy) > leakGracePeriod {
				return r
			}
		}
		time.Sleep(pollInterval)
	}
}

// addLeaks reports only user references. Entries that a leaked entry holds are omitted.
func (o *options) addLeaks(r *report, v view) {
	countLeaked := func(e *registry.Entry) int { return e.References() - o.baseline.references[e.ID()].References }
	ownedCounts := countOwnedReferences(v.entries, countLeaked)
	for _, e := range v.entries {
		if countLeaked(e) > ownedCounts[e] {
			r.addLeak(e, &o.baseline)
		}
	}
}

// addInternalLeaks reports live entries and pinned memory without any user reference: bugs in
// goccl.
func (o *options) addInternalLeaks(r *report, v view) {
	used := v.findScopesInUse()
	for _, e := range v.entries {
		s := e.Scope()
		if _, isInBaseline := o.baseline.references[e.ID()]; isInBaseline || s == nil || used[s] || e.Class().SelfReleasing || !e.IsAlive() {
			continue
		}
		if _, isBlocked := s.GetPendingWork(); !isBlocked {
			r.add(describeInternalLeak(e), 1)
		}
	}
	// Commands and buffers of any live context may have memory pinned.
	if pinned := registry.PinnedBytes.Load() - o.baseline.pinnedBytes; v.isProcess && pinned > 0 && len(registry.Scopes()) == 0 {
		r.add(describePinnedMemory(pinned), 1)
	}
}

func (o *options) addFaults(r *report, scope *registry.Scope) {
	faults, total := registry.Faults(scope)
	evictedCount := total - o.baseline.totalFaultCount
	for _, f := range faults {
		if n := f.Count - o.baseline.faultCounts[f.ID]; n > 0 {
			r.add(describeFault(&f), n)
			evictedCount -= n
		}
	}
	if evictedCount > 0 {
		r.add(describeEvictedFaults(evictedCount), 1)
	}
}
