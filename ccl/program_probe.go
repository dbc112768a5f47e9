package ccl

import (
	"errors"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/compiler"
)

// Handle returns the cl_program, for use with another binding, or 0 once p is freed.
//
// If a kernel has a typedef or struct parameter, the built program may have further
// kernels, named ccl_probe_*, which do nothing. It has none if Handle is called first.
func (p *Program) Handle() uintptr {
	if p != nil {
		p.isExposed.Store(true)
	}
	return p.tableEntry().Handle()
}

// buildWithProbe runs step on spec's source, with the probe of its parameter types if
// it needs one. A failure that the probe may have caused is retried without it.
func (p *Program) buildWithProbe(spec *compiler.BuildSpec, step func(cl.Handle, string) error) error {
	plain := spec.Sources[0]
	// A probe requires a new handle, but another binding expects the existing one to be built.
	if p.isExposed.Load() {
		return p.buildUnit(plain.Unit, step, plain.Options)
	}
	probed, err := spec.EmbedProbe(plain)
	if err != nil {
		return err
	}
	if probed != nil {
		err := p.buildUnit(probed.UnitWithProbe(), step, plain.Options)
		if buildErr, hasLog := errors.AsType[*clerr.BuildError](err); !hasLog || compiler.IsSourceError(buildErr.Log) {
			spec.Sources[0] = *probed
			return err
		}
	}
	return p.buildUnit(plain.Unit, step, plain.Options)
}
