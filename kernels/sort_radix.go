package kernels

import "strings"

var radixSortTemplate = &template{
	files: []string{"count.cl", "group.cl", "carry.cl", "ordinal.cl", "sort_digit.cl", "sort_serial.cl", "sort_rank.cl", "sort_group.cl"},
	tune: func(sh *shape, s spec) {
		size := max(s.getWidestSize(), 4)
		sh.rows, sh.pack = 32/size, 1
		// With more registers than these limits, a compute unit would hold one group instead of two.
		switch {
		case sh.path != nvidiaPath:
		case strings.HasSuffix(s.variant, shortSort):
			sh.group = 512
		case size == 4 && len(s.listArrayTypes()) == 0:
			sh.group, sh.rows, sh.registers = 384, 24, 80
		default:
			sh.rows, sh.registers = 160/size, 128
		}
	},
	minGroup: radix,
}

// shortSort is the suffix of the variant with short tiles, whose passes have less latency on NVIDIA's path.
const shortSort = " SHORT_SORT"

// maxShortSortKeys is the most keys for each compute unit that the variant shortSort gets.
var maxShortSortKeys = 2048

// radix is the number of values that a digit has.
const radix = 256

// records are keys and, unless that array is zero, a word of value for each.
type records struct{ keys, values array }

// A radixSort is the state of one sort. dst and src are those of its first pass.
type radixSort struct {
	*program
	dst, src records
	plan     array // see sort_digit.cl
}

// buildArgs returns the arguments that the kernels of a sort start with, and then the others.
func (s radixSort) buildArgs(others ...any) []any {
	return append([]any{
		s.dst.keys.arg(), s.dst.keys.offset, s.dst.values.arg(), s.dst.values.offset,
		s.src.keys.arg(), s.src.keys.offset, s.src.values.arg(), s.src.values.offset,
		s.src.keys.length,
	}, others...)
}

// sort makes a pass for each byte in which the keys differ, to scratch memory and back alternately.
func (w *workspace) sort(r records, order string) {
	if w.path == nvidiaPath && r.keys.length <= maxShortSortKeys*w.q.Device().ComputeUnits() {
		order += shortSort
	}
	p := w.acquireProgram(newSpec(radixSortTemplate, order, r.keys.element, r.values.element))
	if r.keys.length < 2 {
		return
	}
	s := radixSort{program: p, src: r}
	s.dst.keys = w.reserveArray(scratchKey{name: "keys"}, r.keys.element, r.keys.length)
	if r.values.element != nil {
		s.dst.values = w.reserveArray(scratchKey{name: "values"}, r.values.element, r.values.length)
	}
	if r.keys.element.size == 1 {
		// A single pass must start in the scratch memory, to end in place.
		if w.copy(s.dst.keys, r.keys); r.values.element != nil {
			w.copy(s.dst.values, r.values)
		}
		s.dst, s.src = s.src, s.dst
	}
	if p.countTiles(r.keys.length) == 1 {
		w.launch(p, "sort_tile", 1, s.buildArgs()...)
		return
	}
	if s.plan = w.reserveArray(scratchKey{name: "plan"}, uintType, 1); w.path == nvidiaPath {
		w.sortOneSweep(s)
	} else {
		w.sortWithScans(s)
	}
}

// sortOneSweep counts the digits of all passes at the start. In a pass, tiles
// publish their counts in the tile status buffer.
func (w *workspace) sortOneSweep(s radixSort) {
	keys := s.src.keys
	passCount, tileCount := keys.element.size, s.countTiles(keys.length)
	counts := w.reserveArray(scratchKey{name: "counts"}, uintType, passCount*radix)
	w.launch(s.program, "sort_clear", 1, counts.arg(), s.plan.arg())
	// Enough groups to fill the device. Each more would only add to the atomics at the end.
	groupCount := min(tileCount, 4*w.q.Device().ComputeUnits())
	w.launch(s.program, "sort_count", groupCount, counts.arg(), s.plan.arg(), keys.arg(), keys.offset, keys.length)
	for pass := range passCount {
		tileStatus, epoch := w.reserveTileStatus(tileCount * radix)
		w.launch(s.program, "sort_pass", tileCount, s.buildArgs(pass, s.plan.arg(), counts.arg(), tileStatus, epoch)...)
	}
}

// sortWithScans starts each pass by counting the digits of each tile, and scanning the counts.
func (w *workspace) sortWithScans(s radixSort) {
	tileCount := s.countTiles(s.src.keys.length)
	counts := w.reserveArray(scratchKey{name: "counts"}, uintType, tileCount*radix)
	w.clearBuffer(s.plan)
	for pass := range s.src.keys.element.size {
		args := s.buildArgs(pass, s.plan.arg(), counts.arg())
		w.launch(s.program, "sort_count", tileCount, args...)
		w.scan(counts, counts, countSpec, exclusive, 0)
		w.launch(s.program, "sort_pass", tileCount, args...)
	}
}
