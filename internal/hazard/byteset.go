package hazard

import (
	"math"
	"math/bits"
	"slices"

	"github.com/goccl/goccl/internal/command"
)

// A byteSet is a set of offsets in an allocation.
type byteSet interface {
	// findNext returns the least member that is at least offset, or noOffset.
	findNext(offset int) int
}

const noOffset = math.MaxInt

// findCommonByte returns the least offset in [start, end) that is in both sets.
func findCommonByte(a, b byteSet, start, end int) (offset int, ok bool) {
	if x, ok := a.(*bitmapSet); ok {
		if y, ok := b.(*bitmapSet); ok {
			start = max(start, x.skipDisjointWords(y))
		}
	}
	for start < end {
		if offset = a.findNext(start); offset >= end {
			break
		}
		if start = b.findNext(offset); start == offset {
			return offset, true
		}
	}
	return 0, false
}

// A blockSet is a non-empty rectangular region.
type blockSet struct{ command.Block }

func (b blockSet) findNext(offset int) int {
	distance := max(offset-b.Offset, 0)
	plane := min(distance/b.SlicePitch, b.Region[2]-1)
	distance -= plane * b.SlicePitch
	row := min(distance/b.RowPitch, b.Region[1]-1)
	switch {
	case distance-row*b.RowPitch < b.Region[0]:
		return max(offset, b.Offset)
	case row+1 < b.Region[1]:
		return b.Offset + plane*b.SlicePitch + (row+1)*b.RowPitch
	case plane+1 < b.Region[2]:
		return b.Offset + (plane+1)*b.SlicePitch
	}
	return noOffset
}

const wordBits = 32

// A bitmapSet is a [command.Bitmap] whose first and last words are not zero.
type bitmapSet struct {
	offset, unitSize int
	words            []uint32
}

// newBitmapSet copies b. It returns nil if b is empty.
func newBitmapSet(b *command.Bitmap) *bitmapSet {
	first, end := slices.IndexFunc(b.Words, func(word uint32) bool { return word != 0 }), len(b.Words)
	if first < 0 {
		return nil
	}
	for b.Words[end-1] == 0 {
		end--
	}
	return &bitmapSet{b.Offset + first*wordBits*b.UnitSize, b.UnitSize, slices.Clone(b.Words[first:end])}
}

func (b *bitmapSet) equals(other *bitmapSet) bool {
	return b.offset == other.offset && b.unitSize == other.unitSize && slices.Equal(b.words, other.words)
}

func (b *bitmapSet) findNext(offset int) int {
	unit := max(offset-b.offset, 0) / b.unitSize
	mask := uint32(math.MaxUint32) << (unit % wordBits)
	for index := unit / wordBits; index < len(b.words); index, mask = index+1, math.MaxUint32 {
		if word := b.words[index] & mask; word != 0 {
			return max(offset, b.offset+(index*wordBits+bits.TrailingZeros32(word))*b.unitSize)
		}
	}
	return noOffset
}

// skipDisjointWords returns an offset below which b and other have no common member. If
// their words are aligned, it compares whole words.
func (b *bitmapSet) skipDisjointWords(other *bitmapSet) int {
	start, wordSize := max(b.offset, other.offset), wordBits*b.unitSize
	if b.unitSize != other.unitSize || (b.offset-other.offset)%wordSize != 0 {
		return start
	}
	i, j := (start-b.offset)/wordSize, (start-other.offset)/wordSize
	for ; i < len(b.words) && j < len(other.words); i, j = i+1, j+1 {
		if b.words[i]&other.words[j] != 0 {
			return b.offset + i*wordSize
		}
	}
	return noOffset
}
