package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
)

func TestMain(m *testing.M) { cltest.Main(m, main) }

func TestSumsOnTheBestDeviceAndExportsTheProfile(t *testing.T) {
	devices, err := ccl.Devices()
	require.NoError(t, err)
	for _, args := range [][]string{nil, {"0"}, {"0", "0"}, {"0", "1009"}} {
		cmd := cltest.Command(t, args...)
		stdout, stderr, status := cltest.Run(t, cmd)
		require.Zero(t, status, stderr)
		assert.Contains(t, stdout, "Device: "+devices[0].Name())
		assert.Contains(t, stdout, "Kernel execution produced the expected results.\n")
		assert.Contains(t, stdout, "Every wrapper was freed.")

		tsv, err := os.ReadFile(filepath.Join(cmd.Dir, "out.tsv"))
		require.NoError(t, err)
		records, err := prof.ReadTSV(strings.NewReader(string(tsv)))
		require.NoError(t, err)
		counts := map[string]int{}
		for _, r := range records {
			counts[r.Name]++
		}
		// A driver need not time empty work, and rusticl has no timer.
		if (len(args) < 2 || args[1] != "0") && !quirks.Of(devices[0]).Has(quirks.NoTimestamps) {
			assert.Subset(t, counts, map[string]int{"WRITE_BUFFER": 2, "sum": 1, "READ_BUFFER": 1})
		}
	}
}

func assertFailsWithOneLine(t *testing.T, expected string, env []string, args ...string) {
	t.Helper()
	cmd := cltest.Command(t, args...)
	cmd.Env = append(cmd.Env, env...)
	_, stderr, status := cltest.Run(t, cmd)
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, expected)
	assert.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	assert.NoFileExists(t, filepath.Join(cmd.Dir, "out.tsv"))
}

func TestInvalidArgumentsPrintOneLine(t *testing.T) {
	assertFailsWithOneLine(t, "index 99 is out of range", nil, "99")
	assertFailsWithOneLine(t, "index -1 is out of range", nil, "-1")
	assertFailsWithOneLine(t, "not an integer", nil, "gpu")
	assertFailsWithOneLine(t, "usage", nil, "0", "1", "2")
	for _, size := range []string{"-5", "many", "1.5", "4294967296", "99999999999999999999"} {
		assertFailsWithOneLine(t, "not an integer from 0 to", nil, "0", size)
	}
}

func TestMissingOpenCLErrorNamesThePackage(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lets a process hide the loader")
	}
	empty := t.TempDir()
	assertFailsWithOneLine(t, "pocl-opencl-icd", []string{"OCL_ICD_VENDORS=" + empty, "OCL_ICD_FILENAMES="})

	require.NoError(t, os.WriteFile(filepath.Join(empty, "libOpenCL.so.1"), nil, 0o644))
	assertFailsWithOneLine(t, "loader cannot be opened", []string{"LD_LIBRARY_PATH=" + empty})
}
