package cl

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"

	clerr "github.com/goccl/goccl/errors"
)

// Call is one call of the driver, as passed to an [Interceptor].
type Call struct {
	Func *Func
	Args []uintptr

	// Result is the handle or address that the function returned, if any.
	Result uintptr
	// Event is the event that an enqueue returned, if any.
	Event  Handle
	Status clerr.Code

	returnKind returnKind
}

// returnKind is the meaning of a C function's return value.
type returnKind uint8

const (
	returnsStatus returnKind = iota
	returnsResult            // the status, if there is one, is an output parameter
)

// Do calls the driver.
func (c *Call) Do() {
	if c.Func.addr == 0 {
		c.Status = clerr.InvalidOperation
		return
	}
	if isSerialized.Load() {
		serialMu.Lock()
		defer serialMu.Unlock()
	}
	if c.Func.startsCompiler {
		defer saveSignalHandlers()()
	}
	r, _, _ := purego.SyscallN(c.Func.addr, c.Args...)
	if c.returnKind == returnsStatus {
		c.Status = clerr.Code(int32(r))
	} else {
		c.Result = r
	}
}

// An Interceptor receives every driver call, so that tests can
// count calls or make them fail. It calls Do, or sets Status instead.
type Interceptor func(*Call)

var interceptor atomic.Pointer[Interceptor]

// Intercept routes every call through i until restore is called.
func Intercept(i Interceptor) (restore func()) {
	previous := interceptor.Swap(&i)
	return func() { interceptor.Store(previous) }
}

var (
	isSerialized atomic.Bool
	serialMu     sync.Mutex
)

// Serialize makes all later driver calls mutually exclusive, for drivers
// that are not thread-safe.
func Serialize() { isSerialized.Store(true) }

// A frame is the heap memory of one call. SyscallN allocates nothing for an
// argument list that is on the heap already, but then it neither keeps pointer
// arguments alive nor moves them off the stack: each must go through passPointer.
type frame struct {
	Call
	args          [16]uintptr
	pointers      []unsafe.Pointer
	scratch       [16]uintptr // small arrays and results that the driver reads or writes
	scratchLength int         // elements of scratch in use
}

var frames = sync.Pool{New: func() any { return new(frame) }}

// newFrame returns a frame for one call of callForStatus or callForResult, which free it.
func newFrame() *frame { return frames.Get().(*frame) }

func (f *frame) free() {
	f.reset()
	frames.Put(f)
}

func (f *frame) reset() {
	for i := len(f.pointers) - 1; i >= 0; i-- { // clear would call into the runtime, which is slower for one or two
		f.pointers[i] = nil
	}
	f.pointers, f.scratchLength = f.pointers[:0], 0
}

// passPointer passes p as an argument. Storing it makes its target escape to the heap.
func passPointer[T any](f *frame, p *T) uintptr {
	f.pointers = append(f.pointers, unsafe.Pointer(p))
	return uintptr(unsafe.Pointer(p))
}

// passSlice passes s as an argument; an empty one is NULL.
func passSlice[T any](f *frame, s []T) uintptr {
	if len(s) == 0 {
		return 0
	}
	return passPointer(f, &s[0])
}

// passString passes s with a terminating zero.
func (f *frame) passString(s string) uintptr { return passSlice(f, append([]byte(s), 0)) }

// passSizes passes a copy of three size_t values.
func (f *frame) passSizes(s [3]int) uintptr {
	copied := f.scratch[f.scratchLength : f.scratchLength+3]
	f.scratchLength += 3
	copied[0], copied[1], copied[2] = uintptr(s[0]), uintptr(s[1]), uintptr(s[2])
	return uintptr(unsafe.Pointer(&copied[0]))
}

// passStatusOut passes the address of f.Status as an errcode_ret parameter.
func (f *frame) passStatusOut() uintptr { return uintptr(unsafe.Pointer(&f.Status)) }

// run calls fn with the first n of f.args.
func (f *frame) run(fn *Func, kind returnKind, n int) error {
	f.Func, f.Args, f.returnKind = fn, f.args[:n], kind
	f.Result, f.Event, f.Status = 0, 0, clerr.Success
	if i := interceptor.Load(); i != nil {
		(*i)(&f.Call)
	} else {
		f.Do()
	}
	if f.Status != clerr.Success {
		return f.Status
	}
	return nil
}

// callForStatus calls a function that returns a status.
func (f *frame) callForStatus(fn *Func, args ...uintptr) error {
	err := f.run(fn, returnsStatus, copy(f.args[:], args))
	f.free()
	return err
}

// callForResult calls a function that returns a handle, an address or nothing.
func (f *frame) callForResult(fn *Func, args ...uintptr) (uintptr, error) {
	err := f.run(fn, returnsResult, copy(f.args[:], args))
	r := f.Result
	f.free()
	return r, err
}

func encodeBool(b bool) uintptr {
	if b {
		return 1
	}
	return 0
}
