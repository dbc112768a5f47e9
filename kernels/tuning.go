package kernels

import (
	"math"
	"slices"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/quirks"
)

// A path is the implementation of the kernels for one kind of device.
type path uint8

const (
	// serialPath gives each work-item a long run of its own. It suits CPUs, and works anywhere.
	serialPath path = iota
	// portablePath uses work-groups, and relies only on what OpenCL 1.2 guarantees.
	portablePath
	// nvidiaPath uses PTX, and lets a work-group wait for earlier ones.
	nvidiaPath
)

// The device limits that the portable path requires.
const (
	portableGroup = 256
	portableLocal = 16 << 10
)

func choosePath(q *ccl.Queue) (path, error) {
	// A program is built for all the devices of its context.
	allNVIDIA, allPortable := true, true
	for _, d := range q.Context().Devices() {
		ptx, err := runsPTX(d)
		if err != nil {
			return 0, err
		}
		allNVIDIA = allNVIDIA && ptx
		allPortable = allPortable && d.MaxWorkGroupSize() >= portableGroup && d.LocalMemSize() >= portableLocal
	}
	d := q.Device()
	cpu := d.Type() == ccl.TypeCPU && !quirks.Of(d).Has(quirks.LoopIterationsLimited)
	switch {
	case allNVIDIA:
		return nvidiaPath, nil
	case allPortable && !cpu:
		return portablePath, nil
	}
	return serialPath, nil
}

// runsPTX reports whether NVIDIA's own compiler builds for d, and d is a Volta or
// later: the first with a memory model, and with a forward-progress guarantee.
func runsPTX(d *ccl.Device) (bool, error) {
	const computeCapabilityMajor = 0x4000
	if !quirks.Of(d).Has(quirks.AcceptsInlinePTX) {
		return false, nil
	}
	major, err := cl.QueryValue[uint32](cl.Devices.Info(d.Handle()), computeCapabilityMajor)
	return major >= 7, err
}

// A target is what a program's text depends on in a device.
type target struct {
	path                 path
	nonTemporalThreshold uint64 // on the serial path; see store.cl
	prefetchDistance     int    // on NVIDIA's path; see carry.cl
}

func describeTarget(q *ccl.Queue) (t target, err error) {
	if t.path, err = choosePath(q); err != nil {
		return t, err
	}
	switch d := q.Device(); t.path {
	case serialPath:
		// The lower limit is for a driver that does not report the last level of its cache.
		t.nonTemporalThreshold, err = cl.QueryValue[uint64](cl.Devices.Info(d.Handle()), cl.DeviceGlobalMemCacheSize)
		t.nonTemporalThreshold = max(t.nonTemporalThreshold, 16<<20)
	case nvidiaPath:
		t.prefetchDistance = d.ComputeUnits() * 32 << 10 // on any such GPU, a small part of the L2 cache
	}
	return t, err
}

// A shape is how a kernel divides its work; tile.cl has the terms.
type shape struct {
	target
	group, rows, pack int
	registers         int // NVIDIA's limit for each work-item; 0 for the compiler's choice
}

func (s shape) tileLength() int { return s.group * s.rows * s.pack }

// countTiles returns how many tiles n elements take.
func (s shape) countTiles(n int) int { return divideRoundingUp(n, s.tileLength()) }

func divideRoundingUp(dividend, divisor int) int { return (dividend + divisor - 1) / divisor }

// getLocalCapacity returns the bytes of local memory for a table that a group keeps for many tiles.
func (t target) getLocalCapacity() int {
	if t.path == nvidiaPath {
		return 44 << 10
	}
	return portableLocal * 7 / 8
}

// residentItems is how many work-items a compute unit of a GPU runs at once.
const residentItems = 2048

// getMaxTilesPerGroup keeps a work-item of the portable path below llvmpipe's limit on loop iterations.
func (t target) getMaxTilesPerGroup() int {
	if t.path == nvidiaPath {
		return math.MaxInt32
	}
	return 64
}

// getPackType returns a type of the size of a pack of elements.
func (s shape) getPackType(element *dataType) string {
	switch size := s.pack * element.size; {
	case s.pack == 1:
		return element.name
	case size < packBytes:
		return getUnsignedType(size).name
	}
	return "uint4"
}

// serialTile is about as many elements as one core processes in the time that a second takes to wake.
var serialTile = 1 << 16

// packBytes is the widest load that GPUs have.
const packBytes = 16

// chooseShape returns the shape that was measured to be best for a program.
func (t target) chooseShape(s spec) shape {
	if t.path == serialPath {
		return shape{target: t, group: 1, rows: serialTile, pack: 1}
	}
	size := s.getWidestSize()
	sh := shape{target: t, group: portableGroup, rows: max(1, 4*packBytes/max(size, packBytes)), pack: packBytes / size}
	if slices.ContainsFunc(append(s.listArrayTypes(), s.element), func(t *dataType) bool { return packBytes%t.size != 0 }) {
		sh.pack = 1
	}
	sh.prefetchDistance /= max(len(s.listArrayTypes()), 1)
	if s.template.tune != nil {
		s.template.tune(&sh, s)
	}
	return sh
}

// shrink returns a shape with the same tiles, whose groups have at most limit work-items. If
// that is below minGroup, it has the serial path, which other programs of a call need not share.
func (s shape) shrink(limit, minGroup int) shape {
	if limit < minGroup {
		s.path, s.group, s.rows, s.pack = serialPath, 1, s.tileLength(), 1
	}
	for s.group > limit {
		s.group, s.rows = s.group/2, s.rows*2
	}
	return s
}

// tuneGroupScan is the tune of templates that use tile_scan.
func tuneGroupScan(sh *shape, s spec) {
	if size := s.getWidestSize(); sh.path == nvidiaPath && (size == 4 || size == 8) && len(s.listArrayTypes()) == 1 {
		sh.rows = 8
	}
	capacity := portableLocal * 7 / 8 // the rest is for padding
	if sh.path == nvidiaPath {
		capacity *= 2
	}
	for sh.getScanBytes(s) > capacity && sh.group > warpSize {
		sh.halveTile()
	}
}

// getScanBytes returns the local memory of tile_scan, without its padding.
func (s shape) getScanBytes(of spec) int { return (s.rows + 1) * s.group * of.getSumType().size }

func (s *shape) halveTile() {
	if s.rows > 1 {
		s.rows /= 2
	} else {
		s.group /= 2
	}
}

// warpSize is WARP in group.cl.
const warpSize = 32
