package main

import (
	"math"
	"slices"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/kernels"
)

func listPrimitives() []primitive {
	onlyCUB, onlyPyTorch := []peer{cub}, []peer{pyTorch}
	withBoost, libraries := []peer{boostCompute, cub}, []peer{boostCompute, pyOpenCL, cub}
	generators := []peer{pyOpenCL, pyTorch}
	return []primitive{
		{"histogram, 256 bins", "histogram", 256, onlyCUB, true, expectHistogram, setUpHistogram},
		{"histogram, 65,536 bins", "histogram", 1 << 16, onlyCUB, true, expectHistogram, setUpHistogram},
		{"segments of 16", "segments", 16, onlyCUB, true, expectSegments, setUpSegments},
		{"segments of 1,024", "segments", 1024, onlyCUB, false, expectSegments, setUpSegments},
		{"rows of 128", "rows", 128, onlyPyTorch, false, expectSegments, setUpRows},
		{"128 columns", "columns", 128, onlyPyTorch, false, expectColumns, setUpColumns},
		{"top 100", "top_k", 100, onlyPyTorch, false, expectTopK, setUpTopK},
		{"sums of 1,000 groups", "group_sums", 1000, onlyPyTorch, true, expectGroupSums, setUpGroupSums},
		{"lower bound in 2^20", "lower_bound", 20, onlyCUB, false, expectLowerBound, setUpLowerBound},
		{"sort, keys below 1,000", "sort_bins", 1000, libraries, true, expectSortedBins[uint32], setUpSortOfBins[uint32]},
		{"sort, 64-bit keys below 2^20", "sort_wide_bins", 1 << 20, withBoost, false, expectSortedBins[uint64], setUpSortOfBins[uint64]},
		{"sort, float32", "sort_fractions", 0, withBoost, false, expectSortedFractions, setUpSortOfFractions},
		{"uniform float32", "uniform", 0, generators, false, expectMoments, setUpFill(kernels.FillUniform[float32], 0.5, 1.0/3)},
		{"normal float32", "normal", 0, generators, false, expectMoments, setUpFill(kernels.FillNormal[float32], 0, 1)},
		{"argmax", "argmax", 0, withBoost, false, expectArgMax, setUpArgMax},
		{"reduce by key, runs of 64", "reduce_by_key", 64, withBoost, true, expectReduceByKey, setUpReduceByKey},
		{"scan by key, runs of 64", "scan_by_key", 64, []peer{pyOpenCL, cub}, true, expectScanByKey, setUpScanByKey},
		{"unique, runs of 64", "unique", 64, libraries, true, expectUnique, setUpUnique},
		{"partition", "partition", 0, libraries, false, expectPartition, setUpPartition},
		{"merge", "merge", 0, withBoost, false, expectMerge, setUpMerge},
		{"comparison sort", "sort_func", 0, withBoost, false, expectSortFunc, setUpSortFunc},
		{"random gather", "gather", 0, libraries, false, expectGather, setUpGather},
	}
}

var solverSteps = primitive{"100 solver steps", "solver_steps", 100, []peer{pyOpenCL, pyTorch}, false, expectSolverSteps, setUpSolverSteps}

// computeChecksum is checksum over the memory of data.
func computeChecksum[T any](data []T) uint32 {
	return checksum(memview.Slice[uint32](memview.Bytes(data)))
}

// newEnqueueTrial returns the trial of a function that leaves its result in dst.
func newEnqueueTrial[T any](s *session, dst *ccl.Buffer[T], enqueue func() error) trial {
	return trial{step: newBlockingStep(s, enqueue), sum: func() uint32 { return computeChecksum(must(dst.ReadAll(s.q))) }}
}

// newWaitingTrial returns the trial of a function that waits for the length of its result in dst.
func newWaitingTrial[T any](s *session, dst *ccl.Buffer[T], run func() (int, error)) trial {
	var length int
	return trial{
		step: func(int) (err error) { length, err = run(); return err },
		sum:  func() uint32 { return computeChecksum(must(dst.Slice(0, length).ReadAll(s.q))) },
	}
}

func newSortTrial[T any](s *session, data []T, sort func(q *ccl.Queue, keys ccl.Region[T]) error) trial {
	unsorted, keys := uploadBuffer(s, data), allocateBuffer[T](s, len(data))
	t := newEnqueueTrial(s, keys, func() error { return sort(s.q, keys) })
	t.before = func() error { return unsorted.CopyTo(s.q, keys) }
	return t
}

