package ccl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/compiler"
)

// NewProgramFromBinaries creates a program from driver binaries, one for each device of ctx. Build
// it next or, if they are compiled objects, link it. It returns ErrArgument if a binary is missing
// or empty. Drivers may crash on a corrupt binary: for a cache, use [Program.Save].
func NewProgramFromBinaries(ctx *Context, binaries [][]byte) (*Program, error) {
	return createInContext("program from binaries", ctx, func() (*Program, error) {
		h, err := ctx.loadBinaries(binaries)
		if err != nil {
			return nil, err
		}
		return (&Program{ctx: ctx}).register(h)
	})
}

func (c *Context) loadBinaries(binaries [][]byte) (cl.Handle, error) {
	if len(binaries) != len(c.devices) {
		return 0, fmt.Errorf("len(binaries) %d differs from the context's device count %d (%w)", len(binaries), len(c.devices), clerr.ErrArgument)
	}
	if i := slices.IndexFunc(binaries, func(b []byte) bool { return len(b) == 0 }); i >= 0 {
		return 0, fmt.Errorf("binaries[%d] is empty (%w)", i, clerr.ErrArgument)
	}
	return cl.CreateProgramWithBinary(c.entry.RawHandle(), deviceHandles(c.devices), binaries)
}

// Binaries returns the driver's binary for each device of the context. It returns
// InvalidProgramExecutable before Build or Compile, and ErrNotSupported if the driver has no
// binary.
func (p *Program) Binaries() ([][]byte, error) {
	return withWrapper("get the binaries of", p, p.queryBinaries)
}

func (p *Program) queryBinaries() ([][]byte, error) {
	if result, err := p.loadResult(); err != nil {
		return nil, err
	} else if result == nil {
		return nil, fmt.Errorf("program is not built; call Build or Compile first (%w)", clerr.InvalidProgramExecutable)
	}
	all, err := cl.GetProgramBinaries(p.entry.RawHandle())
	if err != nil {
		return nil, err
	}
	binaries := make([][]byte, len(p.ctx.devices))
	for i, d := range p.ctx.devices {
		_, j, err := d.findInProgram(p.entry.RawHandle())
		if err != nil {
			return nil, err
		}
		if j >= 0 && j < len(all) {
			binaries[i] = all[j]
		}
		if len(binaries[i]) == 0 {
			return nil, fmt.Errorf("the driver has no binary for %s (%w)", d, clerr.ErrNotSupported)
		}
	}
	return binaries, nil
}

// findInProgram returns the entry for d in CL_PROGRAM_DEVICES of program, and its index or -1. PoCL
// lists the root device instead of a sub-device.
func (d *Device) findInProgram(program cl.Handle) (device cl.Handle, index int, err error) {
	listed, err := cl.QueryList[cl.Handle](cl.Programs.Info(program), cl.ProgramDevices)
	for h := d.entry.RawHandle(); h != 0; h, _ = cl.QueryValue[cl.Handle](cl.Devices.Info(h), cl.DeviceParentDevice) {
		if i := slices.Index(listed, h); i >= 0 {
			return h, i, nil
		}
	}
	return d.entry.RawHandle(), -1, err
}

// NewProgramFromIL creates an unbuilt program in ctx from a SPIR-V module. It returns ErrArgument
// if module is malformed, and ErrNotSupported if a device lacks SPIR-V. SPIR-V records neither the
// signedness of an integer nor, reliably, a pointer's element type, so launches do not check those.
func NewProgramFromIL(ctx *Context, module []byte) (*Program, error) {
	return createInContext("program from SPIR-V", ctx, func() (*Program, error) {
		if err := compiler.CheckSPIRV(module); err != nil {
			return nil, fmt.Errorf("%w (%w)", err, clerr.ErrArgument)
		}
		for _, d := range ctx.devices {
			if err := d.requireVersion("SPIR-V", 2, 1); err != nil {
				return nil, err
			}
			versions, err := cl.QueryString(cl.Devices.Info(d.entry.RawHandle()), cl.DeviceILVersion)
			if err != nil {
				return nil, err
			}
			if !strings.Contains(versions, "SPIR-V") {
				return nil, fmt.Errorf("%s lists no SPIR-V in CL_DEVICE_IL_VERSION; it requires cl_khr_il_program (%w)", d, clerr.ErrNotSupported)
			}
		}
		h, err := cl.CreateProgramWithIL(ctx.entry.RawHandle(), module)
		if err != nil {
			return nil, err
		}
		return (&Program{ctx: ctx, isSPIRV: true}).register(h)
	})
}

// NewProgramFromBuiltIns creates a built program of the built-in kernels called names. It returns
// ErrArgument if names is empty, and ErrNotSupported unless every device of ctx has them all.
func NewProgramFromBuiltIns(ctx *Context, names ...string) (*Program, error) {
	return createInContext("program from built-in kernels", ctx, func() (*Program, error) {
		if len(names) == 0 {
			return nil, fmt.Errorf("names is empty, expected at least one kernel name (%w)", clerr.ErrArgument)
		}
		for _, d := range ctx.devices {
			if err := d.requireBuiltIns(names); err != nil {
				return nil, err
			}
		}
		h, err := cl.CreateProgramWithBuiltInKernels(ctx.entry.RawHandle(), deviceHandles(ctx.devices), strings.Join(names, ";"))
		if err != nil {
			return nil, err
		}
		p := &Program{ctx: ctx}
		return p.registerBuilt(h, func() (*buildResult, error) {
			// PoCL needs a build, which the specification lets other drivers reject.
			if err := cl.BuildProgram(h, ""); err != nil && !errors.Is(err, clerr.InvalidOperation) {
				return nil, p.attachBuildLog(h, err)
			}
			// PoCL 7.1 misreports the names.
			signatures, err := compiler.Describe(h, names)
			return &buildResult{isExecutable: true, signatures: signatures}, err
		})
	})
}

func (d *Device) requireBuiltIns(names []string) error {
	list, err := cl.QueryString(cl.Devices.Info(d.entry.RawHandle()), cl.DeviceBuiltInKernels)
	if err != nil {
		return err
	}
	available := strings.Fields(strings.ReplaceAll(list, ";", " "))
	for _, name := range names {
		if !slices.Contains(available, name) {
			return fmt.Errorf("%s has no built-in kernel %q; its built-in kernels are %q (%w)", d, name, available, clerr.ErrNotSupported)
		}
	}
	return nil
}
