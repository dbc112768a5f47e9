package worksize_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	. "github.com/goccl/goccl/internal/worksize"
)

var (
	gpu = Limits{ComputeUnits: 132, MaxGroupSize: 1024, PreferredMultiple: 32, MaxItemSizes: Size{1024, 1024, 64}}
	cpu = Limits{CPU: true, ComputeUnits: 16, MaxGroupSize: 4096, PreferredMultiple: 8, MaxItemSizes: Size{4096, 4096, 4096}}
)

func drawCase(t *rapid.T) (l Limits, dims int, size Size) {
	drawPositive := func(n int) int { return rapid.IntRange(1, n).Draw(t, "") }
	arbitrary := Limits{
		CPU: drawPositive(2) == 1, ComputeUnits: drawPositive(200), MaxGroupSize: drawPositive(5000), PreferredMultiple: drawPositive(64),
		MaxItemSizes: Size{drawPositive(5000), drawPositive(5000), drawPositive(64)},
	}
	l, dims, size = rapid.SampledFrom([]Limits{gpu, cpu, arbitrary}).Draw(t, "limits"), drawPositive(3), Size{1, 1, 1}
	for d := range dims {
		size[d] = drawPositive(1<<(drawPositive(30/dims))) + drawPositive(3)*drawPositive(4000) - 2
	}
	return l, dims, size
}

func requireLaunchable(t require.TestingT, l Limits, dims int, global, local Size) {
	require.LessOrEqual(t, local[0]*local[1]*local[2], l.MaxGroupSize)
	for d := range local {
		require.Positive(t, local[d])
		require.LessOrEqual(t, local[d], l.MaxItemSizes[d])
		require.Zero(t, global[d]%local[d], "%v in groups of %v", global, local)
		require.True(t, d < dims || global[d] == 1)
	}
}

func TestSuggestionsCanBeLaunched(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, dims, size := drawCase(t)
		global, local := Suggest(l, dims, size)
		requireLaunchable(t, l, dims, global, local)
		for d := range size {
			require.GreaterOrEqual(t, global[d], size[d])
			require.Less(t, global[d]-local[d], size[d], "a whole group of padding")
		}
		local, ok := SuggestExact(l, dims, size)
		require.True(t, ok)
		requireLaunchable(t, l, dims, size, local)
	})
}

func TestCPUGroupCoversContiguousMemory(t *testing.T) {
	for width := 1; width < 3000; width++ {
		size := Size{width, 700, 300}
		global, local := Suggest(cpu, 3, size)
		require.GreaterOrEqual(t, local.CountItems(), 64, size)
		require.LessOrEqual(t, local.CountItems(), 1024, size)
		require.LessOrEqual(t, global[0]-width, max(width/16, cpu.PreferredMultiple-1), "padding of %v", size)
		require.True(t, local[0] >= width || local.CountItems() == local[0], "%v in groups of %v", size, local)
	}
}

func TestRequiredSizeTakesPrecedence(t *testing.T) {
	l := gpu
	l.Required = Size{8, 3, 1}
	global, local := Suggest(l, 2, Size{100_001, 10, 1})
	assert.Equal(t, Size{100_008, 12, 1}, global)
	assert.Equal(t, l.Required, local)
	local, ok := SuggestExact(l, 2, Size{16, 9, 1})
	assert.True(t, ok)
	assert.Equal(t, l.Required, local)
	_, ok = SuggestExact(l, 2, Size{16, 10, 1})
	assert.False(t, ok)
	assert.Empty(t, Split(l, 2, Size{100_003, 9, 1}, nil))
}

func TestExtremeSizesAndMissingLimits(t *testing.T) {
	global, _ := Suggest(gpu, 3, Size{math.MaxInt, math.MaxInt, 0})
	assert.Positive(t, global[0], "overflow")
	assert.Zero(t, global[2])
	_, local := Suggest(Limits{}, 1, Size{1000, 1, 1})
	assert.Equal(t, Size{1, 1, 1}, local)
	assert.Empty(t, Split(gpu, 1, Size{math.MaxInt, 1, 1}, nil))
}

func TestPartsCoverTheRangeOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, dims, size := drawCase(t)
		parts, itemCount := Split(l, dims, size, nil), 0
		for i, p := range parts {
			requireLaunchable(t, l, dims, p.Global, p.Local)
			itemCount += p.Global.CountItems()
			for d := range size {
				require.Positive(t, p.Global[d])
				require.True(t, p.Offset[d] >= 0 && p.Offset[d]+p.Global[d] <= size[d], "%v exceeds %v", p, size)
			}
			for _, earlier := range parts[:i] {
				require.False(t, partsOverlap(p, earlier), "%v", parts)
			}
		}
		require.True(t, len(parts) == 0 || itemCount == size.CountItems(), "%v cover %v", parts, size)
	})
}

func partsOverlap(a, b Part) bool {
	for d := range a.Offset {
		if a.Offset[d] >= b.Offset[d]+b.Global[d] || b.Offset[d] >= a.Offset[d]+a.Global[d] {
			return false
		}
	}
	return true
}

func TestOnlyRangesWithoutEfficientDivisorAreSplit(t *testing.T) {
	for _, l := range []Limits{gpu, cpu} {
		for _, size := range []Size{{0, 1, 1}, {1 << 26, 1, 1}, {2048, 1021, 1}, {7, 0, 1}} {
			assert.Empty(t, Split(l, 2, size, nil), size)
		}
		for _, size := range []Size{{67_108_859, 1, 1}, {2 * 1_000_003, 1, 1}, {131 * 30_011, 1, 1}, {3, 1_000_003, 1}, {8209, 8209, 1}} {
			parts := Split(l, 2, size, nil)
			require.NotEmpty(t, parts, size)
			assert.GreaterOrEqual(t, parts[0].Local.CountItems(), 128, size)
			assert.Greater(t, parts[0].Global.CountItems(), size.CountItems()/100*95, size)
		}
	}
}

func TestSmallOrDivisibleRangeIsOneLaunch(t *testing.T) {
	for _, size := range []Size{{13, 1, 1}, {8191, 1, 1}, {1000, 1, 1}, {89, 83, 1}, {1_000_000, 1, 1}, {131 * 1009, 1, 1}} {
		assert.Empty(t, Split(cpu, 2, size, nil), size)
		parts := Split(gpu, 2, size, nil)
		require.Len(t, parts, 1, size)
		assert.Equal(t, size, parts[0].Global)
	}
}

// PoCL compiles a kernel for each local size, with and without an offset.
func TestManyLengthsShareFewShapesOnACPU(t *testing.T) {
	type shape struct {
		local  Size
		offset bool
	}
	shapes := make(map[shape]bool)
	for n := 1_000_001; n < 1_005_000; n++ {
		parts := Split(cpu, 1, Size{n, 1, 1}, nil)
		for _, p := range parts {
			shapes[shape{p.Local, p.Offset != Size{}}] = true
		}
	}
	assert.Len(t, shapes, 2)
}

func TestSplitDoesNotAllocate(t *testing.T) {
	var storage [8]Part
	assert.Zero(t, testing.AllocsPerRun(10, func() { Split(cpu, 1, Size{1_000_003, 1, 1}, storage[:0]) }))
}

func BenchmarkSplitOfAlignedRange(b *testing.B) {
	var storage [8]Part
	for b.Loop() {
		Split(gpu, 1, Size{1 << 20, 1, 1}, storage[:0])
	}
}
