// Package generate writes typed Go launchers for the kernels of OpenCL C files.
//
// Types, sizes and offsets come from the library's signatures of a real build. The front
// end adds only what no driver reports: the order of kernels, the names of nested structs,
// and comments. Nothing in the output names the device or an absolute path.
package generate

import (
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/launcher"
	"github.com/goccl/goccl/internal/clc"
	"github.com/goccl/goccl/internal/signature"
)

// Config is the input of Generate.
type Config struct {
	Package  string
	TypeName string   // of the struct that has the launchers
	Paths    []string // of the sources, which are joined in order
	Options  []string // as for ccl.Program.Build
}

// Validate checks the Go names in c.
func (c Config) Validate() error {
	if !token.IsIdentifier(c.Package) || c.Package == "_" {
		return fmt.Errorf("--package %q is not a Go package name", c.Package)
	}
	if !token.IsIdentifier(c.TypeName) || !token.IsExported(c.TypeName) {
		return fmt.Errorf("--type %q is not an exported Go name", c.TypeName)
	}
	return nil
}

// Result is the output of Generate.
type Result struct {
	Text     []byte // a formatted Go file
	Warnings []string
}

// A generator collects the declarations of one output file.
type generator struct {
	Config
	Spec    *launcher.Spec
	Kernels []*kernel
	Types   []*goType // in the order of their first use

	declarations
	globals  namespace
	methods  namespace
	byRecord map[any]*goType // by *clc.Record or, if there is none, by the name in OpenCL C
	warnings []string
}

// Generate builds the sources of config in ctx, and returns their launchers.
func Generate(ctx *ccl.Context, config Config) (*Result, error) {
	spec, err := collectFiles(config.Paths, config.Options)
	if err != nil {
		return nil, err
	}
	program, err := spec.Build(ctx)
	if err != nil {
		return nil, err
	}
	defer program.Destroy()
	g := &generator{Config: config, Spec: spec, globals: namespace{}, methods: namespace{}, byRecord: map[any]*goType{}}
	g.globals[config.TypeName], g.globals["New"+config.TypeName] = "the type of the launchers (--type)", "the constructor"
	if g.declarations, err = parseDeclarations(program, spec.Files); err != nil {
		g.warnings = append(g.warnings, fmt.Sprintf("comments are omitted, because the declarations cannot be read: %v", err))
	}
	if err := g.addKernels(program); err != nil {
		return nil, err
	}
	text, err := g.render()
	return &Result{text, g.warnings}, err
}

// addKernels adds the kernels of program, in the order of the source.
func (g *generator) addKernels(program *ccl.Program) error {
	names, err := program.KernelNames()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return errors.New("no kernel is defined in " + strings.Join(g.Paths, ", "))
	}
	var definitions []clc.Definition
	for _, definition := range g.kernelDefinitions {
		if i := slices.Index(names, definition.Name); i >= 0 {
			definitions, names = append(definitions, definition), slices.Delete(names, i, i+1)
		}
	}
	for _, name := range names { // the front end has missed these
		definitions = append(definitions, clc.Definition{Name: name})
	}
	for _, definition := range definitions {
		built, err := program.Kernel(definition.Name)
		if err != nil {
			return err
		}
		if err := g.addKernel(definition, signature.ListParams(built)); err != nil {
			return err
		}
	}
	return nil
}
