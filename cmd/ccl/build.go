package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/goccl/goccl/ccl"
)

type buildCommand struct {
	Files []string `arg:"" name:"file" help:"OpenCL C sources, SPIR-V modules (.spv), or files that --output wrote."`
	compilerFlags
	LinkOptions []string `sep:"none" placeholder:"TEXT" help:"Options for the linker; implies --link."`
	Compile     bool     `short:"c" xor:"result" help:"Only compile, to an object."`
	Link        bool     `xor:"result" help:"Compile each source separately, and link them."`
	Library     bool     `xor:"result" help:"Compile each source separately, and link them into a library."`
	Output      string   `short:"o" placeholder:"FILE" help:"Save the result, for ccl.NewProgramFromSaved or a later link."`
	Size        string   `placeholder:"N[xN[xN]]" help:"Suggest work sizes for this global size. Default: 2^20 work-items."`

	globalSize []int
}

func (*buildCommand) Help() string {
	return `Multiple sources are concatenated into one program, as ccl.NewProgramFromFiles does. Errors and warnings go to standard error as file:line:column.

Examples:

	ccl build blur.cl
	ccl build blur.cl -d nvidia -I include -D RADIUS=3 --size 1920x1080
	ccl build blur.cl -Werror -cl-fast-relaxed-math -o blur.bin
	ccl build -c helpers.cl -o helpers.o
	ccl build blur.cl helpers.o -o blur.bin`
}

// Validate parses --size, and rejects conflicting flags and an --output with a source extension.
func (c *buildCommand) Validate() error {
	if slices.Contains([]string{".cl", ".h", ".clh", ".spv"}, strings.ToLower(filepath.Ext(c.Output))) {
		return fmt.Errorf("--output %s has the extension of a source file; choose another name", c.Output)
	}
	if c.Compile && c.LinkOptions != nil {
		return errors.New("--compile and --link-options can't be used together")
	}
	if c.Size == "" {
		return nil
	}
	for field := range strings.SplitSeq(c.Size, "x") {
		n, err := strconv.Atoi(field)
		if c.globalSize = append(c.globalSize, n); err != nil || n < 1 || len(c.globalSize) > 3 {
			return fmt.Errorf("--size %q is not one to three positive integers, as in 1920x1080", c.Size)
		}
	}
	return nil
}

func (c *buildCommand) Run(s streams) error {
	// A cached build has no warnings on NVIDIA, and those of an earlier source on PoCL.
	if err := errors.Join(os.Setenv("CUDA_CACHE_DISABLE", "1"), os.Setenv("POCL_KERNEL_CACHE", "0")); err != nil {
		return err
	}
	ctx, err := ccl.NewContext(newDeviceFilter(c.Device))
	if err != nil {
		return err
	}
	defer ctx.DestroyAll()

	program, err := builder{c, ctx, s.err}.buildProgram()
	if err != nil {
		return s.reportBuildError(ctx, err)
	}
	if c.Output != "" {
		data, err := program.MarshalBinary()
		if err != nil {
			return err
		}
		err = s.writeOutput(c.Output, func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		}, c.Files...)
		if err != nil || s.isStdout(c.Output) {
			return err
		}
	}
	text, err := c.describeProgram(program)
	if err == nil {
		_, err = io.WriteString(s.out, text)
	}
	return err
}
