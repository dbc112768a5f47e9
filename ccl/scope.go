package ccl

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/registry"
)

// Scope owns wrappers and keeps the first error, so that any number of objects need
// one defer and one error check. Its last Destroy destroys them, newest first.
// Goroutines may share one.
//
// Every constructor rejects a nil wrapper with an error, so the result of a failed
// [Scope.Add] may be passed to later constructors.
//
//ccl:wrapper entry -Handle -Destroy
type Scope struct {
	entry registry.Entry

	mu      sync.Mutex // guards the rest; no member's method is called under it
	members []scopeMember
	err     error
}

type scopeMember struct {
	Destroyer
	entries []*registry.Entry // of the wrapper, or of the wrappers in a user's type
}

var scopeClass = &registry.Class{
	Name: "scope", Dispose: disposeWrapper,
	Members: func(e *registry.Entry) []*registry.Entry { return e.Wrapper().(*Scope).listEntries() },
}

// NewScope returns an empty scope. The caller must Destroy it.
func NewScope() *Scope {
	s := new(Scope)
	_ = s.entry.Register(registry.Spec{Class: scopeClass, Wrapper: s}) // fails only with Holds or a Scope
	return s
}

// Destroy releases one reference, and with the last one destroys the members in reverse order.
// It accepts nil. It blocks only for a member that is a mapping, as [Mapping.Unmap] does.
func (s *Scope) Destroy() { s.tableEntry().Destroy() }

// Handle returns 0, since a scope has no OpenCL object.
func (*Scope) Handle() uintptr { return 0 }

// Add accepts the results of a constructor and returns wrapper. If err is nil, the scope
// takes ownership of the caller's reference; otherwise it only records err.
//
// A scope that is nil or destroyed destroys wrapper immediately, and Err returns ErrDestroyed.
func (s *Scope) Add[W Destroyer](wrapper W, err error) W {
	if s.Check(err); err == nil && !isNil(wrapper) && !s.appendMember(wrapper) {
		s.Check(wrapError("add to", s, useWrapper(s)))
		wrapper.Destroy()
	}
	return wrapper
}

// AddAll is Add for a constructor that returns several wrappers, such as [NewSubDevices].
func (s *Scope) AddAll[W Destroyer](wrappers []W, err error) []W {
	s.Check(err)
	for _, wrapper := range wrappers {
		s.Add(wrapper, err)
	}
	return wrappers
}

// Check records err unless an earlier error is recorded. It is for the calls between
// constructors, as in scope.Check(program.Build()).
func (s *Scope) Check(err error) {
	if s != nil && err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.err = cmp.Or(s.err, err)
	}
}

// Detach returns wrapper, and with it the reference that Add took: the caller must
// destroy it. If wrapper is neither nil nor a member, Err returns ErrArgument. Members
// are compared with ==, so add a type that is not comparable by pointer.
func (s *Scope) Detach[W Destroyer](wrapper W) W {
	if s != nil && !isNil(wrapper) && !s.removeMember(wrapper) {
		s.Check(fmt.Errorf("detach from %s: the %T is not a member (%w)", s, wrapper, clerr.ErrArgument))
	}
	return wrapper
}

// Err returns the first error that was recorded, also after Destroy. It returns
// ErrDestroyed for a scope that does not come from NewScope.
func (s *Scope) Err() error {
	if s == nil || s.entry.Class() == nil {
		return wrapError("check", s, useWrapper(s))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// appendMember reports whether s is alive, and then makes d a member.
func (s *Scope) appendMember(d Destroyer) bool {
	if s == nil {
		return false
	}
	member := scopeMember{d, registry.FindEntries(d)}
	if e, isEvent := d.(*Event); isEvent && e.tableEntry() != nil { // an event allocates its entry separately
		member.entries = []*registry.Entry{e.tableEntry()}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The entry is freed before dispose acquires the lock, so dispose sees every member.
	if !s.entry.IsAlive() {
		return false
	}
	s.members = append(s.members, member)
	return true
}

// removeMember removes the newest member that equals d, and reports whether there was one.
func (s *Scope) removeMember(d Destroyer) bool {
	if !reflect.ValueOf(d).Comparable() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, member := range slices.Backward(s.members) {
		if member.Destroyer == d {
			s.members = slices.Delete(s.members, i, i+1)
			return true
		}
	}
	return false
}

func (s *Scope) listEntries() (entries []*registry.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, member := range s.members {
		entries = append(entries, member.entries...)
	}
	return entries
}

func (s *Scope) dispose() {
	s.mu.Lock()
	members := s.members
	s.members = nil
	s.mu.Unlock()
	defer s.entry.FinishDisposal(nil)
	stack := registry.CaptureStack()
	// Deferred calls run in reverse order, and also after a member's Destroy panics.
	for _, member := range members {
		defer func() {
			member.Destroy()
			for _, e := range member.entries {
				e.RecaptureDestroyStack(&stack)
			}
		}()
	}
}

func isNil(d Destroyer) bool {
	v := reflect.ValueOf(d)
	return !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil()
}
