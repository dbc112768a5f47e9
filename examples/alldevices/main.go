// Command alldevices counts primes on every device of every platform. Each
// device takes the next range of numbers when it is idle. Ctrl-C cancels the job
// and prints the partial result. CCL_DEVICE filters the devices.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/signal"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

//go:generate go tool ccl gen primes.cl

const maxTasks = 1 << 24 // the host stores one result per task

func main() {
	log.SetFlags(0)
	log.SetPrefix("alldevices: ")
	limit := flag.Int("below", 10_000_000, "count the primes below this `number`")
	taskSize := flag.Int("task", 1<<16, "the `count` of numbers in a task; 4194304 is suitable for a large GPU")
	flag.Parse()
	if *limit < 0 || *limit > math.MaxUint32 || *taskSize < 1 || *taskSize > math.MaxUint32 || flag.NArg() > 0 {
		log.Fatalf("invalid arguments %q; usage: alldevices [-below 0..%[2]d] [-task 1..%[2]d]", os.Args[1:], math.MaxUint32)
	}
	if minSize := (*limit + maxTasks - 1) / maxTasks; *taskSize < minSize {
		log.Fatalf("-task %d gives more than %d tasks; use at least %d", *taskSize, maxTasks, minSize)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second Ctrl-C terminates the process immediately
	err := run(ctx, *limit, *taskSize)
	if err != nil && !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
	if err := memcheck.Check(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Every wrapper was freed.")
	if err != nil {
		log.Fatal("interrupted")
	}
}

// deviceState has the objects that the tasks on one device reuse.
type deviceState struct {
	*ccl.Scope // owns the other fields; the pool destroys it
	kernels    *Kernels
	count      *ccl.Buffer[uint32]
}

func newDeviceState(q *ccl.Queue) (deviceState, error) {
	scope := ccl.NewScope()
	state := deviceState{scope, scope.Add(NewKernels(q.Context())), scope.Add(ccl.NewBuffer[uint32](q.Context(), 1))}
	if err := scope.Err(); err != nil {
		scope.Destroy()
		return deviceState{}, err
	}
	return state, nil
}

func run(ctx context.Context, limit, taskSize int) error {
	devices, err := ccl.Devices()
	if err != nil {
		return err
	}
	pool, err := ccl.NewQueuePool(devices, newDeviceState)
	if err != nil {
		return err
	}
	defer pool.Destroy()

	taskCount := (limit + taskSize - 1) / taskSize
	counts := make([]uint32, taskCount)
	// A task only enqueues. The pool waits for its commands, and Ctrl-C cancels that wait.
	taskQueues, err := pool.Run(ctx, taskCount, func(_ context.Context, q *ccl.Queue, state deviceState, i int) error {
		fmt.Fprintf(os.Stderr, "task %d of %d\r", i+1, taskCount)
		first := i * taskSize
		if err := state.count.Fill(q, 0); err != nil {
			return err
		}
		if err := state.kernels.LaunchCountPrimes(q, ccl.Range(min(taskSize, limit-first)), CountPrimesArgs{Count: state.count, First: uint32(first)}); err != nil {
			return err
		}
		_, err := state.count.EnqueueRead(q, counts[i:i+1])
		return err
	})
	fmt.Fprintln(os.Stderr)

	// Only completed tasks have a result; the others have a nil queue.
	primeCount, completedLimit, taskCounts := 0, 0, map[*ccl.Queue]int{}
	for i, q := range taskQueues {
		if q == nil {
			break
		}
		primeCount, completedLimit = primeCount+int(counts[i]), min(completedLimit+taskSize, limit)
		taskCounts[q]++
	}
	for _, q := range pool.Queues() {
		fmt.Printf("%6d tasks on %s (%s)\n", taskCounts[q], q.Device().Name(), q.Device().Platform().Name())
	}
	fmt.Printf("There are %d primes below %d.\n", primeCount, completedLimit)
	return err
}
