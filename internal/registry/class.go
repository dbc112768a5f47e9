package registry

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Class describes one type of wrapper, such as buffer or queue.
type Class struct {
	Name string

	// Dispose releases the driver object, immediately or later, and then calls FinishDisposal. It runs once,
	// on any goroutine, and must not wait for the device, except to unmap the members of a ccl.Scope.
	Dispose func(*Entry)
	// DescribeLeak, if set, returns text to append to a leak report. It runs with no lock held.
	DescribeLeak func(*Entry) string
	// Members, if set, lists the entries to which an entry owns a user reference, once per reference.
	// It runs with no lock held.
	Members func(*Entry) []*Entry

	// IgnoreExtraDestroy suppresses the fault for a Destroy without a reference.
	IgnoreExtraDestroy bool
	// SelfReleasing entries free themselves: Scope.FreeAll removes only their references, and they can
	// be registered in a closed scope.
	SelfReleasing bool
	// ExemptFromFreeAll entries, and all that they hold, survive Scope.FreeAll.
	ExemptFromFreeAll bool

	registerOnce                     sync.Once
	live, peak, liveBytes, peakBytes atomic.Int64
}

// Usage is the current and peak number and size of the live wrappers of a class.
type Usage struct {
	Kind                         string
	Live, Peak, Bytes, PeakBytes int64
}

var classes struct {
	sync.Mutex
	list []*Class
}

// CountUnregistered adds n to the live count, for objects that get an entry only on demand.
func (c *Class) CountUnregistered(n int) { c.addLiveCounts(int64(n), 0) }

func (c *Class) addLiveCounts(n, bytes int64) {
	c.registerOnce.Do(func() {
		classes.Lock()
		defer classes.Unlock()
		classes.list = append(classes.list, c)
	})
	storeMax(&c.peak, c.live.Add(n))
	if bytes != 0 {
		storeMax(&c.peakBytes, c.liveBytes.Add(bytes))
	}
}

func storeMax(peak *atomic.Int64, value int64) {
	for old := peak.Load(); value > old && !peak.CompareAndSwap(old, value); {
		old = peak.Load()
	}
}

// ListUsages returns the usage of each class that has had an entry.
func ListUsages() []Usage {
	classes.Lock()
	list := slices.Clone(classes.list)
	classes.Unlock()
	usages := make([]Usage, len(list))
	for i, c := range list {
		usages[i] = Usage{c.Name, c.live.Load(), c.peak.Load(), c.liveBytes.Load(), c.peakBytes.Load()}
	}
	return usages
}

// PinnedBytes counts the Go memory that is pinned for the driver.
var PinnedBytes atomic.Int64
