package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/clc"
)

// A location is a file or directory of a program's fs.FS, or of the disk.
type location struct {
	name     string // with slashes
	isOnDisk bool
}

// A fileSet reads each file of a program once.
type fileSet struct {
	fsys      fs.FS // nil if every file is on disk
	files     map[location]*clc.File
	locations map[*clc.File]location // excludes source strings
	onceFiles map[*clc.File]fs.FileInfo
}

func newFileSet(fsys fs.FS) *fileSet {
	return &fileSet{fsys, map[location]*clc.File{}, map[*clc.File]location{}, map[*clc.File]fs.FileInfo{}}
}

func (s *fileSet) stat(l location) (fs.FileInfo, error) {
	if l.isOnDisk {
		return os.Stat(l.name)
	}
	return fs.Stat(s.fsys, l.name)
}

func (s *fileSet) open(l location) (fs.File, error) {
	if l.isOnDisk {
		return os.Open(l.name)
	}
	return s.fsys.Open(l.name)
}

func (s *fileSet) read(l location) (*clc.File, error) {
	if f := s.files[l]; f != nil {
		return f, nil
	}
	stream, err := s.open(l)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	raw, err := io.ReadAll(io.LimitReader(stream, clc.MaxTextBytes+1))
	if err != nil {
		return nil, err
	}
	f, err := decodeFile(l.name, string(raw))
	if err != nil {
		return nil, err
	}
	// #pragma once applies to a file under all of its paths.
	if info, err := stream.Stat(); err == nil && strings.Contains(f.Text, "pragma once") {
		for known, knownInfo := range s.onceFiles {
			if os.SameFile(info, knownInfo) {
				s.files[l] = known
				return known, nil
			}
		}
		s.onceFiles[f] = info
	}
	s.files[l], s.locations[f] = f, l
	return f, nil
}

// cleanOnDisk is path.Clean, except that ".." after a symbolic link is resolved as the operating system does.
func cleanOnDisk(name string) string {
	clean := path.Clean(filepath.ToSlash(name))
	if !strings.Contains(name, "..") {
		return clean
	}
	actual, err := filepath.EvalSymlinks(name)
	if lexical, _ := filepath.EvalSymlinks(clean); err != nil || lexical == actual {
		return clean
	}
	return filepath.ToSlash(actual)
}

// locateDirectory returns the directory of a -I option: in the fs.FS if it is there, and otherwise on disk.
func (s *fileSet) locateDirectory(name string) location {
	if s.fsys != nil {
		l := location{name: path.Clean(filepath.ToSlash(name))}
		if info, err := s.stat(l); err == nil && info.IsDir() {
			return l
		}
	}
	return location{name, true}
}

// search returns the first of directories that has a file of that name.
func (s *fileSet) search(directories []location, name string) (location, bool) {
	for _, directory := range directories {
		candidate := location{path.Join(directory.name, name), directory.isOnDisk}
		switch {
		case directory.isOnDisk && filepath.IsAbs(name):
			candidate.name = name
		case directory.isOnDisk:
			candidate.name = cleanOnDisk(directory.name + "/" + name)
		case path.IsAbs(name) || !fs.ValidPath(candidate.name):
			continue
		}
		if s.files[candidate] != nil {
			return candidate, true
		}
		if info, err := s.stat(candidate); err == nil && !info.IsDir() {
			return candidate, true
		}
	}
	return location{}, false
}

// An includeResolver finds included files, for one set of -I directories.
type includeResolver struct {
	*fileSet
	directories []location
	isText      bool // the source is strings, not files
}

// resolve implements clc.Config.Include.
func (r includeResolver) resolve(from *clc.File, name string, isQuoted bool) (*clc.File, error) {
	name = strings.ReplaceAll(name, `\`, "/")
	root := location{".", r.fsys == nil} // the working directory, for a program without an fs.FS
	directories := slices.Clone(r.directories)
	if isQuoted {
		includerDirectory := root
		if l, isFile := r.locations[from]; isFile {
			includerDirectory = location{path.Dir(l.name), l.isOnDisk}
		}
		directories = slices.Insert(directories, 0, includerDirectory)
	}
	if isQuoted || !root.isOnDisk || filepath.IsAbs(name) {
		directories = append(directories, root)
	}
	found, exists := r.search(directories, name)
	switch {
	case exists && r.isText && !isQuoted && r.isShadowed(found, name):
		return nil, nil
	case exists:
		return r.read(found)
	case !isQuoted || r.isText || slices.ContainsFunc(r.directories, func(l location) bool { return l.isOnDisk }):
		return nil, nil // it may be one of the driver's own headers
	}
	// The driver would search the working directory, so a file that is missing from the fs.FS would be
	// found only on the developer's machine.
	return nil, notFoundError(name)
}

// isShadowed reports whether the working directory has a file for <name> that differs from found.
// Some drivers search it before the -I directories, and others never.
func (r includeResolver) isShadowed(found location, name string) bool {
	other, err1 := os.Stat(name)
	info, err2 := r.stat(found)
	return errors.Join(err1, err2) == nil && !other.IsDir() && !os.SameFile(other, info)
}

type notFoundError string

func (name notFoundError) Error() string {
	return fmt.Sprintf("%q file not found in the including file's directory or a -I directory", string(name))
}

func (notFoundError) Unwrap() error { return fs.ErrNotExist }
