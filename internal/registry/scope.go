package registry

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Scope groups the entries of one context. It is unrelated to ccl.Scope.
type Scope struct {
	// Root is the context's own entry.
	Root *Entry
	// GetPendingWork reports whether destroyed queues still have incomplete commands, and whether any command
	// waits for an incomplete user event, which may never complete.
	GetPendingWork func() (running, isBlocked bool)
	// HasRedZones enables red zones and poison for new buffers.
	HasRedZones atomic.Bool
	// Sanitizer is nil or a launch.Sanitizer. It is set before the scope has a program.
	Sanitizer any
	// DisabledChecks is a set of [Check] flags.
	DisabledChecks atomic.Uint32

	testStage           atomic.Int32
	closeStack          atomic.Pointer[Stack]
	pendingReleaseCount atomic.Int64
	allocationCountdown atomic.Pointer[atomic.Int64]
	faults              faultLog
}

// Check is a set of memcheck's checks that a test can turn off.
type Check uint32

// The checks.
const (
	CheckBounds Check = 1 << iota
	CheckLocalRaces
	CheckHazards
)

// IsEnabled reports whether any check of the set has not been turned off.
func (s *Scope) IsEnabled(checks Check) bool { return checks&^Check(s.DisabledChecks.Load()) != 0 }

// TestStage is the state of the test that owns a scope.
type TestStage int32

// While its test runs, a scope's faults are logged separately from those of the process.
const (
	NoTest TestStage = iota
	TestRunning
	TestEnded
)

// TestStage returns the state of the test that owns s, which may be nil.
func (s *Scope) TestStage() TestStage {
	if s == nil {
		return NoTest
	}
	return TestStage(s.testStage.Load())
}

// SetTestStage marks s as the scope of one test.
func (s *Scope) SetTestStage(stage TestStage) { s.testStage.Store(int32(stage)) }

// scopes has each *Scope as a key, until its root is released.
var scopes sync.Map

func (e *Entry) isRoot() bool { return e.scope != nil && e.scope.Root == e }

// Scopes returns the scopes whose driver context is not yet released.
func Scopes() (list []*Scope) {
	for s := range scopes.Range {
		list = append(list, s.(*Scope))
	}
	return list
}

func (s *Scope) addPendingReleases(n int64) {
	if s != nil {
		s.pendingReleaseCount.Add(n)
	}
}

// PendingReleaseCount returns how many of the scope's entries are freed but not yet released.
func (s *Scope) PendingReleaseCount() int { return int(s.pendingReleaseCount.Load()) }

// IsClosed reports whether Close was called.
func (s *Scope) IsClosed() bool { return s != nil && s.closeStack.Load() != nil }

// Close makes new calls on all entries of s fail with ErrDestroyed.
func (s *Scope) Close() {
	stack := CaptureStack()
	s.closeStack.CompareAndSwap(nil, &stack)
}

// FreeAll frees the entries of a closed scope. ExemptFromFreeAll entries are unchanged, and the
// entries that they hold lose only their user references.
func (s *Scope) FreeAll() {
	entries := Entries(s)
	retained := map[*Entry]bool{}
	for _, e := range entries {
		if e.class.ExemptFromFreeAll {
			e.markHeld(retained)
		}
	}
	// Newest first, so that most entries are freed by their counts alone.
	for _, e := range slices.Backward(entries) {
		if !e.class.ExemptFromFreeAll {
			e.clearCounts(!retained[e] && !e.class.SelfReleasing)
		}
	}
}

func (e *Entry) markHeld(marked map[*Entry]bool) {
	e.mu.Lock()
	held := e.ensureDetails().heldEntries
	e.mu.Unlock()
	for _, h := range held {
		if !marked[h] {
			marked[h] = true
			h.markHeld(marked)
		}
	}
}

// WaitForReleases blocks until every freed entry of scope is released, which requires their calls and
// commands to complete. It returns ctx.Err() if ctx is canceled first.
func WaitForReleases(ctx context.Context, scope *Scope) error {
	for pollInterval := 10 * time.Microsecond; scope.PendingReleaseCount() > 0; pollInterval = min(2*pollInterval, time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return err
		}
		time.Sleep(pollInterval)
	}
	return nil
}
