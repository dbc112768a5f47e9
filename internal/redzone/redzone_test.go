package redzone

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/goccl/goccl/internal/memview"
)

func TestLayoutIsAlignedAndWithinTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		align := 1 << rapid.IntRange(0, 12).Draw(t, "alignment's exponent")
		size := rapid.IntRange(0, 1<<21).Draw(t, "size")
		headroom := rapid.IntRange(0, 1<<20).Draw(t, "headroom")
		l := NewLayout(size, align, size+headroom)
		require.Zero(t, l.Start%align)
		require.LessOrEqual(t, l.Total, size+headroom)
		require.GreaterOrEqual(t, l.Total-l.Start-size, l.Start, "the second zone is no shorter than the first")
		if headroom >= 1<<15 {
			require.GreaterOrEqual(t, l.Start, 8<<10)
		}
	})
}

func TestLargestBufferHasNoZones(t *testing.T) {
	l := NewLayout(1<<30, 128, 1<<30)
	assert.Empty(t, l.Zones())
	assert.Equal(t, 1<<30, l.Total)
}

func TestPatternReadsAsPoison(t *testing.T) {
	poison, previous := bytes.Repeat([]byte{Poison}, 8), make([]uint32, PatternSize/4)
	for range 100 {
		pattern := NewLayout(4, 128, math.MaxInt32).Pattern()
		for _, x := range memview.Slice[float32](pattern) {
			require.InEpsilon(t, memview.Slice[float32](poison)[0], x, 1e-5)
		}
		for _, x := range memview.Slice[float64](pattern) {
			require.InEpsilon(t, memview.Slice[float64](poison)[0], x, 1e-4)
		}
		for i, word := range memview.Slice[uint32](pattern) {
			require.NotContains(t, []uint32{previous[i], memview.Slice[uint32](poison)[0]}, word, "a copy must change the zone")
			previous[i] = word
		}
	}
}

func TestCorruptionIsDescribedInElements(t *testing.T) {
	l := NewLayout(30, 128, math.MaxInt32) // five elements of six bytes
	for _, c := range []struct {
		changed  []int
		expected string
	}{
		{[]int{-1}, "index -1 (byte offset -6), with length 5"},
		{[]int{-7, -6}, "indexes -2 to -1 (byte offset -12), with length 5"},
		{[]int{30, 35}, "index 5 (byte offset 30), with length 5"},
		{[]int{-8192}, "index -1366 and possibly beyond (byte offset -8196), with length 5"},
	} {
		block := bytes.Repeat(l.Pattern(), l.Total/PatternSize)
		for _, offset := range c.changed {
			block[l.Start+offset]++
		}
		var actual []string
		for _, z := range l.Zones() {
			if d, isCorrupted := l.FindCorruption(z, block[z.Start:z.End]); isCorrupted {
				actual = append(actual, d.Describe(6))
			}
		}
		assert.Equal(t, []string{c.expected}, actual)
	}
}
