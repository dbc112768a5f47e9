//go:build oclgrind

package memcheck_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

const (
	generatedGroupSize = 8
	generatedLength    = 16 // of every array
	// simulatedVariable has the path of the source, in the process that runs under Oclgrind.
	simulatedVariable = "GOCCL_TEST_SIMULATED"
)

// generateKernel returns a kernel with one access to a line. Its indexes depend on the
// work-item and not on data, so every device makes the same accesses.
func generateKernel(random *rand.Rand, name string) string {
	choose := func(options ...string) string { return options[random.IntN(len(options))] }
	lines := []string{
		"kernel void " + name + "(global int *buffer, constant int *table, local int *scratch, global int *out) {",
		fmt.Sprintf("local int tile[%d]; int own[%[1]d] = {0}, id = get_local_id(0), sum = 0;", generatedLength),
	}
	for range 3 + random.IntN(5) {
		index := choose("id", "id", "id", "2 * id", "7 - id", "id + 8", "id / 2", "3", "id + 9", "id - 1", "id * 1000")
		readable, writable := choose("buffer", "table", "scratch", "tile", "own"), choose("buffer", "scratch", "tile", "own")
		// Stores of different lines to one address are a race only if their values differ.
		lines = append(lines, choose(
			"sum += "+readable+"["+index+"];",
			"sum += vload2(0, "+readable+" + ("+index+")).y;",
			"*("+writable+" + ("+index+")) = "+choose("5", "100 + id")+";",
			writable+"["+index+"] += 1;",
			"atomic_inc(&"+choose("buffer", "scratch", "tile")+"["+index+"]);",
			"barrier(CLK_LOCAL_MEM_FENCE);",
		))
	}
	return strings.Join(lines, "\n") + "\nout[get_global_id(0)] = sum; }\n"
}

func launchGenerated(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope, path string, options ...string) {
	p := buildFile(ctx, scope, path, options...)
	newBuffer := func() *ccl.Buffer[int32] { return scope.Add(ccl.NewBufferFrom(ctx, make([]int32, generatedLength))) }
	for _, name := range must(p.KernelNames()) {
		r := ccl.Range(2 * generatedGroupSize).Local(generatedGroupSize)
		check(p.Launch(name, q, r, newBuffer(), newBuffer(), ccl.Local[int32](generatedLength), newBuffer()))
	}
	check(q.Finish())
}

// listFindings returns, sorted, each distinct expansion of template for the matches of pattern.
func listFindings(text, pattern, template string) (findings []string) {
	expression := regexp.MustCompile(pattern)
	for _, match := range expression.FindAllStringSubmatchIndex(text, -1) {
		findings = append(findings, string(expression.ExpandString(nil, template, text, match)))
	}
	slices.Sort(findings)
	return slices.Compact(findings)
}

func TestFindingsAgreeWithOclgrind(t *testing.T) {
	if path := os.Getenv(simulatedVariable); path != "" {
		ctx, scope := cltest.NewUncheckedContext(t), ccl.NewScope()
		defer scope.Destroy()
		launchGenerated(ctx, scope.Add(ccl.NewQueue(ctx)), scope, path, "-cl-opt-disable") // which keeps every access
		return
	}
	kernelCount := cltest.Size(20, 40, 400)
	random, source := rand.New(rand.NewPCG(1, 2)), ""
	for i := range kernelCount {
		source += generateKernel(random, fmt.Sprint("generated_", i))
	}
	path, logPath := filepath.Join(t.TempDir(), "generated.cl"), filepath.Join(t.TempDir(), "log")
	require.NoError(t, os.WriteFile(path, []byte(source), 0o600))

	simulation := exec.CommandContext(t.Context(), "oclgrind", "--data-races", "--max-errors", "1000000", "--log", logPath,
		must(os.Executable()), "-test.run", t.Name())
	simulation.Env = append(os.Environ(), simulatedVariable+"="+path, "CCL_DEVICE=")
	output, err := simulation.CombinedOutput()
	require.NoError(t, err, "%s", output)
	log := string(must(os.ReadFile(logPath)))
	report := runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) { launchGenerated(ctx, q, scope, path) })

	invalidLines := listFindings(log, `Invalid (?:read|write) .*\n(?:.+\n)+?\s*At line (\d+)`, "$1")
	require.NotEmpty(t, invalidLines)
	require.Equal(t, invalidLines, listFindings(report, `in kernel \w+, at .*generated.cl:(\d+)`, "$1"), source)

	racingKernels := listFindings(log, `data race at local memory.*\n\s*Kernel: (\w+)`, "$1")
	require.NotEmpty(t, racingKernels)
	require.Less(t, len(racingKernels), kernelCount)
	require.Equal(t, racingKernels, listFindings(report, `in kernel (\w+), .*no barrier`, "$1"), source)
	t.Logf("%d kernels: %d lines with invalid accesses, %d kernels with races", kernelCount, len(invalidLines), len(racingKernels))
}
