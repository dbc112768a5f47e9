// Package ccl runs OpenCL from Go. Every OpenCL object has a
// reference-counted wrapper, and a kernel launch is one checked call.
//
// # Ownership
//
// Each New… call and each Ref returns a reference that the caller owns, and must
// release with one Destroy. Every other wrapper is borrowed: it stays valid as long
// as the wrapper that returned it. Wrappers keep their dependencies alive, so Destroy
// calls may come in any order, also immediately after an enqueue. The garbage
// collector frees no OpenCL object; package memcheck reports leaks.
//
// # Commands
//
// Enqueue… methods accept a wait list, and return a borrowed [Event] without blocking.
// The other methods return no event: Write, Read and Map block, while Launch, Fill and
// CopyTo only enqueue. As backpressure, any enqueue may block while its queue has
// thousands of incomplete commands. Lengths and offsets are in elements unless a
// comment says bytes. Every method is safe for concurrent use.
//
// # Errors
//
// Comments name errors by the sentinels and status codes of package errors, which they
// match with errors.Is. In addition to those, any call may return
//
//   - ErrDestroyed, if its receiver or a parameter is a freed, nil or zero wrapper;
//   - InvalidContext, if its wrappers belong to different contexts;
//   - the status code of a driver call that failed.
package ccl

//go:generate go run ../internal/gen/wrappers
