package kernels

// newAccumulateTemplate returns a template of accumulate.cl, with the file that assigns the bins.
func newAccumulateTemplate(binningFile string) *template {
	return &template{
		writeFunctions: (*sourceBuilder).writeOperator,
		files:          []string{"inputs.cl", "fault.cl", "atomic.cl", binningFile, "accumulate.cl"},
		tune: func(sh *shape, _ spec) {
			if sh.rows = max(1, 8/sh.pack); sh.path == nvidiaPath {
				sh.group = 512
			}
		},
	}
}

// accumulate combines the inputs of f into the bins of dst, with the template, the variant and the
// operator of s. A GPU reads the inputs at most maxSliceCount times, to keep the bins in local memory.
func (w *workspace) accumulate(s spec, dst array, f formula, maxSliceCount int, binningArgs ...any) {
	s.element = dst.element
	launch := func(p *program, groupCount int, leading ...any) {
		w.launchOnInputs(p, "accumulate", groupCount, f, append(append(leading, binningArgs...), dst.arg(), dst.offset, dst.length)...)
	}
	sliceCount, localBinCount := divideRoundingUp(dst.length*dst.element.size, w.getLocalCapacity()), 1
	if w.path != serialPath && 0 < sliceCount && sliceCount <= maxSliceCount {
		s.variant += " USES_LOCAL_BINS"
		localBinCount = divideRoundingUp(dst.length, sliceCount)
	} else {
		sliceCount = 1
	}
	p := w.acquireProgram(f.buildSpec(s))
	if p.path == serialPath {
		// A further set of bins is worth its cost only for a range that is longer than it.
		rangeCount := min(p.countTiles(f.length), w.q.Device().ComputeUnits(), 1+f.length/max(2*dst.length, 1))
		partials := w.reserveArray(scratchKey{name: "partials"}, dst.element, max(rangeCount-1, 0)*dst.length)
		if launch(p, rangeCount, partials.arg()); rangeCount > 1 {
			w.launch(p, "combine_partials", p.countTiles(dst.length), dst.arg(), dst.offset, dst.length, partials.arg(), rangeCount-1)
		}
		return
	}

	// A group should have at least as many elements as it has bins to clear and to flush.
	tileCount := divideRoundingUp(f.length, max(p.tileLength(), localBinCount))
	groupsPerSlice := divideRoundingUp(w.countResidentGroups(p, tileCount*sliceCount), sliceCount)
	launch(p, groupsPerSlice*sliceCount, sliceCount, localBinCount, newLocalArg(dst.element, localBinCount))
}
