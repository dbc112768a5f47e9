package cltest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/memcheck"
)

const commandVariable = "GOCCL_TEST_AS_COMMAND"

// Main is the TestMain of a command. It lets [Command] start the test binary as
// that command, so that its tests need no Go toolchain.
func Main(m *testing.M, main func()) {
	if os.Getenv(commandVariable) != "" {
		main()
		os.Exit(0)
	}
	memcheck.VerifyTestMain(m)
}

// Command returns the command under test, set to run in a new directory.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), commandVariable+"=1")
	return cmd
}

// Run runs cmd and returns its output and exit status.
func Run(t testing.TB, cmd *exec.Cmd) (stdout, stderr string, status int) {
	t.Helper()
	var stdoutBuffer, stderrBuffer bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdoutBuffer, &stderrBuffer
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(t, err)
	}
	return stdoutBuffer.String(), stderrBuffer.String(), cmd.ProcessState.ExitCode()
}
