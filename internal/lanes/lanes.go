// Package lanes assigns overlapping intervals to the rows of a timeline.
package lanes

import "time"

// A Lane assigns each interval to the first free row, in O(log rows). The zero value is an empty
// lane.
type Lane struct {
	// freeTimes is a binary tree with its root at index 1. The leaves, in the second half, hold the
	// time at which each row becomes free; a parent holds its children's minimum.
	freeTimes []time.Duration
	rowCount  int
}

// RowCount returns the number of rows in use.
func (l *Lane) RowCount() int { return l.rowCount }

// AssignRow returns the row for the interval from start to end. Calls must be in order of start, which
// must not be negative.
func (l *Lane) AssignRow(start, end time.Duration) int {
	if l.rowCount == len(l.freeTimes)/2 {
		l.grow()
	}
	leafCount := len(l.freeTimes) / 2
	node := 1
	for node < leafCount {
		node *= 2
		if l.freeTimes[node] > start {
			node++
		}
	}
	row := node - leafCount
	l.rowCount = max(l.rowCount, row+1)
	l.freeTimes[node] = end
	for node /= 2; node > 0; node /= 2 {
		l.updateNode(node)
	}
	return row
}

func (l *Lane) grow() {
	old := l.freeTimes[len(l.freeTimes)/2:]
	leafCount := max(1, 2*len(old))
	l.freeTimes = make([]time.Duration, 2*leafCount)
	copy(l.freeTimes[leafCount:], old)
	for node := leafCount - 1; node > 0; node-- {
		l.updateNode(node)
	}
}

func (l *Lane) updateNode(node int) {
	l.freeTimes[node] = min(l.freeTimes[2*node], l.freeTimes[2*node+1])
}
