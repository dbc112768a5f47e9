package cl

import (
	"errors"

	clerr "github.com/goccl/goccl/errors"
)

// IsResourceExhausted reports whether err reports exhausted memory or resources. Any
// call may return such an error, whatever its arguments.
func IsResourceExhausted(err error) bool {
	return errors.Is(err, clerr.ErrOutOfMemory) || errors.Is(err, clerr.OutOfResources)
}

// RetryOnce repeats call once if it fails. It is for waits, status queries and releases:
// a device is considered lost only after two failures, since its commands' host
// memory is then returned to the caller.
func RetryOnce(call func() error) error {
	if call() == nil {
		return nil
	}
	return call()
}
