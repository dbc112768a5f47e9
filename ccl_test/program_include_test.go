package ccl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
)

const putValueSource = "\nkernel void put(global int* x) { *x = VALUE; }\n"

func newMapFS(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// newHeaderChain returns headers that each include the next two, under #ifndef, and count themselves.
func newHeaderChain(count int) map[string]string {
	files := map[string]string{"main.cl": "enum {\n#include \"0.h\"\nVALUE };"}
	for i := range count {
		text := fmt.Sprintf("#ifndef H%d\n#define H%[1]d\nitem%[1]d,\n", i)
		for next := i + 1; next < min(i+3, count); next++ {
			text += fmt.Sprintf("#ifndef H%d\n#include \"%[1]d.h\"\n#endif\n", next)
		}
		files[fmt.Sprint(i, ".h")] = text + "#endif\n"
	}
	return files
}

// Each main.cl defines VALUE. The driver alone, from disk, must give the expected value too.
func TestProgramIncludesWhatTheDriverAloneIncludes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		files    map[string]string
		expected int32
	}{
		"computed, beside the header": {map[string]string{
			"main.cl": `#include "lib/outer.h"`, "lib/outer.h": "#define H \"config.h\"\n#include H",
			"lib/config.h": "#define VALUE 1", "inc/config.h": "#define VALUE 2",
		}, 1},
		"computed from the driver's macro": {map[string]string{
			"main.cl": "#define QUOTE(x) #x\n#define NAME(x) QUOTE(x/v.h)\n#if CL_VERSION_1_1 == 110\n#define D inc\n#endif\n#include NAME(D)",
			"inc/v.h": "#define VALUE 3", "D/v.h": "#define VALUE 4",
		}, 3},
		"under a reserved macro": {map[string]string{
			"main.cl":      "#ifdef __OPENCL_VERSION__\n#include <device.h>\n#else\n#include <host.h>\n#endif",
			"inc/device.h": "#define VALUE 5", "inc/host.h": "#define VALUE 6",
		}, 5},
		"under another of the driver's macros": {map[string]string{
			"main.cl": "#ifndef FLT_MAX\n#include \"b.h\"\n#else\n#include \"a.h\"\n#endif",
			"a.h":     `#include "b.h"`, "b.h": "#pragma once\n#define VALUE 7",
		}, 7},
		"once under a condition": {map[string]string{
			"main.cl": "enum { VALUE =\n" + strings.Repeat("#include \"one.h\"\n#include \"hundred.h\"\n", 20) + "};",
			"one.h":   "#ifdef _MSC_VER\n#pragma once\n#endif\n+1", "hundred.h": "#ifdef CL_VERSION_1_1\n#pragma once\n#endif\n+100",
		}, 120},
		"recursive": {map[string]string{
			"main.cl": "enum { VALUE =\n#include \"r.h\"\n};",
			"r.h":     "+1\n#ifndef A\n#define A\n#include \"r.h\"\n#elif !defined B\n#define B\n#include \"r.h\"\n#endif",
		}, 3},
		"chain of guarded headers": {newHeaderChain(30), 30},
		"unparsable for the front end": {map[string]string{
			"main.cl": "#if 0b1\n#include \"a.h\"\n#endif", // cc has no binary constants in conditions
			"a.h":     "#define VALUE 8",
		}, 8},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, q := cltest.Setup(t)
			c.files["main.cl"] += putValueSource
			c.files["inc/unused.h"] = ""
			directory, err := os.MkdirTemp("", "") //nolint:usetesting // the name of t.TempDir has characters that drivers reject in options
			require.NoError(t, err)
			defer os.RemoveAll(directory)
			require.NoError(t, os.CopyFS(directory, newMapFS(c.files)))

			handle, err := cl.CreateProgramWithSource(ctx.Handle(), `#include "main.cl"`)
			require.NoError(t, err)
			defer func() { assert.NoError(t, cl.Programs.Release(handle)) }()
			require.NoError(t, cl.BuildProgram(handle, "-I"+filepath.Join(directory, "inc")+" -I"+directory))
			reference, err := ccl.NewProgramFromHandle(handle)
			assertPutKernelStores(t, q, cltest.DestroyOnCleanup(t, reference, err), c.expected)

			embedded, err := ccl.NewProgramFromFS(ctx, newMapFS(c.files), "main.cl")
			require.NoError(t, cltest.DestroyOnCleanup(t, embedded, err).Build("-Iinc"))
			assertPutKernelStores(t, q, embedded, c.expected)

			onDisk, err := ccl.NewProgramFromFiles(ctx, filepath.Join(directory, "main.cl"))
			require.NoError(t, cltest.DestroyOnCleanup(t, onDisk, err).Build("-I", filepath.Join(directory, "inc")))
			assertPutKernelStores(t, q, onDisk, c.expected)
		})
	}
}

func TestProgramOptionsMayContainSpaces(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	directory := filepath.Join(t.TempDir(), "my headers")
	require.NoError(t, os.CopyFS(directory, newMapFS(map[string]string{"value.h": "#define VALUE (ELEMENT)-1"})))
	for _, options := range [][]string{
		{"-D", "ELEMENT=unsigned short", "-I" + directory},
		{"-DELEMENT=unsigned short -I " + directory + " -cl-mad-enable"},
	} {
		assertPutKernelStores(t, q, cltest.Program(t, ctx, "#include <value.h>"+putValueSource, options...), 65535)
	}
}

func TestProgramThatIncludesItselfEndlesslyIsRejected(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	p, err := ccl.NewProgramFromFS(ctx, newMapFS(map[string]string{"a.cl": "#ifndef VALUE\n#include \"a.cl\"\n#endif" + putValueSource}), "a.cl")
	err = cltest.DestroyOnCleanup(t, p, err).Build()
	assert.ErrorIs(t, err, clerr.ErrArgument)
	assert.ErrorContains(t, err, "a.cl:2: #include is nested more than 200 deep")
	require.NoError(t, p.Build("-DVALUE=9"))
	assertPutKernelStores(t, q, p, 9)
}

func TestProgramWithGuardedHeadersIsBuiltOnce(t *testing.T) {
	ctx, _ := cltest.Setup(t)
	builds := countDriverCalls(t, "clBuildProgram")
	files := newHeaderChain(30)
	files["main.cl"] += "\n#ifdef cl_khr_fp64\n#endif" + putValueSource
	p, err := ccl.NewProgramFromFS(ctx, newMapFS(files), "main.cl")
	require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Build())
	assert.EqualValues(t, 1, builds.Load())
}

func TestProgramKernelMayHaveTheNameOfABuiltInFunction(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	built := cltest.Program(t, ctx, "typedef float real;\nkernel void step(global real* x, real by) { x[get_global_id(0)] += by; }")
	data, err := built.MarshalBinary()
	require.NoError(t, err)
	loaded, err := ccl.NewProgramFromSaved(ctx, data)
	for _, p := range []*ccl.Program{built, cltest.DestroyOnCleanup(t, loaded, err)} {
		names, err := p.KernelNames()
		require.NoError(t, err)
		assert.Equal(t, []string{"step"}, names)
		x := cltest.Buffer(t, ctx, []float32{1})
		require.NoError(t, p.Launch("step", q, ccl.Range(1), x, 2.5))
		assert.Equal(t, []float32{3.5}, cltest.Read(t, q, x))
	}
}
