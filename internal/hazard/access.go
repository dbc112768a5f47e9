package hazard

import (
	"slices"

	"github.com/goccl/goccl/internal/command"
)

// An access is one command's use of one buffer or image.
type access struct {
	op      *operation
	memory  *command.Memory
	history *history
	// start and end bound the regions, in bytes of the allocation.
	start, end int
	// hasFootprint is set if the regions come from a [command.Footprint].
	hasFootprint bool
	regions      []region
}

// A region is the bytes that were accessed in one mode: Read, Write or Atomic.
type region struct {
	mode  command.AccessMode
	bytes byteSet
}

// describeAccesses records the known accesses of c. A launch without a footprint has none.
func (op *operation) describeAccesses(c *command.Command) {
	s := op.submission
	for i := range c.Accesses {
		declared := &c.Accesses[i]
		a := &access{op: op, memory: declared.Memory, start: declared.Offset, end: declared.Offset + declared.Size}
		if a.hasFootprint = c.Footprint != nil; a.hasFootprint {
			op.unresolved = append(op.unresolved, a)
		} else if block, ok := c.GetBlock(i); ok && declared.Mode != 0 && declared.Size > 0 {
			// Read|Write has the conflicts of Write.
			a.regions = []region{{min(declared.Mode, command.Write), blockSet{block}}}
			a.start, a.end = block.Offset, block.Offset+block.Extent()
		} else {
			continue
		}
		a.history = getState[history](&declared.Allocation.TracerState)
		s.accesses = append(s.accesses, a)
	}
	if c.Kind == command.KindLaunch && c.Name != nil {
		op.kernelName = *c.Name
	}
	if s.mapping, op.isMapping = c.Op.(*command.Map); op.isMapping {
		op.checker.openMappings[s.mapping] = op
	}
}

// resolveFootprint sets the regions of a launch's accesses from bitmaps.
func (op *operation) resolveFootprint(bitmaps []command.Bitmap) {
	sets := make([]*bitmapSet, len(bitmaps))
	for i := range bitmaps {
		sets[i] = newBitmapSet(&bitmaps[i])
	}
	op.checker.mu.Lock()
	defer op.checker.mu.Unlock()
	for _, a := range op.unresolved {
		for i, b := range bitmaps {
			if sets[i] != nil && b.Allocation == a.memory.Allocation {
				a.regions = append(a.regions, region{b.Mode, a.history.internBitmap(sets[i])})
			}
		}
		// A report names the write of a kernel that both reads and writes.
		slices.SortStableFunc(a.regions, func(x, y region) int { return int(y.mode) - int(x.mode) })
	}
	deferred := op.deferred
	op.unresolved, op.deferred = nil, nil
	for _, pair := range deferred {
		compareAccesses(pair[0], pair[1])
	}
}

// compareAccesses reports a conflict between two unordered accesses, now or once their
// footprints are known.
func compareAccesses(earlier, later *access) {
	if earlier.op.id > later.op.id {
		earlier, later = later, earlier
	}
	for _, op := range [...]*operation{later.op, earlier.op} {
		if op.isFailed {
			return
		}
		if op.unresolved != nil {
			op.deferred = append(op.deferred, [2]*access{earlier, later})
			return
		}
	}
	if slices.Contains(later.op.reported, newReportKey(earlier)) {
		return
	}
	start, end := max(earlier.start, later.start), min(earlier.end, later.end)
	for _, x := range earlier.regions {
		for _, y := range later.regions {
			if x.mode == y.mode && x.mode != command.Write {
				continue
			}
			if offset, ok := findCommonByte(x.bytes, y.bytes, start, end); ok {
				reportConflict(earlier, later, x.mode, y.mode, offset)
				return
			}
		}
	}
}

// supersedes reports whether every access that conflicts with other also conflicts with a.
// Footprints are excluded, since the time of their resolution must not affect the result.
func (a *access) supersedes(other *access) bool {
	if a.hasFootprint || a.start > other.start || a.end < other.end {
		return false
	}
	own := a.regions[0]
	if own.mode != command.Write && (other.hasFootprint || other.regions[0].mode != own.mode) {
		return false
	}
	block := own.bytes.(blockSet)
	return block.Size() == a.end-a.start || !other.hasFootprint && other.regions[0].bytes == own.bytes
}
