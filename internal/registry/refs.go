package registry

import "slices"

// RefSite is a call site whose references have no known matching Destroy.
type RefSite struct {
	Stack Stack
	Count int

	id           uint64 // a site that is removed and added again gets a new id
	function     string
	destroyCount int // Destroy calls in that function, counted on one of its sites
}

// refSites are the candidate sources of an entry's references, oldest first.
//
// A Destroy does not identify the reference that it removes, so a site remains until its
// function's Ref and Destroy calls balance.
type refSites []RefSite

func (r *refSites) recordRef(stack Stack) {
	for i := range *r {
		if site := &(*r)[i]; site.Stack == stack {
			site.Count++
			return
		}
	}
	*r = append(*r, RefSite{Stack: stack, Count: 1, id: lastID.Add(1), function: stack.innermostUserFrame().function})
}

func (r *refSites) recordDestroy(pcs []uintptr) {
	if len(*r) == 0 {
		return
	}
	stack := newStack(pcs)
	function := stack.innermostUserFrame().function
	inFunction := func(s RefSite) bool { return s.function == function }
	first := slices.IndexFunc(*r, inFunction)
	if first < 0 {
		return
	}
	(*r)[first].destroyCount++
	balance := 0
	for _, s := range *r {
		if inFunction(s) {
			balance += s.Count - s.destroyCount
		}
	}
	if balance == 0 {
		*r = slices.DeleteFunc(*r, inFunction)
	}
}

// RefSnapshot records an entry's references at one time.
type RefSnapshot struct {
	References int
	sites      refSites
}

// SnapshotReferences returns the current references of e, for SubtractReferences.
func (e *Entry) SnapshotReferences() RefSnapshot {
	o := e.Snapshot()
	return RefSnapshot{o.References, o.RefSites}
}

// SubtractReferences removes from o the references in baseline, and the creation site.
func (o *Object) SubtractReferences(baseline RefSnapshot) {
	o.References -= baseline.References
	for _, old := range baseline.sites {
		if i := slices.IndexFunc(o.RefSites, func(s RefSite) bool { return s.id == old.id }); i >= 0 {
			o.RefSites[i].Count -= old.Count
		}
	}
	o.RefSites = slices.DeleteFunc(o.RefSites, func(s RefSite) bool { return s.Count == 0 || s.Stack == o.Created })
}
