// Package registry is the global table of wrappers, with their reference counts, owners and
// creation stacks. It makes no OpenCL call.
//
// Each wrapper has an [Entry] with three counts:
//   - References belong to the user. A constructor or Ref adds one; Destroy removes one.
//   - Holds are internal references, such as that of a buffer to its context.
//   - Pins keep only the driver handle valid: for running calls, stored commands, and
//     dependents whose handles are not yet released. They are unrelated to pinned memory.
//
// An entry is alive while it has a reference or a hold. When both counts reach zero it is freed:
// it leaves the table, and new calls on it fail with ErrDestroyed. When it also has no pins, it is
// disposed of, which releases the driver object. Only disposal depends on timing.
package registry

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	clerr "github.com/goccl/goccl/errors"
)

// Entry is the lifetime state in every wrapper. Ref, Destroy, Hold, Use and the other methods
// behind the public API accept a nil or zero Entry.
type Entry struct {
	// state is the number of pins times pinUnit, plus aliveBit. Zero is final.
	state  atomic.Int64
	name   atomic.Pointer[string]
	handle atomic.Uintptr

	// Set by Register.
	class         *Class
	wrapper       fmt.Stringer
	id            uint64
	bytes         int64
	scope         *Scope
	pinnedEntries []*Entry

	isProfiled bool // guarded by profileMu

	mu          sync.Mutex // guards the rest; no other lock is acquired under it
	references  int32
	holds       int32
	owner       *Entry
	holdsOwner  bool
	isPermanent bool
	details     *entryDetails // nil for most events, which must be cheap
}

type entryDetails struct {
	createdStack        Stack
	destroyedStack      [destroyedStackDepth]uintptr
	refSites            refSites // empty while the only reference is the first
	heldEntries         []*Entry
	children            map[*Entry]struct{}
	attachments         []attachment
	ignoredDestroyCount int32 // Destroy calls for references that were discarded or never added
}

const (
	aliveBit = 1
	pinUnit  = 2
)

// Spec describes a new entry.
type Spec struct {
	Class   *Class
	Wrapper fmt.Stringer
	Handle  uintptr // 0 for a wrapper with no driver object of its own
	Bytes   int64
	Scope   *Scope

	// Holds are kept alive until the entry is freed, and are released after it.
	Holds []*Entry
	// Pins may be freed earlier, but are released after it. The slice is not modified.
	Pins []*Entry

	// Owner makes the entry borrowed: it starts with one hold, which the owner removes, instead of a
	// user reference. While it has user references, it holds the owner.
	Owner *Entry
	// Permanent entries are never freed, and ignore Ref and Destroy.
	Permanent bool
}

var lastID atomic.Uint64

// Register adds e to the table. The caller must have a pin on all of s.Holds and s.Pins. If one of
// s.Holds is freed or the scope is closed, Register disposes of e and returns ErrDestroyed.
func (e *Entry) Register(s Spec) error {
	if s.Owner != nil || s.Permanent {
		e.holds = 1
	} else {
		// Unwinding decodes a function's PC table up to the call site, so an early call is cheaper.
		e.references, e.details = 1, e.ensureDetails() // GetAttachment may have allocated them
		depth := createdStackDepth
		if s.Scope.TestStage() == TestRunning {
			depth = maxStackDepth
		}
		runtime.Callers(2, e.details.createdStack[:depth])
	}
	e.class, e.wrapper, e.bytes, e.scope = s.Class, s.Wrapper, s.Bytes, s.Scope
	e.handle.Store(s.Handle)
	e.owner, e.isPermanent, e.id = s.Owner, s.Permanent, lastID.Add(1)
	e.pinnedEntries = s.Pins
	if len(s.Holds) > 0 {
		e.pinnedEntries = append(slices.Clip(s.Holds), s.Pins...)
	}
	for _, p := range e.pinnedEntries {
		p.Pin()
	}
	var err error
	heldCount := 0
	for heldCount < len(s.Holds) && err == nil {
		if err = s.Holds[heldCount].Hold(); err == nil {
			heldCount++
			e.ensureDetails().heldEntries = s.Holds[:heldCount:heldCount]
		}
	}
	e.state.Store(aliveBit)
	e.class.addLiveCounts(1, e.bytes)
	if e.isRoot() {
		scopes.Store(e.scope, nil)
	}
	insertEntry(e)
	if s.Owner == nil {
		e.addToProfile()
	}
	// Checked after the insert: either FreeAll finds e, or e finds the scope closed.
	if err == nil && !e.class.SelfReleasing && e.scope.IsClosed() {
		err = e.newDestroyedError()
	}
	if err != nil {
		e.forceFree()
	}
	return err
}

// RecaptureStack captures the creation stack again at full depth, for a constructor whose call chain
// exceeds createdStackDepth.
func (e *Entry) RecaptureStack() {
	stack := CaptureStack()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ensureDetails().createdStack = stack
}

// RecaptureDestroyStack attributes the latest Destroy of e to the innermost user frame of stack, if the
// truncated stack of that Destroy has no user frame.
func (e *Entry) RecaptureDestroyStack(stack *Stack) {
	if e == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	isUserFrame := func(pc uintptr) bool { return lookupUserFrame(pc) != nil }
	if d := e.details; d != nil && d.destroyedStack[0] != 0 && !slices.ContainsFunc(d.destroyedStack[:], isUserFrame) {
		if i := slices.IndexFunc(stack[:], isUserFrame); i >= 0 {
			d.destroyedStack[destroyedStackDepth-1] = stack[i]
		}
	}
}

