package ccl

import "github.com/goccl/goccl/internal/cl"

// NewEventFromHandle returns a reference to the wrapper of handle, a cl_event, and flushes its
// queue. The event may never complete or may fail, so dependent commands wait on the host, as for a
// [UserEvent]. See [NewContextFromHandle].
func NewEventFromHandle(handle uintptr) (*Event, error) {
	return adoptContextChild("event", cl.Events, handle, cl.EventContext, func(ctx *Context) (*Event, error) {
		queue, err := cl.QueryValue[cl.Handle](cl.Events.Info(handle), cl.EventCommandQueue)
		if err == nil {
			err = cl.Events.Retain(handle)
		}
		if err != nil {
			return nil, err
		}
		e, err := ctx.sched.ImportEvent(handle, queue)
		return (*Event)(e), err
	})
}
