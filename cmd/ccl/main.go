// Command ccl describes OpenCL devices, builds kernels, generates their launchers,
// and summarizes and plots profiles. Run "ccl --help" for its commands.
//
// It exits with 0 on success, 1 on failure and 2 for a usage error.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version, and exit."`

	Devinfo  devinfoCommand  `cmd:"" help:"List the OpenCL devices, or the parameters of one."`
	Selftest selftestCommand `cmd:"" help:"Check goccl on a device, and print the details for a bug report."`
	Build    buildCommand    `cmd:"" help:"Build, compile or link OpenCL C files, and describe their kernels."`
	Gen      genCommand      `cmd:"" help:"Generate typed Go launchers for the kernels of OpenCL C files."`
	Prof     profCommand     `cmd:"" help:"Summarize an exported profile, or convert it to a trace."`
	Plot     plotCommand     `cmd:"" help:"Plot an exported profile as a timeline."`
	Oclgrind oclgrindCommand `cmd:"" help:"Run a program or test on Oclgrind, and fail on invalid accesses and data races."`
}

const description = `Inspect OpenCL devices, kernels and profiles.

Examples:

	ccl devinfo
	ccl selftest
	ccl build kernel.cl
	ccl gen --package main kernel.cl
	ccl prof out.tsv
	ccl plot out.tsv -o timeline.png

The exit status is 0 on success, 1 on failure and 2 for a usage error.`

// streams are a command's standard input, output and error.
type streams struct{ in, out, err *os.File }

func main() { os.Exit(run(os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr})) }

func run(args []string, s streams) int {
	parser := kong.Must(new(commands), kong.Name("ccl"), kong.Description(description), kong.Vars{"version": formatVersion()},
		kong.Writers(s.out, s.err), kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}))
	if len(args) > 0 && args[0] == "help" { // as in "go help build"
		args = slices.Concat(args[1:], []string{"--help"})
	}
	isCompiling := len(args) > 0 && (args[0] == "build" || args[0] == "gen")
	if isCompiling {
		args = wrapCompilerOptions(args)
	}
	command, err := parser.Parse(args)
	if err != nil {
		if isCompiling && strings.HasPrefix(err.Error(), "unknown flag") {
			err = fmt.Errorf("%w\nPass a driver's compiler option as --options=TEXT, as in --options=-nv-verbose", err)
		}
		fmt.Fprintf(s.err, "ccl: %v\nRun \"ccl --help\" for the commands, or \"ccl COMMAND --help\" for one.\n", err)
		return exitUsage
	}
	if err := command.Run(s); err != nil {
		fmt.Fprintf(s.err, "ccl: %v\n", err)
		return exitFailure
	}
	return 0
}
