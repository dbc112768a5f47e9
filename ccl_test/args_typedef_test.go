package ccl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

const realScaleSource = `
typedef float real;
kernel void scale(global real* x, real by) { x[get_global_id(0)] *= by; }`

// assertScaleKernelWorks runs the kernel of realScaleSource, and checks that real is known to be float.
func assertScaleKernelWorks(t *testing.T, q *ccl.Queue, p *ccl.Program) {
	t.Helper()
	x := cltest.Buffer(t, q.Context(), []float32{2, -4})
	require.NoError(t, p.Launch("scale", q, ccl.Range(2), x, 1.5))
	cltest.AssertContents(t, q, x, []float32{3, -6})
	assertRejected(t, p.Launch("scale", q, ccl.Range(2), cltest.Buffer(t, q.Context(), []int32{1, 2}), 1.5), "real is float")
}

func TestArgsTypedefsAreCheckedAsTheirTypes(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	k := getKernel(t, cltest.Program(t, ctx, `
		typedef REAL real;
		typedef const real alias;
		typedef ushort count;
		typedef enum { DOWN = -1, UP = 1 } direction;
		enum mode { PLAIN, FANCY };
		typedef union { int i; float f; } word;
		typedef float row[4];
		typedef global float* floats;
		kernel void echo(floats out, alias a, count n, direction d, enum mode m, word w, global row* rows, local real* tmp) {
			tmp[0] = a;
			out[0] = tmp[0]; out[1] = n; out[2] = (int)d; out[3] = m; out[4] = w.f; out[5] = rows[1][0];
		}
		#define float oops`, "-DREAL=float", "-Werror"), "echo")
	out, rows := cltest.Buffer(t, ctx, make([]float32, 6)), cltest.Buffer(t, ctx, [][4]float32{{}, {9}})
	args := []any{out, 1.5, 65535, -1, 1, float32(0.25), rows, ccl.Local[float32](1)}
	require.NoError(t, k.Launch(q, ccl.Range(1), args...))
	cltest.AssertContents(t, q, out, []float32{1.5, 65535, -1, 1, 0.25, 9})

	ints := cltest.Buffer(t, ctx, make([]int32, 8))
	assertLaunchesRejected(t, q, k, args, []argCase{
		{0, ints, "float32"},
		{1, 1e39, "overflows"},
		{2, 65536, "count (ushort)"},
		{3, 0.5, "expected an integer"},
		{4, 1 << 32, "enum"},
		{5, 0.25, "a union of 4 bytes"},
		{6, ints, "float32"},
		{7, ccl.Local[float64](1), "real is float"},
	})
}

func TestArgsLaterMacroDoesNotChangeATypedef(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	assertScaleKernelWorks(t, q, cltest.Program(t, ctx, realScaleSource+"\n#define real long\n"))
}

func TestArgsPointersToBoolAcceptSingleBytes(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	k := getKernel(t, cltest.Program(t, ctx, "kernel void k(global bool* marks) {}"), "k")
	assert.NoError(t, k.SetArg(0, cltest.Buffer(t, ctx, []int8{1})))
	assertRejected(t, k.SetArg(0, cltest.Buffer(t, ctx, []int32{1})), "bool is a 1-byte scalar")
}

func TestArgsIncompleteTypesKeepOtherParametersChecked(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	p := cltest.Program(t, ctx, realScaleSource+`
		struct opaque;
		typedef sampler_t lens;
		kernel void odd(global struct opaque* o, lens l) {}`)
	assertScaleKernelWorks(t, q, p)
	odd := getKernel(t, p, "odd")
	assert.NoError(t, odd.SetArg(0, cltest.Buffer(t, ctx, []int16{1})))
	assertRejected(t, odd.SetArg(1, uint64(8)), "expected a sampler")
}

func TestArgsTypedefsAreCheckedWithWarningsAsErrors(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	k := getKernel(t, cltest.Program(t, ctx, `
		#pragma clang diagnostic error "-Wunused"
		#pragma clang diagnostic error "-Wextra"
		typedef float real;
		typedef struct { float a; int b; } pair;
		kernel void first(global real* x, global pair* p) { x[0] = p->a; }`), "first")
	assertRejected(t, k.SetArg(0, cltest.Buffer(t, ctx, []int32{0})), "float32")
}
