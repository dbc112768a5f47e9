package hazard

import "slices"

// maxChainCount bounds the length of a clock. With more mutually unordered commands than
// that, a new one counts as following the oldest.
const maxChainCount = 256

// A position locates a command in a chain: a sequence of commands that are all ordered.
// index counts the context's started commands from 1.
type position struct {
	chain int
	index uint64
}

// A clock is a set of commands: in each chain, those up to an index. It is immutable.
type clock []uint64

func (c clock) contains(p position) bool {
	return p.index != 0 && p.chain < len(c) && c[p.chain] >= p.index
}

func (c clock) containsAll(other clock) bool {
	for chain, index := range other {
		if index != 0 && !c.contains(position{chain, index}) {
			return false
		}
	}
	return true
}

// join returns the union.
func (c clock) join(other clock) clock {
	switch {
	case c.containsAll(other):
		return c
	case other.containsAll(c):
		return other
	}
	union := c.clone(len(other))
	for chain, index := range other {
		union[chain] = max(union[chain], index)
	}
	return union
}

func (c clock) clone(minLength int) clock {
	result := make(clock, max(len(c), minLength))
	copy(result, c)
	return result
}

// chainSet assigns positions. Chains are not tied to queues, so neither out-of-order
// queues nor short-lived ones make clocks grow.
type chainSet struct {
	tails     []uint64 // the last index of each chain
	lastIndex uint64
}

// add returns the position of a command that follows predecessors, and their union with it.
func (s *chainSet) add(predecessors clock) (position, clock) {
	chain := 0
	for chain < len(s.tails) && !predecessors.contains(position{chain, s.tails[chain]}) {
		chain++
	}
	if chain == maxChainCount {
		chain = slices.Index(s.tails, slices.Min(s.tails))
	} else if chain == len(s.tails) {
		s.tails = append(s.tails, 0)
	}
	s.lastIndex++
	result := predecessors.clone(chain + 1)
	s.tails[chain], result[chain] = s.lastIndex, s.lastIndex
	return position{chain, s.lastIndex}, result
}

// getAll returns the clock of all commands.
func (s *chainSet) getAll() clock { return slices.Clone(s.tails) }
