package registry

import "runtime"

// Ref adds a user reference, and reports whether e was alive.
func (e *Entry) Ref() bool {
	if e == nil || e.class == nil {
		return false
	}
	stack := CaptureStack()
	e.mu.Lock()
	owner := e.owner
	e.mu.Unlock()
	// An event outlives its queue, so the owner may already be freed.
	isOwnerHeld := owner != nil && owner.Hold() == nil

	e.mu.Lock()
	// FreeAll may have visited a self-releasing entry already; a new reference would block its
	// release.
	isAlive := e.references+e.holds > 0 && (!e.class.SelfReleasing || !e.scope.IsClosed())
	if isAlive && !e.isPermanent {
		d := e.ensureDetails()
		if e.references > 0 && len(d.refSites) == 0 {
			d.refSites.recordRef(d.createdStack)
		}
		d.refSites.recordRef(stack)
		e.references++
		if isOwnerHeld && !e.holdsOwner {
			e.holdsOwner, isOwnerHeld = true, false
		}
	} else if !isAlive && !e.class.IgnoreExtraDestroy {
		// Ignore the Destroy that pairs with this Ref, so that only one fault is reported.
		e.ensureDetails().ignoredDestroyCount++
	}
	e.mu.Unlock()
	if isOwnerHeld {
		owner.ReleaseHold()
	}
	if !isAlive && !e.class.IgnoreExtraDestroy && !e.scope.IsClosed() {
		e.Report(RefAfterFree, "")
	}
	return isAlive
}

// Destroy removes a user reference. If there is none, it records a fault and frees nothing.
func (e *Entry) Destroy() {
	if e == nil || e.class == nil || e.isPermanent {
		return
	}
	var stack [destroyedStackDepth]uintptr
	runtime.Callers(2, stack[:])
	e.mu.Lock()
	if e.references > 0 {
		e.details.destroyedStack = stack
		e.details.refSites.recordDestroy(stack[:])
		e.decrementAndUnlock(1, 0)
		return
	}
	isExtra := !e.class.IgnoreExtraDestroy && e.ensureDetails().ignoredDestroyCount == 0
	if !isExtra && !e.class.IgnoreExtraDestroy {
		e.details.ignoredDestroyCount--
	}
	e.mu.Unlock()
	if isExtra {
		e.Report(ExtraDestroy, "")
	}
}

// Hold adds a hold: an internal reference that keeps e alive until ReleaseHold. It returns ErrDestroyed
// if e is freed.
func (e *Entry) Hold() error {
	if e == nil {
		return e.newDestroyedError()
	}
	e.mu.Lock()
	isAlive := e.references+e.holds > 0
	if isAlive && !e.isPermanent {
		e.holds++
	}
	e.mu.Unlock()
	if !isAlive {
		return e.newDestroyedError()
	}
	return nil
}

// ReleaseHold removes one hold. It does nothing if Scope.FreeAll has already freed e.
func (e *Entry) ReleaseHold() {
	e.mu.Lock()
	if e.holds == 0 || e.isPermanent {
		e.mu.Unlock()
		return
	}
	e.decrementAndUnlock(0, 1)
}

// RefCount returns references plus holds.
func (e *Entry) RefCount() int {
	if e == nil {
		return 0
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return int(e.references + e.holds)
}

// References returns the number of user references.
func (e *Entry) References() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return int(e.references)
}

// DiscardReferences removes all user references. The matching Destroy calls are then ignored.
func (e *Entry) DiscardReferences() { e.clearCounts(false) }

// forceFree frees e regardless of its counts.
func (e *Entry) forceFree() { e.clearCounts(true) }

// clearCounts removes all user references and, if includeHolds is set, all holds. The matching
// Destroy calls are then ignored.
func (e *Entry) clearCounts(includeHolds bool) {
	e.mu.Lock()
	references, holds := e.references, int32(0)
	if includeHolds {
		holds = e.holds
	}
	if references+holds == 0 {
		e.mu.Unlock()
		return
	}
	e.ensureDetails().ignoredDestroyCount += references
	e.decrementAndUnlock(references, holds)
}

// decrementAndUnlock reduces the counts, unlocks e.mu, and frees e if both reach zero.
func (e *Entry) decrementAndUnlock(references, holds int32) {
	e.references -= references
	e.holds -= holds
	if e.references == 0 && e.details != nil {
		e.details.refSites = nil
	}
	var owner *Entry
	if e.references == 0 && e.holdsOwner {
		owner, e.holdsOwner = e.owner, false
	}
	isFreed := e.references+e.holds == 0
	var held []*Entry
	var children map[*Entry]struct{}
	if isFreed {
		e.scope.addPendingReleases(1)
		e.state.Add(pinUnit - aliveBit)
		if d := e.details; d != nil {
			held, children = d.heldEntries, d.children
			d.heldEntries, d.children, d.attachments = nil, nil, nil
		}
	}
	e.mu.Unlock()

	if isFreed {
		// Drivers reuse an address immediately, so remove e from the table before the release.
		removeEntry(e)
		e.removeFromProfile()
		e.class.addLiveCounts(-1, -e.bytes)
		for child := range children {
			child.ReleaseHold()
		}
		for _, h := range held {
			h.ReleaseHold()
		}
		e.Unpin()
	}
	if owner != nil {
		owner.ReleaseHold()
	}
}
