package clc

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"modernc.org/cc/v4"
)

// abi is required by cc. No result depends on it: sizes and offsets come from the driver.
var abi, _ = cc.NewABI("linux", "amd64")

// callCC runs call with a configuration that cannot read the disk. It returns the first
// of cc's errors. cc panics on some invalid input, which is an error too.
func callCC(config cc.Config, call func(*cc.Config) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("unsupported syntax: %v", cause)
		}
		if err != nil {
			first, _, _ := strings.Cut(err.Error(), "\n")
			err = errors.New(first)
		}
	}()
	if config.FS == nil {
		config.FS = generatedFS(nil)
	}
	config.ABI, config.FSOnly, config.ExpansionLimit = abi, true, maxExpansionWork
	return call(&config)
}

// preprocess runs cc's preprocessor on text. Each Write to output is one token or white space.
func preprocess(config cc.Config, text string, output io.Writer) error {
	return callCC(config, func(config *cc.Config) error {
		// Only a source of this name may define the operator "defined" as a macro.
		return cc.Preprocess(config, []cc.Source{{Name: "<predefined>", Value: text}}, output)
	})
}

// tokenWriter receives the output of preprocess.
type tokenWriter func(text string) error

func (w tokenWriter) Write(p []byte) (int, error) {
	if len(p) == 0 || p[0] == ' ' {
		return len(p), nil
	}
	return len(p), w(string(p))
}

// generatedFS computes the text of each file that cc includes. If it is nil, no file exists.
type generatedFS func(name string) string

func (generate generatedFS) Open(name string) (fs.File, error) {
	if generate == nil {
		return nil, fs.ErrNotExist
	}
	return generatedFile{strings.NewReader(generate(name))}, nil
}

type generatedFile struct{ io.Reader }

func (generatedFile) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
func (generatedFile) Close() error               { return nil }
