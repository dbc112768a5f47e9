package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/memcheck"
)

// runAsCommandVariable makes the test binary act as ccl, so that tests run real processes
// without a second build.
const runAsCommandVariable = "GOCCL_TEST_AS_COMMAND"

const exitLeak = 99

func TestMain(m *testing.M) {
	if os.Getenv(runAsCommandVariable) != "" {
		status := run(os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr})
		if err := memcheck.Check(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			status = exitLeak
		}
		os.Exit(status)
	}
	memcheck.VerifyTestMain(m)
}

// A commandRunner runs ccl in a temporary directory.
type commandRunner struct {
	t      *testing.T
	dir    string
	stdin  string
	env    []string
	script string // if set, sh runs it instead, with ccl as $0
}

func newCommandRunner(t *testing.T) *commandRunner {
	t.Parallel()
	return &commandRunner{t: t, dir: t.TempDir()}
}

func (r *commandRunner) writeFile(name, text string) {
	path := filepath.Join(r.dir, name)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(r.t, os.WriteFile(path, []byte(text), 0o644))
}

func (r *commandRunner) readFile(name string) string {
	text, err := os.ReadFile(filepath.Join(r.dir, name))
	require.NoError(r.t, err)
	return string(text)
}

func (r *commandRunner) run(expectedStatus int, args ...string) (stdout, stderr string) {
	r.t.Helper()
	executable, err := os.Executable()
	require.NoError(r.t, err)
	var out, errOut strings.Builder
	cmd := exec.CommandContext(r.t.Context(), executable, args...)
	if r.script != "" {
		cmd = exec.CommandContext(r.t.Context(), "sh", "-ec", r.script, executable)
	}
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.dir, strings.NewReader(r.stdin), &out, &errOut
	cmd.Env = append(append(cmd.Environ(), runAsCommandVariable+"=1", "GORACE=atexit_sleep_ms=0"), r.env...)
	err = cmd.Run()
	require.Equal(r.t, expectedStatus, cmd.ProcessState.ExitCode(), "ccl %q: %v\n%s%s", args, err, &out, &errOut)
	return out.String(), errOut.String()
}

// requireSuccess returns the standard output of a run that must succeed.
func (r *commandRunner) requireSuccess(args ...string) string {
	r.t.Helper()
	stdout, _ := r.run(0, args...)
	return stdout
}

// requireFailure returns the standard error of a run that must exit with status and no standard output.
func (r *commandRunner) requireFailure(status int, args ...string) string {
	r.t.Helper()
	stdout, stderr := r.run(status, args...)
	assert.Empty(r.t, stdout)
	return stderr
}

func TestHelpHasExamples(t *testing.T) {
	runner := newCommandRunner(t)
	overview := runner.requireSuccess("--help")
	for _, command := range []string{"devinfo", "build", "gen", "prof", "plot"} {
		assert.Contains(t, overview, "\n  "+command+" ")
		assert.Contains(t, runner.requireSuccess(command, "--help"), "Examples:\n\n    ccl "+command)
	}
	assert.Equal(t, overview, runner.requireSuccess("help"))
	assert.Contains(t, runner.requireSuccess("help", "plot"), "Usage: ccl plot")
}

func TestVersionNamesTheBuildAndThePlatform(t *testing.T) {
	assert.Regexp(t, `^ccl (v\d\S+|\(devel\)) go1\.\S+ .*`+runtime.GOOS+"/"+runtime.GOARCH+"\n$", newCommandRunner(t).requireSuccess("--version"))
}

func TestUsageErrorsExitWithTwo(t *testing.T) {
	runner := newCommandRunner(t)
	for line, expected := range map[string]string{
		"":                               `"prof"`,
		"plt":                            `did you mean "plot"`,
		"prof":                           "<file>",
		"prof a.tsv --sort size":         `"time","name"`,
		"prof a.tsv -o trace.json":       "add --trace",
		"devinfo -p color":               `--param "color" matches no`,
		"devinfo -a -p name":             "can't be used together",
		"build":                          "<file>",
		"build a.cl -c --library":        "can't be used together",
		"build a.cl --size 0":            "--size",
		"build a.cl --size 1x2x3x4":      "--size",
		"build -o a.cl b.cl":             "source file",
		"build a.cl -O2":                 "--options=TEXT",
		"gen a.cl -fno-builtin":          "--options=TEXT",
		"plot -":                         "--output",
		"plot a.tsv -o a.gif":            ".svg, .png, .pdf",
		"plot a.tsv --width 3":           "400 to 4000",
		"plot a.tsv --from 5":            "missing unit",
		"plot a.tsv --from 2ms --to 1ms": "--to 1ms must be greater than --from 2ms",
	} {
		assert.Contains(t, runner.requireFailure(exitUsage, strings.Fields(line)...), expected, line)
	}
}
