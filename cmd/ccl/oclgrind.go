package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
)

type oclgrindCommand struct {
	Command []string `arg:"" passthrough:"" help:"The program and its arguments."`
}

func (oclgrindCommand) Help() string {
	return `Oclgrind simulates a device and checks every memory access of a kernel, but does not change the exit status.
This command prints its diagnostics, and fails if there is one or if the program fails.

Examples:

	go test -exec 'ccl oclgrind' ./...
	ccl oclgrind ./myprogram -size 64`
}

func (c oclgrindCommand) Run(s streams) error {
	if runtime.GOOS != "linux" {
		return errors.New("the oclgrind command requires Linux, not " + runtime.GOOS)
	}
	oclgrindPath, err := exec.LookPath("oclgrind")
	if err != nil {
		return fmt.Errorf("install Oclgrind (on Debian and Ubuntu: apt install oclgrind): %w", err)
	}
	programPath, err := exec.LookPath(c.Command[0])
	if err != nil {
		return err
	}
	// Oclgrind reopens its log for each context, which would truncate a regular file.
	// The path under /proc is also valid in the program's child processes.
	logReader, logWriter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer logReader.Close()
	logPath := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), logWriter.Fd())

	// Oclgrind 21.10's --uninitialized is unusable: it reports stores of a float3 or of a
	// padded struct, and crashes in a launch from another thread than the context's creator.
	cmd := exec.Command(oclgrindPath, append([]string{"--data-races", "--log", logPath, programPath}, c.Command[1:]...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.in, s.out, s.err
	cmd.Env = append(cmd.Environ(), "CCL_DEVICE=") // a value could exclude the simulated device
	exitErr := make(chan error, 1)
	go func() { exitErr <- errors.Join(cmd.Run(), logWriter.Close()) }()
	logByteCount, copyErr := io.Copy(s.err, logReader)
	if err = errors.Join(<-exitErr, copyErr); err != nil {
		err = fmt.Errorf("%s: %w", c.Command[0], err)
	}
	if logByteCount > 0 {
		err = errors.Join(errors.New("kernel errors detected: see Oclgrind's diagnostics above"), err)
	}
	return err
}
