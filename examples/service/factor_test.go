package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

func TestSmallNumbersAddNoLaunchesForALargeOne(t *testing.T) {
	ctx, q := cltest.Setup(t, ccl.Profiling())
	pool, err := ccl.NewPool(q)
	require.NoError(t, err)
	defer pool.Destroy()
	k, err := NewKernels(ctx)
	require.NoError(t, err)
	defer k.Destroy()

	// The small numbers include primes and composites. The large one alone requires at most two launches.
	numbers := append(cltest.Make(1000, func(i int) uint64 { return uint64(2 + i) }), 100_003*100_003)
	factors, err := factorer{k, pool}.findSmallestFactors(t.Context(), numbers)
	require.NoError(t, err)
	assert.Equal(t, cltest.Make(len(numbers), func(i int) uint64 { return findFactorOnHost(numbers[i]) }), factors)

	history, _, err := q.History()
	require.NoError(t, err)
	launchCount := len(slices.DeleteFunc(history, func(c ccl.Timing) bool { return c.Name != "try_divisors" }))
	assert.Contains(t, []int{1, 2, 3}, launchCount)
}
