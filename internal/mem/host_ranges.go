package mem

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
)

// hostRanges lists, by address, the driver's memory that users see as slices. It spans
// all contexts, since a transfer gets only a slice and may be of any context.
var hostRanges struct {
	mu   sync.Mutex // for writers, which replace the list
	list atomic.Pointer[[]hostRange]
}

type hostRange struct {
	start, end uintptr
	owner      *registry.Entry
}

func updateHostRanges(update func([]hostRange) []hostRange) {
	hostRanges.mu.Lock()
	defer hostRanges.mu.Unlock()
	var list []hostRange
	if old := hostRanges.list.Load(); old != nil {
		list = slices.Clone(*old)
	}
	list = update(list)
	hostRanges.list.Store(&list)
}

// RegisterHostRange records that memory is valid until owner is released.
func RegisterHostRange(memory []byte, owner *registry.Entry) {
	start := memview.Address(memory)
	updateHostRanges(func(list []hostRange) []hostRange {
		return slices.Insert(list, searchHostRange(list, start), hostRange{start, start + uintptr(len(memory)), owner})
	})
}

// UnregisterHostRange undoes [RegisterHostRange].
func UnregisterHostRange(owner *registry.Entry) {
	updateHostRanges(func(list []hostRange) []hostRange {
		return slices.DeleteFunc(list, func(r hostRange) bool { return r.owner == owner })
	})
}

// searchHostRange returns the index of the first range that ends after address.
func searchHostRange(list []hostRange, address uintptr) int {
	return sort.Search(len(list), func(i int) bool { return list[i].end > address })
}

// FindHostOwner returns the owner of the registered range that host is a part of, or nil.
func FindHostOwner(host []byte) *registry.Entry {
	list := hostRanges.list.Load()
	if len(host) == 0 || list == nil {
		return nil
	}
	address := memview.Address(host)
	if i := searchHostRange(*list, address); i < len(*list) && (*list)[i].start <= address {
		return (*list)[i].owner
	}
	return nil
}
