package main

import (
	"math"

	"github.com/goccl/goccl/ccl"
)

// The cases of launch.go and events.go as bare purego calls. Each mirrors its workload in peers/c.

// newBareKernel returns a caller for a new kernel, whose first arguments are set to buffers.
func newBareKernel(s *session, q *ccl.Queue, prg *ccl.Program, name string, buffers ...*ccl.Buffer[uint32]) *bareCaller {
	kernel := destroyAtEnd(s, must(ccl.NewKernel(prg, name)))
	c := newBareCaller(s, q)
	c.kernel = kernel.Handle()
	for i, buffer := range buffers {
		c.setBuffer(uintptr(i), buffer.Handle())
	}
	return c
}

func newBareAdd5(s *session, q *ccl.Queue, d launchData, output *ccl.Buffer[uint32]) *bareCaller {
	c := newBareKernel(s, q, d.prg, "add5", d.a, d.b, output)
	c.setArg(4, 4, launchItems)
	return c
}

func (style launchStyle) setUpBare(s *session) trial {
	d, secondOutput := newLaunchData(s), s.zeros(launchItems)
	c := newBareAdd5(s, s.q, d, d.c)
	inputs, outputs := [2]uintptr{d.a.Handle(), d.b.Handle()}, [2]uintptr{d.c.Handle(), secondOutput.Handle()}
	return trial{sum: s.newChecksumFunc(d.c, secondOutput), run: c.repeat(func(op int) {
		if parity := op & 1; style.changes == allArgs {
			c.setBuffer(0, inputs[parity])
			c.setBuffer(1, inputs[1-parity])
			c.setBuffer(2, outputs[parity])
			c.setArg(4, 4, uint64(launchItems-parity))
		}
		if style.changes != noArg || op == 0 {
			c.setArg(3, 4, uint64(op))
		}
		c.launchKernel(style.event)
		if style.finish {
			c.finish()
		}
	})}
}

func setUpBareLaunch12(s *session) trial {
	d := newLaunchData(s)
	c := newBareKernel(s, s.q, d.prg, "add12", d.a, d.b, d.a, d.b, d.a, d.c)
	c.setArg(11, 4, launchItems)
	return trial{sum: s.newChecksumFunc(d.c), run: c.repeat(func(op int) {
		c.setArg(6, 4, uint64(op))
		c.setArg(7, 4, uint64(-(op % 100)))
		c.setArg(8, 4, uint64(math.Float32bits(float32(op%10))))
		c.setArg(9, 8, uint64(op)<<32)
		c.setArg(10, 1, uint64(op))
		c.launchKernel(false)
	})}
}

func setUpBareLaunchStruct(s *session) trial {
	d := newLaunchData(s)
	c := newBareKernel(s, s.q, d.prg, "add_struct", d.a, d.b, d.c)
	c.value[1] = uint64(math.Float32bits(2)) | 7<<32 // gain and bias
	return trial{sum: s.newChecksumFunc(d.c), run: c.repeat(func(op int) {
		c.setArg(3, 16, uint64(uint32(op))|launchItems<<32)
		c.launchKernel(false)
	})}
}

func setUpBareGoroutines(s *session) trial {
	d := newLaunchData(s)
	var outputs []*ccl.Buffer[uint32]
	var lanes []func(first, n int) error
	for range launchLanes {
		output := s.zeros(launchItems)
		c := newBareAdd5(s, destroyAtEnd(s, must(ccl.NewQueue(s.ctx))), d, output)
		outputs = append(outputs, output)
		lanes = append(lanes, c.repeat(func(op int) {
			c.setArg(3, 4, uint64(op))
			c.launchKernel(false)
		}))
	}
	return trial{sum: s.newChecksumFunc(outputs...), run: runConcurrently(lanes)}
}

func setUpBareMarker(s *session) trial {
	c := newBareCaller(s, s.q)
	var markerCount uint32
	return trial{sum: func() uint32 { return markerCount }, run: c.repeat(func(int) {
		c.callDriver(c.enqueueMarker, c.queue, 0, 0, c.eventAddress)
		c.callDriver(c.releaseEvent, c.event)
		markerCount++
	})}
}
