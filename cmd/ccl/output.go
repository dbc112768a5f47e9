package main

import (
	"fmt"
	"io"
	"os"

	"github.com/goccl/goccl/internal/atomicfile"
)

// standardStream is the file name of standard input and output.
const standardStream = "-"

// writeOutput replaces the file at path, unless it is one of inputs. A file that standard
// output or error is redirected to is written through that stream, at its current offset.
func (s streams) writeOutput(path string, write func(io.Writer) error, inputs ...string) error {
	if path == standardStream {
		return write(s.out)
	}
	if output, err := os.Stat(path); err == nil && output.Mode().IsRegular() { // a terminal can be both input and output
		for _, name := range inputs {
			if name == standardStream && isFile(s.in, path) {
				return fmt.Errorf("--output %s is standard input; choose another name", path)
			}
			if input, err := os.Stat(name); err == nil && os.SameFile(input, output) {
				return fmt.Errorf("--output %s is the input %s; choose another name", path, name)
			}
		}
	}
	for _, stream := range []*os.File{s.out, s.err} {
		if isFile(stream, path) {
			return write(stream)
		}
	}
	return atomicfile.Write(path, write)
}

// isStdout reports whether path names standard output, where messages would then corrupt the result.
func (s streams) isStdout(path string) bool { return path == standardStream || isFile(s.out, path) }

// isFile reports whether stream is open on the file at path.
func isFile(stream *os.File, path string) bool {
	opened, openedErr := stream.Stat()
	named, namedErr := os.Stat(path)
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
}
