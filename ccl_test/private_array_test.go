package ccl_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

// privateArraySource indexes its array at run time, so that the compiler cannot eliminate it.
const privateArraySource = `kernel void pick(global int *out, int count, int filled) {
	int i = get_global_id(0), values[LENGTH];
	if (i >= count) return;
	for (int j = 0; j < filled; j++) values[j] = i + j;
	out[i] = values[i % filled];
}`

// checkPrivateArray launches count work-items that each have an array of arrayLength ints.
func checkPrivateArray(t *testing.T, arrayLength, count int, useSuggestion bool) {
	t.Helper()
	const filled = 3
	ctx, q := cltest.Setup(t)
	kernel, err := cltest.Program(t, ctx, privateArraySource, fmt.Sprint("-DLENGTH=", arrayLength)).Kernel("pick")
	require.NoError(t, err)
	ndRange := ccl.Range(count)
	if useSuggestion {
		ndRange, err = kernel.SuggestWorksizes(q.Device(), count)
		require.NoError(t, err)
	}
	out := cltest.Buffer(t, ctx, make([]int32, count))
	require.NoError(t, kernel.Launch(q, ndRange, out, count, filled))
	assert.Equal(t, cltest.Make(count, func(i int) int32 { return int32(i + i%filled) }), cltest.Read(t, q, out))
}

// On PoCL, a work-group of each case needs more than the usual 8 MiB of stack.
func TestLargePrivateArraysRun(t *testing.T) {
	t.Parallel()
	t.Run("range", func(t *testing.T) { checkPrivateArray(t, 1024, 65536, false) })
	t.Run("prime range", func(t *testing.T) { checkPrivateArray(t, 4096, 65537, false) })
	t.Run("suggestion", func(t *testing.T) { checkPrivateArray(t, 4096, 65537, true) })
}
