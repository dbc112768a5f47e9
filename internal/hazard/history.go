package hazard

import "slices"

// These bound a history, and so the time and memory that an unbounded loop requires.
const (
	maxAccessCount = 1024
	// maxFootprintCount is for the launches of one call site.
	maxFootprintCount = 32
	// internedBitmapCount is how many recent bitmaps a new one may share its memory with.
	internedBitmapCount = 8
)

// A history has the accesses to one allocation that a later command may conflict with.
type history struct {
	accesses []*access // oldest first
	bitmaps  []*bitmapSet
}

// add compares a, whose command has just started, with the accesses that it does not follow.
func (h *history) add(a *access) {
	op, c := a.op, a.op.checker
	// A command that has yet to start may have been submitted before the observation.
	isObsolete := func(old *access) bool { return c.unstartedCount == 0 && old.op.precedes(c.observed) }
	h.accesses = slices.DeleteFunc(h.accesses, func(old *access) bool {
		if old.end <= a.start || a.end <= old.start { // disjoint: the common case in a long history
			return false
		}
		isOrdered := old.op.precedes(op.clock)
		if !isOrdered && old.op != op {
			compareAccesses(old, a)
		}
		return isOrdered && a.supersedes(old) || isObsolete(old)
	})
	for len(h.accesses) > 0 && isObsolete(h.accesses[0]) {
		h.remove(0)
	}
	if index := h.findEviction(a); index >= 0 {
		h.remove(index)
	}
	h.accesses = append(h.accesses, a)
}

// remove takes time in proportion to index.
func (h *history) remove(index int) {
	copy(h.accesses[1:], h.accesses[:index])
	h.accesses[0], h.accesses = nil, h.accesses[1:]
}

// findEviction returns the index of the access to evict for a, or -1.
func (h *history) findEviction(a *access) int {
	if a.hasFootprint {
		count := 0
		for index, old := range slices.Backward(h.accesses) {
			if old.op.callSite == a.op.callSite {
				if count++; count == maxFootprintCount {
					return index
				}
			}
		}
	}
	if len(h.accesses) < maxAccessCount {
		return -1
	}
	return slices.IndexFunc(h.accesses, func(old *access) bool { return !old.op.isMapping || old.op.unmap != nil })
}

// internBitmap returns a recent bitmap that equals set, or else set. The launches of a
// loop mostly access the same bytes.
func (h *history) internBitmap(set *bitmapSet) *bitmapSet {
	if index := slices.IndexFunc(h.bitmaps, set.equals); index >= 0 {
		return h.bitmaps[index]
	}
	if len(h.bitmaps) == internedBitmapCount {
		h.bitmaps = slices.Delete(h.bitmaps, 0, 1)
	}
	h.bitmaps = append(h.bitmaps, set)
	return set
}
