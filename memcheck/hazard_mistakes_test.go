package memcheck_test

// Each test here has one deliberate bug. docs/memcheck.md shows the reports, line
// numbers included, so add new tests at the end.

import (
	"testing"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

func TestRaceBetweenQueues(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	uploads, q, weights := must(ccl.NewQueue(ctx)), must(ccl.NewQueue(ctx)), loadWeights(ctx)
	defer uploads.Destroy()
	defer q.Destroy()
	defer weights.Destroy()
	must(weights.Slice(512, 1024).EnqueueWrite(uploads, make([]float32, 512)))
	must(weights.ReadAll(q))
}

func TestSliceModifiedDuringWrite(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	q, weights, data := must(ccl.NewQueue(ctx)), loadWeights(ctx), make([]float32, 1024)
	defer q.Destroy()
	defer weights.Destroy()
	must(weights.EnqueueWrite(q, data))
	data[7] = 1
	check(q.Finish())
}

func TestWriteToMappedBuffer(t *testing.T) {
	ctx := memcheck.Context(newDocumentedRecorder(t))
	q, weights := must(ccl.NewQueue(ctx)), loadWeights(ctx)
	defer q.Destroy()
	defer weights.Destroy()
	mapping := must(weights.Map(q, ccl.MapRead))
	check(weights.Fill(q, 0))
	check(mapping.Unmap())
}
