package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
)

const injectFaultsVariable = "GOCCL_TEST_SELFTEST_FAULTS"

// With injectFaultsVariable set, the driver has a different fault in the child processes of four checks.
func init() {
	if os.Getenv(injectFaultsVariable) == "" {
		return
	}
	cl.Intercept(func(c *cl.Call) {
		matches := func(check, function string) bool {
			return c.Func.Name == function && slices.Contains(os.Args, "--child="+check)
		}
		switch {
		case matches("transfers", "clEnqueueWriteBuffer"):
			c.Args[4] -= 4 // omits the last element
		case matches("sub-buffers", "clCreateBuffer"):
			c.Args[0] = 8 // the loader dereferences this context
		case matches("pools", "clCreateBuffer"):
			time.Sleep(time.Hour)
		case matches("events", "clCreateProgramWithSource"):
			os.Exit(0)
		}
		c.Do()
	})
}

func TestSelftestPassesAndDescribesTheDevice(t *testing.T) {
	t.Parallel()
	devices, err := ccl.Devices()
	require.NoError(t, err)
	device := devices[0]

	stdout, stderr, status := cltest.Run(t, cltest.Command(t, "selftest", "--timeout=5m", fmt.Sprint("--length=", cltest.Size(1031, 200_003, 200_003))))
	require.Zero(t, status, stdout+stderr)
	for _, expected := range append(quirks.Of(device).Names(), runtime.GOOS+"/"+runtime.GOARCH, device.Platform().Name(), device.Name(), device.DriverVersion()) {
		assert.Contains(t, stdout, expected)
	}
	maySkip := map[string]bool{
		"images": !device.HasImages(), "svm": device.Sharing() == ccl.NotShared, "doubles": !device.HasDouble(),
		"profiling": quirks.Of(device).Has(quirks.NoTimestamps), "memcheck-kernels": quirks.Of(device).Has(quirks.InstrumentedKernelsFail),
	}
	for _, name := range listCheckNames() {
		assert.Regexp(t, `\n`+map[bool]string{false: "ok", true: "skipped"}[maySkip[name]]+` +`+name+` +\d+\.\d\d s\n`, stdout)
	}
}

func TestSelftestIsolatesDriverFaults(t *testing.T) {
	t.Parallel()
	cmd := cltest.Command(t, "selftest", "--timeout=15s", "--length=1024", "transfers", "sub-buffers", "pools", "events", "large-transfers")
	cmd.Env = append(cmd.Env, injectFaultsVariable+"=1")
	stdout, stderr, status := cltest.Run(t, cmd)

	assert.Equal(t, exitFailure, status)
	assert.Equal(t, "ccl: 4 checks failed\n", stderr)
	assert.Regexp(t, `\nFAILED +transfers .*\n    write: element 514 of 1024 is \d+, expected \d+\n`, stdout)
	assert.Regexp(t, `\nCRASHED +sub-buffers .*\n(    .*\n)*    .*cl\.CreateBuffer`, stdout)
	assert.Regexp(t, `\nTIMEOUT +pools .*\n    no result after 15s\n`, stdout)
	assert.Regexp(t, `\nCRASHED +events .*\n    the process exited without a result\n`, stdout)
	assert.Regexp(t, `\nok +large-transfers .*\n\n1 passed, 0 skipped, 4 failed`, stdout)
	if runtime.GOOS != "windows" {
		assert.Regexp(t, `\nTIMEOUT .*\n(    .*\n)*    .*cl\.CreateBuffer`, stdout)
	}
}

func TestSelftestRejectsInvalidArguments(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		argument, message string
		status            int
	}{
		{"srot", `unknown check "srot"; the checks are transfers,`, exitUsage},
		{"--length=5", "--length 5 is outside 1024 to", exitUsage},
		{"--timeout=0s", "--timeout 0s is not positive", exitUsage},
		{"--device=no such device", `"no such device"`, exitFailure},
	} {
		_, stderr, status := cltest.Run(t, cltest.Command(t, "selftest", test.argument))
		assert.Equal(t, test.status, status, test.argument)
		assert.Contains(t, stderr, test.message)
	}
}
