package memcheck_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

//cclvet:ignore tests a leak
func TestSVMBufferHasLeakCheckPoisonAndRedZones(t *testing.T) {
	t.Parallel()
	var created string
	report := getRedZoneReport(t, func(ctx *ccl.Context, q *ccl.Queue, p *ccl.Program) {
		cltest.RequireSVM(t, ctx, ccl.CoarseGrain)
		created = locateNextLine()
		leaked := must(ccl.NewSVMBuffer[uint32](ctx, 2, ccl.CoarseGrain))
		leaked.SetName("nodes")
		assert.Equal(t, []uint32{0x7B7B7B7B, 0x7B7B7B7B}, must(leaked.ReadAll(q)))

		x := must(ccl.NewSVMBuffer[float32](ctx, 100, ccl.CoarseGrain))
		defer x.Destroy()
		check(p.Launch("store", q, ccl.Range(1), x, 100))
	})
	assert.Contains(t, report, `SVM buffer "nodes"`)
	assert.Contains(t, report, created)
	assert.Contains(t, report, "index 100 (byte offset 400), with length 100")
}
