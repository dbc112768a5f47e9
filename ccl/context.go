package ccl

import (
	"context"
	"errors"
	"fmt"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/compiler"
	"github.com/goccl/goccl/internal/launch"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/reclaim"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
	"github.com/goccl/goccl/internal/staging"
)

// Context is a cl_context: one or more devices of a platform, with the queues, memory and programs
// that they share.
//
//ccl:wrapper entry
type Context struct {
	entry       registry.Entry
	scope       registry.Scope
	devices     []*Device
	selfEntries []*registry.Entry // only &entry, for Spec.Holds and Spec.Pins
	macros      compiler.MacroCache

	sched   sched.Context
	reclaim reclaim.Queue
	mem     mem.Context
}

var contextClass = &registry.Class{Name: "context", Dispose: disposeWrapper}

// NewContext creates a context on the first result of [Devices] for filters. It returns ErrNoDevice
// if there is none.
func NewContext(filters ...Filter) (*Context, error) {
	devices, err := Devices(filters...)
	if err != nil {
		return nil, err
	}
	return NewContextFromDevices(devices[0])
}

// NewContextFromDevices creates a context on devices. It returns ErrArgument if the list is empty
// or spans platforms, and ErrNotSupported for a device below OpenCL 1.2 or one that cannot share a
// context.
func NewContextFromDevices(devices ...*Device) (*Context, error) {
	c, err := createContext(devices)
	if err != nil {
		return nil, fmt.Errorf("create context: %w", err)
	}
	return c, nil
}

func createContext(requested []*Device) (*Context, error) {
	if len(requested) == 0 {
		return nil, fmt.Errorf("devices is empty, expected at least one device (%w)", clerr.ErrArgument)
	}
	var devices []*Device
	var handles []cl.Handle
	for _, d := range requested {
		if err := useWrapper(d); err != nil {
			return nil, err
		}
		defer d.entry.Unpin()
		if err := d.requireVersion("goccl", 1, 2); err != nil {
			return nil, err
		}
		if d.platform != requested[0].platform {
			return nil, fmt.Errorf("%s and %s are on different platforms; create a context for each (%w)", requested[0], d, clerr.InvalidDevice)
		}
		// The driver ignores duplicates.
		if !slices.Contains(devices, d) {
			devices, handles = append(devices, d), append(handles, d.entry.RawHandle())
		}
	}
	isAsynchronous := func(d *Device) bool { return !d.hasQuirk(quirks.ExecutesInEnqueue) }
	if i := slices.IndexFunc(devices, func(d *Device) bool { return !isAsynchronous(d) }); i >= 0 && slices.ContainsFunc(devices, isAsynchronous) {
		return nil, fmt.Errorf("%s does not wait for the commands of other devices; create a separate context for it (%w)", devices[i], clerr.ErrNotSupported)
	}
	serializeIfNeeded(devices[0])
	h, err := cl.CreateContext(devices[0].platform.entry.RawHandle(), handles)
	if err != nil {
		return nil, err
	}
	return wrapContext(h, devices)
}

// wrapContext takes ownership of one driver reference to h. The devices are in use.
func wrapContext(h cl.Handle, devices []*Device) (*Context, error) {
	c := &Context{devices: devices}
	c.scope.Root, c.selfEntries = &c.entry, []*registry.Entry{&c.entry}
	c.scope.GetPendingWork = c.describeWork
	c.initScheduler()
	c.initMemory()
	spec := registry.Spec{Class: contextClass, Wrapper: c, Handle: h, Scope: &c.scope}
	for _, d := range devices {
		spec.Holds = append(spec.Holds, &d.entry)
	}
	if err := c.entry.Register(spec); err != nil {
		return nil, err
	}
	return c, nil
}

func serializeIfNeeded(d *Device) {
	if d.hasQuirk(quirks.NotThreadSafe) {
		cl.Serialize()
	}
}

func (c *Context) initScheduler() {
	c.sched.Entry, c.sched.FreeMemory = &c.entry, c.mem.TrimPools
	for _, d := range c.devices {
		c.sched.Quirks |= quirks.Of(d)
	}
}

