package prof

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/hrtime"
	"github.com/goccl/goccl/internal/registry"
)

// A Profiler reports on the commands of the queues that were added to it. It keeps those
// queues alive, so the caller may destroy them first. It is safe for concurrent use. Only
// [Profiler.Calc] and [Profiler.Reset] block.
type Profiler struct {
	entry registry.Entry

	mu                  sync.Mutex // guards the fields below
	queues              []namedQueue
	startTime, stopTime time.Time
}

type namedQueue struct {
	*ccl.Queue
	name string
}

var profilerClass = &registry.Class{
	Name:         "profiler",
	Dispose:      func(e *registry.Entry) { e.FinishDisposal(nil) },
	DescribeLeak: func(*registry.Entry) string { return "a profiler holds its queues until it is destroyed" },
}

// New returns a profiler with no queues. The caller must call [Profiler.Destroy].
func New() *Profiler {
	p := new(Profiler)
	_ = p.entry.Register(registry.Spec{Class: profilerClass, Wrapper: p}) // fails only for a Spec with holds or a scope
	return p
}

func (p *Profiler) getEntry() *registry.Entry {
	if p == nil {
		return nil
	}
	return &p.entry
}

// Ref increments the reference count and returns p. Each Ref requires one more Destroy.
func (p *Profiler) Ref() *Profiler { p.getEntry().Ref(); return p }

// Destroy decrements the reference count. At 0 it releases the queues; reports stay valid.
func (p *Profiler) Destroy() { p.getEntry().Destroy() }

// RefCount returns the reference count, which is 0 after the last Destroy.
func (p *Profiler) RefCount() int { return p.getEntry().RefCount() }

// SetName sets name as the profiler's name in errors and leak reports.
func (p *Profiler) SetName(name string) { p.getEntry().SetName(name) }

// String returns the wrapper's kind and name.
func (p *Profiler) String() string { return p.getEntry().String() }

// runLocked calls action with p.mu held, or returns ErrDestroyed.
func (p *Profiler) runLocked(action func() error) error {
	if err := p.getEntry().Use(); err != nil {
		return err
	}
	defer p.entry.Unpin()
	p.mu.Lock()
	defer p.mu.Unlock()
	return action()
}

// Start restarts the host timer for [Report.Elapsed]. It does not select commands: a
// profiling queue records all of its commands until [Profiler.Reset].
func (p *Profiler) Start() {
	_ = p.runLocked(func() error { // Calc reports a destroyed profiler
		p.startTime, p.stopTime = hrtime.Now(), time.Time{}
		return nil
	})
}

// Stop stops the host timer for [Report.Elapsed]. It does not wait for the queues.
func (p *Profiler) Stop() {
	_ = p.runLocked(func() error {
		if p.stopTime.IsZero() {
			p.stopTime = hrtime.Now()
		}
		return nil
	})
}

// AddQueue adds q under name, before or after its commands have executed. An empty name
// defaults to the name of q, or else to "queue N" for the Nth queue added.
//
// The error matches ErrArgument if q was created without [ccl.Profiling], or if q or name
// was added before. It matches ErrDestroyed if p or q is nil or destroyed.
func (p *Profiler) AddQueue(name string, q *ccl.Queue) error {
	err := p.runLocked(func() error {
		entry := registry.EntryOf(q)
		if err := entry.Use(); err != nil {
			return err
		}
		defer entry.Unpin()
		if !q.IsProfiling() {
			return fmt.Errorf("queue has profiling disabled; create it with ccl.NewQueue(ctx, ccl.Profiling()) (%w)", clerr.ErrArgument)
		}
		if name == "" {
			name = entry.Name()
		}
		if name == "" {
			name = "queue " + strconv.Itoa(len(p.queues)+1)
		}
		for _, added := range p.queues {
			if added.Queue == q {
				return fmt.Errorf("queue was added already, as %q (%w)", added.name, clerr.ErrArgument)
			}
			if added.name == name {
				return fmt.Errorf("another queue has the name %q (%w)", name, clerr.ErrArgument)
			}
		}
		if err := p.entry.HoldUntilFreed(entry); err != nil {
			return err
		}
		p.queues = append(p.queues, namedQueue{q, name})
		return nil
	})
	if err != nil {
		return fmt.Errorf("add %s to a profiler: %w", q, err)
	}
	return nil
}

// finishQueues calls Finish on each queue, without holding p.mu, and returns the queues.
func (p *Profiler) finishQueues() (queues []namedQueue, err error) {
	err = p.runLocked(func() error {
		queues = slices.Clone(p.queues)
		return nil
	})
	for _, q := range queues {
		err = errors.Join(err, q.Finish())
	}
	return queues, err
}

func (p *Profiler) getElapsed() (d time.Duration) {
	_ = p.runLocked(func() error {
		if !p.startTime.IsZero() {
			d = cmp.Or(p.stopTime, hrtime.Now()).Sub(p.startTime)
		}
		return nil
	})
	return d
}

// Calc blocks until the queues have finished, and analyses all their recorded commands. It
// may be called repeatedly. Without a [Profiler.Stop], Elapsed ends at this call.
//
// It returns ErrDestroyed if p is destroyed, and the error of a failed command that no Finish
// or Read has returned yet. Later calls count that command in [Report.Failed].
func (p *Profiler) Calc() (*Report, error) {
	var report *Report
	queues, err := p.finishQueues()
	elapsed := p.getElapsed()
	if err == nil {
		report, err = collectReport(queues)
	}
	if err != nil {
		return nil, fmt.Errorf("calculate a profile: %w", err)
	}
	report.Elapsed = elapsed
	return report, nil
}

// Reset blocks until the queues have finished, and clears their histories, also for other
// profilers of those queues. Use it after a warm-up, or between the reports of a long run.
// It returns the same errors as [Profiler.Calc], and then clears nothing.
func (p *Profiler) Reset() error {
	queues, err := p.finishQueues()
	if err != nil {
		return fmt.Errorf("reset a profiler: %w", err)
	}
	for _, q := range queues {
		q.ClearHistory()
	}
	return nil
}
