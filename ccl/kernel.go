package ccl

import (
	"fmt"
	"slices"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/compiler"
	"github.com/goccl/goccl/internal/launch"
	"github.com/goccl/goccl/internal/registry"
)

// Kernel is a kernel function of a built program (cl_kernel). Goroutines may share one, since the
// arguments passed to a launch apply only to that launch.
//
//ccl:wrapper entry -Handle
type Kernel struct {
	entry        registry.Entry
	program      *Program
	functionName string
	launcher     launch.Kernel
}

var kernelClass = &registry.Class{Name: "kernel", Dispose: disposeWrapper}

// NewKernel creates a kernel for the function called name in p, with its own bound arguments. It
// returns InvalidProgramExecutable if p is not built, and InvalidKernelName if it has no such
// kernel.
func NewKernel(p *Program, name string) (*Kernel, error) {
	if err := useWrapper(p); err != nil {
		return nil, fmt.Errorf("create kernel %s: %w", name, err)
	}
	defer p.entry.Unpin()
	k, err := p.createKernel(name, false)
	if err != nil {
		return nil, fmt.Errorf("create kernel %s: %w", name, err)
	}
	return k, nil
}

// createKernel requires p in use. If isOwned is set, the kernel has no user reference, and the
// caller passes it to p's Entry.Own.
func (p *Program) createKernel(name string, isOwned bool) (*Kernel, error) {
	result, err := p.loadExecutable()
	if err != nil {
		return nil, err
	}
	if _, exists := result.signatures[name]; !exists {
		return nil, fmt.Errorf("%s has no kernel %q; its kernels are %q (%w)", p, name, result.kernelNames(), clerr.InvalidKernelName)
	}
	h, err := p.createKernelHandle(name)
	if err != nil {
		return nil, err
	}
	return p.wrapKernel(h, name, isOwned)
}

// wrapKernel takes ownership of one driver reference to h, also when it fails.
func (p *Program) wrapKernel(h cl.Handle, name string, isOwned bool) (*Kernel, error) {
	k := &Kernel{program: p, functionName: name}
	if err := k.initLauncher(h); err != nil {
		p.ctx.sched.ReportReleaseError(cl.Kernels.Release(h))
		return nil, err
	}
	k.entry.SetName(name)

	spec := registry.Spec{Class: kernelClass, Wrapper: k, Handle: h, Scope: &p.ctx.scope}
	if program := []*registry.Entry{&p.entry}; isOwned {
		spec.Owner, spec.Pins = &p.entry, program
	} else {
		spec.Holds = program
	}
	return k, k.entry.Register(spec)
}

func (k *Kernel) initLauncher(h cl.Handle) (err error) {
	l, p := &k.launcher, k.program
	if l.Params, err = p.queryParams(h, k.functionName); err != nil {
		return err
	}
	l.Entry, l.Quirks, l.ConvertObject, l.CanClone = &k.entry, p.ctx.sched.Quirks, convertObject, p.ctx.devices[0].Supports(2, 1)
	l.CreateHandle = func() (cl.Handle, error) { return p.createKernelHandle(k.functionName) }
	l.IsSplittable = func() bool { return p.isSplittable(k.functionName) }
	if checked := p.result.Load().instrumented; checked != nil {
		l.Checker = func(invocation *launch.Invocation) launch.Check { return checked.Prepare(k.functionName, invocation) }
	}
	// OpenCL C has non-uniform groups from 2.0, and 1.x is the default.
	sources := p.result.Load().sources
	l.RequiresUniformGroups = sources != nil && !slices.ContainsFunc(sources, func(s compiler.Source) bool {
		return strings.Contains(s.Options, "-cl-std=")
	})
	for _, d := range p.ctx.devices {
		limits := launch.Limits{DeviceName: d.name, DeviceLocalMemory: d.localMemSize, DeviceMaxGroup: d.maxWorkGroupSize}
		limits.CPU, limits.ComputeUnits, limits.MaxItemSizes = d.kind == TypeCPU, d.computeUnits, d.maxWorkItemSizes
		if err := limits.Query(h, d.entry.RawHandle(), l.Quirks); err != nil {
			return err
		}
		l.Limits = append(l.Limits, limits)
	}
	l.Init(h)
	return nil
}

func (k *Kernel) dispose() { k.entry.FinishDisposal(k.launcher.Release()) }

// Handle returns the cl_kernel, for use with another binding, or 0 once k is freed. Afterwards, k's
// launches are serialized and set every argument, since the other binding may change them.
func (k *Kernel) Handle() uintptr {
	h := k.tableEntry().Handle()
	if h != 0 {
		k.launcher.Expose()
	}
	return h
}

// Name returns the name of the kernel's function.
func (k *Kernel) Name() string {
	if k == nil {
		return ""
	}
	return k.functionName
}

// Program returns the kernel's program, borrowed.
func (k *Kernel) Program() *Program {
	if k == nil {
		return nil
	}
	return k.program
}

// wrapError identifies the kernel by its function name, or by the one from SetName.
func (k *Kernel) wrapError(operation string, err error) error {
	if err == nil || k.Name() == "" {
		return wrapError(operation, k, err)
	}
	return fmt.Errorf("%s %s: %w", operation, k.entry.Name(), err)
}
