package ccl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
)

func compileProgram(t *testing.T, ctx *ccl.Context, source string, options ...string) *ccl.Program {
	t.Helper()
	p, err := ccl.NewProgram(ctx, source)
	require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Compile(options...))
	return p
}

func linkPrograms(t *testing.T, ctx *ccl.Context, inputs []*ccl.Program, options ...string) *ccl.Program {
	t.Helper()
	p, err := ccl.NewLinkedProgram(ctx, inputs, options...)
	return cltest.DestroyOnCleanup(t, p, err)
}

const (
	callerSource = "typedef int real; int answer(void); kernel void put(global real* x) { *x = answer(); }"
	calleeSource = "int answer(void) { return 42; }"
)

// The two sources mean different types by "real".
func TestProgramLinkKeepsEachSourcesTypedefs(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	object, err := ccl.NewProgram(ctx, calleeSource+realScaleSource)
	require.NoError(t, err)
	require.NoError(t, object.Compile())
	library, err := ccl.NewLinkedProgram(ctx, []*ccl.Program{object}, "-create-library")
	require.NoError(t, err)
	object.Destroy()
	p := linkPrograms(t, ctx, []*ccl.Program{compileProgram(t, ctx, callerSource), library})
	library.Destroy()

	assertPutKernelStores(t, q, p, 42)
	assertRejected(t, p.Launch("put", q, ccl.Range(1), cltest.Buffer(t, ctx, []float32{0})), "real is int")
	assertScaleKernelWorks(t, q, p)
}

func TestProgramLinkFindsTheSourceOfEachKernel(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	const pasted = `typedef REAL real;
		#define PASTE(a, b) a##b
		#define NAME(start) PASTE(start, ale)
		kernel void NAME(START)(global real* x, real by) { x[get_global_id(0)] *= by; }`
	assertScaleKernelWorks(t, q, linkPrograms(t, ctx, []*ccl.Program{
		compileProgram(t, ctx, pasted, "-DREAL=uint -DSTART=wh"), compileProgram(t, ctx, pasted, "-DREAL=float -DSTART=sc"),
	}))
	assertScaleKernelWorks(t, q, linkPrograms(t, ctx, []*ccl.Program{
		compileProgram(t, ctx, realScaleSource),
		compileProgram(t, ctx, "typedef int real; kernel void set(global real* x, real scale) { x[get_global_id(0)] = scale; }"),
	}))
}

func TestProgramSavedLibrariesAndBinaryObjectsLink(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	data, err := linkPrograms(t, ctx, []*ccl.Program{compileProgram(t, ctx, calleeSource)}, "-create-library").MarshalBinary()
	require.NoError(t, err)
	library, err := ccl.NewProgramFromSaved(ctx, data)
	cltest.DestroyOnCleanup(t, library, err)
	binaries, err := compileProgram(t, ctx, callerSource).Binaries()
	require.NoError(t, err)
	object, err := ccl.NewProgramFromBinaries(ctx, binaries)
	assertPutKernelStores(t, q, linkPrograms(t, ctx, []*ccl.Program{cltest.DestroyOnCleanup(t, object, err), library}), 42)
}

func TestProgramLinkFailuresNameTheCause(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	link := func(inputs ...*ccl.Program) error {
		p, err := ccl.NewLinkedProgram(ctx, inputs)
		assert.Nil(t, p)
		return err
	}
	object := compileProgram(t, ctx, callerSource)
	assert.ErrorContains(t, object.Launch("put", q, ccl.Range(1)), "link it with NewLinkedProgram")
	assert.ErrorContains(t, object.Build(), "already compiled")

	broken, err := ccl.NewProgram(ctx, "\nint f(void) { return oops; }")
	assertRejected(t, link(object, cltest.DestroyOnCleanup(t, broken, err)), "inputs[1]", "not built")
	assert.Contains(t, getBuildLog(t, broken.Compile()), "<source>:2:22: error: ")
	assertRejected(t, link(broken), "not built")
	assertRejected(t, link(), "inputs is empty")
	assert.ErrorIs(t, link(nil), clerr.ErrDestroyed)
	otherContext, _ := cltest.Setup(t)
	assertRejected(t, link(compileProgram(t, otherContext, calleeSource)), "another context")

	if !quirks.Of(q.Device()).Has(quirks.LinkAcceptsUndefinedFunctions) {
		err = link(object)
		assert.ErrorIs(t, err, clerr.LinkProgramFailure)
		assert.Regexp(t, "answer|defined in no input", getBuildLog(t, err))
	}
}
