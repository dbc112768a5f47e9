package sanitize

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTransposeMovesEachBit(t *testing.T) {
	for i := range blockWords {
		for j := range blockWords {
			var block, expected [blockWords]uint32
			block[i], expected[j] = 1<<j, 1<<i
			transposeBits(&block)
			require.Equal(t, expected, block)
		}
	}
}
