package main

import (
	"errors"
	"fmt"
	"sync"

	"github.com/goccl/goccl/ccl"
)

func init() {
	var cases []benchCase
	for _, bytes := range []int{4 << 10, 256 << 10, 1 << 20, 3_333_332, 4 << 20, 16 << 20, 77_777_772, 256 << 20} {
		cases = append(cases, writeSlice(bytes, false), readSlice(bytes, false))
	}
	for _, bytes := range []int{4 << 20, 256 << 20} {
		cases = append(cases, enqueueWriteSlice(bytes), enqueueReadSlice(bytes))
	}
	register(group{name: "transfer", order: 20, peers: defaultPeers, cases: append(cases,
		newConcurrentWriteCase(4, 16<<20),
		newBufferFromCase(4<<10), newBufferFromCase(16<<20), newBufferFromCase(256<<20),
		writeSlice(16<<20, true), readSlice(16<<20, true),
		newStreamCase(16, 4<<20),
	)})
}

// makeHostWords returns words, or a pinned copy of them.
func (s *session) makeHostWords(words []uint32, pinned bool) []uint32 {
	if !pinned {
		return words
	}
	data := destroyAtEnd(s, must(ccl.NewPinned[uint32](s.ctx, len(words)))).Data()
	copy(data, words)
	return data
}

func transferCase(verb, workload string, bytes int, pinned bool) benchCase {
	c := benchCase{
		name: verb + " " + formatSize(bytes), workload: fmt.Sprint(workload, " ", bytes/4, boolToInt[pinned]),
		bytes: bytes, slow: bytes > 16<<20,
	}
	if pinned {
		c.name += ", pinned"
	}
	return c
}

// expectStamped is the checksum of the pattern after each operation has written its
// count into the last word.
func expectStamped(n int) func(ops int) uint32 {
	return func(ops int) uint32 {
		words := makePattern(n)
		words[n-1] = uint32(ops)
		return checksum(words)
	}
}

// A transferFunc moves data between b and a host slice, and returns when that has completed.
type transferFunc func(b *ccl.Buffer[uint32], q *ccl.Queue, data []uint32) error

func writeSlice(bytes int, pinned bool) benchCase {
	return newWriteCase("Write", "write", bytes, pinned, (*ccl.Buffer[uint32]).Write)
}

func readSlice(bytes int, pinned bool) benchCase {
	return newReadCase("Read", "read", bytes, pinned, (*ccl.Buffer[uint32]).Read)
}

func enqueueWriteSlice(bytes int) benchCase {
	return newWriteCase("EnqueueWrite and Wait", "enqueue_write", bytes, false, func(b *ccl.Buffer[uint32], q *ccl.Queue, src []uint32) error {
		return must(b.EnqueueWrite(q, src)).Wait()
	})
}

func enqueueReadSlice(bytes int) benchCase {
	return newReadCase("EnqueueRead and Wait", "enqueue_read", bytes, false, func(b *ccl.Buffer[uint32], q *ccl.Queue, dst []uint32) error {
		return must(b.EnqueueRead(q, dst)).Wait()
	})
}

func newWriteCase(verb, workload string, bytes int, pinned bool, write transferFunc) benchCase {
	c, n := transferCase(verb, workload, bytes, pinned), bytes/4
	c.expected = expectStamped(n)
	c.setup = func(s *session) trial {
		b, src := s.zeros(n), s.makeHostWords(makePattern(n), pinned)
		return trial{sum: s.newChecksumFunc(b), step: func(op int) error {
			src[n-1] = uint32(op + 1)
			return write(b, s.q, src)
		}}
	}
	return c
}

func newReadCase(verb, workload string, bytes int, pinned bool, read transferFunc) benchCase {
	c, n := transferCase(verb, workload, bytes, pinned), bytes/4
	c.expected = expectConstant(func() uint32 { return checksum(makePattern(n)) })
	c.setup = func(s *session) trial {
		b, dst := s.buffer(makePattern(n)), s.makeHostWords(make([]uint32, n), pinned)
		return trial{sum: func() uint32 { return checksum(dst) }, step: func(int) error {
			dst[n-1] = 0
			return read(b, s.q, dst)
		}}
	}
	return c
}

