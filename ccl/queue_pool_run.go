package ccl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	clerr "github.com/goccl/goccl/errors"
)

const (
	maxTaskCount = 1 << 26
	// A job polls the availability of its devices at this interval.
	deviceCheckInterval = 100 * time.Millisecond
	// A task on a lost device is abandoned after this timeout.
	deviceLostTimeout = time.Second
)

// Run runs a job: it starts task for each i from 0 to n-1, in order, each on an idle device, and
// blocks until the job ends. A task is done when it has returned nil and its commands in q have
// completed. doneBy[i] is the queue that ran task i, or nil if it is not done; err is nil only if
// all are done. A nil ctx or task, or an n outside [0, 2^26], returns ErrArgument.
//
// A job stops when a task fails or panics, when a device is lost (DeviceNotAvailable), or when ctx
// is done. Run then starts no more tasks, cancels the context of the running ones, and waits for
// them to return, though not for their commands. Only a task that is blocked on a lost device is
// abandoned.
//
// Concurrent jobs share the devices. A task must not call Run on its own pool, which returns
// InvalidOperation.
func (p *QueuePool[T]) Run(ctx context.Context, n int, task func(ctx context.Context, q *Queue, state T, i int) error) (doneBy []*Queue, err error) {
	return withWrapper("run a job on", p, func() ([]*Queue, error) {
		switch {
		case ctx == nil:
			return nil, errNilContext
		case task == nil:
			return nil, fmt.Errorf("task is nil (%w)", clerr.ErrArgument)
		case n < 0 || n > maxTaskCount:
			return nil, fmt.Errorf("task count %d is out of range [0, %d] (%w)", n, maxTaskCount, clerr.ErrArgument)
		case ctx.Value(taskContextKey{&p.entry}) != nil:
			return nil, fmt.Errorf("a task called Run on its own pool, which can deadlock (%w)", clerr.InvalidOperation)
		}
		taskCtx := context.WithValue(ctx, taskContextKey{&p.entry}, true)
		return p.runJob(taskCtx, n, func(ctx context.Context, w *poolWorker[T], i int) error {
			return w.runTask(ctx, func() error { return task(ctx, w.queue, w.state, i) })
		}, func(i int) string { return fmt.Sprintf("task %d of %d on", i, n) })
	})
}

// taskContextKey is the key that marks the context of a pool's tasks.
type taskContextKey struct{ pool fmt.Stringer }

// runTask drains the queue before and after task, so that a failed command is attributed to the
// task that enqueued it.
func (w *poolWorker[T]) runTask(ctx context.Context, task func() error) error {
	if w.mayHaveCommands {
		if _ = w.queue.FinishContext(ctx); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	w.mayHaveCommands = true
	if err := task(); err != nil {
		return err
	}
	err := w.queue.FinishContext(ctx)
	w.mayHaveCommands = err != nil
	return err
}

// workerTask runs the task at index on w.
type workerTask[T Destroyer] func(ctx context.Context, w *poolWorker[T], index int) error

// taskResult is the result of one task.
type taskResult[T Destroyer] struct {
	taskIndex int
	worker    *poolWorker[T]
	err       error
}

// runJob is Run for a caller that keeps the pool alive. formatTask returns the prefix of a task's
// error.
func (p *QueuePool[T]) runJob(parent context.Context, n int, task workerTask[T], formatTask func(int) string) ([]*Queue, error) {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	ticker := time.NewTicker(deviceCheckInterval)
	defer ticker.Stop()

	doneBy, nextIndex, doneCount := make([]*Queue, n), 0, 0
	running := map[int]*Device{}
	results := make(chan taskResult[T], len(p.workers)) // an abandoned task must not block
	stopErr, lostAt := p.checkDevices(), time.Time{}
	for {
		idle, canceled := p.idle, parent.Done()
		if stopErr = cmp.Or(stopErr, parent.Err()); stopErr != nil {
			cancel()
			canceled = nil
		}
		if stopErr != nil || nextIndex == n {
			idle = nil
		}
		if idle == nil && len(running) == 0 {
			break
		}
		select {
		case <-canceled:
		case w := <-idle:
			running[nextIndex] = w.device
			p.startTask(ctx, w, nextIndex, task, results)
			nextIndex++
		case result := <-results:
			delete(running, result.taskIndex)
			if result.err == nil {
				doneBy[result.taskIndex], doneCount = result.worker.queue, doneCount+1
			} else {
				stopErr = cmp.Or(stopErr, parent.Err(), fmt.Errorf("%s %s: %w", formatTask(result.taskIndex), result.worker.device, result.err))
			}
			p.idle <- result.worker
		case now := <-ticker.C:
			if err := p.checkDevices(); err != nil && lostAt.IsZero() {
				stopErr, lostAt = cmp.Or(stopErr, err), now
			}
			if !lostAt.IsZero() && now.Sub(lostAt) > deviceLostTimeout && allDevicesLost(running) {
				clear(running)
			}
		}
	}
	if doneCount == n {
		return doneBy, nil
	}
	return doneBy, stopErr
}

func allDevicesLost(running map[int]*Device) bool {
	for _, d := range running {
		if d.checkAvailable() == nil {
			return false
		}
	}
	return true
}

// startTask runs task on a new goroutine, and sends its result even after a panic or
// runtime.Goexit. It pins the pool, so that an abandoned task keeps its state.
func (p *QueuePool[T]) startTask(ctx context.Context, w *poolWorker[T], i int, task workerTask[T], results chan<- taskResult[T]) {
	p.entry.Pin()
	go func() {
		err := errors.New("task called runtime.Goexit")
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("panic: %v\n\n%s", value, debug.Stack())
			}
			// The results of a lost device are unreliable, even if the task returned nil.
			err = cmp.Or(p.checkDevice(w), err)
			p.entry.Unpin()
			results <- taskResult[T]{i, w, err}
		}()
		err = task(ctx, w, i)
	}()
}
