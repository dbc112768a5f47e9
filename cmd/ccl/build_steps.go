package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/saved"
)

// A builder converts the command's files into one program. The objects that it creates are
// destroyed with the context.
type builder struct {
	*buildCommand
	ctx      *ccl.Context
	warnings io.Writer
}

// A buildInput is a program that was loaded from files.
type buildInput struct {
	*ccl.Program
	isCompiled bool // loaded from a saved program
	isLinkable bool
}

func (b builder) buildProgram() (*ccl.Program, error) {
	isLinkRequested := b.Link || b.Library || b.LinkOptions != nil
	inputs, err := b.loadInputs(isLinkRequested)
	if err != nil {
		return nil, err
	}
	first := inputs[0]
	hasSource := slices.ContainsFunc(inputs, func(in buildInput) bool { return !in.isCompiled })
	switch {
	case !hasSource && len(b.Include)+len(b.Define)+len(b.Options) > 0:
		return nil, errors.New("-I, -D and --options require a source or a SPIR-V module, but all inputs are already compiled; use --link-options for the linker")
	case b.Compile && (len(inputs) > 1 || first.isCompiled):
		return nil, errors.New("--compile requires sources or one SPIR-V module; use --library to combine objects")
	case b.Compile:
		return first.Program, b.runCompiler(first.Program, first.Compile)
	case isLinkRequested || len(inputs) > 1 || first.isLinkable:
		return b.linkInputs(inputs)
	case first.isCompiled:
		return first.Program, nil
	}
	return first.Program, b.runCompiler(first.Program, first.Build)
}

// loadInputs concatenates the sources into one input, unless compileSeparately is set.
func (b builder) loadInputs(compileSeparately bool) (inputs []buildInput, err error) {
	var units [][]string
	for _, path := range b.Files {
		in, err := b.loadBinary(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", path, err)
		case in.Program != nil:
			in.SetName(path)
			inputs = append(inputs, in)
		case compileSeparately || units == nil:
			units = append(units, []string{path})
		default:
			units[0] = append(units[0], path)
		}
	}
	for _, paths := range units {
		program, err := ccl.NewProgramFromFiles(b.ctx, paths...)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, buildInput{Program: program})
	}
	return inputs, nil
}

// loadBinary returns a nil Program if path is a source file.
func (b builder) loadBinary(path string) (in buildInput, err error) {
	// A pipe can be read only once, and NewProgramFromFiles reports a missing file.
	if file, _ := os.Stat(path); file == nil || !file.Mode().IsRegular() {
		return in, nil
	}
	data, err := os.ReadFile(path)
	switch {
	case err != nil:
	case strings.EqualFold(filepath.Ext(path), ".spv"):
		in.Program, err = ccl.NewProgramFromIL(b.ctx, data)
	case saved.HasMagic(data):
		if in.Program, err = ccl.NewProgramFromSaved(b.ctx, data); err == nil {
			file, _ := saved.Decode(data) // NewProgramFromSaved has validated data
			in.isCompiled, in.isLinkable = true, file.Linkable
		}
	}
	return in, err
}

// runCompiler calls translate, which is Compile or Build, with the options of the flags.
func (b builder) runCompiler(program *ccl.Program, translate func(options ...string) error) error {
	if err := translate(b.listOptions()...); err != nil {
		return err
	}
	return b.printWarnings(program)
}

func (b builder) printWarnings(program *ccl.Program) error {
	log, err := program.BuildLog(b.ctx.Devices()[0])
	if log != "" {
		fmt.Fprintln(b.warnings, log)
	}
	return err
}

func (b builder) linkInputs(inputs []buildInput) (*ccl.Program, error) {
	objects := make([]*ccl.Program, len(inputs))
	for i, in := range inputs {
		if objects[i] = in.Program; !in.isCompiled {
			if err := b.runCompiler(in.Program, in.Compile); err != nil {
				return nil, err
			}
		}
	}
	options := slices.Clone(b.LinkOptions)
	if b.Library {
		options = append(options, "-create-library")
	}
	program, err := ccl.NewLinkedProgram(b.ctx, objects, options...)
	if err != nil {
		return nil, err
	}
	return program, b.printWarnings(program)
}
