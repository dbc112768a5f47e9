// Package compiler builds, compiles and links a driver's programs, and finds
// the signatures of their kernels. It works on handles.
package compiler

import (
	"errors"
	"fmt"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/source"
)

// Source is the text of one translation unit, with its options for the driver.
type Source struct {
	Unit    *source.Unit
	Options string

	embedded *embeddedProbe // nil unless the driver compiled one with the text
}

// Object is a compiled program or a library.
type Object struct {
	Handle  cl.Handle
	Sources []Source // its inputs; nil if some are unknown
}

// BuildSpec is the inputs of a program, from which variants of it can be built.
type BuildSpec struct {
	Context cl.Handle
	Devices []cl.Handle
	Sources []Source
	Macros  *MacroCache // of Context
	// Released receives the result of the release of each variant.
	Released func(error)
	// IsAdopted is set if the options in Sources are the driver's record, which it may have edited.
	IsAdopted bool

	linked       bool
	linkOptions  string
	binaryInputs []cl.Handle // the inputs of a link that have no source
}

// argInfo makes a driver keep argument info. NVIDIA's compiler fails with it on a
// kernel that has no parameters.
const argInfo = "-cl-kernel-arg-info"

// DisableWarningsPragma begins each source that the library generates, so that -Werror does not
// fail it and the driver prints nothing. With NVIDIA's compiler, the option -w would also
// silence the user's builds.
const DisableWarningsPragma = "#pragma clang diagnostic ignored \"-Weverything\"\n"

func withArgInfo(options string) string { return strings.TrimSpace(options + " " + argInfo) }

func isCompilerFailure(err error) bool {
	return errors.Is(err, clerr.BuildProgramFailure) || errors.Is(err, clerr.CompileProgramFailure) ||
		errors.Is(err, clerr.LinkProgramFailure)
}

// HasLog reports whether err is about a program's code or options, so that its log may have details.
func HasLog(err error) bool {
	return isCompilerFailure(err) || errors.Is(err, clerr.InvalidBuildOptions) ||
		errors.Is(err, clerr.InvalidCompilerOptions) || errors.Is(err, clerr.InvalidLinkerOptions)
}

// RunWithArgInfo calls attempt, a build or compilation whose error carries the log, with
// argInfo added to options. A failure that the option may have caused is retried without it.
func RunWithArgInfo(options string, attempt func(options string) error) error {
	err := attempt(withArgInfo(options))
	if failure, hasLog := errors.AsType[*clerr.BuildError](err); hasLog && isCompilerFailure(err) && !positionedError.MatchString(failure.Log) {
		return attempt(options)
	}
	return err
}

// Link creates an executable or a library, and completes r. When it fails, the
// program may still exist, for its log, and must be released. The inputs must
// stay valid for as long as r is used.
func (r *BuildSpec) Link(inputs []Object, options string) (cl.Handle, error) {
	r.linked, r.linkOptions = true, options
	var handles []cl.Handle
	for _, in := range inputs {
		handles, r.Sources = append(handles, in.Handle), append(r.Sources, in.Sources...)
		if in.Sources == nil {
			r.binaryInputs = append(r.binaryInputs, in.Handle)
		}
	}
	program, err := cl.LinkProgram(r.Context, handles, options)
	if errors.Is(err, clerr.InvalidBinary) { // from Intel's GPU driver, for an undefined function
		err = fmt.Errorf("%w (%w)", clerr.LinkProgramFailure, err)
	}
	if isCompilerFailure(err) && len(r.Sources) > 0 {
		if plain, err := r.buildVariant(func(_ int, s Source) (string, string) { return s.Unit.Text, s.Options }); err == nil {
			r.release(program)
			return plain, nil
		}
	}
	return program, err
}

// IsComplete reports whether r.Sources are all inputs of the program.
func (r *BuildSpec) IsComplete() bool { return len(r.Sources) > 0 && len(r.binaryInputs) == 0 }

// An edit returns the text and options that replace r.Sources[i].
type edit func(i int, s Source) (text, options string)

// buildVariant builds the program again, from edited sources.
func (r *BuildSpec) buildVariant(e edit) (cl.Handle, error) {
	if !r.linked {
		return r.translate(cl.BuildProgram, e, 0)
	}
	var objects []cl.Handle
	for i := range r.Sources {
		object, err := r.translate(cl.CompileProgram, e, i)
		if err != nil {
			return 0, err
		}
		defer r.release(object)
		objects = append(objects, object)
	}
	return r.releaseFailed(cl.LinkProgram(r.Context, append(objects, r.binaryInputs...), r.linkOptions))
}

func (r *BuildSpec) translate(step func(cl.Handle, string) error, e edit, i int) (cl.Handle, error) {
	text, options := e(i, r.Sources[i])
	program, err := cl.CreateProgramWithSource(r.Context, text)
	if err != nil {
		return 0, err
	}
	return r.releaseFailed(program, r.appendFirstError(program, step(program, options)))
}

func (r *BuildSpec) releaseFailed(program cl.Handle, err error) (cl.Handle, error) {
	if err != nil {
		r.release(program)
		return 0, err
	}
	return program, nil
}

func (r *BuildSpec) release(program cl.Handle) {
	if program != 0 {
		r.Released(cl.Programs.Release(program))
	}
}
