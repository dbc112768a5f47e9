package memcheck_test

import (
	"testing"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

// The reports of these tests are in docs/memcheck.md, with their line numbers.

func setUpScale(t *testing.T) (*ccl.Queue, *ccl.Program, func(name string, length int, flags ...ccl.MemFlag) *ccl.Buffer[float32]) {
	cltest.RequireInstrumentation(t, memcheck.Context(t))
	ctx, scope := memcheck.Context(newDocumentedRecorder(t)), ccl.NewScope()
	t.Cleanup(scope.Destroy)
	return scope.Add(ccl.NewQueue(ctx)), buildFile(ctx, scope, "testdata/scale.cl"), func(name string, length int, flags ...ccl.MemFlag) *ccl.Buffer[float32] {
		b := scope.Add(ccl.NewBuffer[float32](ctx, length, flags...))
		b.SetName(name)
		return b
	}
}

func TestReadOutOfBounds(t *testing.T) {
	q, p, newBuffer := setUpScale(t)
	check(p.Launch("scale", q, ccl.Range(1024), newBuffer("samples", 1024), newBuffer("gains", 10)))
}

func TestNullArgumentAndReadOnlyBuffer(t *testing.T) {
	q, p, newBuffer := setUpScale(t)
	check(p.Launch("scale", q, ccl.Range(1), newBuffer("samples", 1, ccl.ReadOnly), nil))
}

func TestMissingBarrier(t *testing.T) {
	q, p, newBuffer := setUpScale(t)
	check(p.Launch("reverse", q, ccl.Range(64).Local(64), newBuffer("samples", 64)))
}
