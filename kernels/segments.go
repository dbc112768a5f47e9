package kernels

import (
	"math/bits"

	"github.com/goccl/goccl/ccl"
)

var segmentsTemplate = &template{
	writeFunctions: func(b *sourceBuilder, s spec) {
		b.writeOperator(s)
		b.define("BLOCK", segmentBlock)
	},
	files: []string{"group.cl", "fault.cl", "range.cl", "segments.cl"},
	tune:  func(sh *shape, _ spec) { sh.rows, sh.pack = 1, 1 },
}

const (
	// segmentBlock is the number of children of a node in the tree of segments.cl.
	segmentBlock = 64
	// maxPartLength is the most elements of a short segment that one work-item reduces: 64 batches of range.cl.
	maxPartLength = 512
	// noRows is NO_ROWS in segments.cl.
	noRows = -1
)

// partLength is about how many elements of a segment of the mean length a work-item of a GPU gets.
const partLength = 8

// ReduceSegments sets dst[s] to the reduction of src[offsets[s]:offsets[s+1]] by op, which is the
// identity for an empty segment. offsets has len(dst)+1 elements, and src at most 2^32 - 1.
// dst may overlap the others. Floats have the same bits on every run.
//
// ReduceSegments blocks. A segment whose offsets decrease or exceed len(src) leaves its
// element of dst unchanged, and is an ErrArgument that names the first one.
func ReduceSegments[T Number](q *ccl.Queue, dst, src ccl.Region[T], offsets ccl.Region[uint32], op Op) error {
	const name = "ReduceSegments"
	var r segmentReduction
	var hasTree bool
	record, err := enqueueAndReadFault(name, q, func(w *workspace, fault array) {
		to, from := w.checkNumbers("dst", toSpan(dst), writes), w.checkNumbers("src", toSpan(src), reads)
		bounds := w.checkNumbers("offsets", toSpan(offsets), reads)
		if bounds.length != to.length+1 {
			w.reject("offsets has %d elements; expected %d, since dst has %d", bounds.length, to.length+1, to.length)
		}
		w.requireCountable(from, bounds)
		w.checkOperator(op, from.element)
		r = segmentReduction{to, w.copyIfAliased(from, 0, to), w.copyIfAliased(bounds, 1, to), noRows, op}
		w.reduceShortSegments(r, fault)
		// Another call may overwrite a copy in scratch memory once this one has enqueued.
		if hasTree = to.overlaps(from) || to.overlaps(bounds) || r.getMeanLength() > w.getShortLimit(r); hasTree {
			w.reduceLongSegments(r)
		}
	})
	if err == nil && record.hasLongSegments != 0 && !hasTree { // the tree costs a pass over src
		err = enqueue(name, q, func(w *workspace) { w.reduceLongSegments(r) })
	}
	if position, isFaulty := record.getPosition(); isFaulty && err == nil {
		err = wrapError(name, newArgumentError("%s and %s are not a range of src, which has %d elements",
			describeInputElement(q, "offsets", offsets, position, toSpan(dst)), describeInputElement(q, "offsets", offsets, position+1, toSpan(dst)), r.src.length))
	}
	return err
}

// ReduceRows sets dst[r] to the reduction by op of row r of src, a row-major matrix with len(dst)
// rows. len(src) is a multiple of len(dst), and at most 2^32 - 1. dst may overlap src.
// Floats have the same bits on every run. ReduceRows does not block.
func ReduceRows[T Number](q *ccl.Queue, dst, src ccl.Region[T], op Op) error {
	return enqueue("ReduceRows", q, func(w *workspace) {
		to, from, rowLength := w.checkMatrix(toSpan(dst), toSpan(src), op)
		w.reduceRows(to, from, rowLength, op)
	})
}

// checkMatrix checks the arguments of ReduceRows or ReduceColumns, and returns len(src)/len(dst).
func (w *workspace) checkMatrix(dstSpan, srcSpan ccl.Span, op Op) (dst, src array, quotient int) {
	dst, src = w.checkNumbers("dst", dstSpan, writes), w.checkNumbers("src", srcSpan, reads)
	if quotient = src.length / max(dst.length, 1); quotient*dst.length != src.length {
		w.reject("src has %d elements, which is not a multiple of the %d of dst", src.length, dst.length)
	}
	w.requireCountable(dst, src)
	w.checkOperator(op, src.element)
	return dst, w.copyIfAliased(src, 0, dst), quotient
}

// A segmentReduction has the arguments of segments.cl.
type segmentReduction struct {
	dst, src, offsets array
	rowLength         int // noRows if there are offsets
	op                Op
}

func (r segmentReduction) getMeanLength() int {
	if r.rowLength != noRows {
		return r.rowLength
	}
	return r.src.length / max(r.dst.length, 1)
}

// getTeamBits returns the base 2 logarithm of the number of work-items for each short segment.
func (w *workspace) getTeamBits(r segmentReduction) int {
	if w.path == serialPath {
		return 0
	}
	return bits.Len(uint(min(max(r.getMeanLength()/partLength, 1), warpSize))) - 1
}

func (w *workspace) getShortLimit(r segmentReduction) int { return maxPartLength << w.getTeamBits(r) }

// reduceRows reduces rows of which the last may be shorter than rowLength.
func (w *workspace) reduceRows(dst, src array, rowLength int, op Op) {
	r := segmentReduction{dst: dst, src: src, rowLength: rowLength, op: op}
	if rowLength <= w.getShortLimit(r) {
		w.reduceShortSegments(r, array{})
	} else {
		w.reduceLongSegments(r)
	}
}

// reduceShortSegments needs no fault buffer if every segment is a short row.
func (w *workspace) reduceShortSegments(r segmentReduction, fault array) {
	teamBits := w.getTeamBits(r)
	w.launchOnSegments(r, "reduce_short_segments", teamBits, w.getShortLimit(r), teamBits, fault.arg())
}

// reduceLongSegments reduces every row, or the segments that reduceShortSegments leaves.
func (w *workspace) reduceLongSegments(r segmentReduction) {
	tree := w.reserveArray(scratchKey{name: "segment tree"}, r.src.element, r.src.length/(segmentBlock-1))
	for level, above := r.src, tree; level.length >= 2*segmentBlock; above.offset += above.length {
		above.length = level.length / segmentBlock
		w.reduceRows(above, level, segmentBlock, r.op)
		level = above
	}
	shortLimit := 0
	if r.rowLength == noRows {
		shortLimit = w.getShortLimit(r)
	}
	w.launchOnSegments(r, "reduce_long_segments", 0, shortLimit, tree.arg())
}

func (w *workspace) launchOnSegments(r segmentReduction, kernel string, teamBits, shortLimit int, others ...any) {
	p := w.acquireProgram(spec{template: segmentsTemplate, element: r.src.element, op: r.op})
	segmentsPerGroup := p.group >> teamBits
	if p.path == serialPath {
		segmentsPerGroup = divideRoundingUp(p.tileLength(), min(max(r.getMeanLength(), 1), maxPartLength))
	}
	w.launch(p, kernel, divideRoundingUp(r.dst.length, segmentsPerGroup), append([]any{
		r.dst.arg(), r.dst.offset, r.dst.length, segmentsPerGroup, r.src.arg(), r.src.offset, r.src.length,
		r.offsets.arg(), r.offsets.offset, r.rowLength, shortLimit,
	}, others...)...)
}
