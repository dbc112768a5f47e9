package prof

import (
	"math"
	"math/bits"
	"slices"
	"time"
)

// computeOverlaps runs a sweep line over the endpoints of intervals, which are sorted by
// start. An endpoint costs one update for each active name, however many commands it has.
func computeOverlaps(intervals []interval, names []string) []Overlap {
	ends := make([]sortEntry, 0, len(intervals))
	for _, in := range intervals {
		if in.end > in.start {
			ends = append(ends, sortEntry{in.end, in.nameIndex})
		}
	}
	sortEntries(ends)

	s := sweepLine{states: make([]nameState, len(names)), sparse: map[[2]int]time.Duration{}}
	for _, end := range ends {
		for ; len(intervals) > 0 && intervals[0].start < end.key; intervals = intervals[1:] {
			if in := intervals[0]; in.end > in.start {
				s.updateCount(in.nameIndex, in.start, +1)
			}
		}
		s.updateCount(end.index, end.key, -1)
	}

	for a := range s.dense {
		for b, duration := range s.dense[a] {
			if duration > 0 {
				s.sparse[[2]int{a, b}] = duration
			}
		}
	}
	overlaps := make([]Overlap, 0, len(s.sparse))
	for pair, duration := range s.sparse {
		a, b := names[pair[0]], names[pair[1]]
		overlaps = append(overlaps, Overlap{A: min(a, b), B: max(a, b), Duration: duration})
	}
	return overlaps
}

type sweepLine struct {
	states      []nameState
	activeNames []int // the indexes of the states with runningCount > 0

	// The overlap of each pair of name indexes, lower index first. An array is faster than
	// a map, but its size is quadratic, so it holds only the first denseNameCount names.
	dense  [denseNameCount][denseNameCount]time.Duration
	sparse map[[2]int]time.Duration
}

const denseNameCount = 64

type nameState struct {
	runningCount int64         // of the commands with this name
	changeTime   time.Duration // of the last change to runningCount
}

// addOverlap requires a <= b.
func (s *sweepLine) addOverlap(a, b int, duration time.Duration) {
	if b < denseNameCount {
		s.dense[a][b] = addSaturating(s.dense[a][b], duration)
	} else {
		s.sparse[[2]int{a, b}] = addSaturating(s.sparse[[2]int{a, b}], duration)
	}
}

// updateCount adds delta to the runningCount of a name. It first accumulates the overlaps of
// that name, whose pair counts have been constant since either name's changeTime.
func (s *sweepLine) updateCount(nameIndex int, now time.Duration, delta int64) {
	state := &s.states[nameIndex]
	if state.runningCount == 0 {
		s.activeNames = append(s.activeNames, nameIndex)
	}
	for _, otherIndex := range s.activeNames {
		other := s.states[otherIndex]
		pairCount := state.runningCount * other.runningCount
		if otherIndex == nameIndex {
			pairCount = state.runningCount * (state.runningCount - 1) / 2
		}
		if elapsed := now - max(state.changeTime, other.changeTime); elapsed > 0 && pairCount > 0 {
			s.addOverlap(min(nameIndex, otherIndex), max(nameIndex, otherIndex), multiplySaturating(elapsed, pairCount))
		}
	}
	state.runningCount += delta
	state.changeTime = now
	if state.runningCount == 0 {
		i := slices.Index(s.activeNames, nameIndex)
		s.activeNames = slices.Delete(s.activeNames, i, i+1)
	}
}

// multiplySaturating returns min(duration*factor, math.MaxInt64) for non-negative operands.
func multiplySaturating(duration time.Duration, factor int64) time.Duration {
	high, low := bits.Mul64(uint64(duration), uint64(factor))
	if high != 0 || low > math.MaxInt64 {
		return math.MaxInt64
	}
	return time.Duration(low)
}