// The buffer is read once, since a driver may defer the upload until then.
func newBufferFromCase(bytes int) benchCase {
	c, n := transferCase("NewBufferFrom", "buffer_from", bytes, false), bytes/4
	c.expected = expectOperationCount
	c.setup = func(s *session) trial {
		src, last := makePattern(n), make([]uint32, 1)
		return newCountingTrial(func(op int) (bool, error) {
			src[n-1] = uint32(op + 1)
			b, err := ccl.NewBufferFrom(s.ctx, src)
			if err != nil {
				return false, err
			}
			defer b.Destroy()
			err = b.Slice(n-1, n).Read(s.q, last)
			return last[0] == src[n-1], err
		})
	}
	return c
}

func newConcurrentWriteCase(writers, bytes int) benchCase {
	n := bytes / 4
	return benchCase{
		name:     fmt.Sprintf("Write %s from each of %d goroutines", formatSize(bytes), writers),
		workload: fmt.Sprint("write_together ", n, writers), bytes: writers * bytes,
		expected: func(ops int) uint32 { return uint32(writers) * expectStamped(n)(ops) },
		setup: func(s *session) trial {
			var queues []*ccl.Queue
			var buffers []*ccl.Buffer[uint32]
			var sources [][]uint32
			for range writers {
				queues = append(queues, destroyAtEnd(s, must(ccl.NewQueue(s.ctx))))
				buffers, sources = append(buffers, s.zeros(n)), append(sources, makePattern(n))
			}
			return trial{sum: s.newChecksumFunc(buffers...), run: func(first, ops int) error {
				var wg sync.WaitGroup
				errs := make([]error, writers)
				for i := range writers {
					wg.Go(func() {
						for op := first; op < first+ops && errs[i] == nil; op++ {
							sources[i][n-1] = uint32(op + 1)
							errs[i] = buffers[i].Write(queues[i], sources[i])
						}
					})
				}
				wg.Wait()
				return errors.Join(errs...)
			}}
		},
	}
}

// newStreamCase uploads, processes and downloads batches, round-robin on three
// queues. Its alternatives show what the pinned slices and the further queues bring.
func newStreamCase(batches, bytes int) benchCase {
	const lanes, rounds = 3, 16
	n := bytes / 4
	stream := func(lanes int, pinned bool) func(s *session) trial {
		return func(s *session) trial {
			prg := s.program("transfer")
			in, out := s.makeHostWords(makePattern(batches*n), pinned), s.makeHostWords(make([]uint32, batches*n), pinned)
			var queues []*ccl.Queue
			var buffers []*ccl.Buffer[uint32]
			for range lanes {
				queues, buffers = append(queues, destroyAtEnd(s, must(ccl.NewQueue(s.ctx)))), append(buffers, s.zeros(n))
			}
			return trial{sum: func() uint32 { return checksum(out) }, step: func(int) error {
				for i := range batches {
					q, b := queues[i%lanes], buffers[i%lanes]
					must(b.EnqueueWrite(q, in[i*n:][:n]))
					check(prg.Launch("churn", q, ccl.Range(n), b, rounds))
					must(b.EnqueueRead(q, out[i*n:][:n]))
					check(q.Flush())
				}
				for _, q := range queues {
					check(q.Finish())
				}
				return nil
			}}
		}
	}
	return benchCase{
		name:     fmt.Sprintf("Stream %d × %s through a kernel, pinned", batches, formatSize(bytes)),
		workload: fmt.Sprint("stream ", n, batches, lanes, rounds), bytes: 2 * batches * bytes, slow: true,
		expected: expectConstant(func() uint32 {
			words := makePattern(batches * n)
			for i := range words {
				for range rounds {
					words[i] = words[i]*words[i] + 12345
				}
			}
			return checksum(words)
		}),
		setup:        stream(lanes, true),
		alternatives: []alternative{{name: "one queue", setup: stream(1, true)}, {name: "not pinned", setup: stream(lanes, false)}},
	}
}
