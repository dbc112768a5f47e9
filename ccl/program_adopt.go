package ccl

import (
	"cmp"
	"errors"
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/source"
)

// NewProgramFromHandle returns the wrapper of handle, a cl_program. Either binding may build it,
// before or afterwards. It returns ErrNotSupported unless the program is for all devices of its
// context. See [NewContextFromHandle].
func NewProgramFromHandle(handle uintptr) (*Program, error) {
	return adoptContextChild("program", cl.Programs, handle, cl.ProgramContext, func(ctx *Context) (*Program, error) {
		p := &Program{ctx: ctx}
		p.isExposed.Store(true)
		text, err := cl.QueryString(cl.Programs.Info(handle), cl.ProgramSource)
		if err != nil {
			return nil, err
		}
		if text != "" {
			p.unit = source.FromImportedText(text)
		}
		if ctx.devices[0].Supports(2, 1) {
			module, _ := cl.QueryList[byte](cl.Programs.Info(handle), cl.ProgramIL) // drivers without SPIR-V reject this
			p.isSPIRV = len(module) > 0
		}
		result, err := p.queryBuildResult(handle)
		if errors.Is(err, clerr.InvalidDevice) {
			err = fmt.Errorf("program is not associated with every device of its context (%w, %w)", err, clerr.ErrNotSupported)
		}
		if err == nil {
			err = cl.Programs.Retain(handle)
		}
		if err != nil {
			return nil, err
		}
		p.result.Store(result)
		return p.register(handle)
	})
}

// NewKernelFromHandle returns the wrapper of handle, a cl_kernel. Arguments that the other binding
// has set count as bound until a launch passes others. See [NewContextFromHandle].
func NewKernelFromHandle(handle uintptr) (*Kernel, error) {
	return adoptHandle("kernel", handle, func() (*Kernel, error) {
		parent, err1 := cl.QueryValue[cl.Handle](cl.Kernels.Info(handle), cl.KernelProgram)
		name, err2 := cl.QueryString(cl.Kernels.Info(handle), cl.KernelFunctionName)
		if err := cmp.Or(err1, err2); err != nil {
			return nil, err
		}
		p, err := NewProgramFromHandle(parent)
		if err != nil {
			return nil, err
		}
		defer p.Destroy()
		name = p.restoreKernelName(name)
		// The driver counts the local memory of arguments that are set already, so
		// the limits come from a kernel that has none.
		reference, err := p.getOwnedKernel(name)
		if err != nil {
			return nil, err
		}
		if err := p.entry.Use(); err != nil {
			return nil, err
		}
		defer p.entry.Unpin()
		if err := cl.Kernels.Retain(handle); err != nil {
			return nil, err
		}
		k, err := p.wrapKernel(handle, name, false)
		if err != nil {
			return nil, err
		}
		for i := range k.launcher.Limits {
			k.launcher.Limits[i].LocalBytes = reference.launcher.Limits[i].LocalBytes
		}
		k.launcher.Expose()
		return k, nil
	})
}
