package registry

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	clerr "github.com/goccl/goccl/errors"
)

// fixture is a scope that records the order in which its entries are released.
type fixture struct {
	t        *testing.T
	scope    Scope
	class    Class
	root     *Entry
	released []string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, root: new(Entry)}
	f.class.Name, f.class.Dispose = "object", f.dispose
	f.scope.Root = f.root
	f.scope.SetTestStage(TestRunning)
	f.root.SetName("root")
	require.NoError(t, f.root.Register(Spec{Class: &f.class, Scope: &f.scope}))
	t.Cleanup(func() {
		assert.Empty(t, Entries(&f.scope))
		assert.NotContains(t, Scopes(), &f.scope)
	})
	return f
}

func (f *fixture) dispose(e *Entry) {
	assert.Nil(f.t, Lookup(e.RawHandle()), "the driver may reuse the handle immediately")
	f.released = append(f.released, e.Name())
	e.FinishDisposal(nil)
}

func (f *fixture) addEntry(name string, s Spec, holds ...*Entry) *Entry {
	e := new(Entry)
	e.SetName(name)
	if s.Class == nil {
		s.Class = &f.class
	}
	s.Scope, s.Holds = &f.scope, holds
	require.NoError(f.t, e.Register(s))
	return e
}

func (f *fixture) listFaultKinds() (kinds []FaultKind) {
	faults, _ := Faults(&f.scope)
	for _, f := range faults {
		kinds = append(kinds, f.Kind)
	}
	return kinds
}

func TestDependentIsReleasedFirstInAnyDestroyOrder(t *testing.T) {
	for _, order := range [][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		f := newFixture(t)
		middle := f.addEntry("middle", Spec{}, f.root)
		entries := []*Entry{f.root, middle, f.addEntry("leaf", Spec{}, middle)}
		for _, i := range order {
			entries[i].Destroy()
		}
		assert.Equal(t, []string{"leaf", "middle", "root"}, f.released)
		assert.Empty(t, f.listFaultKinds())
	}
}

func TestExtraDestroyDoesNotFreeHeldEntry(t *testing.T) {
	f := newFixture(t)
	leaf := f.addEntry("leaf", Spec{}, f.root)
	f.root.Destroy()
	f.root.Destroy()
	assert.Equal(t, 1, f.root.RefCount())
	assert.Equal(t, []FaultKind{ExtraDestroy}, f.listFaultKinds())
	leaf.Destroy()
}

func TestRunningCallDelaysOnlyTheRelease(t *testing.T) {
	f := newFixture(t)
	leaf := f.addEntry("leaf", Spec{Handle: 0x1000}, f.root)
	require.Same(t, leaf, Lookup(0x1000))
	require.NoError(t, leaf.Use())
	leaf.Destroy()
	f.root.Destroy()
	assert.ErrorIs(t, leaf.Use(), clerr.ErrDestroyed)
	assert.Zero(t, leaf.Handle())
	assert.Zero(t, f.root.RefCount())
	assert.Empty(t, f.released)
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, WaitForReleases(canceled, &f.scope), context.Canceled)

	leaf.Unpin()
	assert.Equal(t, []string{"leaf", "root"}, f.released)
	assert.NoError(t, WaitForReleases(canceled, &f.scope))
	assert.False(t, leaf.Pin())
}

func TestChildIsFreedWithItsOwnerUnlessReferenced(t *testing.T) {
	f := newFixture(t)
	child := f.addEntry("child", Spec{}, f.root)
	require.NoError(t, f.root.AddChild(child))
	assert.Equal(t, 1, f.root.RefCount())
	child.Ref()
	f.root.Destroy()
	assert.True(t, f.root.IsAlive())
	child.Destroy()
	assert.Equal(t, []string{"child", "root"}, f.released)
}

func TestFreeAllKeepsExemptEntriesAndIgnoresOutstandingDestroyCalls(t *testing.T) {
	f := newFixture(t)
	held, other := f.addEntry("held", Spec{}, f.root), f.addEntry("other", Spec{}, f.root)
	exempt := f.addEntry("exempt", Spec{Class: &Class{Name: "exempt", Dispose: f.dispose, ExemptFromFreeAll: true}}, held)
	f.scope.Close()
	f.scope.FreeAll()
	assert.Equal(t, []string{"other"}, f.released)
	assert.ErrorContains(t, held.Use(), "DestroyAll at ")
	for _, e := range []*Entry{f.root, held, other, exempt} {
		e.Destroy()
	}
	assert.Equal(t, []string{"other", "exempt", "held", "root"}, f.released)
	assert.Empty(t, f.listFaultKinds())
	other.Destroy()
	assert.Equal(t, []FaultKind{ExtraDestroy}, f.listFaultKinds())
}

func TestRegisterDisposesOfEntryWhoseParentIsFreed(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.root.Use())
	f.root.Destroy()
	late := new(Entry)
	late.SetName("late")
	assert.ErrorIs(t, late.Register(Spec{Class: &f.class, Scope: &f.scope, Holds: []*Entry{f.root}}), clerr.ErrDestroyed)
	f.root.Unpin()
	assert.Equal(t, []string{"late", "root"}, f.released)
}

func TestNilAndZeroEntriesRejectAllCalls(t *testing.T) {
	for _, e := range []*Entry{nil, {}} {
		e.Destroy()
		assert.False(t, e.Ref())
		assert.ErrorIs(t, e.Use(), clerr.ErrDestroyed)
		assert.ErrorIs(t, e.Hold(), clerr.ErrDestroyed)
		assert.Zero(t, e.RefCount())
	}
}

func refAndDestroyInGoroutine(e *Entry) {
	done := make(chan struct{})
	e.Ref()
	go func() {
		defer close(done)
		e.Destroy()
	}()
	<-done
}

func leakRef(e *Entry) { e.Ref() }

func TestFunctionsWithBalancedRefAndDestroyAreOmitted(t *testing.T) {
	f := newFixture(t)
	for range 1000 {
		refAndDestroyInGoroutine(f.root)
		leakRef(f.root)
	}
	sites := f.root.Snapshot().RefSites
	require.Len(t, sites, 2, "the creation site and leakRef")
	assert.Equal(t, Module+"internal/registry.leakRef", sites[1].function)
	assert.Equal(t, 1000, sites[1].Count)
	f.root.DiscardReferences()
}

func TestRepeatedFaultDoesNotEvictOthers(t *testing.T) {
	f := newFixture(t)
	f.root.Report(ReleaseFailed, "first")
	f.root.Destroy()
	for range 3 * MaxFaults {
		f.root.Destroy()
	}
	faults, total := Faults(&f.scope)
	require.Len(t, faults, 2)
	assert.Equal(t, "first", faults[0].Detail)
	assert.Equal(t, 3*MaxFaults, faults[1].Count)
	assert.Equal(t, 3*MaxFaults+1, total)
}
