// Package redzone lays out the red zones around a buffer, and detects writes to them.
package redzone

import (
	"bytes"
	"fmt"
	"sync/atomic"
)

// Poison is the byte that fills new buffers. Repeated, it is a very large value in every integer
// and float type. It is not NaN, which would pass a test that fails on abs(actual-expected) >
// tolerance.
const Poison = 0x7B

// PatternSize is the period of a zone's contents in bytes, and the largest pattern of
// clEnqueueFillBuffer.
const PatternSize = 128

// A zone has the size of its buffer, clamped to these limits in bytes. minZoneSize holds one
// double for each of 1024 work-items.
const (
	minZoneSize = 8 << 10
	maxZoneSize = 256 << 10
)

// Layout locates a buffer of Size bytes at offset Start in a block of Total bytes.
type Layout struct {
	Start, Size, Total int

	serial uint32
}

var lastSerial atomic.Uint32

// NewLayout returns the layout for a buffer of size bytes that starts at a multiple of align, a power
// of two, in a block of at most limit bytes. If no zones fit, Start is 0.
func NewLayout(size, align, limit int) Layout {
	align = max(align, PatternSize)
	roundUp := func(n int) int { return (n + align - 1) / align * align }
	for zoneSize := min(max(size, minZoneSize), maxZoneSize); zoneSize >= align; zoneSize /= 2 {
		if total := roundUp(size) + 2*roundUp(zoneSize); total <= limit {
			return Layout{roundUp(zoneSize), size, total, lastSerial.Add(1)}
		}
	}
	return Layout{Size: size, Total: size}
}

// Zone is a range of bytes in a block.
type Zone struct{ Start, End int }

// Zones returns the zones before and after the buffer, or none.
func (l Layout) Zones() []Zone {
	if l.Start == 0 {
		return nil
	}
	return []Zone{{0, l.Start}, {l.Start + l.Size, l.Total}}
}

// Pattern returns the bytes that the zones repeat, aligned to the start of the block.
//
// Each byte is [Poison] except the lowest of each 32-bit word, so an out-of-bounds read returns a
// very large value. That byte exceeds Poison and differs between buffers, so a kernel that copies
// uninitialized memory or another buffer's zone still changes the pattern.
func (l Layout) Pattern() []byte {
	pattern := bytes.Repeat([]byte{Poison}, PatternSize)
	for i := 0; i < PatternSize; i += 4 {
		pattern[i] = byte(0xC0 + (l.serial+uint32(i))%61)
	}
	return pattern
}

// Corruption is the range of modified bytes in a zone, as offsets from the buffer's start.
type Corruption struct {
	First, Last int
	Size        int  // of the buffer, in bytes
	IsAtEdge    bool // the writes may continue beyond the zone
}

// FindCorruption compares contents, the bytes read from z, with the pattern.
func (l Layout) FindCorruption(z Zone, contents []byte) (d Corruption, isCorrupted bool) {
	pattern := l.Pattern()
	for i, b := range contents {
		offset := z.Start + i
		if b == pattern[offset%PatternSize] {
			continue
		}
		if !isCorrupted {
			d, isCorrupted = Corruption{First: offset - l.Start, Size: l.Size}, true
		}
		d.Last = offset - l.Start
		d.IsAtEdge = d.IsAtEdge || offset < PatternSize || offset >= l.Total-PatternSize
	}
	return d, isCorrupted
}

// Describe formats the range as element indexes and as a byte offset. elementSize is in bytes.
func (d Corruption) Describe(elementSize int) string {
	toIndex := func(offset int) int {
		if offset < 0 {
			offset -= elementSize - 1
		}
		return offset / elementSize
	}
	first, last := toIndex(d.First), toIndex(d.Last)
	text := fmt.Sprintf("index %d", first)
	if last != first {
		text = fmt.Sprintf("indexes %d to %d", first, last)
	}
	if d.IsAtEdge {
		text += " and possibly beyond"
	}
	return fmt.Sprintf("%s (byte offset %d), with length %d", text, first*elementSize, d.Size/elementSize)
}
