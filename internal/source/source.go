// Package source reads a program's strings or files, and joins them with their includes
// into the one text that a driver compiles. It restores the user's file names and line
// numbers in the compiler's log.
package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/clc"
)

// Unit is the text of a program, for one set of build options. Units of one program share
// their files, so calls of Resolve and Extend on them must not be concurrent.
type Unit struct {
	Text string

	joined    *clc.File      // Text, for its positions
	expansion *clc.Expansion // nil if Text is another binding's
	inputs
}

// inputs holds the sources that were passed to a program's constructor.
type inputs struct {
	roots  []*clc.File
	files  *fileSet
	isText bool // roots are strings, not files
}

// FromStrings joins sources in order, each ending a line. The log names one "<source>", and
// several "<source 1>", "<source 2>" and so on.
func FromStrings(sources []string) (*Unit, error) {
	if len(sources) == 0 {
		return nil, errors.New("sources is empty; expected at least 1 string")
	}
	// They are one file, since a conditional may begin in one string and end in another.
	var text strings.Builder
	for i, raw := range sources {
		name := "<source>"
		if len(sources) > 1 {
			name = fmt.Sprintf("<source %d>", i+1)
		}
		f, err := decodeFile(name, raw)
		if err != nil {
			return nil, err
		}
		if len(sources) > 1 {
			text.WriteString(clc.Position{File: name, Line: 1}.Directive())
		}
		text.WriteString(f.Text)
	}
	return inputs{[]*clc.File{{Name: "<source>", Text: text.String()}}, newFileSet(nil), true}.newInitialUnit(), nil
}

// FromImportedText returns the unit of a program that another binding created from text.
// The driver resolves its includes.
func FromImportedText(text string) *Unit { return &Unit{Text: text} }

// FromFS joins the named files of fsys in order, with the files that they
// include. A name may be a pattern of [fs.Glob].
func FromFS(fsys fs.FS, names []string) (*Unit, error) {
	if fsys == nil {
		return nil, errors.New("fsys is nil")
	}
	var roots []location
	for _, name := range names {
		name = path.Clean(filepath.ToSlash(name))
		if !fs.ValidPath(name) {
			return nil, fmt.Errorf("name %q must be relative to the root of fsys and stay inside it: %w", name, fs.ErrInvalid)
		}
		matches := []string{name}
		if _, err := fs.Stat(fsys, name); err != nil {
			if matches, _ = fs.Glob(fsys, name); len(matches) == 0 {
				return nil, err
			}
		}
		for _, match := range matches {
			roots = append(roots, location{name: match})
		}
	}
	return readRoots(newFileSet(fsys), roots, "names")
}

// FromPaths joins files on disk in order, with the files that they include.
func FromPaths(paths []string) (*Unit, error) {
	var roots []location
	for _, name := range paths {
		roots = append(roots, location{cleanOnDisk(name), true})
	}
	return readRoots(newFileSet(nil), roots, "paths")
}

func readRoots(files *fileSet, roots []location, parameterName string) (*Unit, error) {
	if len(roots) == 0 {
		return nil, errors.New(parameterName + " is empty; expected at least 1 file")
	}
	in := inputs{files: files}
	for _, root := range roots {
		f, err := files.read(root)
		if err != nil {
			return nil, err
		}
		in.roots = append(in.roots, f)
	}
	return in.newInitialUnit(), nil
}

// newInitialUnit returns the unit for no options, which another binding may build through the
// program's handle. Other options may remove an error, so it is left for the build to report.
func (in inputs) newInitialUnit() *Unit {
	u, _, err := in.expand(nil, []clc.Macros{nil})
	if err != nil {
		return in.newUnit(&clc.Expansion{Text: fmt.Sprintf("#error %q\n", err)})
	}
	return u
}

func (in inputs) newUnit(x *clc.Expansion) *Unit {
	return &Unit{Text: x.Text, joined: &clc.File{Text: x.Text}, expansion: x, inputs: in}
}

// Resolve returns the unit for options and for the macros of each device, and the options
// that remain for the driver. If the unit has Queries, call it again with their answers.
func (u *Unit) Resolve(options Options, predefined []clc.Macros) (resolved *Unit, driverOptions string, err error) {
	if u.expansion == nil {
		if !slices.ContainsFunc(options, isSourceOnly) {
			return u, options.String(), nil
		}
		if u, err = FromStrings([]string{u.Text}); err != nil {
			return nil, "", err
		}
	}
	return u.expand(options, predefined)
}

func (in inputs) expand(options Options, predefined []clc.Macros) (*Unit, string, error) {
	resolver, remaining := in.newResolver(options)
	roots := in.roots
	if text := options.formatDefinitions(); text != "" {
		roots = append([]*clc.File{{Name: "<options>", Text: text}}, roots...)
	}
	x, err := clc.Inline(roots, clc.Config{Options: remaining.String(), Include: resolver.resolve}, predefined)
	if err != nil {
		return nil, "", err
	}
	return in.newUnit(x), remaining.String(), nil
}

// newResolver also returns options without the -I directories of the fs.FS.
func (in inputs) newResolver(options Options) (resolver includeResolver, remaining Options) {
	resolver = includeResolver{fileSet: in.files, isText: in.isText}
	for _, option := range options {
		if option.Flag == "-I" {
			directory := in.files.locateDirectory(strings.ReplaceAll(option.Operand, `"`, ""))
			if resolver.directories = append(resolver.directories, directory); !directory.isOnDisk {
				continue
			}
		}
		remaining = append(remaining, option)
	}
	return resolver, remaining
}

// Queries returns the driver's macros that Text may depend on, and that were not passed to Resolve.
func (u *Unit) Queries() []string {
	if u.expansion == nil {
		return nil
	}
	return u.expansion.Queries
}

// Extend returns the unit with the includes that, according to the log of a failed build, the
// driver executed but Resolve did not. It returns nil if there are none.
func (u *Unit) Extend(log string) (*Unit, error) {
	if u.expansion == nil {
		return nil, nil
	}
	if isExtended, err := u.expansion.Extend(log); !isExtended {
		return nil, err
	}
	return u.newUnit(u.expansion), nil
}

// Wrap returns the unit between prefix and suffix. TranslateLog still yields the user's positions.
func (u *Unit) Wrap(prefix, suffix string) *Unit {
	wrapped := *u
	wrapped.Text = prefix + u.Text + suffix
	wrapped.joined = &clc.File{Text: wrapped.Text}
	return &wrapped
}

// Parse is [clc.Parse] for the text and the driver's options. It reads the includes that
// remain in the text from disk, as the driver does. It is safe for concurrent use.
func (u *Unit) Parse(driverOptions string, predefined clc.Macros) (*clc.Unit, error) {
	f, err := decodeFile("<source>", u.Text)
	if err != nil {
		return &clc.Unit{}, err
	}
	resolver, _ := inputs{files: newFileSet(nil), isText: true}.newResolver(clc.SplitOptions(driverOptions))
	return clc.Parse(f.Text, clc.Config{Options: driverOptions, Predefined: predefined, Include: resolver.resolve})
}
