package worksize_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	. "github.com/goccl/goccl/internal/worksize"
)

func TestCandidatesCanBeLaunched(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, dims, size := drawCase(t)
		_, suggested := Suggest(l, dims, size)
		rounded := ListCandidates(l, dims, size, false)
		require.Equal(t, suggested, rounded[0])
		for _, local := range rounded {
			requireLaunchable(t, l, dims, RoundUp(size, local), local)
		}
		for _, local := range ListCandidates(l, dims, size, true) {
			requireLaunchable(t, l, dims, size, local)
		}
	})
}

func TestCandidatesRangeFromRowsToTiles(t *testing.T) {
	assert.Subset(t, ListCandidates(gpu, 1, Size{1 << 20, 1, 1}, false), []Size{{32, 1, 1}, {128, 1, 1}, {1024, 1, 1}})
	assert.Subset(t, ListCandidates(gpu, 2, Size{999, 999, 1}, false), []Size{{256, 1, 1}, {32, 4, 1}, {8, 32, 1}})
	assert.Subset(t, ListCandidates(gpu, 3, Size{99, 99, 99}, false), []Size{{64, 4, 1}, {8, 8, 8}})
	assert.Contains(t, ListCandidates(gpu, 1, Size{1_000_000, 1, 1}, true), Size{250, 1, 1})

	l := gpu
	l.Required = Size{8, 3, 1}
	assert.Equal(t, []Size{l.Required}, ListCandidates(l, 2, Size{100, 100, 1}, false))
	assert.Empty(t, ListCandidates(l, 2, Size{100, 100, 1}, true))
}

var errLaunch = errors.New("launch failed")

// selectFastest times candidates whose launches take the given microseconds, on a clock that adds a
// compilation to each one's first launch, a wait to every round and a stall to one in eleven.
// A candidate with no time fails.
func selectFastest(microseconds ...int) (selected int, err error) {
	var candidates []Size
	for i := range microseconds {
		candidates = append(candidates, Size{i})
	}
	compiled, callCount := map[Size]bool{}, 0
	local, err := SelectFastest(candidates, func(local Size, n int) (time.Duration, error) {
		if microseconds[local[0]] == 0 {
			return 0, errLaunch
		}
		elapsed := time.Duration(10+n*microseconds[local[0]]) * time.Microsecond
		if callCount++; callCount%11 == 0 {
			elapsed += elapsed / 5
		}
		if !compiled[local] {
			compiled[local] = true
			elapsed += time.Second
		}
		return elapsed, nil
	})
	return local[0], err
}

func TestFastestCandidateIsSelected(t *testing.T) {
	for name, c := range map[string]struct {
		microseconds []int
		expected     int
	}{
		"single candidate":        {[]int{7}, 0},
		"long launches":           {[]int{900, 2000, 950, 800, 3000, 1000, 990, 5000, 850}, 3},
		"short launches":          {[]int{6, 9, 5, 8}, 2},
		"first within the margin": {[]int{1000, 990, 1100}, 0},
		"failing candidates":      {[]int{0, 30, 0, 20}, 3},
	} {
		selected, err := selectFastest(c.microseconds...)
		require.NoError(t, err, name)
		assert.Equal(t, c.expected, selected, name)
	}
}

func TestTuningReportsFailures(t *testing.T) {
	_, err := selectFastest(0, 0)
	assert.ErrorIs(t, err, errLaunch, "no candidate runs")

	callCount := 0
	_, err = SelectFastest([]Size{{1}, {2}}, func(Size, int) (time.Duration, error) {
		if callCount++; callCount > 3 {
			return 0, errLaunch
		}
		return time.Millisecond, nil
	})
	assert.ErrorIs(t, err, errLaunch, "a candidate that ran fails later")
}
