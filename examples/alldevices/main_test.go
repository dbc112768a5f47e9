package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

func TestMain(m *testing.M) { cltest.Main(m, main) }

func countPrimesBySieve(limit int) (primeCount int) {
	composite := make([]bool, limit)
	for n := 2; n < limit; n++ {
		if !composite[n] {
			primeCount++
			for multiple := n * n; multiple < limit; multiple += n {
				composite[multiple] = true
			}
		}
	}
	return primeCount
}

// checkPrimeCount compares the printed count with a sieve. It returns the printed limit,
// and the task count of each device.
func checkPrimeCount(t *testing.T, stdout string) (completedLimit int, taskCounts []int) {
	t.Helper()
	var primeCount int
	_, err := fmt.Sscanf(regexp.MustCompile(`There are .*`).FindString(stdout), "There are %d primes below %d.", &primeCount, &completedLimit)
	require.NoError(t, err, stdout)
	assert.Equal(t, countPrimesBySieve(completedLimit), primeCount, "primes below %d", completedLimit)
	for _, match := range regexp.MustCompile(`(\d+) tasks on `).FindAllStringSubmatch(stdout, -1) {
		taskCount, err := strconv.Atoi(match[1])
		require.NoError(t, err)
		taskCounts = append(taskCounts, taskCount)
	}
	return completedLimit, taskCounts
}

// runAndInterrupt starts a job that would take hours, and calls interrupt at its 40th task.
func runAndInterrupt(t *testing.T, taskSize int, env []string, interrupt func(*os.Process)) (stdout, stderr string, status int) {
	t.Helper()
	cmd := cltest.Command(t, "-below", strconv.Itoa(min(taskSize<<20, 4e9)), "-task", strconv.Itoa(taskSize))
	var out bytes.Buffer
	cmd.Env, cmd.Stdout = append(cmd.Env, env...), &out
	pipe, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	progress := bufio.NewReader(pipe)
	for line := ""; !strings.HasPrefix(line, "task 40 of"); {
		line, err = progress.ReadString('\r')
		require.NoError(t, err, line)
	}
	interrupt(cmd.Process)
	remainingOutput, err := io.ReadAll(progress)
	require.NoError(t, err)
	require.Error(t, cmd.Wait())
	_, stderr, _ = strings.Cut(string(remainingOutput), "\n")
	return out.String(), stderr, cmd.ProcessState.ExitCode()
}

func TestEveryDeviceExecutesTasks(t *testing.T) {
	devices, err := ccl.Devices()
	require.NoError(t, err)
	taskSize := cltest.Size(64, 4096, 4096)
	limit := 20*taskSize + 7
	stdout, stderr, status := cltest.Run(t, cltest.Command(t, "-below", strconv.Itoa(limit), "-task", strconv.Itoa(taskSize)))
	require.Zero(t, status, stderr)
	completedLimit, taskCounts := checkPrimeCount(t, stdout)
	assert.Equal(t, limit, completedLimit)
	assert.Len(t, taskCounts, len(devices))
	assert.NotContains(t, taskCounts, 0)
	assert.Contains(t, stdout, "Every wrapper was freed.")
}

func TestCtrlCGivesACorrectPartialResultAndNoLeak(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt to one process")
	}
	stdout, stderr, status := runAndInterrupt(t, cltest.Size(64, 4096, 4096), nil, func(p *os.Process) {
		require.NoError(t, p.Signal(os.Interrupt))
	})
	assert.Equal(t, 1, status)
	assert.Equal(t, "alldevices: interrupted\n", stderr)
	checkPrimeCount(t, stdout)
	assert.Contains(t, stdout, "Every wrapper was freed.")
}

func TestInvalidArgumentsPrintTheUsage(t *testing.T) {
	for _, args := range [][]string{{"-below=-1"}, {"-below=4294967296"}, {"-task=0"}, {"100"}} {
		stdout, stderr, status := cltest.Run(t, cltest.Command(t, args...))
		assert.Equal(t, 1, status, args)
		assert.Contains(t, stderr, "usage")
		assert.Empty(t, stdout)
	}
}

func TestTooManyTasksAreRejected(t *testing.T) {
	cltest.AssertRejects(t, "none", "use at least 256", "-below=4294967295", "-task=255")
}
