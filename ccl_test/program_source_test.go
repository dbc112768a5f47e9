package ccl_test

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
)

// includeTree is a project as a Windows editor saves it.
var includeTree = fstest.MapFS{
	"my kernels/main.cl": {Data: []byte("\uFEFF// größe\r\n#include \"détail/value.h\"\r\n#include <lib.h>\r\n" +
		"kernel void put(global int* x) {\r\n  *x = value() + LIB\r\n#ifdef BREAK_MAIN\r\n  + oops_main\r\n#endif\r\n;}")},
	"my kernels/détail/value.h": {Data: []byte("\uFEFF#pragma once\r\n// caf\xe9\r\n#include \"../../my lib/lib.h\"\r\n" +
		"#ifdef BREAK_HEADER\r\nconstant int bad = oops_header;\r\n#endif\r\nint value(void) { return 40; } // no newline")},
	"my lib/lib.h": {Data: []byte("#ifndef LIB\n#define LIB 2\n#endif\n")},
}

// getBuildLog returns the log in the error of a failed build.
func getBuildLog(t *testing.T, err error) string {
	t.Helper()
	var failure *clerr.BuildError
	require.ErrorAs(t, err, &failure)
	assert.ErrorContains(t, err, failure.Log)
	return failure.Log
}

func assertPutKernelStores(t *testing.T, q *ccl.Queue, p *ccl.Program, expected int32) {
	t.Helper()
	x := cltest.Buffer(t, q.Context(), []int32{0})
	require.NoError(t, p.Launch("put", q, ccl.Range(1), x))
	assert.Equal(t, []int32{expected}, cltest.Read(t, q, x))
}

func TestProgramFilesBuildAndKeepTheirPositions(t *testing.T) {
	t.Parallel()
	disk := t.TempDir()
	require.NoError(t, os.CopyFS(disk, includeTree))
	for name, root := range map[string]string{"fs": "", "disk": filepath.ToSlash(disk) + "/"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, q := cltest.Setup(t)
			p, err := ccl.NewProgramFromFS(ctx, includeTree, "my kernels/*.cl")
			if root != "" {
				p.Destroy()
				p, err = ccl.NewProgramFromFiles(ctx, root+"my kernels/main.cl")
			}
			cltest.DestroyOnCleanup(t, p, err)

			assert.Contains(t, getBuildLog(t, p.Build()), root+"my kernels/main.cl:3:10: ")
			err = p.Build("-I", root+"my lib", "-DBREAK_MAIN -DBREAK_HEADER")
			assert.ErrorIs(t, err, clerr.BuildProgramFailure)
			assert.Contains(t, getBuildLog(t, err), root+"my kernels/main.cl:7:5: error: use of undeclared identifier 'oops_main'")
			assert.Contains(t, getBuildLog(t, err), root+"my kernels/détail/value.h:5:20: error: ")

			require.NoError(t, p.Build("-I", root+"my lib"))
			assertPutKernelStores(t, q, p, 42)
			assert.ErrorContains(t, p.Build(), "already built")
		})
	}
}

func TestProgramHasIncludeSeesWhatIncludeWouldFind(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	files := fstest.MapFS{"cl/near.h": {}, "lib/far.h": {}, "cl/main.cl": {Data: []byte(`
		#if __has_include("absent.h") || !__has_include( "near.h" /* optional */ )
		#define N 1
		#elif __has_include(<far.h>)
		#define N 2
		#else
		#define N 3
		#endif
		kernel void put(global int* x) { *x = N; }`)}}
	for options, expected := range map[string]int32{"-I lib": 2, "": 3} {
		p, err := ccl.NewProgramFromFS(ctx, files, "cl/main.cl")
		require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Build(options))
		assertPutKernelStores(t, q, p, expected)
	}
}

func TestProgramIncludeMayDependOnWhetherAPreprocessorOperatorIsDefined(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	p, err := ccl.NewProgramFromFS(ctx, fstest.MapFS{
		"clang.h": {Data: []byte("#define N 1")},
		"other.h": {Data: []byte("#define N 2")},
		"main.cl": {Data: []byte("#ifdef __has_builtin\n#include <clang.h>\n#else\n#include <other.h>\n#endif\n" +
			"kernel void put(global int* x) { *x = N; }")},
	}, "main.cl")
	require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Build())
	assertPutKernelStores(t, q, p, 1)
}

func TestProgramPragmaOnceCountsOnlyWhereTheCompilerReachesIt(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	p, err := ccl.NewProgramFromFS(ctx, fstest.MapFS{
		"one.h":   {Data: []byte("#ifndef ONE\n#define ONE\n#ifdef _MSC_VER\n#pragma once\n#endif\n+1\n#endif")},
		"ten.h":   {Data: []byte("#ifndef TEN\n#define TEN\n#pragma once\n+10\n#endif")},
		"both.h":  {Data: []byte("#include <one.h>\n#include <ten.h>\n#undef ONE\n#undef TEN")},
		"main.cl": {Data: []byte("kernel void put(global int* x) { *x =\n#include <both.h>\n#include <both.h>\n; }")},
	}, "main.cl")
	require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Build())
	assertPutKernelStores(t, q, p, 12)
}

