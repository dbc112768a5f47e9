package main

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
)

// compilerFlags are the flags of the commands that compile OpenCL C.
type compilerFlags struct {
	Device  string   `short:"d" help:"A device index, or a substring of a name. Default: the best device."`
	Include []string `short:"I" sep:"none" placeholder:"DIRECTORY" help:"Add an include directory."`
	Define  []string `short:"D" sep:"none" placeholder:"NAME[=VALUE]" help:"Define a macro."`
	Options []string `sep:"none" placeholder:"TEXT" help:"Options for the compiler. Those that start with -cl- or -W, -w and -g need no --options."`
}

// standardCompilerOption matches the options of the OpenCL specification, other than -D and -I,
// and Clang's warning options.
var standardCompilerOption = regexp.MustCompile(`^-(cl-.+|W.+|w|g)$`)

// wrapCompilerOptions returns args with each standardCompilerOption as the value of --options.
// It also attaches the argument that follows --options or --link-options. The parser would
// take either for a list of short flags.
func wrapCompilerOptions(args []string) (wrapped []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return append(wrapped, args[i:]...)
		case (arg == "--options" || arg == "--link-options") && i+1 < len(args):
			i++
			wrapped = append(wrapped, arg+"="+args[i])
		case standardCompilerOption.MatchString(arg):
			wrapped = append(wrapped, "--options="+arg)
		default:
			wrapped = append(wrapped, arg)
		}
	}
	return wrapped
}

// listOptions returns the flags as options for ccl.Program.Build.
func (f *compilerFlags) listOptions() (options []string) {
	for _, directory := range f.Include {
		options = append(options, "-I", directory)
	}
	for _, macro := range f.Define {
		options = append(options, "-D", macro)
	}
	return append(options, f.Options...)
}

// reportBuildError prints the log of a failed build separately, so that each diagnostic starts
// a line, and returns the error without the log. It returns any other err unchanged.
func (s streams) reportBuildError(ctx *ccl.Context, err error) error {
	failed, hasLog := errors.AsType[*clerr.BuildError](err)
	if !hasLog {
		return err
	}
	fmt.Fprintln(s.err, failed)
	status, _ := errors.AsType[clerr.Code](err)
	return fmt.Errorf("the build for %s failed (%w)", ctx.Devices()[0].Name(), status)
}
