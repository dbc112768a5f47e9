package sanitize

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/cl"
)

func TestAcquireFailsAtTheHardLimitUntilABufferIsReleased(t *testing.T) {
	const sizeClass = 29 // half of the limit
	pool := scratchPool{idle: map[int][]cl.Handle{sizeClass: {1, 2, 3}}}
	acquire := func() (scratch, error) { return pool.acquire(0, 1<<sizeClass/wordSize) }
	first, err := acquire()
	require.NoError(t, err)
	_, err = acquire()
	require.NoError(t, err)
	_, err = acquire()
	require.ErrorIs(t, err, errScratchExhausted)

	require.NoError(t, pool.release(first, true))
	_, err = acquire()
	require.NoError(t, err)
}