// It is not parallel, so that it comes before the test with -Werror, which NVIDIA's compiler keeps for the process.
func TestProgramSourcesAreConcatenated(t *testing.T) {
	ctx, q := cltest.Setup(t)
	uniqueFunction := "void unseen" + rand.Text() + "(void) {} " // NVIDIA's cache keeps no warnings
	p, err := ccl.NewProgram(ctx, uniqueFunction+"int f(void) { return 7; } // no newline", "\nkernel void put(global int* x) { *x = f() + N; }\n#warning look here")
	cltest.DestroyOnCleanup(t, p, err)
	assert.ErrorContains(t, p.Launch("put", q, ccl.Range(1)), "call Build first")
	assert.Contains(t, getBuildLog(t, p.Build()), "<source 2>:2:45: error: ")

	require.NoError(t, p.Build("-D", "N=1"))
	assertPutKernelStores(t, q, p, 8)
	log, err := p.BuildLog(q.Device())
	require.NoError(t, err)
	if !quirks.Of(q.Device()).Has(quirks.SuccessfulBuildHasNoLog) {
		assert.Regexp(t, "(?m)^<source 2>:3:2: warning: .*look here", log)
	}
	_, err = p.Kernel("get")
	assertRejected(t, err, `no kernel "get"; its kernels are ["put"]`)
}

func TestProgramInputsAreRejectedWithTheCause(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	requireNoProgram := func(p *ccl.Program, err error) error {
		assert.Nil(t, p)
		return err
	}
	assertRejected(t, requireNoProgram(ccl.NewProgram(ctx)), "sources is empty")
	assertRejected(t, requireNoProgram(ccl.NewProgram(ctx, "\n\x00x")), "<source>:2: a NUL byte")
	assertRejected(t, requireNoProgram(ccl.NewProgramFromFS(ctx, nil, "a.cl")), "fsys is nil")
	assertRejected(t, requireNoProgram(ccl.NewProgramFromFiles(ctx, t.TempDir())), "directory")
	assert.ErrorIs(t, requireNoProgram(ccl.NewProgramFromFS(ctx, includeTree, "a.cl")), fs.ErrNotExist)
	assert.ErrorIs(t, requireNoProgram(ccl.NewProgram(nil, "")), clerr.ErrDestroyed)

	p, err := ccl.NewProgramFromFS(ctx, fstest.MapFS{"a.cl": {Data: []byte("\n#include \"gone.h\"")}}, "a.cl")
	assert.Contains(t, getBuildLog(t, cltest.DestroyOnCleanup(t, p, err).Build()), `a.cl:2:2: error: "gone.h" file not found`)

	p, err = ccl.NewProgram(ctx, realScaleSource)
	assertRejected(t, cltest.DestroyOnCleanup(t, p, err).Build("-DA\x00"), "NUL")
	assertRejected(t, p.Build("-I"), "option -I requires an operand")
	assert.NotEmpty(t, getBuildLog(t, p.Build("-no-such-option")))
}

func TestProgramDescribesItsKernels(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	p := cltest.Program(t, ctx, `
		typedef struct { int a[3]; } Triple;
		kernel void plain(read_only image2d_t picture) {}
		kernel __attribute__((reqd_work_group_size(4, 2, 1)))
		void fixed(global const float4* restrict in, global volatile int* out, local char* tmp, Triple t) {
			local int shared[64];
			shared[get_local_id(0)] = t.a[0];
			barrier(CLK_LOCAL_MEM_FENCE);
			*out = shared[t.a[1]];
		}`)
	names, err := p.KernelNames()
	require.NoError(t, err)
	assert.Equal(t, []string{"fixed", "plain"}, names)

	fixed, plain := getKernel(t, p, "fixed"), getKernel(t, p, "plain")
	assert.Equal(t, "plain(read_only image2d_t picture)", plain.Signature())
	assert.Equal(t, 4, fixed.NumArgs())
	assert.Equal(t, []ccl.Param{
		{Name: "in", TypeName: "float4*", Address: "global", Const: true, Restrict: true, Size: 16},
		{Name: "out", TypeName: "int*", Address: "global", Volatile: true, Size: 4},
		{Name: "tmp", TypeName: "char*", Address: "local", Size: 1},
		{Name: "t", TypeName: "Triple", Size: 12},
	}, fixed.Params())
	assert.Equal(t, "global const float4* restrict in", fixed.Params()[0].String())

	info, err := fixed.WorkGroupInfo(q.Device())
	require.NoError(t, err)
	assert.Equal(t, []int{4, 2, 1}, info.RequiredSize)
	assert.GreaterOrEqual(t, info.MaxSize, 8)
	if cltest.ReportsLocalMemory(q.Device()) {
		assert.GreaterOrEqual(t, info.LocalMemSize, 256)
	}
	assert.Positive(t, info.PreferredMultiple)
	info, err = plain.WorkGroupInfo(q.Device())
	require.NoError(t, err)
	assert.Nil(t, info.RequiredSize)
	_, err = plain.WorkGroupInfo(nil)
	assert.ErrorIs(t, err, clerr.ErrDestroyed)
}
