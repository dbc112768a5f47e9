package memcheck

import (
	"cmp"
	"runtime/pprof"
	"slices"
	"sync"

	"github.com/goccl/goccl/internal/registry"
)

// Usage is the number of live wrappers of one kind and their size in bytes, each with its peak
// since the process started.
type Usage struct {
	Kind             string // "buffer", "event", "queue"…
	Count, PeakCount int64
	Bytes, PeakBytes int64
}

// Live returns the usage of each kind of wrapper that the process has created, sorted by Kind. It
// includes the library's internal objects. It only reads counters and does not block, so a metrics
// handler may call it.
func Live() []Usage {
	var list []Usage
	for _, u := range registry.ListUsages() {
		list = append(list, Usage{u.Kind, u.Live, u.Peak, u.Bytes, u.PeakBytes})
	}
	slices.SortFunc(list, func(a, b Usage) int { return cmp.Compare(a.Kind, b.Kind) })
	return list
}

// PinnedBytes returns the bytes of Go memory that are pinned for the driver: the slices of
// incomplete commands, and the storage of ccl.NewBufferUsing. It does not block.
func PinnedBytes() int64 { return registry.PinnedBytes.Load() }

// Profile returns the pprof profile "goccl", which counts live wrappers by creation stack. Package
// net/http/pprof serves it at /debug/pprof/goccl. It does not wait for a device.
//
// The first call starts profiling, so call it early: existing wrappers are attributed to the stack
// of that call.
func Profile() *pprof.Profile { return profile() }

var profile = sync.OnceValue(func() *pprof.Profile {
	p := pprof.NewProfile("goccl")
	registry.StartProfile(p)
	return p
})
