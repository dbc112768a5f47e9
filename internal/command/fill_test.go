package command

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPlanFillRespectsThePatternCountLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		period := rapid.SliceOfN(rapid.ByteMin(1), 1, 4).Draw(t, "period")
		value := bytes.Repeat(period, rapid.SampledFrom([]int{1, 2, 3, 32, 75}).Draw(t, "periods"))
		limit := maxPatternCount * LargestPatternSize(len(value), MaxPatternSize)
		start := (limit/len(value) + rapid.IntRange(-20, 3).Draw(t, "start")) * len(value)
		expected := bytes.Repeat(value, rapid.IntRange(0, 40).Draw(t, "count"))

		actual := make([]byte, len(expected))
		for i, s := range PlanFill(start, len(expected), value) {
			offset := s.Offset - start
			switch n := len(s.Pattern); {
			case n > 0:
				require.Zero(t, s.Offset%n+s.Size%n, "misaligned")
				require.LessOrEqual(t, (s.Offset+s.Size)/n, maxPatternCount)
				copy(actual[offset:offset+s.Size], bytes.Repeat(s.Pattern, s.Size/n))
			case i == 0:
				copy(actual[offset:offset+s.Size], value)
			default:
				require.LessOrEqual(t, s.Size, offset, "the copy overlaps its source")
				copy(actual[offset:offset+s.Size], actual)
			}
		}
		require.Equal(t, expected, actual)
	})
}
