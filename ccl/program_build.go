package ccl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/compiler"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/source"
)

// Build compiles and links the program with options for all devices of its context, and blocks
// until that ends. A compiler error wraps a BuildError with the log, and Build may then be retried
// with other options. After it has succeeded, it returns InvalidOperation.
//
// A string may contain several options. The value of -D and the directory of -I may contain spaces,
// as in Build("-DELEMENT=unsigned short", "-I", directory).
func (p *Program) Build(options ...string) error {
	return p.runCompiler("build", cl.BuildProgram, true, options)
}

// Compile is Build without linking. The result is an input for [NewLinkedProgram].
func (p *Program) Compile(options ...string) error {
	return p.runCompiler("compile", cl.CompileProgram, false, options)
}

func (p *Program) runCompiler(operation string, step func(cl.Handle, string) error, executable bool, optionStrings []string) error {
	_, err := withWrapper(operation, p, func() (*buildResult, error) {
		p.buildMu.Lock()
		defer p.buildMu.Unlock()
		if result := p.result.Load(); result != nil {
			return nil, fmt.Errorf("program is already %s (%w)", result.formatState(), clerr.InvalidOperation)
		}
		parsed, err := source.ParseOptions(optionStrings)
		if err != nil {
			return nil, err
		}
		options, spec := parsed.String(), p.newBuildSpec("")
		if p.unit != nil {
			err = p.buildSource(spec, step, parsed)
			options = spec.Sources[0].Options
		} else {
			err = p.buildBinary(p.entry.RawHandle(), step, options)
		}
		if err != nil {
			return nil, err
		}
		result, err := p.newBuildResult(p.entry.RawHandle(), spec, executable, options)
		p.result.Store(result)
		return result, err
	})
	return err
}

// buildSource resolves the program's includes for options, stores the result in spec.Sources, and
// runs step on it. It retries while the log shows that an include is missing.
func (p *Program) buildSource(spec *compiler.BuildSpec, step func(cl.Handle, string) error, options source.Options) error {
	resolved, err := spec.Resolve(p.unit, options)
	if err != nil {
		return err
	}
	for unit := resolved.Unit; ; {
		spec.Sources[0] = compiler.Source{Unit: unit, Options: resolved.Options}
		err := p.buildWithProbe(spec, step)
		buildErr, hasLog := errors.AsType[*clerr.BuildError](err)
		if !hasLog {
			return err
		}
		var sizeErr error
		if unit, sizeErr = unit.Extend(buildErr.Log); sizeErr != nil {
			return fmt.Errorf("%w (%w)", sizeErr, clerr.ErrArgument)
		} else if unit == nil {
			return err
		}
	}
}

// buildUnit runs step on unit.
func (p *Program) buildUnit(unit *source.Unit, step func(cl.Handle, string) error, options string) error {
	return compiler.RunWithArgInfo(options, func(options string) error {
		if err := p.setUnit(unit); err != nil {
			return err
		}
		err := p.attachBuildLog(p.entry.RawHandle(), step(p.entry.RawHandle(), options))
		p.hasFailed = err != nil
		return err
	})
}

// buildBinary runs step on h, a program that has no source.
func (p *Program) buildBinary(h cl.Handle, step func(cl.Handle, string) error, options string) error {
	return compiler.RunWithArgInfo(options, func(options string) error { return p.attachBuildLog(h, step(h, options)) })
}

// setUnit makes unit the program's source. The source of a cl_program is immutable,
// so another text requires another handle. So does an attempt after a failure, unless
// another binding has the handle and the driver can reuse it.
func (p *Program) setUnit(unit *source.Unit) error {
	if unit.Text != p.unit.Text || p.hasFailed && (!p.isExposed.Load() || p.hasQuirk(quirks.FailedBuildIsPermanent)) {
		if err := p.entry.Hold(); err != nil {
			return err
		}
		defer p.entry.ReleaseHold()
		h, err := cl.CreateProgramWithSource(p.ctx.entry.RawHandle(), unit.Text)
		if err != nil {
			return err
		}
		p.replacedHandles = append(p.replacedHandles, p.entry.RawHandle())
		p.entry.ReplaceHandle(h)
	}
	p.unit = unit
	return nil
}

