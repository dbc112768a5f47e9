package ccl

import (
	"fmt"
	"math"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/launch"
)

// Box is a rectangular region of elements or pixels in 1 to 3 dimensions, x first. It is a plain
// value, validated when it is used: an invalid one returns InvalidValue.
type Box struct{ size, origin, array launch.Sizes }

// Rect returns a box of size elements in each dimension, at the origin. A command on a box with a
// size of 0 succeeds and does nothing.
func Rect(size ...int) Box { return Box{size: launch.NewSizes(size, 1)} }

// At returns b with its first element at origin, in elements.
func (b Box) At(origin ...int) Box {
	b.origin = launch.NewSizes(origin, 0)
	return b
}

// In returns b with the dimensions, in elements, of the row-major array that contains it. They
// determine the row and slice pitch, so the last may be omitted. Without In, the array has the
// box's own row and plane sizes.
func (b Box) In(array ...int) Box {
	b.array = launch.NewSizes(array, 1)
	return b
}

// String returns the size, origin and array size, such as "[4 3] at [2 1] in [16]".
func (b Box) String() string {
	text := fmt.Sprint(b.size.List())
	if b.origin.Dims > 0 {
		text += fmt.Sprint(" at ", b.origin.List())
	}
	if b.array.Dims > 0 {
		text += fmt.Sprint(" in ", b.array.List())
	}
	return text
}

func (b Box) newError(format string, args ...any) error {
	return fmt.Errorf("box %s %s (%w)", b, fmt.Sprintf(format, args...), clerr.InvalidValue)
}

// checkBounds checks that b lies within an array of those dimensions.
func (b Box) checkBounds(array [3]int) error {
	if b.size.Dims == 0 || max(b.size.Dims, b.origin.Dims, b.array.Dims) > 3 {
		return b.newError("must have 1 to 3 dimensions")
	}
	for i, n := range array {
		switch size, origin := b.size.Value[i], b.origin.Value[i]; {
		case size < 0 || origin < 0:
			return b.newError("has a negative size or origin in dimension %c", "xyz"[i])
		case n < 0:
			return b.newError("has array size %d in dimension %c, expected at least 0", n, "xyz"[i])
		case origin > n-size:
			return b.newError("exceeds array size %d in dimension %c", n, "xyz"[i])
		}
	}
	return nil
}

// toBlock returns the bytes of b in linear memory of length elements of elementSize bytes.
func (b Box) toBlock(length, elementSize int) (command.Block, error) {
	array := b.size.Value
	copy(array[:], b.array.List())
	// The outermost dimension in use is bounded by the length alone.
	if outermost := max(b.size.Dims, b.origin.Dims) - 1; outermost >= b.array.Dims && outermost < 3 {
		array[outermost] = math.MaxInt
	}
	if err := b.checkBounds(array); err != nil {
		return command.Block{}, err
	}
	size, origin := b.size.Value, b.origin.Value
	if slices.Contains(size[:], 0) {
		return command.Block{}, nil
	}
	// In floating point, an invalid box cannot overflow, and a valid one is exact.
	linearIndex := func(x, y, z int) float64 {
		return (float64(z)*float64(array[1])+float64(y))*float64(array[0]) + float64(x)
	}
	end := linearIndex(origin[0]+size[0], origin[1]+size[1]-1, origin[2]+size[2]-1)
	if end > float64(length) {
		return command.Block{}, b.newError("ends at element %.0f, which exceeds length %d", end, length)
	}
	block := command.Block{Region: [3]int{size[0] * elementSize, size[1], size[2]}}
	block.Offset, block.RowPitch = int(linearIndex(origin[0], origin[1], origin[2]))*elementSize, block.Region[0]
	if size[1] > 1 || size[2] > 1 {
		block.RowPitch = array[0] * elementSize
	}
	if block.SlicePitch = block.RowPitch * size[1]; size[2] > 1 {
		block.SlicePitch = block.RowPitch * array[1]
	}
	return block, nil
}
