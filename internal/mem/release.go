package mem

import (
	"errors"
	"sync/atomic"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/reclaim"
)

// Dispose releases m's storage and entry, now or later. No stored command uses m, since
// those pin it, and the driver keeps ordinary storage until its own commands complete.
func (m *Object) Dispose() {
	if m.block != nil && m.block.pool.returnBlock(m) {
		m.Entry.FinishDisposal(nil)
		return
	}
	c := m.Context
	var condition reclaim.Condition
	switch {
	case m.svm != nil:
		// Any kernel may access it through a pointer, and clSVMFree may wait for the device.
		condition = reclaim.Condition{Events: c.Sched.PendingEvents(), MayBlock: true}
	// With no command left, the driver runs destructors inside the release. On one of its
	// own threads they would block until all packages are initialized, and so would a
	// Finish in an init function.
	case m.hasDestructor.Load(), m.redZones.hasLaunches(), m.BackingBuffer != 0 && c.hasQuirk(quirks.BufferImageNotRetained):
		condition.Events = c.Sched.EventsUsing(m.Allocation, nil)
	case !c.hasQuirk(quirks.EnqueueWalksSubBuffers):
		m.releaseStorage() // the common case, which allocates no closure
		return
	}
	condition.MayBlock = condition.MayBlock || m.redZones.hasLaunches()
	c.Reclaim.Add(condition, func() {
		if m.redZones.hasLaunches() {
			m.checkRedZones()
		}
		if m.isRetiredSubBuffer() {
			c.retireSubBuffer(m)
		} else {
			c.Reclaim.Add(c.newReleaseCondition(m.hasSubBuffers.Load() || m.redZones != nil), m.releaseStorage)
		}
	})
}

// releaseStorage releases the driver buffers and then, in the order that OpenCL requires, their SVM
// storage.
func (m *Object) releaseStorage() {
	if m.svm != nil {
		UnregisterHostRange(&m.Entry)
	}
	err := m.releaseHandle()
	if m.redZones != nil {
		err = errors.Join(err, cl.Mems.Release(m.redZones.block))
	}
	m.Entry.FinishDisposal(errors.Join(err, m.freeSVM()))
}

// releaseCallback is a node of a list of functions.
type releaseCallback struct {
	call func()
	next *releaseCallback
}

func (m *Object) releaseHandle() error {
	err := cl.Mems.Release(m.Entry.RawHandle())
	for callback := m.afterRelease.Load(); callback != nil; callback = callback.next {
		callback.call()
	}
	return err
}

func (m *Object) callAfterRelease(f func()) {
	callback := &releaseCallback{f, m.afterRelease.Load()}
	for !m.afterRelease.CompareAndSwap(callback.next, callback) {
		callback.next = m.afterRelease.Load()
	}
}

// OnRelease calls f, which must not block, when the driver has freed m. The caller has m in use.
func (m *Object) OnRelease(f func()) error {
	if m.isRetiredSubBuffer() { // with a destructor, the driver would free it on a thread of its own
		m.callAfterRelease(f)
		return nil
	}
	return m.addDestructor(m.Entry.RawHandle(), f)
}

// addDestructor calls f once the driver has run the destructors of m's handle h and the
// release of h has returned. NVIDIA's driver runs them on another thread while it still
// has the pages of host storage registered. Until the release returns, seconds later on
// a busy GPU, a transfer of any context to or from those addresses reaches the old pages.
func (m *Object) addDestructor(h cl.Handle, f func()) error {
	var isSecondCall atomic.Bool
	signal := func() {
		if isSecondCall.Swap(true) {
			f()
		}
	}
	m.hasDestructor.Store(true)
	err := cl.SetMemDestructor(h, signal)
	if err == nil {
		m.callAfterRelease(signal)
	}
	return err
}
