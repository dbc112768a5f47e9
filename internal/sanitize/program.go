package sanitize

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/compiler"
	"github.com/goccl/goccl/internal/launch"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sanitize/rewrite"
)

// notInstrumented is the log text for a kernel that runs without any check.
const notInstrumented = "is not instrumented, and has only red zones"

// program implements [launch.CheckedProgram].
type program struct {
	sanitizer    *Sanitizer
	spec         *compiler.BuildSpec
	memory       *mem.Context
	createKernel func(cl.Handle, string) (cl.Handle, error)

	buildOnce sync.Once
	handle    cl.Handle
	rewritten *rewrite.Program
	err       error // why the instrumented build failed
}

func (p *program) build(invocation *launch.Invocation) error {
	units, err := p.spec.ParseSources()
	if err != nil {
		return err
	}
	if invocation.Kernel.Quirks.Has(quirks.InstrumentedKernelsFail) {
		return errors.New("the driver cannot run instrumented code")
	}
	if p.rewritten, err = rewrite.Rewrite(units, rewrite.Options{KeepsUnrolling: !invocation.Limits().CPU}); err != nil {
		return err
	}
	options := ""
	if invocation.Kernel.Quirks.Has(quirks.RegistersLimitGroupSize) {
		options = "-cl-nv-maxrregcount=64" // enough for the largest local size
	}
	if p.handle, err = p.spec.BuildRewritten(p.rewritten.Texts, options); err != nil {
		return fmt.Errorf("the instrumented source does not build: %w", err)
	}
	p.rewritten.Texts = nil
	return nil
}

// Prepare implements [launch.CheckedProgram].
func (p *program) Prepare(function string, invocation *launch.Invocation) launch.Check {
	s := p.sanitizer
	if !s.scope.IsEnabled(registry.CheckBounds) {
		return nil
	}
	if p.buildOnce.Do(func() { p.err = p.build(invocation) }); p.err != nil {
		s.addOmission(function, notInstrumented, p.err)
		return nil
	}
	kernel, isDefined := p.rewritten.Kernels[function]
	switch {
	case !isDefined:
		s.addOmission(function, notInstrumented, "its definition was not found in the source")
	case slices.ContainsFunc(invocation.Arguments, func(a launch.Argument) bool { return a.Form == launch.Unset }):
		s.addOmission(function, notInstrumented, "another binding has set an argument")
	default:
		s.scratch.applyBackpressure()
		return newCheck(p, function, kernel, invocation)
	}
	return nil
}

// Release implements [launch.CheckedProgram].
func (p *program) Release() error {
	if p.handle == 0 {
		return nil
	}
	return cl.Programs.Release(p.handle)
}
