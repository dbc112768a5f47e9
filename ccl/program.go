package ccl

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/source"
)

// Program is a cl_program for all devices of a context.
//
//ccl:wrapper entry -Handle
type Program struct {
	entry   registry.Entry
	ctx     *Context
	isSPIRV bool // it was created from SPIR-V

	isExposed atomic.Bool // another binding may have the handle

	buildMu         sync.Mutex   // guards unit, replacedHandles and hasFailed, and orders the writers of result
	unit            *source.Unit // the source that the driver has, or nil
	replacedHandles []cl.Handle  // earlier handles, which running calls may still use
	hasFailed       bool         // the latest build failed
	result          atomic.Pointer[buildResult]

	kernels kernelCache
}

var programClass = &registry.Class{Name: "program", Dispose: disposeWrapper}

// NewProgram creates an unbuilt program in ctx from the concatenation of sources, each of which
// ends a line. Logs call a single source <source>, and several <source 1>, <source 2> and so on. It
// returns ErrArgument if sources is empty or contains a NUL byte.
//
// An #include searches the working directory, then the directories of the build's -I options.
func NewProgram(ctx *Context, sources ...string) (*Program, error) {
	return newSourceProgram(ctx, func() (*source.Unit, error) { return source.FromStrings(sources) })
}

// NewProgramFromFS is [NewProgram] for the files of fsys, such as an embed.FS, that match names,
// which are patterns of [fs.Glob]. It returns ErrArgument if a file cannot be read.
//
// An #include searches the including file's directory, then the directories of fsys that the
// build's -I options name, then the root.
func NewProgramFromFS(ctx *Context, fsys fs.FS, names ...string) (*Program, error) {
	return newSourceProgram(ctx, func() (*source.Unit, error) { return source.FromFS(fsys, names) })
}

// NewProgramFromFiles is [NewProgram] for the files at paths. It returns ErrArgument if one cannot
// be read.
//
// An #include searches the including file's directory, then the directories of the build's -I
// options, then the working directory.
func NewProgramFromFiles(ctx *Context, paths ...string) (*Program, error) {
	return newSourceProgram(ctx, func() (*source.Unit, error) { return source.FromPaths(paths) })
}

func newSourceProgram(ctx *Context, read func() (*source.Unit, error)) (*Program, error) {
	return createInContext("program", ctx, func() (*Program, error) {
		unit, err := read()
		if err != nil {
			return nil, fmt.Errorf("%w (%w)", err, clerr.ErrArgument)
		}
		h, err := cl.CreateProgramWithSource(ctx.entry.RawHandle(), unit.Text)
		if err != nil {
			return nil, err
		}
		return (&Program{ctx: ctx, unit: unit}).register(h)
	})
}

// register takes ownership of one driver reference to h, also when it fails. The context is in use.
func (p *Program) register(h cl.Handle) (*Program, error) {
	return p, p.entry.Register(p.ctx.newSpec(programClass, p, h))
}

// registerBuilt is register for a program that its constructor builds or links, by calling
// getResult. h may be 0 if that fails.
func (p *Program) registerBuilt(h cl.Handle, getResult func() (*buildResult, error)) (*Program, error) {
	result, err := getResult()
	if err != nil {
		if h != 0 {
			err = errors.Join(err, cl.Programs.Release(h))
		}
		return nil, err
	}
	p.result.Store(result)
	return p.register(h)
}

func (p *Program) dispose() {
	err := cl.Programs.Release(p.entry.RawHandle())
	if result := p.result.Load(); result != nil && result.instrumented != nil {
		err = errors.Join(err, result.instrumented.Release())
	}
	for _, h := range p.replacedHandles {
		err = errors.Join(err, cl.Programs.Release(h))
	}
	p.entry.FinishDisposal(err)
}

// Context returns the program's context, borrowed.
func (p *Program) Context() *Context {
	if p == nil {
		return nil
	}
	return p.ctx
}

func deviceHandles(devices []*Device) []cl.Handle {
	handles := make([]cl.Handle, len(devices))
	for i, d := range devices {
		handles[i] = d.entry.RawHandle()
	}
	return handles
}
