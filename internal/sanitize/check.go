package sanitize

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/launch"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/reclaim"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sanitize/rewrite"
	"github.com/goccl/goccl/internal/sched"
)

const (
	// smallBufferBytes is the size up to which a buffer gets a footprint even if nothing
	// can conflict with the launch yet. A queue that is created later could.
	smallBufferBytes = 256 << 10
	// maxFootprintWords limits the footprints of a launch, and maxShadowWords its shadows.
	maxFootprintWords = 64 << 20
	maxShadowWords    = 4 << 20
	// assumedLocalBytes is the assumed size of a kernel's local variables if the driver reports 0.
	assumedLocalBytes = 32 << 10
)

// footprintModes are those of the bitmaps of one buffer, in order.
var footprintModes = [...]command.AccessMode{command.Read, command.Write, command.Atomic}

// check implements [launch.Check].
type check struct {
	program    *program
	function   string
	kernel     rewrite.Kernel
	invocation *launch.Invocation
	stack      registry.Stack
	footprint  command.Footprint

	buffers []trackedBuffer
	// hiddenArguments has the values of the parameters after the scratch buffer.
	hiddenArguments [][]uint64
	// The scratch buffer has footprints up to footprintEnd, and shadows up to wordCount.
	footprintEnd, wordCount int
	scratch                 scratch // once issued
}

// trackedBuffer is an argument that has a footprint.
type trackedBuffer struct {
	allocation         *command.Allocation
	origin             int // in allocation, in bytes
	index, bitmapWords int // in the scratch buffer
}

func newCheck(p *program, function string, kernel rewrite.Kernel, invocation *launch.Invocation) *check {
	c := &check{program: p, function: function, kernel: kernel, invocation: invocation, stack: registry.CaptureStack()}
	c.footprintEnd = p.rewritten.LogLengthOffset() + 1
	c.hiddenArguments = [][]uint64{nil}
	localBytes := invocation.Limits().LocalBytes
	if localBytes == 0 && kernel.HasLocalVariables {
		localBytes = assumedLocalBytes
	}
	for _, index := range kernel.PointerParameters {
		a := &invocation.Arguments[index]
		c.hiddenArguments, localBytes = append(c.hiddenArguments, c.planBounds(a)), localBytes+a.LocalSize
	}
	extents := c.getExtents()
	shadowWords := c.planShadow(localBytes)
	c.wordCount = c.footprintEnd + shadowWords*kernel.LocalObjectCount
	c.hiddenArguments[0] = []uint64{extents[0], extents[1], uint64(c.footprintEnd), uint64(shadowWords)}
	return c
}

// getExtents returns the bounds of the global IDs in each dimension.
func (c *check) getExtents() (extents [3]uint64) {
	r := c.invocation.Range()
	for d := range extents {
		extents[d] = uint64(r.Offset.Value[d] + r.Global.Value[d])
	}
	return extents
}

// planBounds returns the hidden argument for a pointer, and reserves its footprint.
func (c *check) planBounds(a *launch.Argument) []uint64 {
	m, s := a.Memory, c.program.sanitizer
	if m == nil {
		return []uint64{uint64(a.LocalSize), 0}
	}
	var flags, index int
	if m.Flags&cl.MemReadOnly != 0 {
		flags = rewrite.ObjectUnwritable
	} else if m.Flags&cl.MemWriteOnly != 0 {
		flags = rewrite.ObjectUnreadable
	}
	if s.scope.IsEnabled(registry.CheckHazards) && (m.Size <= smallBufferBytes || s.mayConflict()) {
		bitmapWords := (m.Size/c.program.rewritten.GlobalUnit/(blockWords*32) + 1) * blockWords
		if end := c.footprintEnd + len(footprintModes)*bitmapWords; end <= maxFootprintWords {
			flags, index, c.footprintEnd = flags|rewrite.ObjectTracked, c.footprintEnd, end
			c.buffers = append(c.buffers, trackedBuffer{m.Allocation, m.Origin, index, bitmapWords})
		} else {
			s.addOmission(c.function, "is not checked against other commands on "+m.Entry.String(),
				fmt.Sprintf("the footprints of its buffers exceed the limit of %d MiB", maxFootprintWords*wordSize>>20))
		}
	}
	return []uint64{uint64(m.Size), uint64(index)<<32 | uint64(flags)}
}

