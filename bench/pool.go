package main

import (
	"fmt"

	"github.com/goccl/goccl/ccl"
)

func init() {
	register(group{name: "pool", order: 25, peers: defaultPeers, cases: []benchCase{
		newPoolCase(4<<10, 4<<10), newPoolCase(1<<20, 1<<20), newPoolCase(64<<20, 64<<20), newPoolCase(4<<10, 8<<20),
	}})
}

// newPoolCase creates a buffer, launches a kernel on it and destroys it. C has no
// pool; PyOpenCL uses its own.
func newPoolCase(minBytes, maxBytes int) benchCase {
	name := "Create, launch, destroy " + formatSize(minBytes)
	if maxBytes > minBytes {
		name += " to " + formatSize(maxBytes)
	}
	type maker = func(n int) (*ccl.Buffer[uint32], error)
	with := func(s *session, create maker) trial {
		k, count := must(s.program("pool").Kernel("count_through")), s.zeros(1)
		return trial{sum: s.newChecksumFunc(count), step: func(op int) error {
			b, err := create(minBytes/4 + int(uint32(op)*2654435761)%((maxBytes-minBytes)/4+1))
			if err != nil {
				return err
			}
			defer b.Destroy()
			return k.Launch(s.q, ccl.Range(1), b, count)
		}}
	}
	return benchCase{
		name: name, workload: fmt.Sprint("temporaries ", minBytes/4, maxBytes/4), expected: expectOperationCount,
		setup: func(s *session) trial {
			pool := destroyAtEnd(s, must(ccl.NewPool(s.q)))
			return with(s, func(n int) (*ccl.Buffer[uint32], error) { return ccl.NewPooledBuffer[uint32](pool, n) })
		},
		alternatives: []alternative{{name: "NewBuffer", setup: func(s *session) trial {
			return with(s, func(n int) (*ccl.Buffer[uint32], error) { return ccl.NewBuffer[uint32](s.ctx, n) })
		}}},
	}
}
