package cl

import (
	"strings"
	"sync"
	"unsafe"

	"github.com/goccl/goccl/internal/memview"
)

var (
	getPlatformInfo        = declare("clGetPlatformInfo")
	getImageInfo           = declare("clGetImageInfo")
	getEventProfilingInfo  = declare("clGetEventProfilingInfo")
	getProgramBuildInfo    = declare("clGetProgramBuildInfo")
	getKernelArgInfo       = declare("clGetKernelArgInfo")
	getKernelWorkGroupInfo = declare("clGetKernelWorkGroupInfo")
)

// Source is one of the clGet…Info functions, bound to an object.
type Source struct {
	fn          *Func
	object      Handle
	selector    uintptr // a device, or the index of an argument
	hasSelector bool
}

// PlatformInfo returns the source of a platform's parameters.
func PlatformInfo(platform Handle) Source { return Source{fn: getPlatformInfo, object: platform} }

// ImageInfo returns the source of an image's parameters.
func ImageInfo(image Handle) Source { return Source{fn: getImageInfo, object: image} }

// ProfilingInfo returns the source of an event's timestamps.
func ProfilingInfo(event Handle) Source { return Source{fn: getEventProfilingInfo, object: event} }

// BuildInfo returns the source of a program's parameters on one device.
func BuildInfo(program, device Handle) Source {
	return Source{getProgramBuildInfo, program, device, true}
}

// ArgInfo returns the source of the description of a kernel's argument.
func ArgInfo(kernel Handle, index int) Source {
	return Source{getKernelArgInfo, kernel, uintptr(index), true}
}

// WorkGroupInfo returns the source of a kernel's parameters on one device.
func WorkGroupInfo(kernel, device Handle) Source {
	return Source{getKernelWorkGroupInfo, kernel, device, true}
}

// PoCL generates a program's binary in the first query, and a concurrent query returns it incomplete.
var binariesMu sync.Mutex

func (s Source) get(f *frame, param uint32, size, value, sizeOut uintptr) error {
	if param == ProgramBinarySizes || param == ProgramBinaries {
		binariesMu.Lock()
		defer binariesMu.Unlock()
	}
	if s.hasSelector {
		return f.run(s.fn, returnsStatus, copy(f.args[:], []uintptr{s.object, s.selector, uintptr(param), size, value, sizeOut}))
	}
	return f.run(s.fn, returnsStatus, copy(f.args[:], []uintptr{s.object, uintptr(param), size, value, sizeOut}))
}

// QueryValue returns a parameter of a fixed size, at most 128 bytes. It allocates nothing.
func QueryValue[T any](s Source, param uint32) (T, error) {
	f := newFrame()
	out := &memview.Slice[T](memview.Bytes(f.scratch[:]))[0]
	var value T
	*out = value
	err := s.get(f, param, unsafe.Sizeof(value), passPointer(f, out), 0)
	value = *out
	f.free()
	return value, err
}

// QueryList returns a parameter that is an array of any length.
func QueryList[T any](s Source, param uint32) ([]T, error) {
	f := newFrame()
	defer f.free()
	size := &f.scratch[0]
	*size = 0
	if err := s.get(f, param, 0, 0, passPointer(f, size)); err != nil || *size == 0 {
		return nil, err
	}
	elementSize := uintptr(memview.SizeOf[T]())
	list := make([]T, (*size+elementSize-1)/elementSize)
	if err := s.get(f, param, *size, passSlice(f, list), 0); err != nil {
		return nil, err
	}
	return list, nil
}

// QueryString returns a parameter that is a string.
func QueryString(s Source, param uint32) (string, error) {
	b, err := QueryList[byte](s, param)
	text, _, _ := strings.Cut(string(b), "\x00")
	return text, err
}