// planShadow returns the words that each local object may use for all its work-groups.
func (c *check) planShadow(localBytes int) int {
	r, p := c.invocation.Range(), c.program
	local := c.invocation.Limits().Required
	if r.Local.Dims != 0 {
		local = r.Local.Value
	}
	if c.kernel.LocalObjectCount == 0 || local.CountItems() == 1 || !p.sanitizer.scope.IsEnabled(registry.CheckLocalRaces) {
		return 0
	}
	if p.rewritten.HasUnknownSynchronization {
		p.sanitizer.addOmission(c.function, "is not checked for races on local memory", "the program may synchronize without barriers")
		return 0
	}
	words := (localBytes/p.rewritten.LocalUnit + 1) * rewrite.ShadowWords
	for d, size := range r.Global.Value {
		words = min(words*min((size-1)/max(local[d], 1)+1, maxShadowWords), maxShadowWords/c.kernel.LocalObjectCount)
	}
	return words / rewrite.ShadowWords * rewrite.ShadowWords
}

// Footprint implements [launch.Check].
func (c *check) Footprint() *command.Footprint { return &c.footprint }

// Issue implements [launch.Check]. If both kernels fail, it returns the error of the
// uninstrumented one.
func (c *check) Issue(call *cl.Command, unchecked command.Op) error {
	checkedErr := c.enqueue(call)
	if checkedErr == nil || call.Accepted > 0 {
		return checkedErr
	}
	err := unchecked.Issue(call)
	if err == nil {
		c.program.sanitizer.addOmission(c.function, notInstrumented, fmt.Errorf("the instrumented launch failed: %w", checkedErr))
	}
	return err
}

// enqueue launches a temporary cl_kernel, so that no kernel retains the arguments afterwards.
func (c *check) enqueue(call *cl.Command) (err error) {
	p := c.program
	if c.scratch.handle == 0 {
		if c.scratch, err = p.sanitizer.scratch.acquire(p.spec.Context, c.wordCount); err != nil {
			return err
		}
	}
	driver := new(cl.Arguments)
	if driver.Kernel, err = p.createKernel(p.handle, c.function); err != nil {
		return err
	}
	defer func() { p.spec.Released(cl.Kernels.Release(driver.Kernel)) }()
	first := len(c.invocation.Arguments)
	err = driver.SetHandle(first, c.scratch.handle)
	for i, value := range c.hiddenArguments {
		err = cmp.Or(err, driver.Set(first+1+i, memview.Bytes(value)))
	}
	if err != nil {
		return err
	}
	return c.invocation.Enqueue(call, driver)
}

// Track implements [launch.Check]. The pin makes the end of the test wait for the results.
func (c *check) Track(e *sched.Event) {
	context, condition := c.program.memory, reclaim.Condition{MayBlock: true}
	if e != nil {
		condition.Events = []*sched.Event{e}
	}
	context.Sched.Entry.Pin()
	context.Reclaim.Add(condition, func() {
		defer context.Sched.Entry.Unpin()
		c.footprint.Resolve(c.collectResults())
	})
}

// collectResults reports the faults of a launch that has completed, and returns its footprint.
func (c *check) collectResults() (bitmaps []command.Bitmap) {
	if c.scratch.handle == 0 {
		return nil
	}
	p := c.program
	start := p.rewritten.LogLengthOffset()
	words := make([]uint32, c.footprintEnd-start)
	err := p.memory.WithServiceQueue(func(call *cl.Command) error {
		read := func(index int, words []uint32) error {
			return cl.RetryOnce(func() error { return call.ReadBuffer(c.scratch.handle, index*wordSize, memview.Bytes(words)) })
		}
		if err := read(start, words); err != nil {
			return err
		}
		if logLength := int(words[0]); logLength > 0 {
			faults := make([]uint32, start)
			if err := read(0, faults); err != nil {
				return err
			}
			c.reportFaults(faults, logLength)
		} else if c.wordCount == start+1 {
			return nil
		}
		return errors.Join(call.FillBuffer(c.scratch.handle, make([]byte, wordSize), 0, c.wordCount*wordSize), cl.Finish(call.Queue))
	})
	p.spec.Released(p.sanitizer.scratch.release(c.scratch, err == nil))
	if err != nil {
		p.sanitizer.addOmission(c.function, "may have faults that are not reported", err)
		return nil
	}
	for block := range slices.Chunk(words[1:], blockWords) {
		transposeBits((*[blockWords]uint32)(block))
	}
	for _, b := range c.buffers {
		for i, mode := range footprintModes {
			first := b.index - start + i*b.bitmapWords
			bitmaps = append(bitmaps, command.Bitmap{
				Allocation: b.allocation, Mode: mode, Offset: b.origin, UnitSize: p.rewritten.GlobalUnit, Words: words[first : first+b.bitmapWords],
			})
		}
	}
	return bitmaps
}
