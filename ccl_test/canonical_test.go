package ccl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

func TestCanonicalSumMatchesTheHost(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	q := cltest.Queue(t, ctx, ccl.Profiling())
	program := cltest.Program(t, ctx, kernels.SumSource)
	kernel, err := program.Kernel("sum")
	require.NoError(t, err)

	for _, n := range []int{0, 1, 16, cltest.Size(1009, 100_003, 10_000_019)} {
		r, err := kernel.SuggestWorksizes(q.Device(), n)
		require.NoError(t, err)
		a, b := cltest.Buffer(t, ctx, make([]uint32, n)), cltest.Buffer(t, ctx, make([]uint32, n))
		c := cltest.Buffer(t, ctx, make([]uint32, n))

		wroteA, err := a.EnqueueWrite(q, cltest.Make(n, func(i int) uint32 { return uint32(i) }))
		require.NoError(t, err)
		wroteB, err := b.EnqueueWrite(q, cltest.Make(n, func(i int) uint32 { return uint32(n - i) }))
		require.NoError(t, err)
		summed, err := program.Enqueue("sum", q, r, ccl.Events{wroteA, wroteB}, a, b, c, n/4, n)
		require.NoError(t, err)
		_, err = q.EnqueueBarrier(summed)
		require.NoError(t, err)

		assert.Equal(t, cltest.Make(n, func(int) uint32 { return uint32(n + n/4) }), cltest.Read(t, q, c))
	}
}

func TestBufferReadsBackInitialAndWrittenData(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	first := cltest.Make(512, func(i int) uint32 { return uint32(i*i + 7) })
	second := cltest.Make(512, func(i int) uint32 { return ^uint32(i) })

	b := cltest.Buffer(t, ctx, first)
	assert.Equal(t, first, cltest.Read(t, q, b))
	require.NoError(t, b.Write(q, second))
	assert.Equal(t, second, cltest.Read(t, q, b))
}
