package kernels

import (
	"strconv"

	"github.com/goccl/goccl/ccl"
)

var permuteTemplate = &template{
	files: []string{"fault.cl", "permute.cl"},
	tune:  func(sh *shape, _ spec) { sh.rows, sh.pack = 4, 1 },
}

// The variants of permute.cl.
const (
	gathering  = "GATHERS=1"
	scattering = "GATHERS=0"
)

// Gather sets dst[i] to src[indexes[i]]. dst and indexes have the same length, of at most
// 2^32 - 1, and dst may overlap the others. T is any type that a buffer can hold.
//
// Gather blocks. An index outside src leaves its element of dst unchanged, and is an
// ErrArgument that names the first such position in indexes.
func Gather[T any, I Integer](q *ccl.Queue, dst, src ccl.Region[T], indexes ccl.Region[I]) error {
	return permuteSpans("Gather", gathering, q, toSpan(dst), toSpan(src), indexes)
}

// Scatter sets dst[indexes[i]] to src[i]. src and indexes have the same length, of at most
// 2^32 - 1, and dst may overlap them. T is any type that a buffer can hold. If an index
// occurs twice, either element may be stored, or a mixture of the two unless their
// size is 1, 2, 4 or 8 bytes.
//
// Scatter blocks. An index outside dst is skipped, and is an ErrArgument that names the first
// such position in indexes.
func Scatter[T any, I Integer](q *ccl.Queue, dst, src ccl.Region[T], indexes ccl.Region[I]) error {
	return permuteSpans("Scatter", scattering, q, toSpan(dst), toSpan(src), indexes)
}

func permuteSpans[I Integer](name, variant string, q *ccl.Queue, dstSpan, srcSpan ccl.Span, indexRegion ccl.Region[I]) error {
	return enqueueAndCheckIndexes(name, q, dstSpan, indexRegion, func(w *workspace, fault array) array {
		dst, src := w.checkWords("dst", dstSpan, writes), w.checkWords("src", srcSpan, reads)
		indexes := w.checkNumbers("indexes", toSpan(indexRegion), reads)
		sequential, indexed := dst.getElements(), src.getElements()
		if variant == scattering {
			sequential, indexed = indexed, sequential
		}
		w.requireSameLength(sequential, indexes)
		w.requireCountable(indexes)
		p := w.acquirePermutation(variant, dst, indexes.element)
		src.array = w.copyIfAliased(src.array, 0, dst.array)
		w.permute(p, dst, src, w.copyIfAliased(indexes, 1, dst.array), fault)
		return indexed
	})
}

func (w *workspace) acquirePermutation(variant string, data wordArray, indexType *dataType) *program {
	variant += " WORD_COUNT=" + strconv.Itoa(data.wordsPerElement)
	return w.acquireProgram(newSpec(permuteTemplate, variant, data.element, indexType))
}

// permute enqueues a gather or a scatter. fault may be zero if every index is in range.
func (w *workspace) permute(p *program, dst, src wordArray, indexes, fault array) {
	wordCount := indexes.length * dst.wordsPerElement
	w.launch(p, "permute", p.countTiles(wordCount), dst.arg(), dst.offset, dst.elementCount,
		src.arg(), src.offset, src.elementCount, indexes.arg(), indexes.offset, wordCount, fault.arg())
}
