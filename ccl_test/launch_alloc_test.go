//go:build !race

// The race detector makes sync.Pool drop its items.

package ccl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

func TestLaunchAllocatesNothing(t *testing.T) {
	f := newPlainFixture(t)
	x, y := cltest.Buffer(t, f.ctx, []int32{1}), cltest.Buffer(t, f.ctx, []int32{2})
	args, iteration := [][]any{{x, x, y, 1}, {y, y, x, int16(-1000)}}, 0
	var err error
	assert.Zero(t, testing.AllocsPerRun(500, func() {
		if iteration++; err == nil {
			err = f.program.Launch("add", f.q, ccl.Range(1), args[iteration%2]...)
		}
	}))
	assert.Zero(t, testing.AllocsPerRun(500, func() {
		if iteration++; err == nil {
			err = f.program.Launch("store", f.q, ccl.Range(1), x, 0, iteration)
		}
	}), "variadic numbers stay on the stack")
	assert.NoError(t, err)
}