func expectHistogram(p problem) uint32 {
	counts := make([]uint32, p.parameter)
	for _, bin := range makeBins[uint32](p) {
		counts[bin]++
	}
	return checksum(counts)
}

func setUpHistogram(s *session, p problem) trial {
	src, counts := uploadBuffer(s, makeBins[uint32](p)), allocateBuffer[uint32](s, p.parameter)
	return newEnqueueTrial(s, counts, func() error { return kernels.Histogram(s.q, counts, src, 0, float64(p.parameter)) })
}

func expectSegments(p problem) uint32 {
	data, offsets := makePattern(p.length), makeOffsets(p)
	sums := make([]uint32, len(offsets)-1)
	for segment := range sums {
		for _, x := range data[offsets[segment]:offsets[segment+1]] {
			sums[segment] += x
		}
	}
	return checksum(sums)
}

func setUpSegments(s *session, p problem) trial {
	src, offsets, dst := uploadBuffer(s, makePattern(p.length)), uploadBuffer(s, makeOffsets(p)), allocateBuffer[uint32](s, p.length/p.parameter)
	return newEnqueueTrial(s, dst, func() error { return kernels.ReduceSegments(s.q, dst, src, offsets, kernels.Add) })
}

func setUpRows(s *session, p problem) trial {
	src, dst := uploadBuffer(s, makePattern(p.length)), allocateBuffer[uint32](s, p.length/p.parameter)
	return newEnqueueTrial(s, dst, func() error { return kernels.ReduceRows(s.q, dst, src, kernels.Add) })
}

func expectColumns(p problem) uint32 {
	sums := make([]uint32, p.parameter)
	for i, x := range makePattern(p.length) {
		sums[i%p.parameter] += x
	}
	return checksum(sums)
}

func setUpColumns(s *session, p problem) trial {
	src, dst := uploadBuffer(s, makePattern(p.length)), allocateBuffer[uint32](s, p.parameter)
	return newEnqueueTrial(s, dst, func() error { return kernels.ReduceColumns(s.q, dst, src, kernels.Add) })
}

// sortFractions returns the bits of the sorted floats, which have the same order since none is negative.
func sortFractions(length int) []uint32 {
	words := memview.Slice[uint32](memview.Bytes(makeFractions(length)))
	sortOnHost(words, 0)
	return words
}

// Only the values are compared, since PyTorch does not order ties.
func expectTopK(p problem) uint32 {
	top := sortFractions(p.length)[p.length-p.parameter:]
	slices.Reverse(top)
	return checksum(top)
}

func setUpTopK(s *session, p problem) trial {
	src := uploadBuffer(s, makeFractions(p.length))
	values, indexes := allocateBuffer[float32](s, p.parameter), allocateBuffer[uint32](s, p.parameter)
	return newEnqueueTrial(s, values, func() error { return kernels.TopK(s.q, values, indexes, src) })
}

func expectGroupSums(p problem) uint32 {
	sums, flags := make([]float32, p.parameter), makeFlags(p.length)
	for i, group := range makeBins[uint32](p) {
		sums[group] += flags[i]
	}
	return computeChecksum(sums)
}

func setUpGroupSums(s *session, p problem) trial {
	groups, src, sums := uploadBuffer(s, makeBins[uint64](p)), uploadBuffer(s, makeFlags(p.length)), allocateBuffer[float32](s, p.parameter)
	t := newEnqueueTrial(s, sums, func() error { return kernels.ScatterReduce(s.q, sums, src, groups, kernels.Add) })
	t.before = func() error { return sums.Fill(s.q, 0) }
	return t
}

// The parameter is the base 2 logarithm of the sorted array's length.
func expectLowerBound(p problem) uint32 {
	sorted := makeAscending(1<<p.parameter, 32-p.parameter)
	return checksum(makeFromPattern(p.length, func(_ int, query uint32) uint32 {
		interval := query >> (32 - p.parameter)
		return interval + uint32(boolToInt[sorted[interval] < query])
	}))
}

