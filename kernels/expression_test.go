package kernels_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

// mapToSlice returns the length values of expr.
func mapToSlice[T kernels.Number](t *testing.T, q *ccl.Queue, length int, expr string, inputs ...any) []T {
	t.Helper()
	dst := upload(t, q, make([]T, length))
	require.NoError(t, kernels.Map(q, dst, expr, inputs...))
	return cltest.Read(t, q, dst)
}

func TestFilterComparesUnsignedWithANegativeNumber(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	x := upload(t, q, []uint64{0, 7, math.MaxUint64})
	for threshold, expected := range map[int]int{-1: 3, 7: 1} {
		kept, err := kernels.Filter(q, upload(t, q, make([]uint64, 3)), x, "a > b", threshold)
		require.NoError(t, err)
		assert.Equal(t, expected, kept)
	}
}

func TestCustomOperatorsFollowTheSameRules(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	// The identity saturates to 127, and the product saturates at each step.
	minimum, err := kernels.Reduce(q, upload(t, q, []int8{120, 100}), kernels.Custom("min(a, b)", "INFINITY"))
	require.NoError(t, err)
	assert.Equal(t, int8(100), minimum)
	product, err := kernels.Reduce(q, upload(t, q, []uint8{20, 20, 3}), kernels.Custom("(float)a * b", "1"))
	require.NoError(t, err)
	assert.Equal(t, uint8(255), product)
}

func TestExpressionsFollowCExceptForTheDocumentedRules(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	cases := []struct {
		expr     string
		expected int64
	}{
		{"min(a, 255) * 0x1000001u", 0xFF0000FF}, // a literal leaves the type unsigned and 32 bits wide
		{"min(a, 255) * 0x2000000u", 0xFE000000},
		{"clamp(a, -5, 5)", 5},
		{"max(b, a)", 300},
		{"isnan(max(c, 1.0f)) && isnan(max(1.0f, c))", 1},
		{"clamp(c, 1, 2)", 1},
		{"(uchar)a", 300 - 256},
		{"(unsigned char)(a + 0.5f)", 255},
		{"-1 < a < 2", 1},
		{"sizeof(min(1, 2.0f) < a)", 4},
		{"({ int count = 0; max(count++, -1); count; })", 1},
		{"(int[]){4, 5}[a > 0] == 5 /* a > 0 */", 1},
		{"clamp((float2)(a, -1), 0.0f, 9.0f).x + max((int2)(a, 2), (int2)(1, 7)).y", 9 + 7},
		{"((int2)(a, 1) > 5).x", -1},
		{"min((uchar4)(1, 2, 3, 4), (uchar4)(2)).w", 2},
		{strings.Repeat("max(1, ", 24) + "a" + strings.Repeat(")", 24), 300},
	}
	var values []string
	var expected []int64
	for _, c := range cases {
		values, expected = append(values, "(long)("+c.expr+")"), append(expected, c.expected)
	}
	// One program evaluates all cases.
	assert.Equal(t, expected, mapToSlice[int64](t, q, len(cases), "(long[]){"+strings.Join(values, ", ")+"}[i]", uint32(300), int32(-1), float32(math.NaN())))
}
