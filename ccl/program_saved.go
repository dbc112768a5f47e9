package ccl

import (
	"fmt"
	"io"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/atomicfile"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/saved"
)

// Save writes the program's binaries and signatures, but not its source, to the file at path, for
// [NewProgramFromSaved]. The write is atomic: after an error, an existing file is unchanged. It
// returns the errors of [Program.Binaries] and of the file system.
func (p *Program) Save(path string) error {
	data, err := p.MarshalBinary()
	if err != nil {
		return err
	}
	return wrapError("save", p, atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}))
}

// MarshalBinary returns the bytes that Save writes, or an error of [Program.Binaries].
func (p *Program) MarshalBinary() ([]byte, error) {
	return withWrapper("save", p, func() ([]byte, error) {
		binaries, err := p.queryBinaries()
		if err != nil {
			return nil, err
		}
		result := p.result.Load()
		file := saved.Program{
			Linkable: !result.isExecutable, SPIRV: p.isSPIRV, Options: result.options,
			Signatures: result.signatures,
		}
		file.SplittableKernels = slices.DeleteFunc(result.kernelNames(), func(name string) bool { return !result.isSplittable(name) })
		for i, d := range p.ctx.devices {
			identity, err := d.querySavedIdentity()
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(file.Binaries, func(b saved.Binary) bool { return b.Device == identity }) {
				file.Binaries = append(file.Binaries, saved.Binary{Device: identity, Data: binaries[i]})
			}
		}
		return file.Encode()
	})
}

func (d *Device) querySavedIdentity() (saved.Device, error) {
	identity := saved.Device{Name: d.name, Platform: d.platform.name}
	err := queryText(&identity.Driver, cl.Devices.Info(d.entry.RawHandle()), cl.DriverVersion)
	return identity, err
}

// NewProgramFromSaved creates a program in ctx from data, which [Program.Save] wrote, and blocks
// while the driver loads it. The program is ready to launch or, if it was saved after Compile or as
// a library, to link. Data that is corrupt, or was saved for another device or driver version,
// never reaches the driver, and returns InvalidBinary and ErrArgument.
func NewProgramFromSaved(ctx *Context, data []byte) (*Program, error) {
	return createInContext("program from a saved file", ctx, func() (*Program, error) {
		newInvalidBinaryError := func(err error) error { return fmt.Errorf("%w (%w, %w)", err, clerr.InvalidBinary, clerr.ErrArgument) }
		file, err := saved.Decode(data)
		if err != nil {
			return nil, newInvalidBinaryError(err)
		}
		binaries := make([][]byte, len(ctx.devices))
		for i, d := range ctx.devices {
			identity, err := d.querySavedIdentity()
			if err != nil {
				return nil, err
			}
			if binaries[i], err = file.FindBinary(identity); err != nil {
				return nil, newInvalidBinaryError(err)
			}
		}
		h, err := ctx.loadBinaries(binaries)
		if err != nil {
			return nil, err
		}
		p := &Program{ctx: ctx, isSPIRV: file.SPIRV}
		return p.registerBuilt(h, func() (*buildResult, error) {
			result := &buildResult{isExecutable: !file.Linkable, options: file.Options, signatures: p.restoreKernelNames(file.Signatures)}
			splittable := map[string]bool{}
			for name := range result.signatures {
				splittable[name] = file.Splittable || slices.Contains(file.SplittableKernels, name)
			}
			result.findSplittable = func() map[string]bool { return splittable }
			if file.Linkable {
				return result, nil
			}
			return result, p.buildBinary(h, cl.BuildProgram, file.Options)
		})
	})
}
