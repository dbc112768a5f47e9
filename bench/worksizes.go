package main

import (
	"fmt"
	"slices"
	"sync"

	"github.com/goccl/goccl/ccl"
)

func init() {
	register(group{name: "SuggestWorksizes", order: 50, cases: []benchCase{
		newSuggestionCase("gradient", computeGradient, 20_000_003),
		newSuggestionCase("scramble", computeScramble, 3_000_017),
		newSuggestionCase("collatz", computeCollatz, 2_000_003),
		newSuggestionCase("gradient", computeGradient, 5003, 4001),
		newSuggestionCase("scramble", computeScramble, 2560, 1440),
		newSuggestionCase("collatz", computeCollatz, 1600, 1200),
		newSuggestionCase("gradient", computeGradient, 310, 270, 240),
		newSuggestionCase("scramble", computeScramble, 160, 150, 140),
		newSuggestionCase("collatz", computeCollatz, 128, 128, 128),
	}})
	register(group{name: "Range(n)", order: 51, peers: defaultPeers, cases: []benchCase{
		newPrimeRangeCase(4093, 1<<12), newPrimeRangeCase(65_521, 1<<16), newPrimeRangeCase(1_048_573, 1<<20),
		newPrimeRangeCase(16_777_213, 1<<24), newPrimeRangeCase(67_108_859, 1<<26),
	}})
}

// A point is one work-item of the kernels in cl/worksizes.cl.
type point struct{ i, x, y, z, w, h uint32 }

func computeGradient(in []uint32, p point) uint32 {
	before := func(position, stride uint32) uint32 {
		if position == 0 {
			return 0
		}
		return in[p.i-stride]
	}
	return 7*in[p.i] - before(p.x, 1) - 2*before(p.y, p.w) - 3*before(p.z, p.w*p.h)
}

func computeScramble(in []uint32, p point) uint32 {
	v := in[p.i] + p.x + p.y + p.z
	for round := range uint32(32) {
		v = (v^v>>13)*2654435761 + round
	}
	return v
}

func computeCollatz(_ []uint32, p point) uint32 {
	v, steps := p.x/8+p.y+p.z+1, uint32(0)
	for ; v != 1 && steps < 64; steps++ {
		v = [2]uint32{v / 2, 3*v + 1}[v&1]
	}
	return v + steps
}

// newSuggestionCase compares the suggested local size with the fastest that the tuner finds.
func newSuggestionCase(kernel string, onHost func([]uint32, point) uint32, size ...int) benchCase {
	box := slices.Concat(size, []int{1, 1})
	w, h, n := uint32(box[0]), uint32(box[1]), box[0]*box[1]*box[2]

	with := func(choose func(*session, *ccl.Kernel, func(ccl.NDRange) error) (ccl.NDRange, error)) func(*session) trial {
		return func(s *session) trial {
			k, in, out := must(s.program("worksizes").Kernel(kernel)), s.buffer(makePattern(n)), s.zeros(n)
			launch := func(r ccl.NDRange) error { return k.Launch(s.q, r, in, out, box[0], box[1], box[2]) }
			r := must(choose(s, k, launch))
			check(out.Fill(s.q, 0))
			return trial{sum: s.newChecksumFunc(out), step: func(int) error { return launch(r) }}
		}
	}
	return benchCase{
		name: fmt.Sprint(kernel, " ", size), slow: len(size) > 1 || kernel != "scramble",
		expected: expectConstant(sync.OnceValue(func() uint32 {
			in, out := makePattern(n), make([]uint32, n)
			for i := range uint32(n) {
				out[i] = onHost(in, point{i, i % w, i / w % h, i / w / h, w, h})
			}
			return checksum(out)
		})),
		setup: with(func(s *session, k *ccl.Kernel, _ func(ccl.NDRange) error) (ccl.NDRange, error) {
			return k.SuggestWorksizes(s.q.Device(), size...)
		}),
		alternatives: []alternative{{name: "tuned", setup: with(func(s *session, k *ccl.Kernel, launch func(ccl.NDRange) error) (ccl.NDRange, error) {
			return k.TuneWorksizes(s.q, launch, size...)
		})}},
	}
}

// newPrimeRangeCase launches a prime number of work-items with no local size, as do the peers.
func newPrimeRangeCase(prime, round int) benchCase {
	newAlternative := func(n int) alternative {
		return alternative{
			name: "round n",
			expected: expectConstant(sync.OnceValue(func() uint32 {
				words := makePattern(n)
				for i := range words {
					words[i] = 2*words[i] + 1
				}
				return checksum(words)
			})),
			setup: func(s *session) trial {
				k, in, out := must(s.program("worksizes").Kernel("sum")), s.buffer(makePattern(n)), s.zeros(n)
				return trial{sum: s.newChecksumFunc(out), step: func(int) error { return k.Launch(s.q, ccl.Range(n), in, out) }}
			},
		}
	}
	subject := newAlternative(prime)
	return benchCase{
		name: fmt.Sprint("n = ", prime), workload: fmt.Sprint("plain_range ", prime), slow: prime > 1<<20,
		expected: subject.expected, setup: subject.setup, alternatives: []alternative{newAlternative(round)},
	}
}
