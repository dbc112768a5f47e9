package mem

import (
	"bytes"
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCopyToUntouchedCopiesExactlyTheSource(t *testing.T) {
	src := make([]byte, 3*minFirstTouchChunkSize+5)
	rand.Read(src)
	for _, n := range []int{0, 1, 4097, minFirstTouchChunkSize, minFirstTouchChunkSize + 1, len(src)} {
		for _, cores := range []int{1, 2, 3, 64} {
			dst := make([]byte, 1+n+1)
			copyToUntouched(dst[1:1+n], src[:n], cores)
			assert.True(t, bytes.Equal(dst[1:1+n], src[:n]) && dst[0]|dst[n+1] == 0, "%d bytes on %d cores", n, cores)
		}
	}
}
