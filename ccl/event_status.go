package ccl

import (
	"fmt"
	"time"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
)

// Status is the execution status of a command (CL_EVENT_COMMAND_EXECUTION_STATUS).
type Status int

// The execution statuses, with OpenCL's values.
const (
	Queued    Status = cl.Queued
	Submitted Status = cl.Submitted
	Running   Status = cl.Running
	Complete  Status = cl.Complete
	Failed    Status = -1
)

// String returns the status in lower case.
func (s Status) String() string {
	if s < Complete || s > Queued {
		return "failed"
	}
	return [...]string{"complete", "running", "submitted", "queued"}[s]
}

// Status returns the command's execution status and, if that is Failed, its error. It does not
// block. After Complete, the caller may access the command's host memory again.
func (e *Event) Status() (Status, error) {
	if err := e.validate(); err != nil {
		return Failed, wrapError("read the status of", e, err)
	}
	if status := e.schedEvent().Status(); status > cl.Complete {
		return Status(status), nil
	}
	e.schedEvent().Observe()
	if err := e.schedEvent().Err(); err != nil {
		return Failed, err
	}
	return Complete, nil
}

// Times are a command's profiling timestamps on the device's clock, whose epoch is arbitrary. A
// timestamp that the driver did not report is 0.
type Times struct {
	Queued, Submit, Start, End time.Duration
}

// Times returns the command's timestamps, without blocking. It returns ProfilingInfoNotAvailable if
// the command is incomplete or its queue lacks [Profiling], and the command's error if it failed.
func (e *Event) Times() (Times, error) {
	status, err := e.Status()
	if err != nil {
		return Times{}, err
	}
	switch times, isProfiled := e.schedEvent().Times(); {
	case !isProfiled:
		err = errNotProfiling
	case status != Complete:
		err = fmt.Errorf("command has status %s, expected complete; call Wait first (%w)", status, clerr.ProfilingInfoNotAvailable)
	default:
		return Times(times), nil
	}
	return Times{}, wrapError("read the times of", e, err)
}
