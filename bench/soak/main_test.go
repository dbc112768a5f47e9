package main

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/cltest"
)

func TestMain(m *testing.M) { cltest.Main(m, main) }

func requireProcfs(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the resident size comes from /proc")
	}
}

func TestShortRunPerformsEveryLaunch(t *testing.T) {
	requireProcfs(t)
	stdout, stderr, status := cltest.Run(t, cltest.Command(t, "-launches=307", "-buffers=43"))
	assert.Zero(t, status, stderr)
	assert.Contains(t, stdout, "| 307 | 43 |")
}

func TestInvalidSizesAreRejected(t *testing.T) {
	for _, arg := range []string{"-buffers=0", "-launches=5", "-launches=-1", "100"} {
		_, stderr, status := cltest.Run(t, cltest.Command(t, arg))
		assert.Equal(t, 2, status, arg)
		assert.Contains(t, stderr, "at least 20 buffers")
	}
}

func TestRealGrowthIsMeasured(t *testing.T) {
	requireProcfs(t)
	before, err := measure()
	require.NoError(t, err)
	leak := bytes.Repeat([]byte{1}, 32*mebibyte)
	after, err := measure()
	require.NoError(t, err)
	runtime.KeepAlive(leak)
	g := computeGrowth([]sample{before, after})
	assert.InDelta(t, 32, g.heap, 1)
	assert.Greater(t, g.resident, 24.0)
}

func TestOnlySustainedGrowthFails(t *testing.T) {
	assert.NoError(t, computeGrowth([]sample{{1, 50}, {9, 90}, {2, 91}, {9, 90}}).checkTolerance(), "a warm-up")
	assert.Error(t, computeGrowth([]sample{{1, 90}, {4, 90}, {7, 90}, {10, 90}}).checkTolerance(), "a leak in Go")
	assert.Error(t, computeGrowth([]sample{{1, 90}, {1, 95}, {1, 100}, {1, 105}}).checkTolerance(), "a leak in the driver")
}
