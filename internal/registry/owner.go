package registry

import (
	"reflect"
	"slices"
)

// ConvertToBorrowed converts the initial reference of e into a hold, which the caller must remove. To the user,
// e is then borrowed.
func (e *Entry) ConvertToBorrowed() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.references > 0 {
		e.references--
		e.holds++
	}
}

// AddChild transfers child to e, which then holds it until e is freed. child must be new: registered
// with e as its owner, or still having its initial reference. Its holds on e and on the entries
// that e holds are removed, to prevent a cycle. If e is already freed, AddChild frees child and returns
// ErrDestroyed.
func (e *Entry) AddChild(child *Entry) error {
	if child == nil {
		return child.newDestroyedError()
	}
	child.ConvertToBorrowed()
	if err := e.Hold(); err != nil {
		child.ReleaseHold()
		return err
	}
	defer e.ReleaseHold()

	e.mu.Lock()
	d := e.ensureDetails()
	ancestors := append([]*Entry{e}, d.heldEntries...)
	if d.children == nil {
		d.children = map[*Entry]struct{}{}
	}
	d.children[child] = struct{}{}
	e.mu.Unlock()

	var keptHolds, cyclicHolds []*Entry
	child.mu.Lock()
	child.owner = e
	for _, h := range child.ensureDetails().heldEntries {
		if slices.Contains(ancestors, h) {
			cyclicHolds = append(cyclicHolds, h)
		} else {
			keptHolds = append(keptHolds, h)
		}
	}
	child.details.heldEntries = keptHolds
	child.mu.Unlock()
	for _, h := range cyclicHolds {
		h.ReleaseHold()
	}
	return nil
}

// RemoveChild removes the hold of e on child before e is freed.
func (e *Entry) RemoveChild(child *Entry) {
	if e == nil {
		return
	}
	e.mu.Lock()
	_, isOwned := e.ensureDetails().children[child]
	delete(e.details.children, child)
	e.mu.Unlock()
	if isOwned {
		child.ReleaseHold()
	}
}

// HoldUntilFreed makes e hold other until e is freed.
func (e *Entry) HoldUntilFreed(other *Entry) error {
	if err := e.Hold(); err != nil {
		return err
	}
	defer e.ReleaseHold()
	if err := other.Hold(); err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ensureDetails().heldEntries = append(e.ensureDetails().heldEntries, other)
	return nil
}

// HoldsEntryIn reports whether e holds an entry of the scope.
func (e *Entry) HoldsEntryIn(scope *Scope) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.details != nil && slices.ContainsFunc(e.details.heldEntries, func(h *Entry) bool { return h.scope == scope })
}

// An attachment is a pointer to another package's state for an entry.
type attachment = reflect.Value

// GetAttachment returns e's one value of type T, which starts as the zero value and
// is discarded when e is freed. It lets other packages keep state for a wrapper.
func GetAttachment[T any](e *Entry) *T {
	e.mu.Lock()
	defer e.mu.Unlock()
	d := e.ensureDetails()
	for _, a := range d.attachments {
		if value, ok := reflect.TypeAssert[*T](a); ok {
			return value
		}
	}
	value := new(T)
	d.attachments = append(d.attachments, reflect.ValueOf(value))
	return value
}