func setUpLowerBound(s *session, p problem) trial {
	sorted := uploadBuffer(s, makeAscending(1<<p.parameter, 32-p.parameter))
	queries, dst := uploadBuffer(s, makePattern(p.length)), allocateBuffer[uint32](s, p.length)
	return newEnqueueTrial(s, dst, func() error { return kernels.LowerBound(s.q, dst, sorted, queries) })
}

func expectSortedBins[T uint32 | uint64](p problem) uint32 {
	counts, sorted := make([]int, p.parameter), make([]T, 0, p.length)
	for _, bin := range makeBins[uint32](p) {
		counts[bin]++
	}
	for bin, count := range counts {
		for range count {
			sorted = append(sorted, T(bin))
		}
	}
	return computeChecksum(sorted)
}

func setUpSortOfBins[T uint32 | uint64](s *session, p problem) trial {
	return newSortTrial(s, makeBins[T](p), kernels.Sort[T])
}

func expectSortedFractions(p problem) uint32 { return checksum(sortFractions(p.length)) }

func setUpSortOfFractions(s *session, p problem) trial {
	return newSortTrial(s, makeFractions(p.length), kernels.Sort[float32])
}

// Each implementation has a sequence of its own. Its checksum is 1 if the mean and the mean square
// are within 8/sqrt(length) of the distribution's.
func expectMoments(problem) uint32 { return 1 }

func setUpFill(fill func(*ccl.Queue, ccl.Region[float32], *kernels.Philox) error, mean, meanSquare float64) func(*session, problem) trial {
	return func(s *session, p problem) trial {
		dst, generator := allocateBuffer[float32](s, p.length), &kernels.Philox{}
		return trial{step: newBlockingStep(s, func() error { return fill(s.q, dst, generator) }), sum: func() uint32 {
			var sum, squares float64
			for _, x := range must(dst.ReadAll(s.q)) {
				sum, squares = sum+float64(x), squares+float64(x*x)
			}
			n := float64(p.length)
			return uint32(boolToInt[max(math.Abs(sum/n-mean), math.Abs(squares/n-meanSquare)) < 8/math.Sqrt(n)])
		}}
	}
}

func expectArgMax(p problem) uint32 {
	data := makePattern(p.length)
	return uint32(slices.Index(data, slices.Max(data)))
}

func setUpArgMax(s *session, p problem) trial {
	src := uploadBuffer(s, makePattern(p.length))
	var index int
	return trial{
		step: func(int) (err error) { index, _, err = kernels.ArgMax(s.q, src); return err },
		sum:  func() uint32 { return uint32(index) },
	}
}

// scanRuns returns the running sums of the pattern within each run, and the total of each run.
func scanRuns(p problem) (sums, totals []uint32) {
	keys, sums := makeRuns(p), makePattern(p.length)
	for i := range sums {
		if i > 0 && keys[i] == keys[i-1] {
			sums[i] += sums[i-1]
		}
		if i == len(keys)-1 || keys[i] != keys[i+1] {
			totals = append(totals, sums[i])
		}
	}
	return sums, totals
}

func expectReduceByKey(p problem) uint32 {
	_, totals := scanRuns(p)
	return checksum(totals)
}

func setUpReduceByKey(s *session, p problem) trial {
	keys, values := uploadBuffer(s, makeRuns(p)), uploadBuffer(s, makePattern(p.length))
	dstKeys, dst := allocateBuffer[uint32](s, p.length), allocateBuffer[uint32](s, p.length)
	return newWaitingTrial(s, dst, func() (int, error) { return kernels.ReduceByKey(s.q, dstKeys, dst, keys, values, kernels.Add) })
}

func expectScanByKey(p problem) uint32 {
	sums, _ := scanRuns(p)
	return checksum(sums)
}

func setUpScanByKey(s *session, p problem) trial {
	keys, values, dst := uploadBuffer(s, makeRuns(p)), uploadBuffer(s, makePattern(p.length)), allocateBuffer[uint32](s, p.length)
	return newEnqueueTrial(s, dst, func() error { return kernels.InclusiveScanByKey(s.q, dst, keys, values, kernels.Add) })
}

func expectUnique(p problem) uint32 { return checksum(slices.Compact(makeRuns(p))) }

func setUpUnique(s *session, p problem) trial {
	src, dst := uploadBuffer(s, makeRuns(p)), allocateBuffer[uint32](s, p.length)
	return newWaitingTrial(s, dst, func() (int, error) { return kernels.Unique(s.q, dst, src) })
}

