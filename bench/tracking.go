package main

import (
	"fmt"

	"github.com/goccl/goccl/ccl"
)

// What tracking costs is goccl's time less C's. Both keep the other buffers alive, so a driver
// that slows down with them is not attributed to the registry.
func init() {
	register(group{name: "tracking", order: 44, peers: []peer{plainC}, cases: []benchCase{
		newTrackingCase("Create and destroy a buffer", 0),
		newTrackingCase("The same, among a million live ones", 1_000_000),
	}})
}

func newTrackingCase(name string, live int) benchCase {
	c := newCreationCase(name, fmt.Sprint("create_buffer_among 1024 ", live), func(s *session) func() (wrapper, error) {
		for range live {
			destroyAtEnd(s, must(ccl.NewBuffer[uint32](s.ctx, 1)))
		}
		return func() (wrapper, error) { return ccl.NewBuffer[uint32](s.ctx, 1024) }
	})
	c.slow = live > 0
	return c
}
