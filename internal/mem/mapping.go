package mem

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
)

// Mapping is the host's access to a part of a buffer or image. It holds that and its
// queue until it is unmapped.
type Mapping struct {
	entry  registry.Entry
	Object *Object
	Event  *sched.Event // of an Async map

	queue  *sched.Queue
	op     *command.Map
	access command.Access

	mu         sync.Mutex // held by Unmap
	isUnmapped atomic.Bool
}

var mappingClass = &registry.Class{
	Name: "mapping", ExemptFromFreeAll: true,
	Dispose: func(e *registry.Entry) { e.FinishDisposal(nil) },
	DescribeLeak: func(e *registry.Entry) string {
		return fmt.Sprintf("%s is still mapped; call Unmap", &e.Wrapper().(*Mapping).Object.Entry)
	},
}

// Map submits c, whose operation is op unless it is empty. The caller has q and object in use.
func (m *Mapping) Map(q *sched.Queue, object *Object, op *command.Map, c *command.Command, wait []*sched.Event) (err error) {
	m.Object, m.queue, m.op, m.access = object, q, op, c.Accesses[0]
	if m.Event, err = q.Submit(c, wait); err == nil {
		err = m.entry.Register(registry.Spec{
			Class: mappingClass, Wrapper: m, Scope: q.Entry.Scope(), Holds: []*registry.Entry{&object.Entry, q.Entry},
		})
	}
	switch {
	case err == nil && object.Context.StagingPolicy.AppliesTo(c.Bytes):
		object.Context.largeMappings.Store(m, nil)
	case err != nil && (m.Event != nil || op.Result().Address != 0): // the driver has, or will have, a mapping
		err = errors.Join(err, cl.RetryOnce(func() error {
			_, err := m.submitUnmap(command.NoEvent, nil)
			return err
		}))
	}
	return err
}

// submitUnmap needs the queue and the memory pinned, but not in use: it must work after DestroyAll.
func (m *Mapping) submitUnmap(mode command.Mode, wait []*sched.Event) (*sched.Event, error) {
	c := command.Command{Kind: command.KindUnmap, Op: command.Unmap{Map: m.op}, Mode: mode, Accesses: []command.Access{m.access}}
	if m.access.Size == 0 {
		c.SetEmpty()
	}
	return m.queue.SubmitUnmap(&c, wait, m.Event)
}

// Unmap ends the mapping. After an error it remains, unless mode is Blocking: a lost
// device rejects every unmap, and must not keep the context alive forever.
func (m *Mapping) Unmap(mode command.Mode, wait []*sched.Event) (*sched.Event, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.isUnmapped.Swap(true) {
		return nil, fmt.Errorf("mapping is already unmapped (%w)", clerr.ErrDestroyed)
	}
	e, err := m.submitUnmap(mode, wait)
	if err != nil && mode == command.Blocking {
		if _, retryErr := m.submitUnmap(mode, wait); retryErr == nil {
			err = nil
		}
	}
	if err != nil && mode != command.Blocking {
		m.isUnmapped.Store(false)
		return nil, err
	}
	m.Object.Context.largeMappings.Delete(m)
	m.entry.Destroy()
	return e, err
}

// Bytes waits for the map, and returns the mapped memory. ok is false if the map has
// failed or was unmapped.
func (m *Mapping) Bytes() (data []byte, ok bool) {
	if m.Object == nil || m.Event != nil && m.Event.Wait() != nil {
		return nil, false
	}
	if m.Event.Observe(); m.isUnmapped.Load() {
		return nil, false
	}
	mapped := m.op.Result()
	return memview.At(mapped.Address, mapped.Size), true
}

// Pitch returns the row and slice pitch in bytes. Only the driver knows
// those of an image, so it waits for a map of one that is still stored.
func (m *Mapping) Pitch() (row, plane int) {
	if m.Object == nil {
		return 0, 0
	}
	if m.op.Image == nil {
		return m.op.Size, m.op.Size
	}
	if m.Event != nil && m.op.Result().Address == 0 {
		_ = m.Event.Wait() // a map that fails has no pitch
	}
	return m.op.Result().RowPitch, m.op.Result().SlicePitch
}

func (m *Mapping) String() string { return m.entry.String() }
