package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccl/goccl/ccl"
)

// A peer is another program that executes the suite's workloads, made from a directory of peers/.
type peer struct {
	name, directory string
	optional        bool // it may not have been built, if its compiler is missing
}

var (
	plainC   = peer{name: "C", directory: "c"}
	pyOpenCL = peer{name: "PyOpenCL", directory: "python"}
	// oclgrind is this program under the simulator, which checks accesses and races.
	oclgrind = peer{name: "Oclgrind", optional: true}

	defaultPeers = []peer{plainC, pyOpenCL}
)

func (p peer) path() string {
	if p == oclgrind {
		return "/usr/bin/oclgrind"
	}
	return "peers/" + p.directory
}

// A process is a running peer. It starts when it is first asked, and again after it has died.
type process struct {
	command []string
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Scanner
}

func newProcess(p peer, python string, d *ccl.Device) *process {
	command := []string{p.path(), d.Platform().Name(), d.Name()}
	if slices.Contains([]peer{pyOpenCL, pyTorch}, p) {
		command = append([]string{python}, command...)
	} else if p == oclgrind {
		command = []string{p.path(), "--data-races", "./bench", "-serve"}
	}
	return &process{command: command}
}

func (p *process) start() error {
	cmd := exec.Command(p.command[0], p.command[1:]...)
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.in, p.out = cmd, in, bufio.NewScanner(out)
	return nil
}

// stop ends the peer, which exits at the end of its input, and returns its exit error.
func (p *process) stop() error {
	if p.cmd == nil {
		return nil
	}
	cmd := p.cmd
	p.cmd = nil
	p.in.Close()
	return cmd.Wait()
}

// sendRequest sends one request and returns the number that answers it.
func (p *process) sendRequest(request string) (uint64, error) {
	if p.cmd == nil {
		if err := p.start(); err != nil {
			return 0, err
		}
	}
	if _, err := fmt.Fprintln(p.in, request); err != nil || !p.out.Scan() {
		if err := p.stop(); err != nil {
			return 0, fmt.Errorf("%s: %w", request, err)
		}
		return 0, fmt.Errorf("%s: no answer", request)
	}
	answer := strings.TrimSpace(p.out.Text())
	if answer == "unsupported" {
		return 0, errUnsupported
	}
	return strconv.ParseUint(answer, 10, 64)
}

// A remote is the implementation that has a peer run a case.
type remote struct {
	*process
	workload string
}

func (r remote) begin() error {
	_, err := r.sendRequest("begin " + r.workload)
	return err
}

func (r remote) run(n int) (time.Duration, error) {
	ns, err := r.sendRequest("run " + strconv.Itoa(n))
	return time.Duration(ns), err
}

func (r remote) sum() (uint32, error) {
	sum, err := r.sendRequest("sum")
	return uint32(sum), err
}

func (r remote) end() {
	// A peer that dies here is started afresh for the next case, and has said why on stderr.
	if r.cmd != nil {
		_, _ = r.sendRequest("end")
	}
}
