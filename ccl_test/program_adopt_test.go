package ccl_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
)

// Package cl simulates another binding, which builds without argument info.
func TestProgramOfAnotherBindingIsAdoptedWithItsChecks(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	for _, builder := range []string{"other binding, before", "other binding, afterwards", "goccl"} {
		h, err := cl.CreateProgramWithSource(ctx.Handle(), realScaleSource)
		require.NoError(t, err)
		if builder == "other binding, before" {
			require.NoError(t, cl.BuildProgram(h, ""))
		}
		p, err := ccl.NewProgramFromHandle(h)
		cltest.DestroyOnCleanup(t, p, err)
		require.NoError(t, cl.Programs.Release(h))
		switch builder {
		case "other binding, afterwards":
			require.NoError(t, cl.BuildProgram(h, ""))
		case "goccl":
			require.NoError(t, p.Build())
		}
		assert.Same(t, ctx, p.Context())
		assertScaleKernelWorks(t, q, p)
	}
}

func TestProgramsKernelIsAdoptedWithItsArguments(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	p := cltest.Program(t, ctx, memoryArgsSource)
	h, err := cl.CreateKernel(p.Handle(), "gather")
	require.NoError(t, err)
	require.NoError(t, (&cl.Arguments{Kernel: h}).SetLocal(3, 4096))
	k, err := ccl.NewKernelFromHandle(h)
	cltest.DestroyOnCleanup(t, k, err)
	require.NoError(t, cl.Kernels.Release(h))
	assert.Same(t, p, k.Program())

	out, a := cltest.Buffer(t, ctx, []uint32{0}), cltest.Buffer(t, ctx, []uint32{1, 2, 3, 40})
	require.NoError(t, k.Launch(q, ccl.Range(1), out, a, a, ccl.Skip()))
	assert.Equal(t, []uint32{41}, cltest.Read(t, q, out))
	assertRejected(t, k.SetArg(0, 1), "global uint*")
	info, err := k.WorkGroupInfo(q.Device())
	require.NoError(t, err)
	assert.Less(t, info.LocalMemSize, 4096)

	second, err := ccl.NewKernelFromHandle(h)
	assert.Same(t, k, cltest.DestroyOnCleanup(t, second, err))
	_, err = ccl.NewProgramFromHandle(h)
	assertRejected(t, err, "kernel")
}

func TestProgramIsFoundByItsHandleAfterIncludesAreInlined(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	p, err := ccl.NewProgramFromFS(ctx, fstest.MapFS{"a.cl": {Data: []byte("#include <b.h>")}, "inc/b.h": {Data: []byte("\n")}}, "a.cl")
	require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Compile("-Iinc"))
	same, err := ccl.NewProgramFromHandle(p.Handle())
	assert.Same(t, p, cltest.DestroyOnCleanup(t, same, err))
}
