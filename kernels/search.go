package kernels

import (
	"math/bits"

	"github.com/goccl/goccl/ccl"
)

var searchTemplate = &template{
	files: []string{"ordinal.cl", "search.cl"},
	tune: func(sh *shape, _ spec) {
		if sh.rows, sh.pack = 4, 1; sh.path == nvidiaPath {
			sh.group, sh.rows = 1024, 1
		}
	},
}

// The levels and the elements of a SUBTREE in search.cl.
const subtreeLevels, subtreeLength = 3, 8

// minQueriesPerNode is the ratio of queries to the elements of a layer of subtrees from which that saves time.
var minQueriesPerNode = 16

// LowerBound sets dst[i] to the number of elements of sorted that are below queries[i], which is
// the index that slices.BinarySearch returns. sorted is in the order of [Sort], and has at most
// 2^32 - 1 elements. If it is in another order, the results are unspecified, but at most its
// length. dst is as long as queries, and may overlap the others. LowerBound does not block.
func LowerBound[T Number](q *ccl.Queue, dst ccl.Region[uint32], sorted, queries ccl.Region[T]) error {
	return searchSpans("LowerBound", q, toSpan(dst), toSpan(sorted), toSpan(queries), 0)
}

// UpperBound is [LowerBound], but also counts the elements of sorted that equal queries[i]. It does not block.
func UpperBound[T Number](q *ccl.Queue, dst ccl.Region[uint32], sorted, queries ccl.Region[T]) error {
	return searchSpans("UpperBound", q, toSpan(dst), toSpan(sorted), toSpan(queries), 1)
}

func searchSpans(name string, q *ccl.Queue, dstSpan, sortedSpan, querySpan ccl.Span, isUpper uint32) error {
	return enqueue(name, q, func(w *workspace) {
		dst, sorted := w.checkNumbers("dst", dstSpan, writes), w.checkNumbers("sorted", sortedSpan, reads)
		queries := w.checkNumbers("queries", querySpan, reads)
		w.requireSameLength(dst, queries)
		w.requireCountable(sorted)
		p := w.acquireProgram(newSpec(searchTemplate, ascending, sorted.element))
		sorted, queries = w.copyIfAliased(sorted, 0, dst), w.copyIfAliased(queries, 1, dst)

		groupCount, nodeCount := p.countTiles(dst.length), 1
		if p.path != serialPath {
			if groupCount = w.countResidentGroups(p, groupCount); p.path == nvidiaPath {
				// More searches at once would evict each other's lines from the L1 cache.
				groupCount = min(groupCount, w.q.Device().ComputeUnits())
			}
			// A node is worth loading only if some query of the group visits it.
			nodeCount = max(1, min(sorted.length, dst.length/max(groupCount, 1), p.getLocalCapacity()/sorted.element.size))
		}
		cachedLevels := bits.Len(uint(nodeCount)) - 1
		subtrees, layerCount := w.buildSubtrees(p, sorted, cachedLevels, dst.length)
		w.launch(p, "search", groupCount, dst.arg(), dst.offset, sorted.arg(), sorted.offset, sorted.length,
			queries.arg(), queries.offset, dst.length, isUpper, cachedLevels, newLocalArg(sorted.element, 1<<cachedLevels),
			layerCount, subtrees.arg())
	})
}

// buildSubtrees returns as many layers of search.cl's subtrees as save time for queryCount queries.
func (w *workspace) buildSubtrees(p *program, sorted array, cachedLevels, queryCount int) (subtrees array, layerCount int) {
	getLayerLength := func(layer int) int { return subtreeLength << (cachedLevels + subtreeLevels*layer) }
	length := 0
	for ; p.path != serialPath && getLayerLength(layerCount) <= min(sorted.length, queryCount/minQueriesPerNode); layerCount++ {
		length += getLayerLength(layerCount)
	}
	if layerCount > 0 {
		subtrees = w.reserveArray(scratchKey{name: "subtrees"}, sorted.element, length)
	}
	for layer, offset := 0, 0; layer < layerCount; layer, offset = layer+1, offset+getLayerLength(layer) {
		w.launch(p, "store_layer", divideRoundingUp(getLayerLength(layer), p.group), subtrees.arg(), offset,
			sorted.arg(), sorted.offset, sorted.length, cachedLevels+subtreeLevels*layer)
	}
	return subtrees, layerCount
}
