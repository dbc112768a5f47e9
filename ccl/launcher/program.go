// Package launcher is the run-time support of the code that "ccl gen" writes.
// Programs use the generated code, and need not import this package.
package launcher

import (
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/clc"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/signature"
	"github.com/goccl/goccl/internal/source"
)

// Spec is a program as it was when its launchers were generated.
type Spec struct {
	Kernels []Signature
	Options []string          // of the build
	Sources []string          // the keys of Files that are joined, in order
	Files   map[string]string // the text of each source and header, by its path
}

// Signature is what the launchers of one kernel assume.
type Signature struct {
	Name   string
	Params []string // a declaration for each, with typedefs resolved
}

// Program is a built Spec. Its methods accept nil.
type Program struct {
	program *ccl.Program
	kernels []*ccl.Kernel // borrowed, in the order of Spec.Kernels
}

// NewProgram builds spec with its options and then options, whose -D and -U replace its
// own. It returns clerr.ErrArgument if a kernel is missing or has another signature.
//
// From then on, errors and memcheck's reports omit the frames of the caller's file.
func NewProgram(ctx *ccl.Context, spec *Spec, options ...string) (*Program, error) {
	if _, file, _, ok := runtime.Caller(1); ok {
		registry.MarkGenerated(file)
	}
	program, err := spec.Build(ctx, options...)
	if err != nil {
		return nil, err
	}
	p := &Program{program: program}
	for _, expected := range spec.Kernels {
		kernel, err := expected.findKernel(program)
		if err != nil {
			program.Destroy()
			return nil, err
		}
		p.kernels = append(p.kernels, kernel)
	}
	registry.EntryOf(program).RecaptureStack()
	return p, nil
}

// Build is NewProgram without the comparison of signatures. The caller destroys the result.
func (spec *Spec) Build(ctx *ccl.Context, options ...string) (*ccl.Program, error) {
	overrides, err := source.ParseOptions(options)
	if err != nil {
		return nil, fmt.Errorf("build program: %w", err)
	}
	// A second definition of a macro would be a warning, and with -Werror an error.
	kept := slices.DeleteFunc(slices.Clone(spec.Options), func(option string) bool {
		parsed, _ := source.ParseOptions([]string{option}) // the build reports an error
		return len(parsed) == 1 && parsed[0].MacroName() != "" &&
			slices.ContainsFunc(overrides, func(o clc.Option) bool { return o.MacroName() == parsed[0].MacroName() })
	})
	program, err := ccl.NewProgramFromFS(ctx, spec.NewFS(), spec.Sources...)
	if err != nil {
		return nil, err
	}
	if err := program.Build(append(kept, options...)...); err != nil {
		program.Destroy()
		return nil, err
	}
	return program, nil
}

// NewFS returns a file system with spec.Files.
func (spec *Spec) NewFS() fs.FS {
	files := fstest.MapFS{}
	for path, text := range spec.Files {
		files[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

// findKernel returns the kernel of program that has the signature s.
func (s Signature) findKernel(program *ccl.Program) (*ccl.Kernel, error) {
	const advice = "regenerate the launchers with ccl gen, with the same build options"
	if names, err := program.KernelNames(); err == nil && !slices.Contains(names, s.Name) {
		return nil, fmt.Errorf("kernel %s is missing from the built program; %s (%w)", s.Name, advice, clerr.ErrArgument)
	}
	kernel, err := program.Kernel(s.Name)
	if err != nil {
		return nil, err
	}
	var actual []string
	for i, param := range signature.ListParams(kernel) {
		fingerprint := param.Fingerprint()
		if fingerprint == "" && i < len(s.Params) { // the driver gave nothing to compare with
			fingerprint = s.Params[i]
		}
		actual = append(actual, fingerprint)
	}
	if !slices.Equal(actual, s.Params) {
		return nil, fmt.Errorf("kernel %s has the parameters (%s), but was generated with (%s); %s (%w)",
			s.Name, strings.Join(actual, ", "), strings.Join(s.Params, ", "), advice, clerr.ErrArgument)
	}
	return kernel, nil
}

// Program returns the built program, borrowed.
func (p *Program) Program() *ccl.Program {
	if p == nil {
		return nil
	}
	return p.program
}

// Kernel returns the kernel of Spec.Kernels[index], borrowed.
func (p *Program) Kernel(index int) *ccl.Kernel {
	if p == nil || p.program == nil {
		return nil
	}
	return p.kernels[index]
}

// Destroy gives up the reference to the built program.
func (p *Program) Destroy() {
	if p != nil {
		at := registry.CaptureStack()
		p.program.Destroy()
		registry.EntryOf(p.program).RecaptureDestroyStack(&at)
	}
}