func (e *Entry) ensureDetails() *entryDetails {
	if e.details == nil {
		e.details = new(entryDetails)
	}
	return e.details
}

// Use pins e for the duration of a call; the caller must unpin it. It returns ErrDestroyed if e is
// freed or its scope is closed.
func (e *Entry) Use() error {
	if e == nil {
		return e.newDestroyedError()
	}
	for {
		s := e.state.Load()
		if s&aliveBit == 0 || e.scope.IsClosed() {
			return e.newDestroyedError()
		}
		if e.state.CompareAndSwap(s, s+pinUnit) {
			return nil
		}
	}
}

// Pin adds a pin, which keeps the handle valid even if e is freed. It reports false if disposal
// has begun.
func (e *Entry) Pin() bool {
	for {
		s := e.state.Load()
		if s == 0 {
			return false
		}
		if e.state.CompareAndSwap(s, s+pinUnit) {
			return true
		}
	}
}

// Unpin removes a pin that Use or Pin added. It may dispose of e.
func (e *Entry) Unpin() {
	if e.state.Add(-pinUnit) == 0 {
		e.class.Dispose(e)
	}
}

// FinishDisposal completes the disposal of e. A non-nil err is the driver's error from the release, and
// is recorded as a fault.
func (e *Entry) FinishDisposal(err error) {
	if err != nil {
		e.Report(ReleaseFailed, err.Error())
	}
	for _, p := range e.pinnedEntries {
		p.Unpin()
	}
	if e.isRoot() {
		scopes.Delete(e.scope)
	}
	e.scope.addPendingReleases(-1)
}

func (e *Entry) newDestroyedError() error {
	if e == nil {
		return fmt.Errorf("wrapper is nil (%w)", clerr.ErrDestroyed)
	}
	if e.class == nil {
		return fmt.Errorf("wrapper is a zero value; create it with a New function (%w)", clerr.ErrDestroyed)
	}
	if e.scope.TestStage() == TestEnded {
		return fmt.Errorf("%s was freed when its test ended (%w)", e, clerr.ErrDestroyed)
	}
	if e.scope.IsClosed() {
		return fmt.Errorf("%s was destroyed by DestroyAll %s (%w)", e, e.scope.closeStack.Load().FormatLocation(), clerr.ErrDestroyed)
	}
	if stack := e.findDestroyStack(); !stack.IsEmpty() {
		return fmt.Errorf("%s was destroyed %s (%w)", e, stack.FormatLocation(), clerr.ErrDestroyed)
	}
	return fmt.Errorf("%s was freed with its owner (%w)", e, clerr.ErrDestroyed)
}

// NewContextMismatchError returns the error for a use of e outside its own context.
func (e *Entry) NewContextMismatchError() error {
	return fmt.Errorf("%s belongs to another context (%w)", e, clerr.InvalidContext)
}

// UseIn is Use that also returns InvalidContext unless e belongs to scope.
func (e *Entry) UseIn(scope *Scope) error {
	err := e.Use()
	if err == nil && e.scope != scope {
		e.Unpin()
		return e.NewContextMismatchError()
	}
	return err
}

// findDestroyStack returns the stack of the latest Destroy of e or, for a borrowed entry, of its owner.
func (e *Entry) findDestroyStack() Stack {
	e.mu.Lock()
	stack, owner := newStack(e.ensureDetails().destroyedStack[:]), e.owner
	e.mu.Unlock()
	if stack.IsEmpty() && owner != nil {
		return owner.findDestroyStack()
	}
	return stack
}

// IsAlive reports whether e has references or holds.
func (e *Entry) IsAlive() bool { return e != nil && e.state.Load()&aliveBit != 0 }

// Handle returns the driver's handle while e is alive, and 0 afterwards.
func (e *Entry) Handle() uintptr {
	if !e.IsAlive() {
		return 0
	}
	return e.handle.Load()
}

// RawHandle returns the driver's handle without a liveness check. The caller must have a pin on e or be
// disposing of it.
func (e *Entry) RawHandle() uintptr { return e.handle.Load() }

// ID returns a process-wide unique identifier that increases in order of registration.
func (e *Entry) ID() uint64 { return e.id }

// Class returns the class of e.
func (e *Entry) Class() *Class { return e.class }

// Wrapper returns the wrapper that e is part of.
func (e *Entry) Wrapper() fmt.Stringer { return e.wrapper }

// Scope returns the scope that e belongs to, or nil.
func (e *Entry) Scope() *Scope { return e.scope }

// SetName sets the name in errors and reports.
func (e *Entry) SetName(name string) {
	if e != nil {
		e.name.Store(&name)
	}
}

// Name returns the name from SetName, or "".
func (e *Entry) Name() string {
	if name := e.name.Load(); name != nil {
		return *name
	}
	return ""
}

// NamePointer returns the address of the current name, or nil. The string there is immutable.
func (e *Entry) NamePointer() *string { return e.name.Load() }

// String returns the class name and, if there is one, the quoted name.
func (e *Entry) String() string {
	if e == nil || e.class == nil {
		return "<nil>"
	}
	if name := e.Name(); name != "" {
		return e.class.Name + " " + strconv.Quote(name)
	}
	return e.class.Name
}
