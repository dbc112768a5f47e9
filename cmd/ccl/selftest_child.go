package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/goccl/goccl/internal/selftest"
)

type checkStatus string

const (
	statusPassed   checkStatus = "ok"
	statusSkipped  checkStatus = "skipped"
	statusFailed   checkStatus = "FAILED"
	statusCrashed  checkStatus = "CRASHED"
	statusTimedOut checkStatus = "TIMEOUT"
)

// A childResult is the outcome of one child process of selftest.
type childResult struct {
	Status  checkStatus
	Message string
}

// resultPrefix separates the result from anything that a driver prints. The exit
// status cannot carry the result, since a driver may call exit.
const resultPrefix = "ccl selftest result: "

func newChildResult(message string, err error) childResult {
	switch {
	case err == nil:
		return childResult{statusPassed, message}
	case errors.Is(err, selftest.ErrSkipped):
		return childResult{statusSkipped, strings.TrimPrefix(err.Error(), selftest.ErrSkipped.Error()+": ")}
	}
	return childResult{statusFailed, err.Error()}
}

func writeChildResult(w io.Writer, result childResult) error {
	encoded, err := json.Marshal(result)
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", resultPrefix, encoded)
	}
	return err
}

// runChild runs a process that calls writeChildResult, and ends it after timeout.
func runChild(timeout time.Duration, executable string, args ...string) childResult {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, executable, args...)
	// SIGQUIT makes Go print the stack of the blocked call. Windows has no such
	// signal; there, and if it has no effect, the process is killed after WaitDelay.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGQUIT) }, 2*time.Second
	outputBytes, err := cmd.CombinedOutput()
	output, encoded, _ := strings.Cut(string(outputBytes), resultPrefix)

	var result childResult
	switch {
	case err != nil && ctx.Err() != nil:
		return childResult{statusTimedOut, fmt.Sprintf("no result after %v\n%s", timeout, truncateOutput(output))}
	case err != nil:
		return childResult{statusCrashed, fmt.Sprintf("%v\n%s", err, truncateOutput(string(outputBytes)))}
	case json.NewDecoder(strings.NewReader(encoded)).Decode(&result) != nil:
		return childResult{statusCrashed, "the process exited without a result\n" + truncateOutput(output)}
	case result.Status == statusFailed:
		result.Message += "\n" + truncateOutput(output)
	}
	return result
}

// truncateOutput keeps enough lines for a driver's message and the first stack of a crash.
func truncateOutput(output string) string {
	const maxLineCount = 40
	lines := slices.Collect(strings.Lines(output))
	if len(lines) > maxLineCount {
		lines = append(lines[:maxLineCount:maxLineCount], fmt.Sprintf("(%d more lines)\n", len(lines)-maxLineCount))
	}
	return strings.Join(lines, "")
}
