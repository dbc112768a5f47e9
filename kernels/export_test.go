package kernels

import (
	"github.com/goccl/goccl/ccl"
)

// Path and Algorithm let the tests choose a path, and find its tile boundaries.
type (
	Path      = path
	Algorithm = *template
)

const SerialPath, PortablePath, NVIDIAPath = serialPath, portablePath, nvidiaPath

var (
	Mapping, Reducing, Scanning, Filtering, Sorting   = mapTemplate, reduceTemplate, scanTemplate, selectTemplate, radixSortTemplate
	Permuting, ScanningRuns, Histogramming, Searching = permuteTemplate, runsTemplate, histogramTemplate, searchTemplate
	Merging, Generating                               = mergeTemplate, uniformTemplate

	MaxPrograms       = &maxPrograms
	MinQueriesPerNode = &minQueriesPerNode
	MaxShortSortKeys  = &maxShortSortKeys
	SerialTile        = &serialTile
)

func (p path) String() string { return [...]string{"serial", "portable", "nvidia"}[p] }

// inspectWorkspace runs f on the workspace of a live queue.
func inspectWorkspace(q *ccl.Queue, f func(w *workspace)) {
	if err := enqueue("inspect", q, f); err != nil {
		panic(err)
	}
}

func GetPath(q *ccl.Queue) (p Path) {
	inspectWorkspace(q, func(w *workspace) { p = w.path })
	return p
}

func SetPath(q *ccl.Queue, p Path) { inspectWorkspace(q, func(w *workspace) { w.path = p }) }

func SetNonTemporalThreshold(q *ccl.Queue, bytes uint64) {
	inspectWorkspace(q, func(w *workspace) { w.nonTemporalThreshold = bytes })
}

func SetEpoch(q *ccl.Queue, epoch uint32) {
	inspectWorkspace(q, func(w *workspace) { w.epoch = epoch })
}

// GetTileLength returns the elements in a tile, for arrays of that element size and, unless it is 0, of valueSize.
func GetTileLength(q *ccl.Queue, a Algorithm, size, valueSize int) (tile int) {
	s := newSpec(a, "", getUnsignedType(size), getUnsignedType(size))
	if valueSize > 0 {
		s = newSpec(a, "", s.element, s.element, getUnsignedType(valueSize))
	}
	if a == radixSortTemplate && valueSize == 0 {
		s = newSpec(a, "", s.element) // its input is the values
	}
	if a == runsTemplate {
		s.variant = scanningRuns // its tile is a multiple of the other variants'
		s.sum = map[bool]*dataType{false: uint2Type, true: ulong2Type}[max(size, valueSize) == 8]
	}
	inspectWorkspace(q, func(w *workspace) { tile = w.chooseShape(s).tileLength() })
	return tile
}

// GetPrograms returns the context's programs, by their expressions.
func GetPrograms(q *ccl.Queue) map[string]*ccl.Program {
	programs := map[string]*ccl.Program{}
	inspectWorkspace(q, func(w *workspace) {
		for key, p := range w.cache.programs {
			programs[key.expr] = p.compiled
		}
	})
	return programs
}

// GetGroupSizes returns the work-group size of each algorithm among the context's programs.
func GetGroupSizes(q *ccl.Queue) map[Algorithm]int {
	sizes := map[Algorithm]int{}
	inspectWorkspace(q, func(w *workspace) {
		for key, p := range w.cache.programs {
			sizes[key.template] = p.group
		}
	})
	return sizes
}

// GetScratchBuffers returns the queue's scratch buffers.
func GetScratchBuffers(q *ccl.Queue) (buffers []*ccl.Buffer[byte]) {
	inspectWorkspace(q, func(w *workspace) {
		for _, b := range w.scratch {
			buffers = append(buffers, b)
		}
	})
	return buffers
}
