package ccl_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
)

// recordBuilds returns the handles that clBuildProgram receives. The first failureCount calls fail without a log.
func recordBuilds(t *testing.T, failureCount int) *[]cl.Handle {
	var handles []cl.Handle
	t.Cleanup(cl.Intercept(func(c *cl.Call) {
		if c.Func.Name == "clBuildProgram" {
			if handles = append(handles, c.Args[0]); len(handles) <= failureCount {
				c.Status = clerr.BuildProgramFailure
				return
			}
		}
		c.Do()
	}))
	return &handles
}

func TestProgramSourceErrorIsCompiledAndReportedOnce(t *testing.T) {
	p, err := ccl.NewProgram(cltest.Context(t), "kernel void put(global int* x) { *x = VALUE; }")
	cltest.DestroyOnCleanup(t, p, err)
	handles := recordBuilds(t, 0)
	for attemptCount := 1; attemptCount <= 2; attemptCount++ {
		err := p.Build()
		require.ErrorIs(t, err, clerr.BuildProgramFailure)
		assert.Equal(t, 1, strings.Count(err.Error(), "undeclared identifier"), err)
		assert.Len(t, *handles, attemptCount)
	}
	require.NoError(t, p.Build("-DVALUE=1"))
	assert.Len(t, slices.Compact(*handles), 3, "each attempt has a new handle")
}

func TestProgramFailureWithoutASourceErrorIsRetriedOnANewHandle(t *testing.T) {
	ctx := cltest.Context(t)
	handles := recordBuilds(t, 1)
	cltest.Program(t, ctx, "kernel void put(global int* x) { *x = 1; }")
	assert.NotEqual(t, (*handles)[0], (*handles)[1])
}
