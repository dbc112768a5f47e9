// Soak checks that a long run takes constant memory. It launches kernels with events and never
// waits for them, while it replaces the buffer that they read. Run it with
//
//	make soak ARGS='-launches 1000000 -buffers 100000'
//
// The exit status is 1 if the Go heap or the resident size grows, if the result is wrong, or if
// anything is leaked. It reads the resident size from /proc, so it needs Linux.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

// Every launch counts towards the total, so one that is lost, or that reads a buffer after its
// storage was reused, changes the result.
const source = `kernel void add(global uint *total, global const uint *step) { *total += *step; }`

// stages is how often memory is measured.
const stages = 20

func main() {
	log.SetFlags(0)
	log.SetPrefix("soak: ")
	launches := flag.Int("launches", 10_000_000, "how many kernels to launch")
	buffers := flag.Int("buffers", 1_000_000, "how many buffers to create and destroy")
	flag.Parse()
	if flag.NArg() > 0 || *buffers < stages || *launches < *buffers {
		log.Printf("give only flags, with at least %d buffers and as many launches as buffers", stages)
		os.Exit(2)
	}
	if err := errors.Join(run(*launches, *buffers), memcheck.Check()); err != nil {
		log.Fatal(err)
	}
}

func run(launches, buffers int) error {
	ctx, err := ccl.NewContext()
	if err != nil {
		return err
	}
	defer ctx.Destroy()
	q, err := ccl.NewQueue(ctx)
	if err != nil {
		return err
	}
	defer q.Destroy()
	prg, err := ccl.NewProgram(ctx, source)
	if err != nil {
		return err
	}
	defer prg.Destroy()
	if err := prg.Build(); err != nil {
		return err
	}
	total, err := ccl.NewBufferFrom(ctx, []uint32{0})
	if err != nil {
		return err
	}
	defer total.Destroy()

	w := workload{q: q, prg: prg, total: total, contents: make([]uint32, 1024)}
	fmt.Printf("## %s\n\n", q.Device().Name())
	fmt.Println("| launches | buffers | seconds | Go heap, MiB | resident, MiB |\n| --: | --: | --: | --: | --: |")
	var samples []sample
	for start := time.Now(); len(samples) < stages; {
		for w.buffers < getPrefixShare(buffers, len(samples)+1, stages) {
			if err := w.runBufferLifetime(getPrefixShare(launches, w.buffers+1, buffers) - w.launches); err != nil {
				return err
			}
		}
		s, err := measure()
		if err != nil {
			return err
		}
		samples = append(samples, s)
		fmt.Printf("| %d | %d | %.1f | %.1f | %.1f |\n", w.launches, w.buffers, time.Since(start).Seconds(), s.heap, s.resident)
	}
	fmt.Println()
	for _, u := range memcheck.Live() {
		if u.Kind == "event" || u.Kind == "buffer" {
			fmt.Printf("At most %d %ss were alive.\n", u.PeakCount, u.Kind)
		}
	}
	g := computeGrowth(samples)
	fmt.Printf("From the first half to the second, the peak of the Go heap changed by %+.1f MiB, and that of the resident size by %+.1f MiB.\n", g.heap, g.resident)
	return errors.Join(w.verify(), g.checkTolerance())
}

// getPrefixShare is part i of n of a whole, such that part n is all of it.
func getPrefixShare(whole, i, n int) int { return whole/n*i + whole%n*i/n }

type workload struct {
	q        *ccl.Queue
	prg      *ccl.Program
	total    *ccl.Buffer[uint32]
	contents []uint32

	launches, buffers int
	last              *ccl.Event
	expected          uint32
}

// runBufferLifetime makes a buffer, enqueues n launches that read it, each behind the event of the one
// before, and destroys it while they are still to run.
func (w *workload) runBufferLifetime(n int) error {
	w.buffers++
	w.contents[0] = uint32(w.buffers)
	step, err := ccl.NewBufferFrom(w.q.Context(), w.contents)
	if err != nil {
		return err
	}
	defer step.Destroy()
	for range n {
		if w.last, err = w.prg.Enqueue("add", w.q, ccl.Range(1), ccl.Events{w.last}, w.total, step); err != nil {
			return err
		}
		w.launches++
		w.expected += w.contents[0]
	}
	return nil
}

func (w *workload) verify() error {
	got, err := w.total.ReadAll(w.q)
	if err == nil && got[0] != w.expected {
		err = fmt.Errorf("the total is %d, not %d", got[0], w.expected)
	}
	return err
}