func (c *Context) initMemory() {
	m, first := &c.mem, c.devices[0]
	m.Sched, m.Reclaim = &c.sched, &c.reclaim
	m.BaseAlignment, m.MaxAllocationSize, m.IsIntegrated, m.IsSingleDevice = first.baseAlignment, first.maxAllocSize, first.isIntegrated, len(c.devices) == 1
	for _, d := range c.devices {
		m.MaxAllocationSize = min(m.MaxAllocationSize, d.maxAllocSize)
	}
	m.CreateQueue = func() (cl.Handle, error) { return c.createQueue(first, 0) }
	m.IsPlatformIdle = first.platform.isIdle
	// The policy is attached to the entry so that tests can change it. An integrated
	// device shares the host's memory, so staging would not help it.
	m.StagingPolicy = registry.GetAttachment[staging.Policy](&c.entry)
	if c.hasQuirk(quirks.SlowPageableTransfers) && !first.isIntegrated {
		*m.StagingPolicy = staging.DefaultPolicy
	}
}

func (c *Context) hasQuirk(flag quirks.Set) bool { return c.sched.Quirks.Has(flag) }

// findSanitizer returns the sanitizer that memcheck has given c, or nil.
func (c *Context) findSanitizer() launch.Sanitizer {
	s, _ := c.scope.Sanitizer.(launch.Sanitizer)
	return s
}

func (c *Context) dispose() {
	if s := c.findSanitizer(); s != nil {
		c.sched.ReportReleaseError(s.Release())
	}
	c.mem.Close(func(err error) { c.entry.FinishDisposal(errors.Join(err, cl.Contexts.Release(c.entry.RawHandle()))) })
}

// newSpec returns the registry spec of w, a wrapper of h that holds c.
func (c *Context) newSpec(class *registry.Class, w wrapper, h cl.Handle) registry.Spec {
	return registry.Spec{Class: class, Wrapper: w, Handle: h, Scope: &c.scope, Holds: c.selfEntries}
}

// createInContext runs construct with c in use, and prefixes any error with kindName.
func createInContext[W wrapper](kindName string, c *Context, construct func() (W, error)) (W, error) {
	var none W
	if err := useWrapper(c); err != nil {
		return none, fmt.Errorf("create %s: %w", kindName, err)
	}
	defer c.entry.Unpin()
	w, err := construct()
	if err != nil {
		return none, fmt.Errorf("create %s: %w", kindName, err)
	}
	return w, nil
}

// Devices returns the context's devices, borrowed.
func (c *Context) Devices() []*Device {
	if c == nil {
		return nil
	}
	return slices.Clone(c.devices)
}

// findDeviceIndex returns the index of d among the context's devices.
func (c *Context) findDeviceIndex(d *Device) (int, error) {
	if i := slices.Index(c.devices, d); i >= 0 {
		return i, nil
	}
	if !d.tableEntry().IsAlive() {
		return 0, useWrapper(d)
	}
	return 0, fmt.Errorf("%s does not belong to %s (%w)", d, c, clerr.InvalidDevice)
}

// MemObjects returns the context's live buffers and images, borrowed and oldest first. It omits
// those that the library owns.
func (c *Context) MemObjects() []Mem {
	if !c.tableEntry().IsAlive() {
		return nil
	}
	var objects []Mem
	for _, e := range registry.Entries(&c.scope) {
		if m, ok := e.Wrapper().(Mem); ok && e.IsAlive() && !e.Snapshot().HasOwner {
			objects = append(objects, m)
		}
	}
	return objects
}

// describeWork implements registry.Scope.GetPendingWork.
func (c *Context) describeWork() (isRunning, isBlocked bool) {
	return slices.ContainsFunc(c.sched.Queues(), func(q *sched.Queue) bool { return !q.Entry.IsAlive() }), c.sched.IsBlocked()
}

// DestroyAll frees the context and every wrapper in it. It rejects new calls, fails incomplete user
// events, and blocks until all commands and running calls have ended. Pending deferred Destroy
// calls then do nothing. Mappings, pinned slices and fine-grained SVM buffers still require their
// own Unmap or Destroy, since a Go slice may reference them.
func (c *Context) DestroyAll() {
	if c.tableEntry().Hold() != nil {
		return
	}
	c.scope.Close()
	c.entry.ReleaseHold()
	c.sched.FailUserEvents()
	for _, e := range slices.Backward(c.sched.PendingEvents()) {
		e.WaitCancelable(nil)
	}
	c.sched.ObserveAll()
	c.scope.FreeAll()
	_ = registry.WaitForReleases(context.Background(), &c.scope) // fails only when canceled
}
