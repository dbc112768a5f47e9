package main

import (
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
)

// newBareAlternative returns the implementation that makes the C peer's driver calls through
// purego alone. goccl only creates the objects and reads the result, outside the timed region.
func newBareAlternative(setup func(s *session) trial) []alternative {
	return []alternative{{name: "bare purego calls", setup: setup}}
}

// A bareCaller calls the driver for one queue and one kernel, from one goroutine.
// It is on the heap, so the driver may be given the addresses of its fields, and
// purego allocates nothing for the argument list. A call panics as check does.
type bareCaller struct {
	setKernelArg, enqueueKernel, enqueueMarker, releaseEvent, finishQueue uintptr // function addresses

	queue, kernel uintptr
	args          [9]uintptr

	value                 [2]uint64 // a kernel argument, little-endian
	globalSize, localSize uintptr
	event                 uintptr

	valueAddress, globalSizeAddress, localSizeAddress, eventAddress uintptr
}

func newBareCaller(s *session, q *ccl.Queue) *bareCaller {
	c := &bareCaller{
		setKernelArg:  must(findSymbol("clSetKernelArg")),
		enqueueKernel: must(findSymbol("clEnqueueNDRangeKernel")),
		enqueueMarker: must(findSymbol("clEnqueueMarkerWithWaitList")),
		releaseEvent:  must(findSymbol("clReleaseEvent")),
		finishQueue:   must(findSymbol("clFinish")),
		queue:         q.Handle(), globalSize: launchItems, localSize: launchLocalSize,
	}
	getAddress := func(pointer any) uintptr { return reflect.ValueOf(pointer).Pointer() }
	c.valueAddress, c.eventAddress = getAddress(&c.value), getAddress(&c.event)
	c.globalSizeAddress, c.localSizeAddress = getAddress(&c.globalSize), getAddress(&c.localSize)
	return destroyAtEnd(s, c)
}

// Destroy waits for the queue, so that the session destroys no object that a command still uses.
func (c *bareCaller) Destroy() { purego.SyscallN(c.finishQueue, c.queue) }

func (c *bareCaller) callDriver(function uintptr, args ...uintptr) {
	if status, _, _ := purego.SyscallN(function, c.args[:copy(c.args[:], args)]...); int32(status) != 0 {
		check(fmt.Errorf("bare call: %w", clerr.Code(int32(status))))
	}
}

// setArg sets a kernel argument to the low size bytes of c.value, whose first word is bits.
func (c *bareCaller) setArg(index, size uintptr, bits uint64) {
	c.value[0] = bits
	c.callDriver(c.setKernelArg, c.kernel, index, size, c.valueAddress)
}

func (c *bareCaller) setBuffer(index, handle uintptr) { c.setArg(index, 8, uint64(handle)) }

func (c *bareCaller) launchKernel(withEvent bool) {
	var eventAddress uintptr
	if withEvent {
		eventAddress = c.eventAddress
	}
	c.callDriver(c.enqueueKernel, c.queue, c.kernel, 1, 0, c.globalSizeAddress, c.localSizeAddress, 0, 0, eventAddress)
	if withEvent {
		c.callDriver(c.releaseEvent, c.event)
	}
}

func (c *bareCaller) finish() { c.callDriver(c.finishQueue, c.queue) }

// repeat returns a trial's run, which calls step for each operation and then clFinish.
func (c *bareCaller) repeat(step func(op int)) func(first, n int) error {
	return func(first, n int) (err error) {
		defer catch(&err)
		for op := first; op < first+n; op++ {
			step(op)
		}
		c.finish()
		return nil
	}
}
