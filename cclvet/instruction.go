package cclvet

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// executeInstruction returns the states that follow s. It may modify and return s.
func (t *tracker) executeInstruction(s *state, instruction ssa.Instruction) []*state {
	switch i := instruction.(type) {
	case *ssa.Phi: // executed by enterBlock
	case *ssa.Call:
		return t.executeCall(s, i)
	case *ssa.Go:
		t.executeLater(s, newInvocation(i))
	case *ssa.Defer:
		t.saveDeferredCall(s, i)
	case *ssa.RunDefers:
		return t.executeDeferredCalls(s, i.Parent())
	case *ssa.Store:
		t.executeStore(s, i)
	case *ssa.Alloc:
		t.resetMemory(s, i)
		if t.isTrackedVariable(i.Type().Underlying().(*types.Pointer).Elem()) {
			s.storeAtPath(i, pointee, value{kind: zero})
		}
	case ssa.Value:
		s.write(getRegister(i), t.evaluateValue(s, i))
	default:
		t.escapeOperands(s, instruction)
	}
	return []*state{s}
}

// evaluateValue returns the components of the value that an instruction computes.
func (t *tracker) evaluateValue(s *state, v ssa.Value) []component {
	switch v := v.(type) {
	case *ssa.ChangeType:
		return s.read(getRegister(v.X))
	case *ssa.ChangeInterface:
		return s.read(getRegister(v.X))
	case *ssa.Slice:
		return s.read(getRegister(v.X))
	case *ssa.MakeInterface:
		if isError(v.Type()) && !s.reachesWrapper(getRegister(v.X)) {
			return []component{{"", value{kind: nonZero}}}
		}
		return slices.DeleteFunc(s.read(getRegister(v.X)), func(c component) bool { return c.kind == zero })
	case *ssa.TypeAssert:
		return t.evaluateAssertion(s, v)
	case *ssa.Extract:
		return s.read(slot{v.Tuple, formatField(v.Index)})
	case *ssa.Field:
		return s.read(slot{v.X, formatField(v.Field)})
	case *ssa.Index:
		return t.loadSlot(s, slot{v.X, element})
	case *ssa.FieldAddr:
		return t.offsetAddress(s, v.X, formatField(v.Field))
	case *ssa.IndexAddr:
		return t.offsetAddress(s, v.X, element)
	case *ssa.MakeClosure:
		var components []component
		for i, captured := range v.Bindings {
			components = append(components, prefixPaths(binding+formatField(i), s.read(getRegister(captured)))...)
		}
		if slices.ContainsFunc(components, component.separatesStates) {
			return append(components, component{"", value{kind: closure, site: v}})
		}
	case *ssa.BinOp:
		return []component{{"", value{kind: compareValues(v.Op, s.get(getRegister(v.X)), s.get(getRegister(v.Y)))}}}
	case *ssa.UnOp:
		operand := s.get(getRegister(v.X))
		_, isGlobal := v.X.(*ssa.Global)
		switch {
		case v.Op == token.NOT:
			return []component{{"", value{kind: compareValues(token.EQL, operand, value{kind: zero})}}}
		case v.Op == token.MUL && operand.kind == address:
			return t.loadSlot(s, operand.getTarget())
		case isGlobal && isError(v.Type()): // a sentinel error
			return []component{{"", value{kind: nonZero}}}
		}
	case *ssa.Lookup: // A map lookup does not keep its key.
	default:
		t.escapeOperands(s, v.(ssa.Instruction))
	}
	return nil
}

func prefixPaths(prefix string, components []component) []component {
	for i := range components {
		components[i].path = prefix + components[i].path
	}
	return components
}

func (t *tracker) evaluateAssertion(s *state, assertion *ssa.TypeAssert) []component {
	operand := slices.DeleteFunc(s.read(getRegister(assertion.X)), func(c component) bool { return !c.separatesStates() })
	if len(operand) == 0 {
		return nil
	}
	if !t.isTrackedVariable(assertion.AssertedType) {
		operand = nil
	}
	if !assertion.CommaOk {
		return operand
	}
	return append(prefixPaths(formatField(0), operand), component{formatField(1), value{kind: undecidable}})
}

func (t *tracker) offsetAddress(s *state, base ssa.Value, step string) []component {
	pointer := s.get(getRegister(base))
	if pointer.kind != address {
		t.escapeSlots(s, getRegister(base))
		return nil
	}
	pointer.path += step
	return []component{{"", pointer}}
}

// loadSlot reads a slot. One element represents a whole array, so it is only
// possibly the wrapper, unless all elements are borrowed.
func (t *tracker) loadSlot(s *state, at slot) []component {
	components := s.read(at)
	if !strings.Contains(at.path, element) || t.isBorrowedSlice() {
		return components
	}
	for i, c := range components {
		if c.kind == wrapper {
			components[i].kind = possibleWrapper
		}
	}
	return components
}

func (t *tracker) isBorrowedSlice() bool {
	return !t.isParameter() && !t.Owned && strings.Contains(t.Path, element)
}

func (t *tracker) executeStore(s *state, store *ssa.Store) {
	s.invalidateConditions(store.Addr)
	pointer, source := s.get(getRegister(store.Addr)), getRegister(store.Val)
	target := pointer.getTarget()
	isElement := strings.Contains(target.path, element)
	if pointer.kind != address || isElement && !s.reachesWrapper(source) {
		if k := s.get(source).kind; k == successError || k == undecidable {
			s.isUncertain = true
		}
		t.escapeSlots(s, source)
		return
	}
	if s.get(target.getSharedMarker()).kind == sharedMarker {
		t.escapeSlots(s, source)
	}
	if isElement {
		if !s.get(target).mayBeWrapper() || !s.get(source).mayBeWrapper() {
			t.escapeSlots(s, target) // The earlier element remains in the array.
		}
		// The path that skips a loop over the array is infeasible.
		if array, ok := pointer.site.(*ssa.Alloc); !ok || array.Comment != "varargs" {
			s.isUncertain = true
		}
	}
	s.write(target, s.read(source))
}

// resetMemory prepares for executing root again in a loop. Its slots can describe
// only one iteration's memory, so what they still hold escapes.
func (t *tracker) resetMemory(s *state, root ssa.Value) {
	var remaining []slot
	for at, v := range s.slots {
		if at.root == root && at.isMemory() && v.separatesStates() {
			remaining = append(remaining, at)
		}
	}
	t.escapeSlots(s, remaining...)
	maps.DeleteFunc(s.slots, func(at slot, v value) bool { return at.root == root || v.kind == address && v.site == root })
}
