package ccl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
)

type (
	massThenID struct {
		Mass float32
		ID   int32
	}
	idThenMass struct {
		ID   int32
		Mass float32
	}
)

const bodyKernel = "\nkernel void k(global float* out, global Body* many, Body one) { *out = many[1].mass * one.id; }"

// assertChecksBody runs bodyKernel, and expects Body to be known as {float mass; int id}.
func assertChecksBody(t *testing.T, q *ccl.Queue, p *ccl.Program) {
	t.Helper()
	ctx, k := q.Context(), getKernel(t, p, "k")
	out := cltest.Buffer(t, ctx, []float32{0})
	args := []any{out, cltest.Buffer(t, ctx, []massThenID{{}, {Mass: 1.5}}), massThenID{ID: 4}}
	require.NoError(t, k.Launch(q, ccl.Range(1), args...))
	cltest.AssertContents(t, q, out, []float32{6})
	swapped := cltest.Buffer(t, ctx, make([]idThenMass, 2))
	assertLaunchesRejected(t, q, k, args, []argCase{
		{1, swapped, "field ID is at offset 0 in Go and 4 in the kernel"},
		{1, swapped, "Unchecked"},
		{2, idThenMass{}, "field ID is at offset 0 in Go and 4 in the kernel"},
		{2, struct {
			First  int32
			Second float32
		}{}, "field First is int32 in Go, where the kernel has float"},
	})
}

func TestArgsStructLayoutsMatchTheCompiler(t *testing.T) {
	t.Parallel()
	for name, declaration := range map[string]string{
		"conditional":      "typedef struct {\nfloat mass;\n#ifdef CHARGED\nfloat charge;\n#endif\nint id;\n} Body;",
		"macros":           "#define FIELDS(X) X(float, mass) X(int, id)\n#define DECLARE(T, n) T n;\ntypedef struct { FIELDS(DECLARE) } Body;",
		"anonymous union":  "typedef struct { union { float mass; float weight; }; int id; } Body;",
		"anonymous struct": "typedef struct { union { struct { float mass; int id; }; float2 both; }; } Body;",
		"flexible array":   "typedef struct { float mass; int id; float tail[]; } Body;",
		"predefined type":  "typedef __INT32_TYPE__ int32_t; typedef struct { float mass; int32_t id; } Body;",
		"operator test":    "#ifndef __has_attribute\n#define __has_attribute(x) 0\n#endif\ntypedef struct { float mass; int id; } Body;",
		"shared header": "#ifdef __OPENCL_VERSION__\n#define I32 int\n#else\n#include <stdint.h>\n#define I32 int32_t\n#endif\n" +
			"typedef struct { float mass; I32 id; } Body;",
		"driver macro defined":  "typedef struct {\n#ifdef FLT_MAX\nfloat mass;\n#endif\nint id;\n} Body;",
		"driver macro value":    "typedef struct {\n#if CHAR_BIT == 8\nfloat mass; int id;\n#else\nlong other;\n#endif\n} Body;",
		"driver macro replaced": "#ifndef CHAR_BIT\n#define CHAR_BIT 8\n#define MASS\n#else\n#define MASS float mass;\n#endif\ntypedef struct { MASS int id; } Body;",
		"value beside defined": "typedef struct {\n#ifdef CHAR_BIT\n#if CHAR_BIT - 1 == 7\nfloat mass;\n#endif\n#endif\n" +
			"int id;\n} Body;",
		"later macros": "typedef struct { float mass; int id; } Body;" + bodyKernel +
			"\n#define mass 1\n#define id(x) x\n#define Body long\n#define sizeof(x) 3\n#define __typeof__ oops\n#define typedef\n" +
			"#define __kernel\n#define __global\n#define char int\n#define enum\n#define __attribute__(x)\n#define __builtin_offsetof(a, b) 0\n// \\",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, q := cltest.Setup(t)
			if name == "flexible array" && quirks.Of(q.Device()).Has(quirks.FlexibleArrayEndsProcess) {
				t.Skip("the driver cannot compile a flexible array member")
			}
			if !strings.Contains(declaration, bodyKernel) {
				declaration += bodyKernel
			}
			assertChecksBody(t, q, cltest.Program(t, ctx, declaration))
		})
	}
}

