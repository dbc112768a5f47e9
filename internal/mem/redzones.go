package mem

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/redzone"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
)

// redZones is the block around a buffer in a memcheck context. The buffer is a
// sub-buffer in its middle. The zones are filled when it is created, and read back
// once it is freed and its kernels have completed.
type redZones struct {
	block  cl.Handle
	layout redzone.Layout

	mu       sync.Mutex
	launches []registry.LaunchSite // the first of each kernel
}

// maxRecordedLaunches bounds redZones.launches.
const maxRecordedLaunches = 32

// hasLaunches acquires no lock, so only the buffer's disposal may call it.
func (z *redZones) hasLaunches() bool { return z != nil && len(z.launches) > 0 }

func (m *Object) allocateWithRedZones(data []byte) (block cl.Handle, err error) {
	c := m.Context
	c.setObserverOnce.Do(func() { c.Sched.SetObserver(launchRecorder{}) })
	layout := redzone.NewLayout(m.Size, c.BaseAlignment, c.MaxAllocationSize)
	flags := m.Flags & cl.MemAllocHostPtr
	if layout.Start == 0 { // zones would exceed the allocation limit
		if len(data) > 0 {
			return m.AllocatePlain(data)
		}
		flags = m.Flags
	}
	if m.svm != nil {
		block, err = m.allocateSVM(flags, layout.Total, layout.Start)
	} else {
		block, err = c.createBuffer(flags, layout.Total, nil)
	}
	if err != nil {
		return 0, err
	}
	h := block
	err = c.WithServiceQueue(func(call *cl.Command) error { return initRedZones(call, block, layout, data) })
	if err == nil && layout.Start != 0 {
		if m.isSVMWithoutSubBuffers() {
			h, err = m.createOverSVM(m.Flags)
		} else {
			h, err = cl.CreateSubBuffer(block, m.Flags&^cl.MemAllocHostPtr, layout.Start, max(m.Size, 1))
		}
		if err == nil {
			m.redZones = &redZones{block: block, layout: layout}
			m.Allocation.ObserverState = m.redZones
		}
	}
	if err != nil {
		return releaseOnError(block, err)
	}
	return h, nil
}

// initRedZones fills the zones of a new block, and its middle with data or else poison.
func initRedZones(call *cl.Command, block cl.Handle, layout redzone.Layout, data []byte) (err error) {
	for _, zone := range layout.Zones() {
		// A fill starts at a multiple of its pattern's size.
		start := zone.Start - zone.Start%redzone.PatternSize
		err = cmp.Or(err, call.FillBuffer(block, layout.Pattern(), start, zone.End-start))
	}
	switch {
	case err != nil:
	case len(data) > 0:
		err = call.WriteBuffer(block, layout.Start, data)
	default:
		poison := bytes.Repeat([]byte{redzone.Poison}, command.LargestPatternSize(layout.Size, command.MaxPatternSize))
		err = command.IssueFill(call, block, 0, command.PlanFill(layout.Start, layout.Size, poison)) // the offset is too small to require a seed
	}
	return cmp.Or(err, cl.Finish(call.Queue))
}

// launchRecorder records the kernels that use each buffer. Only they can write out of
// bounds: the library and the driver check the ranges of all other commands.
type launchRecorder struct{}

func (launchRecorder) ObserveCommand(_ *sched.Queue, c command.Command, _ []*sched.Event, _ *sched.Event) {
	if c.Kind != command.KindLaunch {
		return
	}
	for _, access := range c.Accesses {
		if z, ok := access.Allocation.ObserverState.(*redZones); ok {
			z.recordLaunch(*c.Name)
		}
	}
}

func (z *redZones) recordLaunch(kernel string) {
	z.mu.Lock()
	defer z.mu.Unlock()
	isKnown := slices.ContainsFunc(z.launches, func(l registry.LaunchSite) bool { return l.Kernel == kernel })
	if !isKnown && len(z.launches) < maxRecordedLaunches {
		z.launches = append(z.launches, registry.LaunchSite{Kernel: kernel, At: registry.CaptureStack()})
	}
}

// checkRedZones reports each zone that has changed.
func (m *Object) checkRedZones() {
	z := m.redZones
	err := m.Context.WithServiceQueue(func(call *cl.Command) error {
		for _, zone := range z.layout.Zones() {
			contents := make([]byte, zone.End-zone.Start)
			if err := cl.RetryOnce(func() error { return call.ReadBuffer(z.block, zone.Start, contents) }); err != nil {
				return err
			}
			if damage, isDamaged := z.layout.FindCorruption(zone, contents); isDamaged {
				m.Entry.ReportOverrun(damage.Describe(m.ElementSize), z.launches)
			}
		}
		return nil
	})
	if err != nil {
		m.Entry.Report(registry.RedZoneReadFailed, err.Error())
	}
}
