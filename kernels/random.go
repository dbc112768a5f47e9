package kernels

import (
	"sync/atomic"

	"github.com/goccl/goccl/ccl"
)

var (
	uniformTemplate = newRandomTemplate("random.cl")
	normalTemplate  = newRandomTemplate("normal.cl", "random.cl")
)

func newRandomTemplate(files ...string) *template {
	return &template{
		writeFunctions: func(b *sourceBuilder, _ spec) { b.WriteString(PhiloxSource) },
		files:          files,
		tune:           func(sh *shape, _ spec) { sh.rows, sh.pack = 4, 1 },
	}
}

// Philox is a Philox4x32-10 generator. Seed is the key. Its sequence of 32-bit words is the four
// of counter 0, then those of counter 1, and so on, and Offset is the index of the next word.
// The numbers are the same on every device, and are not suitable for cryptography.
//
// A fill advances Offset atomically, so goroutines may share a generator. An element takes one
// word. One of 64 bits takes two, from an even Offset. So two fills of one type give what a single
// fill of both lengths would.
type Philox struct{ Seed, Offset uint64 }

// FillUniform fills dst with random numbers from generator: floats in [0, 1), which are
// multiples of 2^-24 or 2^-53, or integers whose bits are all random. It does not block.
func FillUniform[T Number](q *ccl.Queue, dst ccl.Region[T], generator *Philox) error {
	return fillRandom("FillUniform", q, toSpan(dst), generator, spec{template: uniformTemplate})
}

// FillNormal fills dst with random numbers from generator that have the standard normal
// distribution, by the Box-Muller transform. It does not block.
func FillNormal[T Float](q *ccl.Queue, dst ccl.Region[T], generator *Philox) error {
	return fillRandom("FillNormal", q, toSpan(dst), generator, spec{template: normalTemplate, variant: "IS_NORMAL"})
}

func fillRandom(name string, q *ccl.Queue, dstSpan ccl.Span, generator *Philox, s spec) error {
	return enqueue(name, q, func(w *workspace) {
		dst := w.checkNumbers("dst", dstSpan, writes)
		if generator == nil {
			w.reject("generator is nil")
		}
		s.element = dst.element
		p := w.acquireProgram(s)
		if w.err != nil || dst.length == 0 {
			return
		}
		const blockWords = 4
		elementWords := divideRoundingUp(dst.element.size, 4)
		offset := generator.reserveWords(uint64(dst.length*elementWords), uint64(elementWords))
		skipped := int(offset%blockWords) / elementWords
		blockCount := divideRoundingUp(skipped+dst.length, blockWords/elementWords)
		w.launch(p, "fill_random", p.countTiles(blockCount), dst.arg(), dst.offset, dst.length,
			generator.Seed, offset/blockWords, skipped, blockCount)
	})
}

// reserveWords advances Offset past count words that start at a multiple of alignment, and returns that start.
func (g *Philox) reserveWords(count, alignment uint64) uint64 {
	for {
		old := atomic.LoadUint64(&g.Offset)
		if start := old + -old%alignment; atomic.CompareAndSwapUint64(&g.Offset, old, start+count) {
			return start
		}
	}
}
