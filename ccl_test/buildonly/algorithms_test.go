//go:build buildonly

// Package buildonly_test gives the programs of package kernels to a driver that compiles
// and validates but executes nothing. On other drivers, that package's own tests cover them.
package buildonly_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
	"github.com/goccl/goccl/memcheck"
)

func TestMain(m *testing.M) { memcheck.VerifyTestMain(m) }

func getError[T any](_ T, err error) error { return err }

func TestDriverAcceptsTheProgramsAndLaunchesOfEachAlgorithm(t *testing.T) {
	const length = 1 << 16
	ctx, q := cltest.Setup(t)
	dst, src := cltest.Buffer(t, ctx, make([]float32, length)), cltest.Buffer(t, ctx, make([]float32, length))
	indexes := cltest.Buffer(t, ctx, make([]uint32, length))
	half := src.Slice(0, length/2)

	assert.NoError(t, kernels.Map(q, dst, "max(a, b) + i", src, 1.5))
	assert.NoError(t, getError(kernels.Reduce(q, src, kernels.Add)))
	assert.NoError(t, kernels.ReduceRows(q, dst.Slice(0, 256), src, kernels.Add))
	assert.NoError(t, kernels.ReduceColumns(q, dst.Slice(0, 256), src, kernels.Add))
	assert.NoError(t, kernels.InclusiveScan(q, dst, src, kernels.Add))
	assert.NoError(t, kernels.InclusiveScanByKey(q, dst, indexes, src, kernels.Add))
	assert.NoError(t, getError(kernels.Filter(q, dst, src, "a > 0")))
	assert.NoError(t, kernels.SortByKey(q, dst, indexes))
	assert.NoError(t, kernels.SortFunc(q, dst, "a < b"))
	assert.NoError(t, kernels.Merge(q, dst, half, half))
	assert.NoError(t, kernels.TopK(q, dst.Slice(0, 10), indexes.Slice(0, 10), src))
	assert.NoError(t, kernels.LowerBound(q, indexes, src, dst))
	assert.NoError(t, kernels.Histogram(q, indexes.Slice(0, 256), src, 0, 1))
	assert.NoError(t, kernels.FillNormal(q, dst, &kernels.Philox{}))
	assert.NoError(t, q.Finish())
}
