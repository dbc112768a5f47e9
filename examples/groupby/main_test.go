package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/cltest"
)

func TestMain(m *testing.M) { cltest.Main(m, main) }

func TestTopCustomersAreThoseOfAMap(t *testing.T) {
	for _, rowCount := range []int{2, cltest.Size(300, 100_000, 1_000_000)} {
		table, totals := generateOrders(rowCount), map[uint64]uint64{}
		for i, customer := range table.customers {
			totals[customer] += uint64(table.prices[i]) * uint64(table.quantities[i])
		}
		ranking := slices.SortedFunc(maps.Keys(totals), func(a, b uint64) int {
			return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b))
		})
		expected := fmt.Sprintf("%d orders from %d customers\n", rowCount, len(totals))
		for _, customer := range ranking[:min(7, len(ranking))] {
			expected += fmt.Sprintf("customer %d: %d cents\n", customer, totals[customer])
		}

		stdout, stderr, status := cltest.Run(t, cltest.Command(t, fmt.Sprint("-rows=", rowCount), "-top=7"))
		require.Zero(t, status, stderr)
		assert.Equal(t, expected+"Every wrapper was freed.\n", stdout)
	}
}

func TestBadArgumentsAreRejected(t *testing.T) {
	for expected, argument := range map[string]string{"-rows 0 is not": "-rows=0", "-top -1 is not": "-top=-1", "unexpected argument": "5"} {
		_, stderr, status := cltest.Run(t, cltest.Command(t, argument))
		assert.Equal(t, 1, status)
		assert.Contains(t, stderr, expected)
	}
}
