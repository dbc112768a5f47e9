package mem

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestClassesOfKnownSizes(t *testing.T) {
	for bytes, class := range map[int]int{0: 512, 512: 512, 513: 576, 4000: 4096, 4097: 4608, 64 << 20: 64 << 20, 64<<20 + 1: 72 << 20} {
		assert.Equal(t, class, roundToSizeClass(bytes, math.MaxInt), bytes)
	}
	assert.Equal(t, 5000, roundToSizeClass(4700, 5000))
	assert.Equal(t, math.MaxInt, roundToSizeClass(math.MaxInt-1, math.MaxInt))
}

func TestSizeClassAddsAtMostAnEighth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bytes := rapid.IntRange(minSizeClass, math.MaxInt).Draw(t, "bytes")
		maxSize := rapid.IntRange(bytes, math.MaxInt).Draw(t, "maxSize")
		class := roundToSizeClass(bytes, maxSize)
		require.GreaterOrEqual(t, class, bytes)
		require.LessOrEqual(t, class, maxSize)
		require.LessOrEqual(t, class-bytes, bytes/8)
		require.Equal(t, class, roundToSizeClass(class, maxSize))
	})
}

func TestFreeListReturnsNewestAndEvictsOldest(t *testing.T) {
	var s freeList[string]
	for _, item := range []string{"a", "bb", "c", "dd", "e", "f"} {
		s.Put(len(item), item)
	}
	item, ok := s.Take(1, func(item string) bool { return item != "f" })
	assert.True(t, ok)
	assert.Equal(t, "e", item)
	_, ok = s.Take(3, func(string) bool { return true })
	assert.False(t, ok)

	assert.Equal(t, 7, s.Bytes())
	assert.Empty(t, s.Shrink(7))
	assert.Equal(t, []string{"a", "bb", "c"}, s.Shrink(3))
	assert.Equal(t, []string{"dd", "f"}, s.Shrink(0))
	assert.Zero(t, s.Bytes())
}