func TestArgsStructsInAHeaderThatTheDriverIncludesAreChecked(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	directory := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(directory, "body.h"), []byte("typedef struct { float mass; int id; } Body;\n"), 0o600))
	assertChecksBody(t, q, cltest.Program(t, ctx, `#include "body.h"`+bodyKernel, "-I", directory))
}

func TestArgsAProgramThatErasesAttributesKeepsItsTypedefs(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	p := cltest.Program(t, ctx, "#define __attribute__(x)\n"+realScaleSource)
	x := cltest.Buffer(t, ctx, []float32{2})
	require.NoError(t, p.Launch("scale", q, ccl.Range(1), x, 2.5))
	cltest.AssertContents(t, q, x, []float32{5})
	assertRejected(t, p.Launch("scale", q, ccl.Range(1), cltest.Buffer(t, ctx, []int32{2}), 2.5), "real is float")
}

// PoCL defines a macro for the name of each built-in function, which also renames members and tags.
func TestArgsMembersMayHaveTheNamesOfBuiltInFunctions(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	const source = "struct step { float min, max; };\nkernel void k(global struct step* s) {}\n"
	const replaceMax = "#undef max\n#define max(a, b) ((a) > (b) ? (a) : (b))\n"
	for _, source := range []string{source, replaceMax + source, source + replaceMax} {
		assertSetArgResults(t, getKernel(t, cltest.Program(t, ctx, source), "k"), []argCase{
			{0, cltest.Buffer(t, ctx, make([]struct{ Min, Max float32 }, 1)), ""},
			{0, cltest.Buffer(t, ctx, make([]struct{ Max, Min float32 }, 1)), "field Max is at offset 0"},
		})
	}
}

func TestArgsEveryFieldOfALargeStructIsChecked(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	const fieldCount = 210
	var members string
	for i := range fieldCount {
		members += fmt.Sprintf("short f%d; ", i)
	}
	fields := cltest.Make(fieldCount, func(i int) reflect.StructField {
		return reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[int16]()}
	})
	k := getKernel(t, cltest.Program(t, ctx, "typedef struct { "+members+"} Large; kernel void k(Large x) {}"), "k")
	assert.NoError(t, k.SetArg(0, reflect.Zero(reflect.StructOf(fields)).Interface()))
	fields[208], fields[209] = fields[209], fields[208]
	assertRejected(t, k.SetArg(0, reflect.Zero(reflect.StructOf(fields)).Interface()), "field F209 is at offset 416 in Go and 418")
}

func TestArgsAStructWithUnknownMembersIsRejected(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	k := getKernel(t, cltest.Program(t, ctx, `
		typedef struct { float mass; int id; } Inner;
		Inner makeInner(void);
		typedef struct { __typeof__(makeInner()) inner; } Outer;
		kernel void k(global Outer* many, Outer one) {}`), "k")
	buffer := cltest.Buffer(t, ctx, make([]massThenID, 1))
	assertSetArgResults(t, k, []argCase{
		{0, buffer, "cannot be checked"},
		{0, ccl.Unchecked(buffer), ""},
		{1, massThenID{}, "a [8]byte is passed without this check"},
		{1, [8]byte{}, ""},
	})
}

func TestArgsTheProbeNeedsNoSecondBuildAndIsHidden(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	var buildCount atomic.Int32
	defer cl.Intercept(func(call *cl.Call) {
		if call.Func.Name == "clBuildProgram" {
			buildCount.Add(1)
		}
		call.Do()
	})()
	p := cltest.Program(t, ctx, `
		#ifndef BODY_H
		#define BODY_H
		#if __OPENCL_VERSION__ >= 110 && __OPENCL_C_VERSION__ >= CL_VERSION_1_1 && !defined(__cplusplus)
		typedef struct { float mass; int id; } Body;
		#endif
		#endif
		#ifndef FLT_MAX
		#define FLT_MAX 1e38f
		#endif
		#ifdef cl_khr_fp64
		typedef double real;
		#else
		typedef float real;
		#endif
		typedef global real* reals;
		typedef sampler_t lens;
		enum mode { PLAIN };
		kernel void other(reals x, enum mode m, lens l, global struct opaque* o, global bool* b) {}`+bodyKernel)
	assert.EqualValues(t, 1, buildCount.Load())

	countBuildsUntilFailure := func(source string) int32 {
		buildCount.Store(0)
		broken, err := ccl.NewProgram(ctx, source)
		assert.Contains(t, getBuildLog(t, cltest.DestroyOnCleanup(t, broken, err).Build()), "oops")
		return buildCount.Load()
	}
	assert.Equal(t, countBuildsUntilFailure("kernel void k(float x) { oops; }"),
		countBuildsUntilFailure("typedef float real; kernel void k(real x) { oops; }"))
	assertChecksBody(t, cltest.Queue(t, ctx), p)

	binaries, err := p.Binaries()
	require.NoError(t, err)
	loaded, err := ccl.NewProgramFromBinaries(ctx, binaries)
	require.NoError(t, cltest.DestroyOnCleanup(t, loaded, err).Build())
	for _, p := range []*ccl.Program{p, loaded} {
		names, err := p.KernelNames()
		require.NoError(t, err)
		assert.Equal(t, []string{"k", "other"}, names)
	}
}