func (p *Program) hasQuirk(flag quirks.Set) bool { return quirks.Of(p.ctx.devices[0]).Has(flag) }

// NewLinkedProgram links inputs, which are compiled programs or libraries of ctx, and blocks until
// that ends. The result is an executable or, with -create-library in options, a library. The inputs
// may be destroyed afterwards. It returns ErrArgument for any other input, and a linker error wraps
// a BuildError with the log.
func NewLinkedProgram(ctx *Context, inputs []*Program, options ...string) (*Program, error) {
	return createInContext("linked program", ctx, func() (*Program, error) {
		parsed, err := source.ParseOptions(options)
		if err != nil {
			return nil, err
		}
		text := parsed.String()
		if len(inputs) == 0 {
			return nil, fmt.Errorf("inputs is empty, expected at least one program (%w)", clerr.ErrArgument)
		}
		p, objects := &Program{ctx: ctx}, make([]compiler.Object, len(inputs))
		for i, input := range inputs {
			if err := useWrapper(input); err != nil {
				return nil, fmt.Errorf("inputs[%d]: %w", i, err)
			}
			defer input.entry.Unpin()
			if objects[i], err = input.toLinkInput(ctx); err != nil {
				return nil, fmt.Errorf("inputs[%d]: %w", i, err)
			}
			p.isSPIRV = p.isSPIRV || input.isSPIRV
		}
		spec := p.newBuildSpec("")
		h, err := spec.Link(objects, text)
		return p.registerBuilt(h, func() (*buildResult, error) {
			if err != nil {
				return nil, p.attachBuildLog(h, err)
			}
			return p.newBuildResult(h, spec, !slices.Contains(strings.Fields(text), "-create-library"), "")
		})
	})
}

func (p *Program) toLinkInput(ctx *Context) (compiler.Object, error) {
	if p.ctx != ctx {
		return compiler.Object{}, p.entry.NewContextMismatchError()
	}
	result, err := p.loadResult()
	switch {
	case err != nil:
		return compiler.Object{}, err
	case result == nil || result.isExecutable:
		return compiler.Object{}, fmt.Errorf("%s is %s, expected a library or the result of Compile (%w, %w)",
			p, result.formatState(), clerr.InvalidOperation, clerr.ErrArgument)
	}
	return compiler.Object{Handle: p.entry.RawHandle(), Sources: result.sources}, nil
}

// BuildLog returns the log of the latest build, compile or link for d, including warnings, with the
// original file names and line numbers. It blocks while a build is running, and returns
// InvalidDevice if d is not in the context.
func (p *Program) BuildLog(d *Device) (string, error) {
	return withWrapper("get the build log of", p, func() (string, error) {
		if _, err := p.ctx.findDeviceIndex(d); err != nil {
			return "", err
		}
		p.buildMu.Lock()
		defer p.buildMu.Unlock()
		log, err := p.queryLog(p.entry.RawHandle(), d)
		return compiler.RemoveProbeMessages(log), err
	})
}

func (p *Program) queryLog(h cl.Handle, d *Device) (string, error) {
	device, _, _ := d.findInProgram(h) // after an error, device is d, which may still have a log
	log, err := cl.QueryString(cl.BuildInfo(h, device), cl.ProgramBuildLog)
	return strings.TrimSpace(p.unit.TranslateLog(log)), err
}

// attachBuildLog adds the build logs of h, which may be 0, to a compiler or linker error. Identical
// logs of several devices appear once.
func (p *Program) attachBuildLog(h cl.Handle, err error) error {
	if !compiler.HasLog(err) {
		return err
	}
	var logs, labelled []string
	for _, d := range p.ctx.devices {
		if h == 0 {
			break
		}
		if log, _ := p.queryLog(h, d); log != "" && !slices.Contains(logs, log) {
			logs, labelled = append(logs, log), append(labelled, "On "+d.name+":\n"+log)
		}
	}
	switch {
	case len(logs) > 1:
		logs = labelled
	case len(logs) == 0 && errors.Is(err, clerr.LinkProgramFailure):
		logs = []string{"The driver wrote no log. Is a function defined in no input, or in two?"}
	case len(logs) == 0:
		logs = []string{"The driver wrote no log."}
	}
	return fmt.Errorf("%w\n%w", err, &clerr.BuildError{Log: strings.Join(logs, "\n")})
}
