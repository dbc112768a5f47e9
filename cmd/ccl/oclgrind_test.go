package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
)

const checkedKernelsSource = `
kernel void clean(global const int* x, global int* y) { y[get_global_id(0)] = x[get_global_id(0)]; }
kernel void invalid_read(global const int* x, global int* y) { y[get_global_id(0)] = x[get_global_id(0) + 1]; }
kernel void race(global const int* x, global int* y) { y[0] += x[get_global_id(0)]; }
`

const kernelNameVariable = "GOCCL_TEST_KERNEL_NAME"

// TestLaunchSelectedKernel simulates a user's test, which passes whatever its kernel does.
// TestOclgrindFailsOnItsDiagnostics runs it with faulty kernels.
func TestLaunchSelectedKernel(t *testing.T) {
	kernelName := os.Getenv(kernelNameVariable)
	// The second context must not truncate the diagnostics of the first.
	for _, kernel := range []string{kernelName, ""} {
		if kernel == "" {
			kernel = "clean"
		}
		ctx, q := cltest.Setup(t)
		x, y := cltest.Buffer(t, ctx, []int32{1, 2, 3, 4}), cltest.Buffer(t, ctx, make([]int32, 4))
		require.NoError(t, cltest.Program(t, ctx, checkedKernelsSource).Launch(kernel, q, ccl.Range(4), x, y))
		require.NoError(t, q.Finish())
	}
}

func TestOclgrindFailsOnItsDiagnostics(t *testing.T) {
	devices, err := ccl.Devices()
	require.NoError(t, err)
	if !quirks.Of(devices[0]).Has(quirks.ChecksMemoryAccesses) {
		t.Skip("this device does not check accesses; make test-oclgrind runs the test")
	}
	executable, err := os.Executable()
	require.NoError(t, err)
	for kernel, c := range map[string]struct {
		status   int
		expected string
	}{
		"clean":        {0, `^$`},
		"invalid_read": {exitFailure, `(?s)Invalid read of size 4.*Kernel: invalid_read.*kernel errors detected`},
		"race":         {exitFailure, `(?s)data race.*Kernel: race.*kernel errors detected`},
		"missing":      {exitFailure, `exit status 1`},
	} {
		t.Run(kernel, func(t *testing.T) {
			runner := newCommandRunner(t)
			// The command must find Oclgrind whatever driver the environment chooses.
			runner.env = []string{kernelNameVariable + "=" + kernel, "OCL_ICD_VENDORS=none.icd", "CCL_DEVICE=another"}
			_, stderr := runner.run(c.status, "oclgrind", "env", "-u", runAsCommandVariable, executable, "-test.run=^TestLaunchSelectedKernel$")
			assert.Regexp(t, c.expected, stderr)
		})
	}
}

func TestOclgrindSaysWhatToInstall(t *testing.T) {
	runner := newCommandRunner(t)
	runner.env = []string{"PATH="}
	assert.Regexp(t, "apt install oclgrind|requires Linux", runner.requireFailure(exitFailure, "oclgrind", "./program"))
}
