package main

import (
	"fmt"
	"math/bits"
	"sync"
)

var (
	boostCompute = peer{name: "Boost.Compute", directory: "boost"}
	cub          = peer{name: "CUB", directory: "cub", optional: true} // with Thrust, where CUB lacks the operation
	pyTorch      = peer{name: "PyTorch", directory: "pytorch"}
)

// A primitive is a function of package kernels on one kind of data. Its workload is called
// primitive_NAME, and has the numbers of a problem.
type primitive struct {
	title, workload string
	parameter       int
	peers           []peer // those that have the operation
	canBeSkewed     bool
	// computeExpected returns the checksum of the result, from plain Go.
	computeExpected func(p problem) uint32
	setup           func(s *session, p problem) trial
}

// A problem is the size and the distribution of a primitive's input.
type problem struct {
	length, parameter int
	isSkewed          bool
}

func init() {
	var cases []benchCase
	for _, p := range listPrimitives() {
		for _, length := range []int{1 << 10, 1 << 16, 1 << 24, 1 << 26} {
			cases = append(cases, p.newCase(problem{length, p.parameter, false}))
			if p.canBeSkewed && length >= 1<<24 {
				cases = append(cases, p.newCase(problem{length, p.parameter, true}))
			}
		}
	}
	cases = append(cases, solverSteps.newCase(problem{1 << 16, solverSteps.parameter, false}))
	register(group{name: "primitives", order: 71, cases: cases, peers: []peer{boostCompute, pyOpenCL, cub, pyTorch}})
}

func (p primitive) newCase(input problem) benchCase {
	name := fmt.Sprintf("%s, 2^%d", p.title, bits.TrailingZeros(uint(input.length)))
	if input.isSkewed {
		name += ", skewed"
	}
	return benchCase{
		name: name, workload: fmt.Sprint("primitive_", p.workload, " ", input.length, " ", input.parameter, " ", boolToInt[input.isSkewed]),
		slow: input.length != 1<<16, peers: p.peers,
		expected: expectConstant(sync.OnceValue(func() uint32 { return p.computeExpected(input) })),
		setup:    func(s *session) trial { return p.setup(s, input) },
	}
}

// The inputs are made from a pattern, in the same way as in peers/protocol/primitives.hpp
// and peers/python/inputs.py.

func makeFromPattern[T any](length int, makeElement func(index int, word uint32) T) []T {
	data := make([]T, length)
	for i, word := range makePattern(length) {
		data[i] = makeElement(i, word)
	}
	return data
}

// makeBins returns numbers below the parameter. If they are skewed, nine in ten are equal.
func makeBins[T uint32 | uint64](p problem) []T {
	return makeFromPattern(p.length, func(_ int, word uint32) T {
		if p.isSkewed && word>>20%10 != 0 {
			return T(p.parameter / 2)
		}
		return T(word % uint32(p.parameter))
	})
}

// makeRuns returns keys in runs as long as the parameter or, if they are skewed, in one run.
func makeRuns(p problem) []uint32 {
	return makeFromPattern(p.length, func(i int, _ uint32) uint32 { return uint32(i / p.parameter * boolToInt[!p.isSkewed]) })
}

// makeOffsets returns segments as long as the parameter. If they are skewed, the middle one has every element.
func makeOffsets(p problem) []uint32 {
	count := p.length / p.parameter
	return makeFromPattern(count+1, func(i int, _ uint32) uint32 {
		if p.isSkewed {
			return uint32(p.length * boolToInt[i > count/2])
		}
		return uint32(i * p.parameter)
	})
}

// makeFractions returns floats in [0, 1).
func makeFractions(length int) []float32 {
	return makeFromPattern(length, func(_ int, word uint32) float32 { return float32(word>>8) / (1 << 24) })
}

// makeFlags returns 1 for an eighth of the elements, and otherwise 0, so that sums are exact in any order.
func makeFlags(length int) []float32 {
	return makeFromPattern(length, func(_ int, word uint32) float32 { return float32(boolToInt[word>>29 == 0]) })
}

// makeAscending returns one number from each interval of 2^intervalBits.
func makeAscending(length, intervalBits int) []uint32 {
	return makeFromPattern(length, func(i int, word uint32) uint32 { return uint32(i)<<intervalBits | word>>(32-intervalBits) })
}
