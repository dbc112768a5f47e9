package command

import (
	"errors"
	"iter"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
)

// Block is a box in linear memory. Its units are bytes.
type Block struct {
	cl.Strided
	Region [3]int // the size of a row, the number of rows, the number of planes
}

// PackedBlock returns the block at offset whose rows and planes have no gaps.
func PackedBlock(offset int, region [3]int) Block {
	return Block{cl.Strided{Offset: offset, RowPitch: region[0], SlicePitch: region[0] * region[1]}, region}
}

// RowCount returns the number of rows in all planes.
func (b *Block) RowCount() int { return b.Region[1] * b.Region[2] }

// Size returns the number of bytes, without the gaps.
func (b *Block) Size() int { return b.Region[0] * b.RowCount() }

// Extent returns the distance from the first byte to the end of the last row.
func (b *Block) Extent() int {
	if b.Size() == 0 {
		return 0
	}
	return b.RowOffset(b.RowCount()-1) + b.Region[0] - b.Offset
}

// RowOffset returns the offset of a row, counted through all planes.
func (b *Block) RowOffset(row int) int {
	return b.Offset + row/b.Region[1]*b.SlicePitch + row%b.Region[1]*b.RowPitch
}

// Overlaps compares two blocks of one region, in the same memory.
func (b *Block) Overlaps(other *Block) bool {
	rowCount, width := b.RowCount(), b.Region[0]
	for i, j := 0, 0; i < rowCount && j < rowCount; {
		switch first, second := b.RowOffset(i), other.RowOffset(j); {
		case first+width <= second:
			i++
		case second+width <= first:
			j++
		default:
			return true
		}
	}
	return false
}

// splitRange yields the origins and regions of at most five boxes that make up bytes
// [start, start+size) of region, counted without gaps.
func splitRange(region [3]int, start, size int) iter.Seq2[[3]int, [3]int] {
	rowSize, planeSize := region[0], region[0]*region[1]
	return func(yield func(origin, region [3]int) bool) {
		for size > 0 {
			origin := [3]int{start % rowSize, start % planeSize / rowSize, start / planeSize}
			box := [3]int{rowSize, region[1], size / planeSize}
			switch {
			case origin[0] > 0 || size < rowSize:
				box = [3]int{min(rowSize-origin[0], size), 1, 1}
			case origin[1] > 0 || size < planeSize:
				box = [3]int{rowSize, min(region[1]-origin[1], size/rowSize), 1}
			}
			if !yield(origin, box) {
				return
			}
			boxSize := box[0] * box[1] * box[2]
			start, size = start+boxSize, size-boxSize
		}
	}
}

// ErrNeedsSeveralCalls is returned by an operation that has enqueued nothing, because it
// was given a blocking call but requires several.
var ErrNeedsSeveralCalls = errors.New("the command needs several driver calls")

// issueBoxOrRows issues a valid region as one box. If the driver rejects that, it
// issues the last plane row by row, and failing that all planes. NVIDIA rejects some boxes
// whose last plane is truncated by the end of the buffer, and some drivers see an
// overlap in rows of one allocation that are merely interleaved.
func issueBoxOrRows(call *cl.Command, region [3]int, sameAllocation bool, issueBox func(region [3]int) error, issueRow func(row int) error) error {
	withoutLast := [3]int{region[0], region[1], region[2] - 1}
	if region[2] == 1 {
		withoutLast = [3]int{region[0], region[1] - 1, 1}
	}
	row := 0
	for _, box := range [][3]int{region, withoutLast} {
		if box[1] == 0 {
			break
		}
		err := issueBox(box)
		if err == nil {
			row = box[1] * box[2]
			break
		}
		if !errors.Is(err, clerr.InvalidValue) && (!sameAllocation || !errors.Is(err, clerr.MemCopyOverlap)) {
			return err
		}
		if call.Blocking {
			return ErrNeedsSeveralCalls
		}
	}
	for ; row < region[1]*region[2]; row++ {
		if err := issueRow(row); err != nil {
			return err
		}
	}
	return nil
}
