package cclvet

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

func (t *tracker) escapeOperands(s *state, instruction ssa.Instruction) {
	var slots []slot
	for _, operand := range instruction.Operands(nil) {
		if *operand != nil {
			slots = append(slots, getRegister(*operand))
		}
	}
	t.escapeSlots(s, slots...)
}

// escapeSlots passes values to code outside the analysis. If the tracked wrapper
// is reachable from them, one reference counts as transferred.
func (t *tracker) escapeSlots(s *state, slots ...slot) {
	var escaped *value
	visited := map[slot]bool{}
	var visit func(at slot)
	visit = func(at slot) {
		if visited[at] {
			return
		}
		visited[at] = true
		var skipped []string // closures that only use the wrapper
		for _, c := range s.read(at) {
			switch {
			case slices.ContainsFunc(skipped, func(prefix string) bool { return strings.HasPrefix(c.path, prefix) }):
			case c.mayBeWrapper():
				escaped = &c.value
			case c.kind == closure && t.speculateOnClosure(s, at.extend(c.path)):
				skipped = append(skipped, c.path+binding)
			case c.kind == address:
				s.set(c.getTarget().getSharedMarker(), value{kind: sharedMarker})
				visit(c.getTarget())
			case at.isMemory() && !c.separatesStates():
				s.set(at.extend(c.path), value{})
			}
		}
	}
	for _, at := range slots {
		visit(at)
	}
	if escaped != nil {
		t.escapeWrapper(s, escaped.site)
	}
}

func (t *tracker) escapeWrapper(s *state, site ssa.Value) {
	s.dropReference(site)
	s.hasEscaped = true
	if !t.isSpeculative {
		t.isTransferred, t.releaseBlocks[t.block] = true, true
	}
}

// speculateOnClosure reports whether the closure in a slot captures the tracked wrapper
// and only uses it, so that it does not matter when or how often the closure runs.
func (t *tracker) speculateOnClosure(s *state, at slot) bool {
	if !s.reachesWrapper(at) {
		return false
	}
	literal := s.get(at).site.(*ssa.MakeClosure)
	for i := range literal.Bindings {
		if captured := at.extend(binding + formatField(i)); !s.reachesWrapper(captured) {
			t.escapeSlots(s, captured)
		}
	}
	parameterCount := literal.Fn.(*ssa.Function).Signature.Params().Len()
	outcomes := t.simulateCall(s, invocation{function: at, arguments: make([]slot, parameterCount)})
	return len(outcomes) > 0 && !slices.ContainsFunc(outcomes, func(after *state) bool {
		return after.hasEscaped || after.destroyedAll || after.otherOwnerCount != s.otherOwnerCount ||
			len(after.references) != len(s.references) || !slices.Equal(after.findWrapper(at), s.findWrapper(at))
	})
}

// simulateCall returns the states that would follow a call, and leaves s unchanged.
func (t *tracker) simulateCall(s *state, call invocation) []*state {
	defer func(isSpeculative bool) { t.isSpeculative = isSpeculative }(t.isSpeculative)
	t.isSpeculative = true
	s = s.clone()
	s.hasEscaped = false
	return t.invokeFunction(s, call)
}

// executeLater handles a call that runs at an unknown time: a goroutine or a
// test's cleanup. If the call always releases one of its arguments, it becomes a
// further owner of the wrapper.
func (t *tracker) executeLater(s *state, call invocation) {
	operands := append([]slot{call.function}, call.arguments...)
	var found []component
	for _, at := range operands {
		found = append(found, s.findWrapper(at)...)
	}
	// Only a wrapper that is passed by value is certain to be there when the call runs.
	if len(found) == 1 && found[0].kind == wrapper && !strings.Contains(found[0].path, pointee) {
		before := s.clone()
		before.references = append(before.references, nil)
		outcomes := t.simulateCall(before, call)
		alwaysLeaves := func(count int) bool {
			return len(outcomes) > 0 && !slices.ContainsFunc(outcomes, func(after *state) bool {
				return after.hasEscaped || after.destroyedAll || after.otherOwnerCount != s.otherOwnerCount || len(after.references) != count
			})
		}
		if alwaysLeaves(len(s.references)) {
			t.applyEffect(s, call, found[0].value, effect{References: -1, OtherOwners: 1})
			return
		}
		if alwaysLeaves(len(before.references)) {
			return
		}
	}
	t.escapeSlots(s, operands...)
}
