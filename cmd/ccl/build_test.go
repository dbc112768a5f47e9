package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/saved"
)

// launchSaved runs the kernel "answer" of a file that ccl saved.
func (r *commandRunner) launchSaved(name string) int32 {
	ctx, q := cltest.Setup(r.t)
	program, err := ccl.NewProgramFromSaved(ctx, []byte(r.readFile(name)))
	cltest.DestroyOnCleanup(r.t, program, err)
	out := cltest.Buffer(r.t, ctx, []int32{0})
	require.NoError(r.t, program.Launch("answer", q, ccl.Range(1), out))
	return cltest.Read(r.t, q, out)[0]
}

func TestBuildDescribesAndSavesKernels(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("mes en-têtes, 2/base.h", "#define BASE 40\n")
	runner.writeFile("my kernels/a.cl", "\uFEFF// été\r\n#include <base.h>\r\nkernel void answer(global int* out) { *out = BASE + MORE; }")
	runner.writeFile("b.cl", `__attribute__((reqd_work_group_size(4, 2, 1)))
		kernel void flip(global float* x) {
			local float tile[512];
			tile[get_local_id(0)] = x[get_global_id(0)];
			barrier(CLK_LOCAL_MEM_FENCE);
			x[get_global_id(0)] = tile[(int)x[0]];
		}`)
	text := runner.requireSuccess("build", "my kernels/a.cl", "b.cl", "-I", "mes en-têtes, 2", "-DMORE=max(1,2)", "--size", "10x3", "-o", "out.bin")
	assert.Contains(t, text, "Built 2 kernels for "+listDevices(t)[0].Name())
	assert.Regexp(t, `\nanswer\(global int\* out\)\n  Group size +up to \d+`, text)
	local := `2(\.\d+)? KiB`
	if !cltest.ReportsLocalMemory(listDevices(t)[0]) {
		local = "0 B"
	}
	assert.Regexp(t, `\nflip\(global float\* x\)\n  Group size +4x2x1, required\n  Local memory +`+local+`\n`+
		`  Private memory .*B\n  Suggested sizes +global 12x4, local 4x2 for 10x3 items\n`, text)
	assert.EqualValues(t, 42, runner.launchSaved("out.bin"))
	assert.Contains(t, runner.requireSuccess("build", "out.bin"), "global 1024x1024, local 4x2")

	runner.writeFile("short.bin", runner.readFile("out.bin")[:100])
	assert.Regexp(t, `short\.bin: .*truncated`, runner.requireFailure(exitFailure, "build", "short.bin"))
	assert.Contains(t, runner.requireFailure(exitFailure, "build", "out.bin", "-o", "out.bin"), "is the input")
}

func TestBuildOptionsMayContainSpaces(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("my headers/value.h", "#define VALUE (ELEMENT)-1\n")
	runner.writeFile("a.cl", "#define NAME <value.h>\n#include NAME\nkernel void answer(global int* out) { *out = VALUE; }")
	for _, flags := range [][]string{
		{"-D", "ELEMENT=unsigned short", "-Imy headers"},
		{"--options=-DELEMENT=unsigned short -Imy headers"},
	} {
		runner.requireSuccess(append([]string{"build", "a.cl", "-o", "out.bin"}, flags...)...)
		assert.EqualValues(t, 65535, runner.launchSaved("out.bin"))
	}
}

func TestBuildAcceptsStandardCompilerOptions(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("-w", "kernel void answer(global int* out) { *out = OFFSET + 1; }")
	runner.requireSuccess("build", "-cl-std=CL1.2", "-cl-fast-relaxed-math", "-w", "--options", "-DOFFSET=41", "-o", "out.bin", "--", "-w")
	program, err := saved.Decode([]byte(runner.readFile("out.bin")))
	require.NoError(t, err)
	assert.Contains(t, program.Options, "-cl-std=CL1.2 -cl-fast-relaxed-math -w")
	assert.EqualValues(t, 42, runner.launchSaved("out.bin"))
}

func TestBuildCompilesAndLinks(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("six.cl", "static int get_local_value(void) { return 6; }\nint six(void) { return get_local_value(); }\n")
	runner.writeFile("main.cl", "static uint get_local_value(void) { return 7; }\nint six(void);\nkernel void answer(global int* out) { *out = six() * get_local_value(); }\n")
	assert.Contains(t, runner.requireSuccess("build", "-c", "six.cl", "-o", "six.o"), "Compiled an object")
	assert.Contains(t, runner.requireSuccess("build", "--library", "six.o", "-o", "six.a"), "Linked a library")
	assert.Contains(t, runner.requireSuccess("build", "main.cl", "six.a", "-o", "out.bin"), "answer(global int* out)")
	assert.EqualValues(t, 42, runner.launchSaved("out.bin"))
	assert.Contains(t, runner.requireSuccess("build", "--link", "main.cl", "six.cl"), "Built 1 kernel")
	assert.Contains(t, runner.requireFailure(exitFailure, "build", "-c", "main.cl", "six.o"), "--library")
	for _, flag := range []string{"-DSIX=7", "-I.", "--options=-Werror"} {
		assert.Contains(t, runner.requireFailure(exitFailure, "build", "out.bin", flag), "already compiled")
	}
}

func TestBuildDiagnosticsNameFileLineAndColumn(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("src/bad header.h", "\n\nint broken(void) { return nothing; }\n")
	runner.writeFile("src/main.cl", "\uFEFF#include \"bad header.h\"\r\n\r\nkernel void k(global int* x) { *x = missing; }\r\n")
	runner.writeFile("out.bin", "old")
	log := runner.requireFailure(exitFailure, "build", "src/main.cl", "-o", "out.bin")
	assert.Regexp(t, `(?m)^src/bad header\.h:3:27: error: .*nothing`, log)
	assert.Regexp(t, `(?m)^src/main\.cl:3:37: error: .*missing`, log)
	assert.Equal(t, 1, strings.Count(log, "src/main.cl:3:37: error:"), log)
	assert.LessOrEqual(t, strings.Count(log, "errors generated."), 1, "Clang prints this for each failed build: %s", log)
	assert.True(t, strings.HasSuffix(log, "failed (CL_BUILD_PROGRAM_FAILURE)\n"), log)
	assert.Equal(t, "old", runner.readFile("out.bin"))

	for _, warning := range []string{"earlier", "unfinished"} { // a driver may cache either
		runner.writeFile("warns.cl", "kernel void k(global int* x) {\n#warning \""+warning+"\"\n}\n")
		runner.requireSuccess("build", "warns.cl")
	}
	_, log = runner.run(0, "build", "warns.cl")
	flags := quirks.Of(listDevices(t)[0])
	if !flags.Has(quirks.SuccessfulBuildHasNoLog) {
		assert.Regexp(t, `(?m)^warns\.cl:2:2: warning: .*unfinished`, log)
	}
	if !flags.Has(quirks.WarningsNeverFail) {
		assert.Regexp(t, `(?m)^warns\.cl:2:2: error: `, runner.requireFailure(exitFailure, "build", "warns.cl", "-Werror"))
	}
	assert.Contains(t, runner.requireFailure(exitFailure, "build", "none.cl"), "none.cl")
}
