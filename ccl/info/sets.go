package info

import (
	"fmt"
	"slices"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
)

// The parameters of each kind of object. An event can be queried until its queue retires it;
// a Ref on the event prevents that.
var (
	PlatformParams  = newSet[*ccl.Platform](cl.PlatformInfo)
	DeviceParams    = newSet[*ccl.Device](cl.Devices.Info)
	ContextParams   = newSet[*ccl.Context](cl.Contexts.Info)
	QueueParams     = newSet[*ccl.Queue](cl.Queues.Info)
	MemParams       = newSet[ccl.Mem](cl.Mems.Info)
	ImageParams     = &Set[ccl.Mem]{query: queryImage}
	SamplerParams   = newSet[*ccl.Sampler](cl.Samplers.Info)
	ProgramParams   = newSet[*ccl.Program](cl.Programs.Info)
	KernelParams    = newSet[*ccl.Kernel](cl.Kernels.Info)
	EventParams     = newSet[*ccl.Event](cl.Events.Info)
	ProfilingParams = newSet[*ccl.Event](cl.ProfilingInfo)
	BuildParams     = &Set[Build]{query: Build.query}
	ArgParams       = &Set[Arg]{query: Arg.query}
	WorkGroupParams = &Set[WorkGroup]{query: WorkGroup.query}
	SubGroupParams  = &Set[SubGroups]{query: SubGroups.query}
)

func newSet[O fmt.Stringer](source func(cl.Handle) cl.Source) *Set[O] {
	return &Set[O]{query: func(object O, code uint32) ([]byte, error) {
		return withHandle(object, func(h cl.Handle) ([]byte, error) { return cl.QueryList[byte](source(h), code) })
	}}
}

// queryImage rejects a buffer, for which some drivers return arbitrary values.
func queryImage(m ccl.Mem, code uint32) ([]byte, error) {
	if _, isBuffer := m.(ccl.Span); isBuffer {
		return nil, fmt.Errorf("object is a buffer, expected an image (%w)", clerr.ErrArgument)
	}
	return withHandle(m, func(h cl.Handle) ([]byte, error) { return cl.QueryList[byte](cl.ImageInfo(h), code) })
}

// withHandle keeps a wrapper's handle valid during a query.
func withHandle(wrapper fmt.Stringer, query func(cl.Handle) ([]byte, error)) ([]byte, error) {
	entry := registry.EntryOf(wrapper)
	if err := entry.Use(); err != nil {
		return nil, err
	}
	defer entry.Unpin()
	return query(entry.RawHandle())
}

// withDeviceHandles is withHandle for a query about one device of the wrapper's context.
func withDeviceHandles(wrapper fmt.Stringer, ctx *ccl.Context, d *ccl.Device, query func(h, device cl.Handle) ([]byte, error)) ([]byte, error) {
	return withHandle(wrapper, func(h cl.Handle) ([]byte, error) {
		return withHandle(d, func(device cl.Handle) ([]byte, error) {
			if !slices.Contains(ctx.Devices(), d) {
				return nil, fmt.Errorf("%v is not in the context of %v (%w)", d, wrapper, clerr.InvalidDevice)
			}
			return query(h, device)
		})
	})
}

// A Build selects a program and a device, for clGetProgramBuildInfo.
type Build struct {
	Program *ccl.Program
	Device  *ccl.Device
}

// String names the program and the device.
func (b Build) String() string { return fmt.Sprint(b.Program, " on ", b.Device) }

func (b Build) query(code uint32) ([]byte, error) {
	return withDeviceHandles(b.Program, b.Program.Context(), b.Device, func(h, device cl.Handle) ([]byte, error) {
		return cl.QueryList[byte](cl.BuildInfo(h, device), code)
	})
}

// An Arg selects a kernel's argument by its zero-based Index, for clGetKernelArgInfo.
type Arg struct {
	Kernel *ccl.Kernel
	Index  int
}

// String names the argument and the kernel.
func (a Arg) String() string { return fmt.Sprint("argument ", a.Index, " of ", a.Kernel) }

func (a Arg) query(code uint32) ([]byte, error) {
	return withHandle(a.Kernel, func(h cl.Handle) ([]byte, error) {
		count, err := cl.QueryValue[uint32](cl.Kernels.Info(h), cl.KernelNumArgs)
		switch {
		case err != nil:
			return nil, err
		case a.Index < 0 || a.Index >= int(count):
			return nil, fmt.Errorf("index %d is out of range for %d arguments (%w)", a.Index, count, clerr.InvalidArgIndex)
		case !a.Kernel.Program().Context().Devices()[0].Supports(1, 2): // an older platform has no such function
			return nil, clerr.InvalidOperation
		}
		return cl.QueryList[byte](cl.ArgInfo(h, a.Index), code)
	})
}

// A WorkGroup selects a kernel and a device, for clGetKernelWorkGroupInfo.
type WorkGroup struct {
	Kernel *ccl.Kernel
	Device *ccl.Device
}

// String names the kernel and the device.
func (w WorkGroup) String() string { return fmt.Sprint(w.Kernel, " on ", w.Device) }

func (w WorkGroup) query(code uint32) ([]byte, error) {
	return withDeviceHandles(w.Kernel, w.Kernel.Program().Context(), w.Device, func(h, device cl.Handle) ([]byte, error) {
		return cl.QueryList[byte](cl.WorkGroupInfo(h, device), code)
	})
}

// SubGroups selects a kernel and a device, for clGetKernelSubGroupInfo. Input is a local size
// of 1 to 3 dimensions for the parameters that end in ForNDRange, and a sub-group count for
// KernelLocalSizeForSubGroupCount.
type SubGroups struct {
	Kernel *ccl.Kernel
	Device *ccl.Device
	Input  []int
}

// String names the kernel and the device.
func (s SubGroups) String() string { return WorkGroup{s.Kernel, s.Device}.String() }

func (s SubGroups) query(code uint32) ([]byte, error) {
	return withDeviceHandles(s.Kernel, s.Kernel.Program().Context(), s.Device, func(h, device cl.Handle) ([]byte, error) {
		// A driver without sub-groups may not implement the function, although the loader exports it.
		maxSubGroupCount, err := cl.QueryValue[uint32](cl.Devices.Info(device), cl.DeviceMaxNumSubGroups)
		if err != nil || maxSubGroupCount == 0 || !s.Device.Supports(2, 1) {
			return nil, clerr.InvalidOperation
		}
		input, value := s.Input, make([]int, 1)
		if code == cl.KernelLocalSizeForSubGroupCount {
			value = make([]int, 3)
		}
		if code == cl.KernelMaxNumSubGroups || code == cl.KernelCompileNumSubGroups {
			input = nil
		} else if len(input) == 0 || len(input)*len(value) > 3 || slices.Min(input) < 1 {
			return nil, fmt.Errorf("%w: Input is %v, expected a local size of 1 to 3 positive values, or one positive sub-group count (%w)", clerr.ErrNotSupported, input, clerr.ErrArgument)
		}
		err = cl.SubGroupInfo(h, device, code, input, value)
		return memview.Bytes(value), err
	})
}
