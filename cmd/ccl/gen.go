package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/cmd/ccl/internal/generate"
)

type genCommand struct {
	Files   []string `arg:"" name:"file" help:"OpenCL C sources, which are concatenated into one program."`
	Output  string   `short:"o" default:"kernels_gen.go" placeholder:"FILE" help:"The Go file to write. Default: ${default}."`
	Package string   `env:"GOPACKAGE" placeholder:"NAME" help:"The Go package name, which go generate sets."`
	Type    string   `default:"Kernels" placeholder:"NAME" help:"The type that has the launchers. Default: ${default}."`
	Check   bool     `help:"Write nothing, and fail if the output is stale."`
	compilerFlags
}

func (*genCommand) Help() string {
	return `The output has the sources and their headers, a struct of arguments and launchers for each kernel, and Go structs with the kernels' layouts. Generation requires an OpenCL device; compiling the output does not.

Examples:

	ccl gen --package main blur.cl
	ccl gen --package blur -o blur_gen.go -I include -D RADIUS=3 blur.cl
	ccl gen --package main --check blur.cl`
}

func (c *genCommand) newConfig() generate.Config {
	return generate.Config{Package: c.Package, TypeName: c.Type, Paths: c.Files, Options: c.listOptions()}
}

// Validate rejects invalid flags before a context is created.
func (c *genCommand) Validate() error {
	if c.Check && c.Output == standardStream {
		return errors.New("--check requires an output file, not -")
	}
	if c.Package == "" {
		return errors.New("--package is required outside go generate")
	}
	return c.newConfig().Validate()
}

func (c *genCommand) Run(s streams) error {
	previous, err := c.readOutput(s)
	if err != nil {
		return err
	}
	ctx, err := ccl.NewContext(newDeviceFilter(c.Device))
	if err != nil {
		return err
	}
	defer ctx.Destroy()
	result, err := generate.Generate(ctx, c.newConfig())
	if err != nil {
		return s.reportBuildError(ctx, err)
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(s.err, "ccl: warning:", warning)
	}
	switch {
	case bytes.Equal(previous, result.Text):
		return nil
	case c.Check && previous == nil:
		return fmt.Errorf("%s is missing; regenerate it with go generate, or without --check", c.Output)
	case c.Check:
		return fmt.Errorf("%s is stale; regenerate it with go generate, or without --check", c.Output)
	}
	return s.writeOutput(c.Output, func(w io.Writer) error {
		_, err := w.Write(result.Text)
		return err
	}, c.Files...)
}

// readOutput returns the current contents of the output, with "\n" line ends, or nil if it is
// not a file. It rejects a file that ccl gen did not write.
func (c *genCommand) readOutput(s streams) ([]byte, error) {
	info, err := os.Stat(c.Output)
	if s.isStdout(c.Output) || errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	text, err := os.ReadFile(c.Output)
	if err != nil {
		return nil, err
	}
	if len(text) > 0 && !bytes.Contains(text, []byte(generate.Header)) {
		return nil, fmt.Errorf("--output %s was not written by ccl gen; remove it or choose another name", c.Output)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil // git may check it out with CRLF
}
