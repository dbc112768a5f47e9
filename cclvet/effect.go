package cclvet

import (
	"go/token"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// An operand locates a wrapper in a function's parameters or results.
type operand struct {
	Index int
	Path  string
}

// An effect describes how a call changes the ownership of a wrapper that it receives.
type effect struct {
	References      int       // the change in the caller's references
	OtherOwners     int       // the change in other owners
	Uses            bool      // the wrapper must be alive
	MayHold         bool      // another wrapper may keep it alive from now on
	Escapes         bool      // what happens to it later is unknown
	DestroysAll     bool      // it is a context, and DestroyAll is called on it
	Aliases         []operand // the results that are the wrapper
	PossibleAliases []operand // the results that may be
}

var escapeEffect = effect{References: -1, Escapes: true}

func (e effect) equals(other effect) bool { return reflect.DeepEqual(e, other) }

// join returns an effect that covers both e and other.
func (e effect) join(other effect) effect {
	joined := e
	if e.References != other.References || e.OtherOwners != other.OtherOwners || e.DestroysAll != other.DestroysAll {
		joined = escapeEffect
	}
	joined.Escapes = joined.Escapes || other.Escapes
	joined.Aliases, joined.PossibleAliases = nil, nil
	for _, a := range slices.Concat(e.Aliases, e.PossibleAliases, other.Aliases, other.PossibleAliases) {
		list := &joined.PossibleAliases
		if slices.Contains(e.Aliases, a) && slices.Contains(other.Aliases, a) {
			list = &joined.Aliases
		}
		if !slices.Contains(*list, a) {
			*list = append(*list, a)
		}
	}
	return joined
}

// applyToContainer turns an effect on a value of generic or interface type into the
// effect on a wrapper at path inside that value, whose methods are unknown. If the
// value owns that wrapper, a transfer to or from a scope or a cleanup includes it.
func (e effect) applyToContainer(path string, isOwner bool) effect {
	if path == "" {
		return e
	}
	var inner effect
	switch {
	case isOwner && e.OtherOwners != 0 && !e.Uses && !e.Escapes:
		inner = effect{References: e.References, OtherOwners: e.OtherOwners}
	case e.References != 0 || e.Uses || e.Escapes || e.DestroysAll:
		inner = escapeEffect
	}
	for _, a := range e.Aliases {
		inner.Aliases = append(inner.Aliases, operand{a.Index, a.Path + path})
	}
	for _, a := range e.PossibleAliases {
		inner.PossibleAliases = append(inner.PossibleAliases, operand{a.Index, a.Path + path})
	}
	return inner
}

// applyEffect updates s for a call that has effect e on v, which is or may be the tracked wrapper.
func (t *tracker) applyEffect(s *state, call invocation, v value, e effect) {
	var position token.Pos
	if call.instruction != nil {
		position = call.instruction.Pos()
	}
	if v.kind == possibleWrapper && (e.References != 0 || e.DestroysAll) {
		e.References, e.OtherOwners, e.Escapes, e.DestroysAll = min(e.References, 0), 0, true, false
	}
	if e.Uses {
		t.isUsed = true
		if s.isDestroyed() {
			if v.kind == wrapper {
				t.recordMisuse(s, useAfterRelease, call.instruction, position)
			}
			e.MayHold, e.References = false, min(e.References, 0)
		}
	}
	t.mayBeHeld = t.mayBeHeld || e.MayHold

	result := call.getResult()
	switch {
	case e.DestroysAll:
		s.destroyedAll, s.releasedAt, s.hasBranched = true, position, false
		t.isTransferred = true
	case e.Escapes && e.References < 0:
		t.escapeWrapper(s, v.site)
	case e.References < 0:
		t.releaseReference(s, call, v, e)
	case e.References > 0 && !s.hasEscaped && v.kind == wrapper:
		// Without a result there is no call to name in a finding, and one element cannot count for a slice.
		t.isAborted = t.isAborted || len(s.references) >= maxReferenceCount || t.isBorrowedSlice()
		if result == nil {
			s.hasEscaped = true
			break
		}
		v.site = result
		s.references = append(s.references, slices.Repeat([]ssa.Value{result}, e.References)...)
		t.acquired = append(t.acquired, result)
	}
	s.otherOwnerCount = min(s.otherOwnerCount+e.OtherOwners, maxReferenceCount)
	s.otherOwnerCount = max(s.otherOwnerCount, -maxReferenceCount)
	s.hasEscaped = s.hasEscaped || e.Escapes

	if result == nil || t.isSpeculative && result.Parent() != t.stack[len(t.stack)-1] {
		return
	}
	for i, a := range slices.Concat(e.Aliases, e.PossibleAliases) {
		if i >= len(e.Aliases) {
			v.kind = possibleWrapper
		}
		if signature := result.Call.Signature(); a.Index < signature.Results().Len() {
			s.storeAtPath(result, formatResult(signature, a.Index)+a.Path, v)
		}
	}
}

func (t *tracker) releaseReference(s *state, call invocation, v value, e effect) {
	if call.instruction == nil {
		s.hasEscaped = true
		return
	}
	position := call.instruction.Pos()
	if len(s.references) < -e.References && !s.hasEscaped && !s.destroyedAll {
		t.recordMisuse(s, extraRelease, call.instruction, position)
		if !s.releasedAt.IsValid() {
			return // A borrowed wrapper stays borrowed.
		}
		s.hasEscaped = true // Report each bug once.
	}
	for range -e.References {
		s.dropReference(v.site)
	}
	s.releasedAt, s.hasBranched = position, false
	if !t.isSpeculative {
		t.releases, t.releaseBlocks[t.block] = append(t.releases, position), true
		t.isTransferred = t.isTransferred || e.OtherOwners > 0
	}
}
