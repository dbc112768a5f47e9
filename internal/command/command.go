// Package command describes commands as data: an operation, and each access that it
// makes to memory. Package sched decides when a descriptor reaches the driver.
package command

import (
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/registry"
)

// Kind is a type of command.
type Kind struct {
	Verb string // in errors
	Name string // in profiles
}

// The kinds of command.
var (
	KindLaunch  = &Kind{"launch", "NDRANGE_KERNEL"}
	KindMarker  = &Kind{"enqueue a marker on", "MARKER"}
	KindBarrier = &Kind{"enqueue a barrier on", "BARRIER"}
	KindMigrate = &Kind{"migrate memory on", "MIGRATE_MEM_OBJECTS"}
	KindUnmap   = &Kind{"unmap", "UNMAP_MEM_OBJECT"}

	KindWrite = &Kind{"write", "WRITE_BUFFER"}
	KindRead  = &Kind{"read", "READ_BUFFER"}
	KindCopy  = &Kind{"copy", "COPY_BUFFER"}
	KindFill  = &Kind{"fill", "FILL_BUFFER"}
	KindMap   = &Kind{"map", "MAP_BUFFER"}

	KindWriteRect = &Kind{"write", "WRITE_BUFFER_RECT"}
	KindReadRect  = &Kind{"read", "READ_BUFFER_RECT"}
	KindCopyRect  = &Kind{"copy", "COPY_BUFFER_RECT"}

	KindWriteImage        = &Kind{"write", "WRITE_IMAGE"}
	KindReadImage         = &Kind{"read", "READ_IMAGE"}
	KindCopyImage         = &Kind{"copy", "COPY_IMAGE"}
	KindFillImage         = &Kind{"fill", "FILL_IMAGE"}
	KindMapImage          = &Kind{"map", "MAP_IMAGE"}
	KindCopyImageToBuffer = &Kind{"copy", "COPY_IMAGE_TO_BUFFER"}
	KindCopyBufferToImage = &Kind{"copy to", "COPY_BUFFER_TO_IMAGE"}
)

// Mode is how the caller learns that a command has completed.
type Mode uint8

// The completion modes.
const (
	NoEvent  Mode = iota // it does not: Launch, Fill, CopyTo
	Async                // through the returned event
	Blocking             // the call returns
)

// Command is the descriptor of one command.
type Command struct {
	Kind     *Kind
	Op       Op
	Accesses []Access
	Mode     Mode

	// Multipart is set if Op may make several driver calls.
	Multipart bool
	// Empty is set if the command has no work, and only preserves the queue's order.
	Empty bool
	// AfterAll makes an Async command wait for all earlier ones on an out-of-order queue.
	AfterAll bool
	// ReportsFailures makes a Blocking command return the error of an earlier one,
	// after which its data may be stale.
	ReportsFailures bool
	// Internal commands are absent from profiles.
	Internal bool

	Name  *string // in errors and profiles; nil for the name of Kind
	Bytes int     // transferred
	// FillOffset is where the Bytes of a fill that runs as a kernel start in Accesses[0].
	FillOffset int

	// Host is the caller's memory, which is pinned until the command completes.
	Host []byte
	// HostOwner is the wrapper that Host lies in, or nil for Go memory.
	HostOwner *registry.Entry
	// Executor, if not nil, is tried before Op.
	Executor HostExecutor
	// Footprint, if not nil, narrows the Accesses of a launch.
	Footprint *Footprint
	// Trace is set by the scheduler, in a context that has a tracer.
	Trace Trace
}

// SetEmpty replaces the operation by a marker, since drivers reject empty work.
func (c *Command) SetEmpty() {
	c.Op, c.Empty, c.Multipart, c.Host, c.Executor = Marker{}, true, false, nil, nil
}

// Op is an operation with its arguments. Unless it is a [ReusedOp], its arguments
// do not change after submission.
type Op interface {
	// Issue makes the driver calls of the operation.
	Issue(call *cl.Command) error
}

// ReusedOp is an operation whose memory is reused for the next command once Submit returns.
type ReusedOp interface {
	// Snapshot returns a copy that owns its arguments.
	Snapshot() (Snapshot, error)
}

// Snapshot is the stored copy of a [ReusedOp].
type Snapshot interface {
	Op
	// Release frees the snapshot, whether or not it was issued.
	Release()
}

// HostExecutor executes a command from a goroutine on the host, as a staged transfer requires.
type HostExecutor interface {
	// Execute is called once the command's dependencies have completed, and blocks
	// until the command has. It leaves its events in call.Events. If executed is
	// false, it has enqueued nothing.
	Execute(call *cl.Command) (executed bool, err error)
}

// Marker completes after its wait list.
type Marker struct{}

// Issue implements [Op].
func (Marker) Issue(call *cl.Command) error { return call.Marker() }

// Barrier is a [Marker] that also blocks later commands.
type Barrier struct{}

// Issue implements [Op].
func (Barrier) Issue(call *cl.Command) error { return call.Barrier() }

// Migrate moves memory objects between the host and a device.
type Migrate struct {
	Memories []*Memory
	Flags    uint64
}

// Issue implements [Op].
func (m *Migrate) Issue(call *cl.Command) error {
	handles := make([]cl.Handle, len(m.Memories))
	for i, memory := range m.Memories {
		handles[i] = memory.Entry.RawHandle()
	}
	return call.Migrate(handles, m.Flags)
}
