package cl

import (
	"errors"

	clerr "github.com/goccl/goccl/errors"
)

var (
	waitForEvents      = declare("clWaitForEvents")
	createUserEvent    = declare("clCreateUserEvent")
	setUserEventStatus = declare("clSetUserEventStatus")
)

// WaitForEvents is clWaitForEvents.
func WaitForEvents(events []Handle) error {
	f := newFrame()
	return f.callForStatus(waitForEvents, uintptr(len(events)), passSlice(f, events))
}

// CreateUserEvent is clCreateUserEvent.
func CreateUserEvent(context Handle) (Handle, error) {
	f := newFrame()
	return f.callForResult(createUserEvent, context, f.passStatusOut())
}

// SetUserEventStatus is clSetUserEventStatus.
func SetUserEventStatus(event Handle, status int32) error {
	return newFrame().callForStatus(setUserEventStatus, event, uintptr(status))
}

// WaitForEventResults is WaitForEvents, but returns the status of a failed event
// instead of CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST.
func WaitForEventResults(events []Handle) error {
	err := WaitForEvents(events)
	for i := 0; err != nil && i < len(events); i++ {
		if status := QueryEventStatus(events[i]); status < 0 {
			return clerr.Code(status)
		}
	}
	return err
}

// QueryEventStatus returns an event's execution status or, if the query fails twice, its error code.
func QueryEventStatus(event Handle) (status int32) {
	err := RetryOnce(func() (err error) {
		status, err = QueryValue[int32](Events.Info(event), EventCommandExecutionStatus)
		return err
	})
	if err != nil {
		code, _ := errors.AsType[clerr.Code](err)
		return int32(code)
	}
	return status
}
