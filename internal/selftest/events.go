package selftest

import (
	"slices"
	"time"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/quirks"
)

func checkEvents(f *fixture) {
	program, secondQueue := f.buildProgram(f.ctx, launchesSource), f.Add(ccl.NewQueue(f.ctx))
	if f.device.HasOutOfOrder() {
		secondQueue = f.Add(ccl.NewQueue(f.ctx, ccl.OutOfOrder()))
	}
	input, actual := generateRandom(f.length, 1), make([]uint32, f.length)
	buffer, start := f.allocate[uint32](f.length), f.Add(ccl.NewUserEvent(f.ctx))

	// Only the wait lists order these commands.
	write := must(buffer.EnqueueWrite(f.queue, input, start.Event()))
	launch := must(program.Enqueue("increment", secondQueue, ccl.Range(f.length), ccl.Events{write}, buffer))
	read := must(buffer.EnqueueRead(secondQueue, actual, launch))
	callbackResult := make(chan error, 1)
	abortOnError(read.OnComplete(func(err error) { callbackResult <- err }))
	requireEqual("status of a command that waits for a user event", ccl.Queued, must(read.Status()))
	abortOnError(start.Complete())
	abortOnError(<-callbackResult)
	abortOnError(read.Wait())
	expected := slices.Clone(input)
	incrementElements(expected)
	requireElements("commands on two queues", expected, actual)

	failed := f.Add(ccl.NewUserEvent(f.ctx))
	fill := must(buffer.EnqueueFill(secondQueue, 0, failed.Event()))
	abortOnError(failed.Fail())
	if fill.Wait() == nil {
		abortf("a command that waits for a failed user event reported success")
	}
	f.requireContents("buffer of a failed fill", expected, buffer)
}

func checkProfiling(f *fixture) {
	skipUnless(!quirks.Of(f.device).Has(quirks.NoTimestamps), "the driver has no timestamps")
	program, queue := f.buildProgram(f.ctx, launchesSource), f.Add(ccl.NewQueue(f.ctx, ccl.Profiling()))
	buffer := f.upload(make([]uint32, f.length))
	measureLaunch := func() ccl.Times {
		event := must(program.Enqueue("increment", queue, ccl.Range(f.length), nil, buffer))
		abortOnError(event.Wait())
		return must(event.Times())
	}
	measureLaunch() // may compile the kernel

	// A timer in other units than nanoseconds disagrees with the host about the interval.
	const interval = 200 * time.Millisecond
	hostStart := time.Now()
	first := measureLaunch()
	time.Sleep(interval)
	second := measureLaunch()
	hostElapsed := time.Since(hostStart)
	if second.End < second.Start {
		abortf("a launch ended at %v, before its start at %v", second.End, second.Start)
	}
	if elapsed := second.Start - first.End; elapsed < interval/2 || elapsed > 2*hostElapsed {
		abortf("the device measured %v between two launches, expected %v to %v", elapsed, interval, hostElapsed)
	}
}
