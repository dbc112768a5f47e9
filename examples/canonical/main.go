// Canonical adds two vectors on an OpenCL device, prints the profile, exports it
// to out.tsv, and checks for leaks.
//
// Usage:
//
//	canonical [device-index [n]]
//
// Without an index it shows a menu on a terminal, and otherwise selects the best
// device. The vectors have n elements, 16 by default.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"

	"golang.org/x/term"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/kernels"
	"github.com/goccl/goccl/memcheck"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("canonical: ")
	device, n, err := parseArgs(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	if err := run(device, n); err != nil {
		log.Fatal(err)
	}
	// run has returned, so its deferred Destroy calls have executed.
	if err := memcheck.Check(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Every wrapper was freed.")
}

func parseArgs(args []string) (device ccl.Filter, n int, err error) {
	switch {
	case len(args) > 2:
		return nil, 0, errors.New("usage: canonical [device-index [n]]")
	case len(args) == 0 && term.IsTerminal(int(os.Stdin.Fd())):
		return ccl.Menu(os.Stdin, os.Stdout), 16, nil
	}
	args = append(args, []string{"0", "16"}[len(args):]...)
	index, err := strconv.Atoi(args[0])
	if err != nil {
		return nil, 0, fmt.Errorf("device index %q is not an integer; usage: canonical [device-index [n]]", args[0])
	}
	const maxLength = 1 << 28 // three buffers and three slices then use 6 GiB
	if n, err = strconv.Atoi(args[1]); err != nil || n < 0 || n > maxLength {
		return nil, 0, fmt.Errorf("n %q is not an integer from 0 to %d", args[1], maxLength)
	}
	return ccl.Index(index), n, nil
}

func run(device ccl.Filter, n int) error {
	// Destroy the result of each New function once, in any order.
	ctx, err := ccl.NewContext(device)
	if err != nil {
		return err
	}
	defer ctx.Destroy()
	q, err := ccl.NewQueue(ctx, ccl.Profiling())
	if err != nil {
		return err
	}
	defer q.Destroy()
	profiler := prof.New()
	defer profiler.Destroy()
	if err := profiler.AddQueue("queue", q); err != nil {
		return err
	}
	fmt.Println("Device:", q.Device().Name())

	program, err := ccl.NewProgram(ctx, kernels.SumSource)
	if err != nil {
		return err
	}
	defer program.Destroy()
	if err := program.Build(); err != nil {
		return err
	}

	profiler.Start()
	if err := addVectors(program, q, n); err != nil {
		return err
	}
	profiler.Stop()
	fmt.Println("Kernel execution produced the expected results.")

	report, err := profiler.Calc()
	if err != nil {
		return err
	}
	if err := report.WriteSummary(os.Stdout); err != nil {
		return err
	}
	var tsv bytes.Buffer
	if err := report.WriteTSV(&tsv); err != nil {
		return err
	}
	return os.WriteFile("out.tsv", tsv.Bytes(), 0o644)
}

// addVectors computes c = a + b + d on the device, and verifies c.
func addVectors(program *ccl.Program, q *ccl.Queue, n int) error {
	var buffers [3]*ccl.Buffer[uint32]
	for i := range buffers {
		buffer, err := ccl.NewBuffer[uint32](q.Context(), n)
		if err != nil {
			return err
		}
		defer buffer.Destroy()
		buffers[i] = buffer
	}
	a, b, c := buffers[0], buffers[1], buffers[2]

	kernel, err := program.Kernel("sum") // owned by the program: no Destroy
	if err != nil {
		return err
	}
	ndRange, err := kernel.SuggestWorksizes(q.Device(), n)
	if err != nil {
		return err
	}
	fmt.Println("Global work size:", ndRange.GlobalSize()[0])
	fmt.Println("Local work size:", ndRange.LocalSize()[0])

	hostA, hostB, d := make([]uint32, n), make([]uint32, n), uint32(n/4)
	for i := range n {
		hostA[i], hostB[i] = uint32(i), uint32(n-i)
	}

	// Enqueue methods do not block, and return an event that needs no Destroy.
	writeA, err := a.EnqueueWrite(q, hostA)
	if err != nil {
		return err
	}
	writeB, err := b.EnqueueWrite(q, hostB)
	if err != nil {
		return err
	}
	// The arguments are checked against the kernel's signature, and converted.
	launch, err := program.Enqueue("sum", q, ndRange, ccl.Events{writeA, writeB}, a, b, c, d, n)
	if err != nil {
		return err
	}
	if _, err := q.EnqueueBarrier(launch); err != nil {
		return err
	}
	hostC, err := c.ReadAll(q)
	if err != nil {
		return err
	}

	for i, actual := range hostC {
		if expected := hostA[i] + hostB[i] + d; actual != expected {
			return fmt.Errorf("c[%d] is %d, expected %d", i, actual, expected)
		}
	}
	return nil
}
