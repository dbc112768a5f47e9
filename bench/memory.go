package main

import (
	"fmt"
	"slices"

	"github.com/goccl/goccl/ccl"
)

func init() {
	register(group{name: "memory", order: 30, peers: defaultPeers, cases: []benchCase{
		fillBuffer(4 << 10), fillBuffer(64 << 20), fillTriples(48 << 20),
		copyBuffer(4 << 10), copyBuffer(64 << 20),
		mapBuffer(4 << 10), mapBuffer(16 << 20),
	}})
}

func fillBuffer(bytes int) benchCase {
	n := bytes / 4
	return benchCase{
		name: "Fill " + formatSize(bytes), workload: fmt.Sprint("fill ", n), bytes: bytes,
		expected: func(ops int) uint32 { return checksum(slices.Repeat([]uint32{uint32(ops)}, n)) },
		setup: func(s *session) trial {
			b := s.zeros(n)
			return trial{sum: s.newChecksumFunc(b), step: func(op int) error { return b.Fill(s.q, uint32(op+1)) }}
		},
	}
}

// OpenCL fills only with patterns whose size is a power of two, so the peers use a kernel.
func fillTriples(bytes int) benchCase {
	n := bytes / 12
	return benchCase{
		name: "Fill " + formatSize(bytes) + " of 12-byte elements", workload: fmt.Sprint("fill_triples ", n), bytes: bytes,
		expected: func(ops int) uint32 { return checksum(slices.Repeat([]uint32{uint32(ops), 2, 3}, n)) },
		setup: func(s *session) trial {
			b := destroyAtEnd(s, must(ccl.NewBuffer[[3]uint32](s.ctx, n)))
			return trial{
				step: func(op int) error { return b.Fill(s.q, [3]uint32{uint32(op + 1), 2, 3}) },
				sum: func() uint32 {
					words := make([]uint32, 0, 3*n)
					for _, triple := range must(b.ReadAll(s.q)) {
						words = append(words, triple[:]...)
					}
					return checksum(words)
				},
			}
		},
	}
}

func copyBuffer(bytes int) benchCase {
	n := bytes / 4
	return benchCase{
		name: "CopyTo " + formatSize(bytes), workload: fmt.Sprint("copy ", n), bytes: bytes,
		expected: func(int) uint32 { return checksum(makePattern(n)) },
		setup: func(s *session) trial {
			src, dst := s.buffer(makePattern(n)), s.zeros(n)
			return trial{sum: s.newChecksumFunc(dst), step: func(int) error { return src.CopyTo(s.q, dst) }}
		},
	}
}

func mapBuffer(bytes int) benchCase {
	n := bytes / 4
	return benchCase{
		name: "Map, change and Unmap " + formatSize(bytes), workload: fmt.Sprint("map ", n),
		expected: func(ops int) uint32 {
			words := makePattern(n)
			words[n-1] += uint32(ops)
			return checksum(words)
		},
		setup: func(s *session) trial {
			b := s.buffer(makePattern(n))
			return trial{sum: s.newChecksumFunc(b), step: func(int) error {
				m, err := b.Map(s.q, ccl.MapReadWrite)
				if err != nil {
					return err
				}
				m.Data()[n-1]++
				return m.Unmap()
			}}
		},
	}
}
