package command

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/goccl/goccl/internal/cl"
)

// MaxPatternSize bounds a driver's pattern, which is a power of two and starts at a
// multiple of its size.
const MaxPatternSize = 128

// A driver's fill ends at most this many patterns from the start of the buffer. At
// twice as many, NVIDIA's driver hangs or loses the context.
const maxPatternCount = 1 << 30

// Fill repeats a value of any size over bytes of a buffer.
type Fill struct {
	Memory *Memory
	Steps  []FillStep // from [PlanFill]
	// Seed holds the value, if the first step has no pattern.
	Seed *Memory
}

// FillStep repeats Pattern or, without one, copies the bytes that are filled already.
type FillStep struct {
	Offset, Size int
	Pattern      []byte
}

// Issue implements [Op].
func (f *Fill) Issue(call *cl.Command) error {
	var seed cl.Handle
	if f.Seed != nil {
		seed = f.Seed.Storage()
	}
	return IssueFill(call, f.Memory.Storage(), seed, f.Steps)
}

// IssueFill is [Fill.Issue] on handles.
func IssueFill(call *cl.Command, buffer, seed cl.Handle, steps []FillStep) (err error) {
	for i, step := range steps {
		switch {
		case step.Pattern != nil:
			err = call.FillBuffer(buffer, step.Pattern, step.Offset, step.Size)
		case i == 0:
			err = call.CopyBuffer(seed, buffer, 0, step.Offset, step.Size)
		default:
			err = call.CopyBuffer(buffer, buffer, steps[0].Offset, step.Offset, step.Size)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// PlanFill returns the steps that fill size bytes from offset with value: pattern fills as far as
// the driver allows, then copies that each double the filled range. If no pattern fill can write
// the first value, the first step has no pattern.
func PlanFill(offset, size int, value []byte) []FillStep {
	if size == 0 {
		return nil
	}
	steps := planPatterns(offset, size, value)
	if slices.ContainsFunc(steps, func(s FillStep) bool { return (s.Offset+s.Size)/len(s.Pattern) > maxPatternCount }) {
		steps = []FillStep{{Offset: offset, Size: len(value)}}
	}
	last := steps[len(steps)-1]
	for filled := last.Offset + last.Size - offset; filled < size; filled *= 2 {
		steps = append(steps, FillStep{Offset: offset + filled, Size: min(filled, size-filled)})
	}
	return steps
}

// planPatterns writes at least one value. A value that repeats a valid pattern is
// repeated as far as one fill can; any other is assembled from valid patterns.
func planPatterns(offset, size int, value []byte) (steps []FillStep) {
	if n := LargestPatternSize(len(value), MaxPatternSize); bytes.Equal(value[n:], value[:len(value)-n]) {
		return []FillStep{{offset, max(min(size, n*maxPatternCount-offset), len(value)), value[:n]}}
	}
	for start := 0; start < len(value); {
		n := LargestPatternSize(offset+start, len(value)-start)
		steps = append(steps, FillStep{offset + start, n, value[start : start+n]})
		start += n
	}
	return steps
}

// LargestPatternSize returns the largest valid pattern size up to limit that divides n.
func LargestPatternSize(n, limit int) int {
	return 1 << min(bits.TrailingZeros(uint(n|MaxPatternSize)), bits.Len(uint(limit))-1)
}

// ImageFill sets a box of an image to a color: the bits of four floats or integers.
type ImageFill struct {
	Memory *Memory
	ImageBox
	Color [4]uint32
}

// Issue implements [Op].
func (f *ImageFill) Issue(call *cl.Command) error {
	return call.FillImage(f.Memory.Entry.RawHandle(), f.Color, f.Origin, f.Region)
}
