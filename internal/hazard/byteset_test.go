package hazard

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/goccl/goccl/internal/command"
)

// drawByteSet returns a set, and its members.
func drawByteSet(t *rapid.T) (byteSet, map[int]bool) {
	members := map[int]bool{}
	addRange := func(start, size int) {
		for i := range size {
			members[start+i] = true
		}
	}
	drawInt := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "") }
	if rapid.Bool().Draw(t, "is block") {
		b := command.Block{Region: [3]int{drawInt(1, 6), drawInt(1, 4), drawInt(1, 4)}}
		b.Offset, b.RowPitch = drawInt(0, 64), b.Region[0]+drawInt(0, 9)
		b.SlicePitch = b.RowPitch * (b.Region[1] + drawInt(0, 2))
		for plane := range b.Region[2] {
			for row := range b.Region[1] {
				addRange(b.Offset+plane*b.SlicePitch+row*b.RowPitch, b.Region[0])
			}
		}
		return blockSet{b}, members
	}
	b := command.Bitmap{Offset: 16 * drawInt(0, 4), UnitSize: drawInt(1, 3), Words: make([]uint32, 4)}
	for range drawInt(1, 12) {
		unit := drawInt(0, 127)
		b.Words[unit/32] |= 1 << (unit % 32)
		addRange(b.Offset+unit*b.UnitSize, b.UnitSize)
	}
	return newBitmapSet(&b), members
}

func TestCommonByteIsTheLeastMemberOfBothSets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, inA := drawByteSet(t)
		b, inB := drawByteSet(t)
		for start := range 400 {
			end, expected := start+100, start
			for expected < end && (!inA[expected] || !inB[expected]) {
				expected++
			}
			offset, ok := findCommonByte(a, b, start, end)
			if require.Equal(t, expected < end, ok); ok {
				require.Equal(t, expected, offset)
			}
		}
	})
}
