package main

import (
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/kernels"
)

func init() {
	var cases []benchCase
	for _, n := range []int{1 << 10, 1 << 16, 1_000_003, 1 << 24, 1 << 26, 1 << 28} {
		cases = append(cases, algorithmCases[uint32](n)...)
	}
	// On a CPU, Boost.Compute's reduce drops elements if the length rounds down as a float. This prime rounds up.
	for _, n := range []int{1_000_003, 50_000_047} {
		cases = append(cases, algorithmCases[uint8](n)...)
		cases = append(cases, algorithmCases[uint64](n)...)
	}
	for _, n := range []int{1 << 16, 1 << 24, 1 << 26} {
		cases = append(cases, mapCase(n), sortByKeyCase(n))
	}
	register(group{name: "algorithms", order: 70, cases: cases, peers: []peer{boostCompute, pyOpenCL, cub}})
}

type unsigned interface{ uint8 | uint32 | uint64 }

func algorithmCases[T unsigned](n int) []benchCase {
	return []benchCase{reduceCase[T](n), scanCase[T](n), filterCase[T](n), sortCase[T](n)}
}

// algorithmCase describes a workload on n elements. Each operation is timed until its result is ready.
func algorithmCase[T unsigned](workload string, n int, expected func() uint32, setup func(s *session) trial) benchCase {
	length := fmt.Sprint(n)
	if n&(n-1) == 0 {
		length = fmt.Sprint("2^", bits.TrailingZeros(uint(n)))
	}
	return benchCase{
		name: fmt.Sprintf("%s %s %T", workload, length, T(0)), workload: fmt.Sprint("algorithm_", workload, " ", n, " ", getBitCount[T]()),
		slow: n > 1<<20, expected: expectConstant(sync.OnceValue(expected)), setup: setup,
	}
}

func uploadBuffer[T any](s *session, data []T) *ccl.Buffer[T] {
	return destroyAtEnd(s, must(ccl.NewBufferFrom(s.ctx, data)))
}

func allocateBuffer[T any](s *session, n int) *ccl.Buffer[T] {
	return destroyAtEnd(s, must(ccl.NewBuffer[T](s.ctx, n)))
}

// newBlockingStep returns a step that waits for the commands that it enqueues.
func newBlockingStep(s *session, enqueue func() error) func(int) error {
	return func(int) error {
		if err := enqueue(); err != nil {
			return err
		}
		return s.q.Finish()
	}
}

func reduceCase[T unsigned](n int) benchCase {
	expected := func() uint32 {
		var sum T
		for _, x := range makeElements[T](n) {
			sum += x
		}
		return computeElementChecksum([]T{sum})
	}
	return algorithmCase[T]("reduce", n, expected, func(s *session) trial {
		src := uploadBuffer(s, makeElements[T](n))
		var sum T
		return trial{
			step: func(int) (err error) { sum, err = kernels.Reduce(s.q, src, kernels.Add); return err },
			sum:  func() uint32 { return computeElementChecksum([]T{sum}) },
		}
	})
}

func scanCase[T unsigned](n int) benchCase {
	expected := func() uint32 {
		sums := makeElements[T](n)
		for i := 1; i < n; i++ {
			sums[i] += sums[i-1]
		}
		return computeElementChecksum(sums)
	}
	return algorithmCase[T]("scan", n, expected, func(s *session) trial {
		src, dst := uploadBuffer(s, makeElements[T](n)), allocateBuffer[T](s, n)
		return trial{
			step: newBlockingStep(s, func() error { return kernels.InclusiveScan(s.q, dst, src, kernels.Add) }),
			sum:  func() uint32 { return computeElementChecksum(must(dst.ReadAll(s.q))) },
		}
	})
}

// filterCase keeps the odd elements: half of them, in no pattern.
func filterCase[T unsigned](n int) benchCase {
	expected := func() uint32 {
		data, kept := makeElements[T](n), 0
		for _, x := range data {
			data[kept] = x
			kept += int(x & 1)
		}
		return computeElementChecksum(data[:kept])
	}
	return algorithmCase[T]("filter", n, expected, func(s *session) trial {
		src, dst := uploadBuffer(s, makeElements[T](n)), allocateBuffer[T](s, n)
		var kept int
		return trial{
			step: func(int) (err error) { kept, err = kernels.Filter(s.q, dst, src, "a & 1"); return err },
			sum:  func() uint32 { return computeElementChecksum(must(dst.Slice(0, kept).ReadAll(s.q))) },
		}
	})
}

func sortCase[T unsigned](n int) benchCase {
	expected := func() uint32 {
		keys := makeElements[T](n)
		sortOnHost(keys, 0)
		return computeElementChecksum(keys)
	}
	c := algorithmCase[T]("sort", n, expected, func(s *session) trial {
		unsorted, keys := uploadBuffer(s, makeElements[T](n)), allocateBuffer[T](s, n)
		return trial{
			before: func() error { return unsorted.CopyTo(s.q, keys) },
			step:   func(int) error { return kernels.Sort(s.q, keys) },
			sum:    func() uint32 { return computeElementChecksum(must(keys.ReadAll(s.q))) },
		}
	})
	if n <= 1<<24 {
		c.alternatives = []alternative{{name: "slices.Sort", setup: func(*session) trial {
			unsorted, keys := makeElements[T](n), make([]T, n)
			return trial{
				before: func() error { copy(keys, unsorted); return nil },
				step:   func(int) error { slices.Sort(keys); return nil },
				sum:    func() uint32 { return computeElementChecksum(keys) },
			}
		}}}
	}
	return c
}

// sortByKeyCase has the first n words for keys, and the next n for values.
func sortByKeyCase(n int) benchCase {
	expected := func() uint32 {
		words, pairs := makePattern(2*n), make([]uint64, n)
		for i := range pairs {
			pairs[i] = uint64(words[i])<<32 | uint64(words[n+i])
		}
		sortOnHost(pairs, 32)
		return computeElementChecksum(pairs)
	}
	return algorithmCase[uint32]("sort_by_key", n, expected, func(s *session) trial {
		unsorted, keys, values := s.buffer(makePattern(2*n)), allocateBuffer[uint32](s, n), allocateBuffer[uint32](s, n)
		return trial{
			before: func() error {
				check(unsorted.Slice(0, n).CopyTo(s.q, keys))
				return unsorted.Slice(n, 2*n).CopyTo(s.q, values)
			},
			step: func(int) error { return kernels.SortByKey(s.q, keys, values) },
			sum:  s.newChecksumFunc(keys, values),
		}
	})
}

func mapCase(n int) benchCase {
	expected := func() uint32 {
		words := makePattern(2 * n)
		for i := range n {
			words[i] = words[i]*words[n+i] + 7
		}
		return checksum(words[:n])
	}
	return algorithmCase[uint32]("map", n, expected, func(s *session) trial {
		words := makePattern(2 * n)
		a, b, dst := s.buffer(words[:n]), s.buffer(words[n:]), allocateBuffer[uint32](s, n)
		return trial{
			step: newBlockingStep(s, func() error { return kernels.Map(s.q, dst, "a*b + c", a, b, 7) }),
			sum:  s.newChecksumFunc(dst),
		}
	})
}
