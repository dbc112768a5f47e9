//go:build unix

package ccl_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/signal"
	"runtime/pprof"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/cltest"
)

func TestSignalHandlingSurvivesTheDriver(t *testing.T) {
	// With an empty cache, PoCL starts its compiler at every step.
	if !runInChildProcess(t, "POCL_CACHE_DIR="+t.TempDir()) {
		return
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGQUIT, syscall.SIGINT)
	f := newPlainFixture(t)
	x := cltest.Buffer(t, f.ctx, []int32{7})
	f.launch("divide", x, 0)
	require.NoError(t, f.q.Finish(), "a kernel may divide by zero")

	var goroutines sync.WaitGroup
	for range 8 {
		goroutines.Go(func() {
			var nilPointer *int
			for zero := range make([]int, 200) {
				assert.Panics(t, func() { *nilPointer = 1 })
				assert.Panics(t, func() { _ = 1 / (zero / 1000) })
			}
		})
	}
	goroutines.Wait()

	for _, s := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGQUIT, syscall.SIGINT} {
		require.NoError(t, syscall.Kill(os.Getpid(), s))
		assert.Equal(t, s, <-signals)
	}

	var packed bytes.Buffer
	require.NoError(t, pprof.StartCPUProfile(&packed))
	f.launch("store", x, 0, computeExpectedSpin(1, 100_000_000)>>1)
	pprof.StopCPUProfile()
	unpacked, err := gzip.NewReader(&packed)
	require.NoError(t, err)
	profile, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	assert.True(t, bytes.Contains(profile, []byte(".computeExpectedSpin")), "the profile has samples of the busy function")
}