// The odd elements come first.
func expectPartition(p problem) uint32 {
	var sides [2][]uint32
	for _, x := range makePattern(p.length) {
		sides[x&1] = append(sides[x&1], x)
	}
	return checksum(append(sides[1], sides[0]...))
}

func setUpPartition(s *session, p problem) trial {
	src, dst := uploadBuffer(s, makePattern(p.length)), allocateBuffer[uint32](s, p.length)
	return newWaitingTrial(s, dst, func() (int, error) {
		_, err := kernels.Partition(s.q, dst, src, "a & 1")
		return p.length, err
	})
}

// makeMergeInputs returns the halves of one ascending array, with the second moved down into the range of the first.
func makeMergeInputs(length int) (first, second []uint32) {
	data := makeAscending(length, 5)
	for i := length / 2; i < length; i++ {
		data[i] -= uint32(length/2) << 5
	}
	return data[:length/2], data[length/2:]
}

func expectMerge(p problem) uint32 {
	first, second := makeMergeInputs(p.length)
	merged := make([]uint32, 0, p.length)
	for i := range first { // each has one element in each interval
		merged = append(merged, min(first[i], second[i]), max(first[i], second[i]))
	}
	return checksum(merged)
}

func setUpMerge(s *session, p problem) trial {
	firstData, secondData := makeMergeInputs(p.length)
	first, second, dst := uploadBuffer(s, firstData), uploadBuffer(s, secondData), allocateBuffer[uint32](s, p.length)
	return newEnqueueTrial(s, dst, func() error { return kernels.Merge(s.q, dst, first, second) })
}

func expectSortFunc(p problem) uint32 {
	keys := makePattern(p.length)
	sortOnHost(keys, 0)
	return checksum(keys)
}

func setUpSortFunc(s *session, p problem) trial {
	return newSortTrial(s, makePattern(p.length), func(q *ccl.Queue, keys ccl.Region[uint32]) error { return kernels.SortFunc(q, keys, "a < b") })
}

func expectGather(p problem) uint32 {
	src := makePattern(p.length)
	return checksum(makeFromPattern(p.length, func(_ int, word uint32) uint32 { return src[word%uint32(p.length)] }))
}

func setUpGather(s *session, p problem) trial {
	p.parameter = p.length
	src, indexes, dst := uploadBuffer(s, makePattern(p.length)), uploadBuffer(s, makeBins[uint32](p)), allocateBuffer[uint32](s, p.length)
	return newEnqueueTrial(s, dst, func() error { return kernels.Gather(s.q, dst, src, indexes) })
}

// A step has the form of one of conjugate gradients: two dot products and three updates. It uses
// integers, so that every implementation gets the same bits. x, r and d start as the pattern.
func expectSolverSteps(p problem) uint32 {
	x, r, d := makePattern(p.length), makePattern(p.length), makePattern(p.length)
	for range p.parameter {
		var alpha, beta uint32
		for i := range d {
			alpha += d[i] * r[i]
		}
		for i := range d {
			x[i] += alpha * d[i]
			r[i] -= alpha * x[i]
			beta += r[i] * r[i]
		}
		for i := range d {
			d[i] = r[i] + beta*d[i]
		}
	}
	return checksum(x)
}

func setUpSolverSteps(s *session, p problem) trial {
	initial, factor := uploadBuffer(s, makePattern(p.length)), allocateBuffer[uint32](s, 1)
	x, r, d := allocateBuffer[uint32](s, p.length), allocateBuffer[uint32](s, p.length), allocateBuffer[uint32](s, p.length)
	t := newEnqueueTrial(s, x, func() error {
		for range p.parameter {
			check(kernels.MapReduceInto(s.q, factor, "a*b", kernels.Add, d, r))
			check(kernels.Map(s.q, x, "a + b*c", x, kernels.Scalar(factor), d))
			check(kernels.Map(s.q, r, "a - b*c", r, kernels.Scalar(factor), x))
			check(kernels.MapReduceInto(s.q, factor, "a*b", kernels.Add, r, r))
			check(kernels.Map(s.q, d, "a + b*c", r, kernels.Scalar(factor), d))
		}
		return nil
	})
	t.before = func() error {
		check(initial.CopyTo(s.q, x))
		check(initial.CopyTo(s.q, r))
		return initial.CopyTo(s.q, d)
	}
	return t
}
