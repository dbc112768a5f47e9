// Package fixes has the leaks whose suggested fixes give fixes.go.golden.
package fixes

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/cclvet/testdata/generic"
	"github.com/goccl/goccl/cclvet/testdata/helpers"
	clerr "github.com/goccl/goccl/errors"
)

func insertAfterErrorChecks(ctx *ccl.Context) error {
	q, err := ccl.NewQueue(ctx) // want "not destroyed"
	if errors.Is(err, clerr.ErrNoDevice) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := q.Flush(); err != nil {
		return err
	}
	return q.Finish()
}

func insertAfterRequire(t *testing.T, q *ccl.Queue, x *ccl.Buffer[int32]) {
	m, err := x.Map(q, ccl.MapRead) // want "not unmapped"
	require.NoError(t, err)
	require.Len(t, m.Data(), 1)
}

func keepUnmapBeforeLaunch(q *ccl.Queue, k *ccl.Kernel, x *ccl.Buffer[int32]) error {
	m, err := x.Map(q, ccl.MapWrite) // want "not unmapped"
	if err != nil {
		return err
	}
	if err := q.Finish(); err != nil {
		return err
	}
	m.Unmap()
	return k.Launch(q, ccl.Range(1), x)
}

func insertAfterAssignment(ctx *ccl.Context) {
	profiler := prof.New()                        // want "not destroyed"
	var k = generic.Must(helpers.NewKernels(ctx)) // want "not destroyed"
	profiler.Start()
	_ = k
}

func insertAfterIfWithAssignment(ctx *ccl.Context) (err error) {
	var q *ccl.Queue
	if q, err = ccl.NewQueue(ctx); err != nil { // want "not destroyed"
		return err
	}
	return q.Finish()
}

func replaceExplicitDestroy(ctx *ccl.Context) error {
	program, err := ccl.NewProgram(ctx, "") // want "not destroyed"
	if err != nil {
		return err
	}
	if err := program.Build(); err != nil {
		return err
	}
	program.Destroy()
	return nil
}

func moveLateDefer(ctx *ccl.Context) error {
	program, err := ccl.NewProgram(ctx, "") // want "not destroyed"
	if err != nil {
		return err
	}
	if err := program.Build(); err != nil {
		return err
	}
	defer program.Destroy()
	return nil
}

func offerNoFixForReturnedWrapper(ctx *ccl.Context) (*ccl.Program, error) {
	program, err := ccl.NewProgram(ctx, "") // want "not destroyed"
	if err != nil {
		return nil, err
	}
	if err := program.Build(); err != nil {
		return nil, err
	}
	return program, nil
}

func offerNoFixForDestroyInLoop(ctx *ccl.Context, sources []string) {
	for _, source := range sources {
		program := generic.Must(ccl.NewProgram(ctx, source)) // want "not destroyed"
		if program.Build() != nil {
			continue
		}
		program.Destroy()
	}
}
