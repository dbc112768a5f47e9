//go:build remote

package main

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/cltest"
)

func TestRemoteServersShareTheJob(t *testing.T) {
	const limit = 1_000_000
	_, env := startServers(t)
	cmd := cltest.Command(t, "-below", strconv.Itoa(limit), "-task", "10007")
	cmd.Env = append(cmd.Env, env...)
	stdout, stderr, status := cltest.Run(t, cmd)
	require.Zero(t, status, stderr)
	completedLimit, taskCounts := checkPrimeCount(t, stdout)
	assert.Equal(t, limit, completedLimit)
	assert.Len(t, taskCounts, 2)
	assert.NotContains(t, taskCounts, 0)
	assert.Contains(t, stdout, "Every wrapper was freed.")
}

func TestRemoteServerTerminationFailsTheJob(t *testing.T) {
	for serverIndex := range 2 {
		t.Run(strconv.Itoa(serverIndex), func(t *testing.T) {
			servers, env := startServers(t)
			stdout, stderr, status := runAndInterrupt(t, 4096, env, func(*os.Process) {
				require.NoError(t, servers[serverIndex].Process.Kill())
			})
			assert.Equal(t, 1, status, stderr)
			assert.Contains(t, stderr, "CL_DEVICE_NOT_AVAILABLE")
			checkPrimeCount(t, stdout)
		})
	}
}

func TestRemoteServerThatIsDownAtTheStartIsAnError(t *testing.T) {
	servers, env := startServers(t)
	require.NoError(t, servers[1].Process.Kill())
	require.Error(t, servers[1].Wait())
	cmd := cltest.Command(t)
	cmd.Env = append(cmd.Env, env...)
	stdout, stderr, status := cltest.Run(t, cmd)
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "query platform")
	assert.Empty(t, stdout)
}
