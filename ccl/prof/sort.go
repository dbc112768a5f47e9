package prof

import (
	"cmp"
	"slices"
	"time"
)

// A sortEntry is a non-negative time with the index of its record or name. It is much
// smaller than a Record and has no pointers, so it is faster to sort.
type sortEntry struct {
	key   time.Duration
	index int
}

// sortByStart returns a copy of the records with valid timestamps, stably sorted by Start.
func sortByStart(records []Record) []Record {
	// A large allocation starts a garbage collection. Made first, it lets that collection
	// end before the copy below, which write barriers would slow down.
	sorted := make([]Record, len(records))
	starts := make([]sortEntry, 0, len(records))
	for i := range records {
		if r := &records[i]; isValidInterval(r.Start, r.End) {
			starts = append(starts, sortEntry{r.Start, i})
		}
	}
	sortEntries(starts)
	for i, start := range starts {
		sorted[i] = records[start.index]
	}
	return sorted[:len(starts)]
}

// sortEntries stably sorts entries by key. It is a radix sort, which for these keys is
// several times faster than a comparison sort.
func sortEntries(entries []sortEntry) {
	const digitBits = 11
	const digitMask = 1<<digitBits - 1

	if slices.IsSortedFunc(entries, func(a, b sortEntry) int { return cmp.Compare(a.key, b.key) }) {
		return
	}
	var differingBits time.Duration
	for _, e := range entries {
		differingBits |= e.key ^ entries[0].key
	}
	src, dst := entries, make([]sortEntry, len(entries))
	for shift := 0; differingBits>>shift != 0; shift += digitBits {
		var offsets [1 << digitBits]int
		for _, e := range src {
			offsets[e.key>>shift&digitMask]++
		}
		offset := 0
		for digit, count := range offsets {
			offsets[digit], offset = offset, offset+count
		}
		for _, e := range src {
			digit := e.key >> shift & digitMask
			dst[offsets[digit]] = e
			offsets[digit]++
		}
		src, dst = dst, src
	}
	copy(entries, src)
}
