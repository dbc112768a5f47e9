// Package errors defines the values that goccl's errors match: every OpenCL status as a
// [Code], five sentinels for the cases that programs act on, and [BuildError].
// Use them with the standard errors.Is and errors.As, importing this package
// as clerr.
package errors

import (
	"errors"
	"strconv"
	"strings"
)

var (
	// ErrDestroyed matches the use of a wrapper that is freed, nil or zero.
	ErrDestroyed = errors.New("destroyed object")
	// ErrNotSupported matches a request that the device or its driver does not support.
	ErrNotSupported = errors.New("not supported")
	// ErrNoDevice matches a missing OpenCL loader, and a device query with an empty result.
	ErrNoDevice = errors.New("no OpenCL device")
	// ErrArgument matches an invalid kernel argument, and any other invalid parameter value.
	ErrArgument = errors.New("invalid argument")
	// ErrOutOfMemory matches a failed allocation on the device or the host.
	ErrOutOfMemory = errors.New("out of memory")
)

// Code is an OpenCL status code (cl_int).
type Code int32

// Error returns the status's name in C, such as CL_INVALID_VALUE.
func (c Code) Error() string {
	if name, ok := codeNames[c]; ok {
		return name
	}
	return "OpenCL status " + strconv.Itoa(int(c))
}

// Is reports whether target is the sentinel that covers c, for errors.Is.
func (c Code) Is(target error) bool {
	switch c {
	case DeviceNotFound, PlatformNotFoundKHR:
		return target == ErrNoDevice
	// OutOfResources is absent: NVIDIA reports a kernel's invalid memory access with it.
	case MemObjectAllocationFailure, OutOfHostMemory:
		return target == ErrOutOfMemory
	case ImageFormatNotSupported, CompilerNotAvailable, LinkerNotAvailable, InvalidQueueProperties:
		return target == ErrNotSupported
	case InvalidValue, InvalidDevice, InvalidContext, InvalidHostPtr, InvalidBufferSize, InvalidImageSize,
		InvalidKernelName, InvalidArgIndex, InvalidArgValue, InvalidArgSize, InvalidKernelArgs,
		InvalidWorkDimension, InvalidWorkGroupSize, InvalidWorkItemSize, InvalidGlobalOffset,
		InvalidGlobalWorkSize, MisalignedSubBufferOffset, MemCopyOverlap:
		return target == ErrArgument
	default:
		return false
	}
}

// BuildError carries the compiler's log for a build, compile or link that failed.
type BuildError struct {
	Log string
}

// Error returns the log.
func (e *BuildError) Error() string { return strings.TrimSpace(e.Log) }
