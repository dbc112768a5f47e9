package ccl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/compiler"
	"github.com/goccl/goccl/internal/launch"
	"github.com/goccl/goccl/internal/signature"
)

// buildResult is the immutable result of a build, compile or link.
type buildResult struct {
	isExecutable bool // or else an object or a library
	options      string
	sources      []compiler.Source // nil unless all are known
	signatures   compiler.Signatures
	// findSplittable returns the kernels whose range may be split. It may be nil.
	findSplittable func() map[string]bool
	// instrumented is the sanitizer's variant in a memcheck context, and otherwise nil.
	instrumented launch.CheckedProgram
}

func (r *buildResult) isSplittable(kernelName string) bool {
	return r.findSplittable != nil && r.findSplittable()[kernelName]
}

func (r *buildResult) formatState() string {
	switch {
	case r == nil:
		return "not built"
	case r.isExecutable:
		return "built"
	default:
		return "compiled"
	}
}

// newBuildSpec returns the inputs of a build of p with options.
func (p *Program) newBuildSpec(options string) *compiler.BuildSpec {
	spec := &compiler.BuildSpec{Context: p.ctx.entry.RawHandle(), Devices: deviceHandles(p.ctx.devices), Macros: &p.ctx.macros, Released: p.ctx.sched.ReportReleaseError}
	if p.unit != nil {
		spec.Sources = []compiler.Source{{Unit: p.unit, Options: options}}
	}
	return spec
}

// newBuildResult returns the result for h, which was built from spec.
func (p *Program) newBuildResult(h cl.Handle, spec *compiler.BuildSpec, isExecutable bool, options string) (*buildResult, error) {
	r := &buildResult{isExecutable: isExecutable, options: options}
	if spec.IsComplete() {
		r.sources = spec.Sources
	}
	if !isExecutable {
		return r, nil
	}
	var err error
	if r.signatures, err = spec.Signatures(h); err != nil {
		return nil, err
	}
	r.signatures, r.findSplittable = p.restoreKernelNames(r.signatures), sync.OnceValue(spec.FindSplittable)
	if s := p.ctx.findSanitizer(); s != nil {
		r.instrumented = s.NewProgram(spec, &p.ctx.mem, p.createKernelHandleIn)
	}
	if p.isSPIRV {
		for _, params := range r.signatures {
			for i := range params {
				params[i].RelaxTypeChecks()
			}
		}
	}
	return r, nil
}

// loadResult returns the result of p, or nil if it is not built. It queries the driver,
// since another binding may have built the handle. p is in use.
func (p *Program) loadResult() (*buildResult, error) {
	if result := p.result.Load(); result != nil {
		return result, nil
	}
	p.buildMu.Lock()
	defer p.buildMu.Unlock()
	if result := p.result.Load(); result != nil {
		return result, nil
	}
	result, err := p.queryBuildResult(p.entry.RawHandle())
	p.result.Store(result)
	return result, err
}

// queryBuildResult returns the result for h, which may have been built outside goccl, or nil if it
// is not built.
func (p *Program) queryBuildResult(h cl.Handle) (*buildResult, error) {
	var isExecutable bool
	for _, d := range p.ctx.devices {
		info := cl.BuildInfo(h, d.entry.RawHandle())
		status, err1 := cl.QueryValue[int32](info, cl.ProgramBuildStatus)
		kind, err2 := cl.QueryValue[uint32](info, cl.ProgramBinaryType)
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		// An executable binary still needs its Build; an object's needs no Compile.
		isExecutable = kind == cl.ProgramBinaryTypeExecutable
		if kind == cl.ProgramBinaryTypeNone || status != cl.BuildSuccess && (isExecutable || status != cl.BuildNone || p.unit != nil) {
			return nil, nil
		}
	}
	options, err := cl.QueryString(cl.BuildInfo(h, p.ctx.devices[0].entry.RawHandle()), cl.ProgramBuildOptions)
	if err != nil {
		return nil, err
	}
	spec := p.newBuildSpec(options)
	spec.IsAdopted = true
	return p.newBuildResult(h, spec, isExecutable, options)
}

// loadExecutable is loadResult for a caller that needs kernels.
func (p *Program) loadExecutable() (*buildResult, error) {
	result, err := p.loadResult()
	switch {
	case err != nil:
		return nil, err
	case result == nil:
		return nil, fmt.Errorf("%s is not built; call Build first (%w)", p, clerr.InvalidProgramExecutable)
	case !result.isExecutable:
		return nil, fmt.Errorf("%s is only compiled; link it with NewLinkedProgram (%w)", p, clerr.InvalidProgramExecutable)
	}
	return result, nil
}

// isSplittable reports whether the range of a kernel of the built program may be split.
// The first call parses the source, and may query the driver for its macros.
func (p *Program) isSplittable(kernelName string) bool {
	return p.result.Load().isSplittable(kernelName)
}

func (r *buildResult) kernelNames() []string { return slices.Sorted(maps.Keys(r.signatures)) }

// KernelNames returns the sorted names of the program's kernels, or InvalidProgramExecutable if it
// is not built.
func (p *Program) KernelNames() ([]string, error) {
	return withWrapper("list the kernels of", p, func() ([]string, error) {
		result, err := p.loadExecutable()
		if err != nil {
			return nil, err
		}
		return result.kernelNames(), nil
	})
}

// queryParams returns the signature of a kernel of p, which the caller must not modify. A parameter
// without argument info is the zero Param.
func (p *Program) queryParams(kernel cl.Handle, name string) ([]signature.Param, error) {
	count, err := cl.QueryValue[uint32](cl.Kernels.Info(kernel), cl.KernelNumArgs)
	if params := p.result.Load().signatures[name]; err != nil || len(params) == int(count) {
		return params, err
	}
	return make([]signature.Param, count), nil
}
