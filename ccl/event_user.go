package ccl

import (
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
)

// UserEvent is an event whose status the host sets, with Complete or Fail. Until then, dependent
// commands wait on the host. Destroying an incomplete user event fails it, and memcheck reports
// that.
//
//ccl:wrapper entry -Handle -SetName
type UserEvent struct {
	entry registry.Entry // the handle is the event's
	event *sched.Event
}

var userEventClass = &registry.Class{Name: "user event", Dispose: disposeWrapper, DescribeLeak: func(e *registry.Entry) string {
	if e.Wrapper().(*UserEvent).event.IsFinalized() {
		return ""
	}
	return "it was never completed"
}}

// NewUserEvent creates an incomplete user event in ctx.
func NewUserEvent(ctx *Context) (*UserEvent, error) {
	return createInContext("user event", ctx, func() (*UserEvent, error) {
		u := new(UserEvent)
		u.event = ctx.sched.NewUserEvent(&u.entry)
		spec := ctx.newSpec(userEventClass, u, 0)
		spec.Holds = []*registry.Entry{&ctx.entry, u.event.Entry()}
		return u, u.entry.Register(spec)
	})
}

func (u *UserEvent) dispose() {
	if u.event.Status() > cl.Complete {
		if !u.entry.Scope().IsClosed() {
			u.entry.Report(registry.NeverCompleted, "")
		}
		u.event.Fail()
	}
	u.entry.FinishDisposal(nil)
}

// Event returns the event for wait lists, borrowed.
func (u *UserEvent) Event() *Event {
	if u == nil || u.event == nil {
		// Nil would be ignored in a wait list; a zero event is rejected.
		return new(Event)
	}
	return (*Event)(u.event)
}

// Handle returns a cl_event, for use with another binding, or 0 once u is freed. It completes or
// fails with u, and setting its status completes or fails u.
func (u *UserEvent) Handle() uintptr {
	if !u.tableEntry().IsAlive() {
		return 0
	}
	return u.event.Handle()
}

// SetName sets the name shown in errors and leak reports.
func (u *UserEvent) SetName(name string) {
	u.tableEntry().SetName(name)
	u.Event().SetName(name)
}

// Complete completes the event, and submits the commands that waited only for it. It does not wait
// for them; their events and the next Read or Finish report their errors. It returns
// InvalidOperation if u has already completed or failed.
func (u *UserEvent) Complete() error { return u.setStatus("complete", (*sched.Event).Complete) }

// Fail fails the event and every command that depends on it through a wait list, queue order or
// other commands. None of them runs. It does not block, and returns InvalidOperation if u has
// already completed or failed.
func (u *UserEvent) Fail() error { return u.setStatus("fail", (*sched.Event).Fail) }

func (u *UserEvent) setStatus(verb string, set func(*sched.Event) bool) error {
	if err := useWrapper(u); err != nil {
		return wrapError(verb, u, err)
	}
	defer u.entry.Unpin()
	if !set(u.event) {
		return wrapError(verb, u, fmt.Errorf("user event has already completed or failed (%w)", clerr.InvalidOperation))
	}
	return nil
}
