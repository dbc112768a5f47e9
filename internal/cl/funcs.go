// Package cl is the OpenCL C API, loaded at run time and called without cgo.
// It adds no checks. Its errors are status codes of the errors package.
package cl

//go:generate go run ../gen/constants

// Handle identifies a driver object.
type Handle = uintptr

const handleSize = 8 // and that of any other pointer

// Func is an entry of the function table.
type Func struct {
	Name string
	addr uintptr // 0 when the loader lacks it

	// startsCompiler marks functions that may start the driver's compiler, which
	// replaces signal handlers.
	startsCompiler bool
}

var table []*Func

func declare(name string) *Func {
	f := &Func{Name: name}
	table = append(table, f)
	return f
}

func declareCompiling(name string) *Func {
	f := declare(name)
	f.startsCompiler = true
	return f
}

// Kind is a class of reference-counted objects, with its retain, release and info functions.
type Kind struct {
	retain, release, info *Func
}

func declareKind(name string) Kind {
	return Kind{declare("clRetain" + name), declare("clRelease" + name), declare("clGet" + name + "Info")}
}

// The kinds of reference-counted objects.
var (
	Devices  = declareKind("Device")
	Contexts = declareKind("Context")
	Queues   = declareKind("CommandQueue")
	Mems     = declareKind("MemObject")
	Samplers = declareKind("Sampler")
	Programs = declareKind("Program")
	Kernels  = declareKind("Kernel")
	Events   = declareKind("Event")
)

// Retain increments the driver's reference count of h.
func (k Kind) Retain(h Handle) error { return newFrame().callForStatus(k.retain, h) }

// Release decrements the driver's reference count of h.
func (k Kind) Release(h Handle) error { return newFrame().callForStatus(k.release, h) }

// Info returns the source of h's parameters.
func (k Kind) Info(h Handle) Source { return Source{fn: k.info, object: h} }
