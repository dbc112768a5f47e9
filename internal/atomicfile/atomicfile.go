// Package atomicfile replaces a file atomically: a reader, also after a crash, sees either
// the old contents or the new.
//
// No library serves here: google/renameio does not support Windows, and moby/sys/atomicwriter
// rejects symbolic links and devices, ignores the umask, and fails for long file names.
package atomicfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// Write replaces the file at path with the output of write, and blocks until it is on disk.
// If write or the replacement fails, it returns that error and the file is unchanged.
//
// An existing file keeps its permissions, and a symbolic link is followed, also if its target
// does not exist. A device, a pipe or a descriptor such as /dev/stdout is appended to.
func Write(path string, write func(io.Writer) error) error {
	if path == "" {
		return errors.New("write file: path is empty")
	}
	var contents bytes.Buffer
	err := write(&contents)
	if err == nil {
		err = writeBytes(path, contents.Bytes())
	}
	// The path in the error of a file operation is redundant, or that of a temporary file.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func writeBytes(path string, data []byte) error {
	info, err := os.Stat(path) // also rejects a cycle of links
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if path, err = resolveLinks(path); err != nil {
		return err
	}
	if descriptorPath.MatchString(path) || info != nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return errors.Join(err, file.Close())
	}
	return replaceFile(path, data, info)
}

// replaceFile renames a temporary file with data to path. oldInfo is nil if path does not exist.
func replaceFile(path string, data []byte, oldInfo fs.FileInfo) error {
	// os.CreateTemp would ignore the umask.
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }() // both have no effect after the rename
	if oldInfo != nil {
		if err := file.Chmod(oldInfo.Mode().Perm()); err != nil {
			return err
		}
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// descriptorPath matches the paths of a process's open file descriptors.
var descriptorPath = regexp.MustCompile(`^/(dev|proc/.+)/fd/\d+$`)

// resolveLinks is like [filepath.EvalSymlinks], but stops at a descriptor, and its result need not exist.
func resolveLinks(path string) (string, error) {
	directory, name := filepath.Split(path)
	directory, err := filepath.EvalSymlinks(directory)
	if err != nil {
		return "", err
	}
	path = filepath.Join(directory, name)
	if target, err := os.Readlink(path); err == nil && !descriptorPath.MatchString(path) {
		if !filepath.IsAbs(target) {
			target = directory + string(filepath.Separator) + target // Join would remove "link/.."
		}
		return resolveLinks(target)
	}
	return path, nil
}
