package cases

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/cclvet/testdata/helpers"
	"github.com/goccl/goccl/memcheck"
)

func registerCleanups(t *testing.T) {
	ctx := memcheck.Context(t)
	x, y := allocate(ctx), allocate(ctx)
	t.Cleanup(x.Destroy)
	t.Cleanup(func() { y.Destroy() })
	x.SetName("alive until the cleanup")
}

func destroyBesideCleanup(t *testing.T) {
	ctx := memcheck.Context(t)
	defer ctx.Destroy() // want `ctx .* is borrowed`
	x := allocate(ctx)
	t.Cleanup(x.Destroy)
	defer x.Destroy()                   // want `extra Destroy: x`
	helpers.OpenQueue(t, ctx).Destroy() // want `result of OpenQueue .* is borrowed`
}

func leakInTest(t *testing.T) {
	q, err := ccl.NewQueue(memcheck.Context(t)) // want `q .* not destroyed`
	require.NoError(t, err)
	assert.NotNil(t, q)
	t.Run("finish", func(t *testing.T) { assert.NoError(t, q.Finish()) })
}

func endTestWithoutDestroy(t testing.TB, ctx *ccl.Context) {
	x := allocate(ctx)
	switch {
	case decide():
		t.Fatal("failed")
	case decide():
		t.Skip("unsupported")
	case decide():
		helpers.Abort(t, nil)
	default:
		x.Destroy()
	}
}

func expectConstructorFailure(t *testing.T, ctx *ccl.Context) {
	x, err := ccl.NewBuffer[int32](ctx, -1)
	assert.ErrorContains(t, err, "negative")
	_ = x
	if _, err := ccl.NewQueue(nil); err == nil {
		t.Error("expected an error")
	}
}

func useContextWithDestroyAllCleanup(t *testing.T) {
	must(ccl.NewQueue(helpers.OpenContext(t)))
}
