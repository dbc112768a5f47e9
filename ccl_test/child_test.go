package ccl_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

const childEnvironmentVariable = "GOCCL_TEST_CHILD"

// runInChildProcess runs a top-level test again in a new process with more environment
// variables, and reports whether this is that process.
func runInChildProcess(t *testing.T, env ...string) bool {
	t.Helper()
	if os.Getenv(childEnvironmentVariable) == t.Name() {
		return true
	}
	require.Empty(t, os.Getenv(childEnvironmentVariable), "a child starts no child")
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.timeout=5m", "-test.run=^"+t.Name()+"$")
	child.Env = append(append(os.Environ(), childEnvironmentVariable+"="+t.Name()), env...)
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: "+t.Name())
	return false
}