func TestArgsHandleExposedBeforeBuildGetsNoProbe(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	p, err := ccl.NewProgram(ctx, realScaleSource)
	handle := cltest.DestroyOnCleanup(t, p, err).Handle()
	require.NoError(t, p.Build())
	assert.Equal(t, handle, p.Handle())
	names, err := cl.QueryString(cl.Programs.Info(handle), cl.ProgramKernelNames)
	require.NoError(t, err)
	assert.Equal(t, "scale", names)
	assertScaleKernelWorks(t, q, p)
}

func TestArgsAProgramThatHasAProbeIsAdoptedWithItsChecks(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	text, err := cl.QueryString(cl.Programs.Info(cltest.Program(t, ctx, "typedef struct { float mass; int id; } Body;"+bodyKernel).Handle()), cl.ProgramSource)
	require.NoError(t, err)
	handle, err := cl.CreateProgramWithSource(ctx.Handle(), text)
	require.NoError(t, err)
	p, err := ccl.NewProgramFromHandle(handle)
	require.NoError(t, cl.Programs.Release(handle))
	require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Build())
	assertChecksBody(t, q, p)
}

// It is not parallel, so that it precedes the test with -Werror, which NVIDIA's compiler keeps for the process.
func TestArgsTheProbeLeavesPositionsUnchanged(t *testing.T) {
	ctx, q := cltest.Setup(t)
	const source = "#ifndef N\ntypedef int Line;\n#endif\nkernel void k(global Line* x) { *x = __LINE__; }\n"
	// A driver's cache may have no warnings for a source that it has seen.
	p := cltest.Program(t, ctx, source+fmt.Sprintf("kernel void unique%d(global int* x) { *x == 1; }", os.Getpid()))
	line := cltest.Buffer(t, ctx, []int32{0})
	require.NoError(t, p.Launch("k", q, ccl.Range(1), line))
	cltest.AssertContents(t, q, line, []int32{4})
	log, err := p.BuildLog(q.Device())
	require.NoError(t, err)
	assert.NotContains(t, log, "ccl_probe")
	if strings.Contains(log, "unused") { // rusticl drops warnings
		assert.Contains(t, log, "<source>:5:")
	}

	p, err = ccl.NewProgram(ctx, source+"kernel void broken(Line x) { oops; }")
	assert.Contains(t, getBuildLog(t, cltest.DestroyOnCleanup(t, p, err).Build()), "<source>:5:30: error: ")
	require.NoError(t, p.Build("-Doops="))
	assert.Equal(t, 4, getKernel(t, p, "broken").Params()[0].Size)
}

func TestArgsATypeThatDiffersBetweenDevicesStaysUnknown(t *testing.T) {
	cltest.Serial(t)
	devices, err := ccl.Devices(ccl.SamePlatform)
	require.NoError(t, err)
	if len(devices) < 2 {
		t.Skip("the platform has one device")
	}
	ctx, err := ccl.NewContextFromDevices(devices[:2]...)
	cltest.DestroyOnCleanup(t, ctx, err)
	assert.Equal(t, 4, getKernel(t, cltest.Program(t, ctx, realScaleSource), "scale").Params()[1].Size)

	// The second device reports another checksum: zero.
	secondDevice := devices[1].Handle()
	restore := cl.Intercept(func(call *cl.Call) {
		if call.Func.Name != "clGetKernelWorkGroupInfo" || call.Args[1] != secondDevice || call.Args[2] != cl.KernelCompileWorkGroupSize {
			call.Do()
		}
	})
	defer restore()
	assertRejected(t, getKernel(t, cltest.Program(t, ctx, realScaleSource), "scale").SetArg(1, 2.5), "unknown size")
}
