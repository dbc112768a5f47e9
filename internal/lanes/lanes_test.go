package lanes

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestIntervalIsAssignedTheFirstFreeRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			lane  Lane
			ends  []time.Duration
			start time.Duration
		)
		for range rapid.IntRange(1, 200).Draw(t, "intervals") {
			start += time.Duration(rapid.IntRange(0, 3).Draw(t, "gap"))
			end := start + time.Duration(rapid.IntRange(0, 60).Draw(t, "length"))
			expected := slices.IndexFunc(ends, func(e time.Duration) bool { return e <= start })
			if expected < 0 {
				expected, ends = len(ends), append(ends, 0)
			}
			ends[expected] = end
			require.Equal(t, expected, lane.AssignRow(start, end))
		}
		require.Equal(t, len(ends), lane.RowCount())
	})
}
