package generate

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccl/goccl/ccl/launcher"
	"github.com/goccl/goccl/internal/clc"
	"github.com/goccl/goccl/internal/source"
)

// collectFiles returns the Spec, without Kernels, of the sources at paths and of every
// header that they include under any conditional.
//
// The files are named relative to the deepest directory from which all of their includes
// resolve, so the result depends on neither the working directory nor the checkout's path.
func collectFiles(paths, optionStrings []string) (*launcher.Spec, error) {
	options, err := source.ParseOptions(optionStrings)
	if err != nil {
		return nil, err
	}
	if _, err := source.FromPaths(paths); err != nil { // its errors have the paths as they were given
		return nil, err
	}
	c := collector{options: options, isRelative: !filepath.IsAbs(paths[0])}
	for _, name := range paths {
		absolute, err := makeAbsolute(name)
		if err != nil {
			return nil, err
		}
		c.sources = append(c.sources, absolute)
	}
	top := filepath.VolumeName(c.sources[0]) + string(filepath.Separator)
	complete, err := c.collect(top)
	if err != nil {
		return nil, err
	}
	for root := filepath.Dir(c.sources[0]); root != top; root = filepath.Dir(root) {
		if spec, err := c.collect(root); err == nil && hasSameTexts(spec, complete) {
			return spec, nil
		}
	}
	return complete, nil
}

// makeAbsolute is filepath.Abs, except that a leading ".." leaves the real working directory,
// as it does for the operating system, and not a symbolic link to it.
func makeAbsolute(name string) (string, error) {
	if filepath.IsAbs(name) {
		return filepath.Clean(name), nil
	}
	directory, err := os.Getwd()
	if err == nil {
		directory, err = filepath.EvalSymlinks(directory)
	}
	return filepath.Join(directory, name), err
}

func hasSameTexts(a, b *launcher.Spec) bool {
	return slices.Equal(slices.Sorted(maps.Values(a.Files)), slices.Sorted(maps.Values(b.Files)))
}

type collector struct {
	sources    []string // absolute paths
	isRelative bool     // the sources were given by relative paths
	options    source.Options
}

// collect returns the Spec of the files that are reachable within the directory root.
func (c *collector) collect(root string) (*launcher.Spec, error) {
	disk := &recordingFS{root: root, mounts: map[string]string{}}
	spec := &launcher.Spec{Files: map[string]string{}}
	for _, absolute := range c.sources {
		name, isInside := disk.findName(absolute)
		if !isInside {
			return nil, fmt.Errorf("%s is outside %s", absolute, root)
		}
		spec.Sources = append(spec.Sources, name)
	}
	options, err := c.translateOptions(disk)
	if err != nil {
		return nil, err
	}
	// An expansion opens the includes of each file that it enters, even those in skipped groups.
	// The build reports any error that matters.
	openIncludes := func(names ...string) {
		if unit, err := source.FromFS(disk, names); err == nil {
			_, _, _ = unit.Resolve(options, []clc.Macros{nil})
		}
	}
	openIncludes(spec.Sources...)
	for len(spec.Files) < len(disk.opened) { // disk.opened grows
		name := disk.opened[len(spec.Files)]
		if spec.Files[name], err = source.ReadText(disk, name); err != nil {
			return nil, err
		}
		openIncludes(name)
	}
	for _, option := range options {
		if option.Flag != "-I" {
			spec.Options = append(spec.Options, option.Flag+option.Operand)
		} else if slices.ContainsFunc(disk.opened, func(name string) bool { return isWithin(option.Operand, name) }) {
			spec.Options = append(spec.Options, option.Flag, option.Operand)
		}
	}
	return spec, nil
}

func isWithin(directory, name string) bool {
	return directory == "." || strings.HasPrefix(name, directory+"/")
}

// translateOptions returns the options with each -I directory named as in disk, and
// without those that lie outside it.
func (c *collector) translateOptions(disk *recordingFS) (options source.Options, err error) {
	for _, option := range c.options {
		if option.Flag != "-I" {
			options = append(options, option)
			continue
		}
		directory := strings.ReplaceAll(option.Operand, `"`, "")
		if info, err := os.Stat(directory); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("-I %s is not a directory", directory)
		}
		absolute, err := makeAbsolute(directory)
		if err != nil {
			return nil, err
		}
		name, isInside := disk.findName(absolute)
		if filepath.IsAbs(directory) && c.isRelative { // its path from the sources differs between machines
			name, isInside = fmt.Sprint("_include", len(disk.mounts)+1), true
			disk.mounts[name] = absolute
		}
		if isInside {
			options = append(options, clc.Option{Flag: "-I", Operand: name})
		}
	}
	return options, nil
}

// A recordingFS is a directory on disk, with others mounted in it. It lists the files that are opened.
type recordingFS struct {
	root   string
	mounts map[string]string // from the name of a top-level directory to a path on disk
	opened []string
}

// findName returns the name of an absolute path, and whether it is within the root.
func (r *recordingFS) findName(absolute string) (name string, isInside bool) {
	relative, err := filepath.Rel(r.root, absolute)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

func (r *recordingFS) findPath(name string) string {
	if first, rest, _ := strings.Cut(path.Clean(name), "/"); r.mounts[first] != "" {
		return filepath.Join(r.mounts[first], rest)
	}
	return filepath.Join(r.root, name)
}

func (r *recordingFS) Stat(name string) (fs.FileInfo, error) { return os.Stat(r.findPath(name)) }

func (r *recordingFS) Open(name string) (fs.File, error) {
	if !slices.Contains(r.opened, name) {
		r.opened = append(r.opened, name)
	}
	return os.Open(r.findPath(name))
}
