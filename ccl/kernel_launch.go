package ccl

import (
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/launch"
	"github.com/goccl/goccl/internal/sched"
)

// Launch enqueues the kernel on q over the range r, without blocking. Pass all args, with [Skip]
// for those that SetArg has bound, or none to use only bound ones. It returns ErrArgument if args
// do not match the kernel's signature, or if r is invalid or exceeds a limit of the device.
//
// A global or constant pointer requires a *[Buffer] or nil, a local pointer requires [Local], and a
// scalar accepts any Go number in its range.
func (k *Kernel) Launch(q *Queue, r NDRange, args ...any) error {
	_, err := k.launch(q, &r, command.NoEvent, nil, args)
	return err
}

// Enqueue is Launch after the events in wait, and returns the command's event.
func (k *Kernel) Enqueue(q *Queue, r NDRange, wait Events, args ...any) (*Event, error) {
	var list waitListBuffer
	return k.launch(q, &r, command.Async, list.convert(wait), args)
}

func (k *Kernel) launch(q *Queue, r *NDRange, mode command.Mode, wait []*sched.Event, args []any) (*Event, error) {
	request := launch.Request{Kind: command.KindLaunch, Mode: mode}
	if k != nil {
		request.Name = k.entry.NamePointer()
	}
	e, err := k.submit(q, &request, r, wait, args)
	if err != nil {
		return nil, k.wrapError("launch", err)
	}
	return e, nil
}

// submit pins k and q, and submits request as a launch of k.
func (k *Kernel) submit(q *Queue, request *launch.Request, r *NDRange, wait []*sched.Event, args []any) (*Event, error) {
	err := k.tableEntry().Use()
	if err != nil {
		return nil, nameInvalidWrapper(k, err)
	}
	var e *sched.Event
	if err = q.tableEntry().UseIn(k.entry.Scope()); err != nil {
		err = nameInvalidWrapper(q, err)
	} else {
		request.DeviceIndex = q.deviceIndex
		e, err = k.launcher.Launch(&q.sched, request, &r.spec, wait, args)
		q.entry.Unpin()
	}
	k.entry.Unpin()
	return (*Event)(e), err
}
