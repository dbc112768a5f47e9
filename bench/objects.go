package main

import (
	"slices"

	"github.com/goccl/goccl/ccl"
)

func init() {
	register(group{name: "create and destroy", order: 40, peers: defaultPeers, cases: []benchCase{
		newCreationCase("Buffer, 4 KB", "create_buffer 1024", func(s *session) func() (wrapper, error) {
			return func() (wrapper, error) { return ccl.NewBuffer[uint32](s.ctx, 1<<10) }
		}),
		newCreationCase("Buffer, 64 MB", "create_buffer 16777216", func(s *session) func() (wrapper, error) {
			return func() (wrapper, error) { return ccl.NewBuffer[uint32](s.ctx, 16<<20) }
		}),
		newCreationCase("Sub-buffer", "create_sub_buffer", func(s *session) func() (wrapper, error) {
			parent := s.zeros(2048)
			return func() (wrapper, error) { return ccl.NewSubBuffer(parent, 1024, 2048) }
		}),
		newCreationCase("Kernel", "create_kernel", func(s *session) func() (wrapper, error) {
			prg := s.program("launch")
			return func() (wrapper, error) { return ccl.NewKernel(prg, "add5") }
		}),
		newCreationCase("Queue", "create_queue", func(s *session) func() (wrapper, error) {
			return func() (wrapper, error) { return ccl.NewQueue(s.ctx) }
		}),
		newCreationCase("Context", "create_context", func(s *session) func() (wrapper, error) {
			return func() (wrapper, error) { return ccl.NewContextFromDevices(s.q.Device()) }
		}),
	}})
	register(group{name: "discovery", order: 43, peers: defaultPeers, cases: []benchCase{
		{name: "Devices, and find one by name", workload: "find_by_name", expected: expectOperationCount, setup: func(s *session) trial {
			name := s.q.Device().Name()
			return newCountingTrial(func(int) (bool, error) {
				devices, err := ccl.Devices()
				return slices.ContainsFunc(devices, func(d *ccl.Device) bool { return d.Name() == name }), err
			})
		}},
		{name: "Three limits of a device", workload: "device_limits", expected: expectOperationCount, setup: func(s *session) trial {
			d := s.q.Device()
			return newCountingTrial(func(int) (bool, error) {
				return d.ComputeUnits() > 0 && d.LocalMemSize() > 0 && d.MaxWorkGroupSize() > 0, nil
			})
		}},
	}})
}

type wrapper interface {
	Handle() uintptr
	Destroy()
}

// newCreationCase is a case that makes an object and destroys it.
func newCreationCase(name, workload string, prepare func(s *session) func() (wrapper, error)) benchCase {
	return benchCase{name: name, workload: workload, expected: expectOperationCount, setup: func(s *session) trial {
		create := prepare(s)
		return newCountingTrial(func(int) (bool, error) {
			w, err := create()
			if err != nil {
				return false, err
			}
			defer w.Destroy()
			return w.Handle() != 0, nil
		})
	}}
}
