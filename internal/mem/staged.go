package mem

import (
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/staging"
)

// ConsiderStaging gives c, a transfer of m whose Op is a [command.HostTransfer], an
// executor that moves it through page-locked memory, if that is likely to be faster.
func (m *Object) ConsiderStaging(c *command.Command, toHost bool, factor staging.SavingsFactor) {
	if savings := c.Bytes * int(factor); m.shouldStage(c.Host, c.Bytes, savings) {
		c.Executor = &stagedTransfer{ctx: m.Context, op: c.Op.(command.HostTransfer), size: c.Bytes, savings: savings, toHost: toHost}
	}
}

func (m *Object) shouldStage(host []byte, size, savings int) bool {
	c := m.Context
	if c == nil || !c.StagingPolicy.AppliesTo(size) {
		return false
	}
	isInHostMemory := m.root.Flags&cl.MemAllocHostPtr != 0 || m.root.Address != 0
	return !isInHostMemory && FindHostOwner(host) == nil && !c.isMapped(memview.Address(host)) && c.rings.ShouldStage(*c.StagingPolicy, savings)
}

// isMapped reports whether address lies in a large mapping, which the driver has page-locked.
func (c *Context) isMapped(address uintptr) bool {
	for key := range c.largeMappings.Range {
		if mapped := key.(*Mapping).op.Result(); address-mapped.Address < uintptr(mapped.Size) {
			return true
		}
	}
	return false
}

// stagedTransfer is the [command.HostExecutor] and the [staging.SegmentTransport] of one transfer.
type stagedTransfer struct {
	ctx           *Context
	op            command.HostTransfer
	size, savings int
	toHost        bool

	call      *cl.Command
	chunkEnds []int // in call.Events, for each chunk in flight
	waitStart int
}

func (t *stagedTransfer) Execute(call *cl.Command) (executed bool, err error) {
	c, policy := t.ctx, *t.ctx.StagingPolicy
	ring, coreCount := c.rings.Acquire(policy, t.savings, c.allocateRing)
	if ring == nil {
		return false, nil
	}
	defer c.rings.Put(ring)
	t.call, t.chunkEnds, t.waitStart = call, nil, 0
	plan := policy.NewPlan(t.size, t.op.Granularity(policy.MaxSegmentSize()), coreCount)
	if err = ring.Run(plan, t, staging.Transfer{Size: t.size, ToHost: t.toHost, CopyRange: t.op.CopyRange}); err != nil {
		_ = c.Sched.FinishHandle(call.Queue) // a failed call may have left a chunk in flight
	}
	return true, err
}

func (t *stagedTransfer) Start(offset int, slot []byte) error {
	if err := t.op.IssueRange(t.call, offset, slot); err != nil {
		return err
	}
	t.chunkEnds = append(t.chunkEnds, len(t.call.Events))
	_ = cl.Flush(t.call.Queue) // the wait flushes too
	return nil
}

func (t *stagedTransfer) Wait() error {
	events := t.call.Events[t.waitStart:t.chunkEnds[0]]
	t.waitStart, t.chunkEnds = t.chunkEnds[0], t.chunkEnds[1:]
	return cl.WaitForEventResults(events)
}

func (c *Context) allocateRing(size int) (*staging.Ring, error) {
	block, err := c.AllocatePageLocked(size)
	if err != nil {
		return nil, err
	}
	return &staging.Ring{Memory: block.Bytes, Release: block.Release}, nil
}

// allocateWithFastCopy is Allocate for data that goccl can copy faster than the
// driver. It returns 0 if that does not apply or fails.
func (m *Object) allocateWithFastCopy(data []byte) cl.Handle {
	c, savings := m.Context, len(data)*int(staging.FirstTouchSavings)
	var allocate func() (cl.Handle, error)
	switch {
	// With several devices, the first use determines which one allocates the buffer.
	case !c.IsSingleDevice || m.Flags&(cl.MemHostReadOnly|cl.MemHostNoAccess) != 0:
		return 0
	case m.shouldStage(data, len(data), savings):
		allocate = func() (cl.Handle, error) { return m.allocateStaged(data, savings) }
	// PoCL's contexts share its threads, and even a map waits while a kernel occupies all of them.
	case len(data) >= MinFirstTouchSize && c.hasQuirk(quirks.SlowBufferInitialization) && c.IsIntegrated && c.IsPlatformIdle():
		allocate = func() (cl.Handle, error) { return m.allocateMapped(data) }
	default:
		return 0
	}
	h, err := allocate()
	if err != nil && h != 0 {
		c.Sched.ReportReleaseError(cl.Mems.Release(h))
		return 0
	}
	return h
}

// allocateStaged returns the handle with an error too, if it has created one.
func (m *Object) allocateStaged(data []byte, savings int) (cl.Handle, error) {
	c := m.Context
	queue, err := c.ensureServiceQueue()
	if err != nil {
		return 0, err
	}
	h, err := cl.CreateBuffer(c.handle(), m.Flags, m.Size, nil)
	if err != nil {
		return 0, err
	}
	op := &command.BufferTransfer{Endpoints: command.Endpoints{Memory: &command.Memory{BackingBuffer: h}, Host: data}}
	call := cl.NewCommand(queue)
	defer call.Free()
	call.ReturnsEvent = true
	executed, err := (&stagedTransfer{ctx: c, op: op, size: len(data), savings: savings}).Execute(call)
	c.Sched.ReleaseEvents(call.Events...)
	if !executed {
		return h, c.WithServiceQueue(op.Issue)
	}
	return h, err
}

// allocateMapped copies data directly into the storage of a device that shares the
// host's memory. It returns the handle with an error too, if it has created one.
func (m *Object) allocateMapped(data []byte) (cl.Handle, error) {
	block, err := m.Context.allocateHostBlock(m.Flags, m.Size)
	if err != nil {
		return 0, err
	}
	copyToUntouched(block.Bytes, data, staging.CountIdleCores())
	return block.Handle, block.unmap()
}
