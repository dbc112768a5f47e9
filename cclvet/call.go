package cclvet

import (
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// An invocation is a call with its operands in slots.
type invocation struct {
	instruction ssa.CallInstruction // nil for a closure that escapes
	function    slot                // the function value; unset for an interface's method
	arguments   []slot              // a receiver comes first
	method      *types.Func         // the callee's declaration, if known
	body        *ssa.Function       // the callee, if known
}

func newInvocation(instruction ssa.CallInstruction) invocation {
	common := instruction.Common()
	call := invocation{instruction: instruction}
	call.method, call.body = resolveCallee(common)
	if common.IsInvoke() {
		call.arguments = []slot{getRegister(common.Value)}
	} else {
		call.function = getRegister(common.Value)
	}
	for _, argument := range common.Args {
		call.arguments = append(call.arguments, getRegister(argument))
	}
	return call
}

// getResult returns the register of the call's results, or nil if they are discarded.
func (call invocation) getResult() *ssa.Call {
	result, _ := call.instruction.(*ssa.Call)
	return result
}

// resolveCallee returns the declaration and the generic body of a call's target.
func resolveCallee(call *ssa.CallCommon) (*types.Func, *ssa.Function) {
	if call.IsInvoke() {
		return call.Method, nil
	}
	return resolveFunction(call.Value)
}

func resolveFunction(v ssa.Value) (*types.Func, *ssa.Function) {
	switch v := v.(type) {
	case *ssa.MakeClosure:
		return resolveFunction(v.Fn)
	case *ssa.UnOp:
		if assigned := findOnlyAssignment(v.X); assigned != nil {
			if _, isLoad := assigned.(*ssa.UnOp); !isLoad {
				return resolveFunction(assigned)
			}
		}
	case *ssa.Function:
		if object, ok := v.Object().(*types.Func); ok {
			return object.Origin(), v.Prog.FuncValue(object.Origin())
		}
		return nil, v
	}
	return nil, nil
}

func isBoundMethod(v ssa.Value) bool {
	literal, ok := v.(*ssa.MakeClosure)
	return ok && literal.Fn.(*ssa.Function).Object() != nil
}

func (t *tracker) executeCall(s *state, instruction *ssa.Call) []*state {
	isOrigin := instruction == t.site
	if isOrigin && s.isCreated && !s.isReachable() {
		t.checkBalance(s, instruction, instruction.Pos())
		return nil
	}
	call := newInvocation(instruction)
	if call.isBuiltin("append") {
		t.executeAppend(s, call)
		return []*state{s}
	}
	t.resetMemory(s, instruction)
	if endsTest(call.method) || t.getSummary(call.method, call.body).NeverReturns || contradictsAssertion(s, call) {
		return nil
	}
	for _, r := range t.getSummary(call.method, call.body).Results {
		if r.Owned {
			s.set(slot{instruction, formatResult(instruction.Call.Signature(), r.Index)}, value{kind: otherOwned})
		}
	}
	if call.body == t.site.Parent() { // By induction, recursion returns what the other exits do.
		s.set(slot{instruction, formatResult(call.body.Signature, 0)}, value{kind: otherOwned})
	}
	states := t.invokeFunction(s, call)
	for _, next := range states {
		if isOrigin && !next.isCreated {
			t.createWrapper(next, instruction)
		} else {
			evaluateKnownFunction(next, call)
		}
	}
	return states
}

// executeAppend keeps tracking a wrapper that is an element of either slice.
func (t *tracker) executeAppend(s *state, call invocation) {
	result := call.getResult()
	var found []component
	for _, argument := range call.arguments {
		found = append(found, s.findWrapper(argument)...)
	}
	if len(found) > 0 && !slices.ContainsFunc(found, func(c component) bool { return c.path != pointee+element }) {
		s.storeAtPath(result, pointee+element, found[0].value)
		s.isUncertain = true // as for a store to an element
		return
	}
	t.escapeSlots(s, call.arguments...)
	t.resetMemory(s, result)
}

// contradictsAssertion reports whether a test asserts that the origin's call failed.
func contradictsAssertion(s *state, call invocation) bool {
	return slices.ContainsFunc(call.arguments, func(at slot) bool {
		return s.get(at).kind == successError && assertsFailure(call.method) || s.get(at).kind == wrapper && assertsNil(call.method)
	})
}

// evaluateKnownFunction sets the results that decide later branches, and creates the memory of a new scope.
func evaluateKnownFunction(s *state, call invocation) {
	result := call.getResult()
	dependsOnError := slices.ContainsFunc(call.arguments, func(at slot) bool {
		return s.get(at).kind == successError || s.get(at).kind == undecidable
	})
	switch {
	case isFunctionNamed(call.method, "fmt", "Errorf"), isFunctionNamed(call.method, "errors", "New"):
		s.set(getRegister(result), value{kind: nonZero})
	case isFunctionNamed(call.method, "errors", "Is", "As") && s.get(call.arguments[0]).kind == successError:
		s.set(getRegister(result), value{kind: zero})
	case isFunctionNamed(call.method, modulePath+"/ccl", "NewScope"):
		s.storeAtPath(result, pointee, value{})
	case dependsOnError:
		signature := result.Call.Signature()
		for i := range signature.Results().Len() {
			if at := (slot{result, formatResult(signature, i)}); s.get(at).kind == unknown && !s.reachesWrapper(at) {
				s.set(at, value{kind: undecidable})
			}
		}
	}
}

// invokeFunction applies a call to the tracked wrapper.
func (t *tracker) invokeFunction(s *state, call invocation) []*state {
	if !t.isSpeculative {
		t.visitCount[call.instruction]++
	}
	if function := s.get(call.function); function.kind == closure {
		call.method, call.body = resolveFunction(function.site)
		if isBoundMethod(function.site) {
			call.arguments = append([]slot{call.function.extend(binding + formatField(0))}, call.arguments...)
			call.function = slot{}
		}
	}
	operands := append([]slot{call.function}, call.arguments...)
	switch {
	case call.isBuiltin("len", "cap", "print", "println"):
	case isFunctionNamed(call.method, "testing", "Cleanup"):
		t.executeLater(s, invocation{instruction: call.instruction, function: call.arguments[len(call.arguments)-1]})
	case s.reachesWrapper(call.function) && call.body != nil && call.body.Parent() != nil && !slices.Contains(t.stack, call.body):
		return t.interpretClosure(s, call)
	case s.reachesWrapper(call.function) || call.hasUnboundReceiver():
		t.escapeSlots(s, operands...)
	default:
		t.escapeSlots(s, call.function)
		return t.applySummary(s, call)
	}
	return []*state{s}
}

func (call invocation) isBuiltin(names ...string) bool {
	builtin, ok := call.function.root.(*ssa.Builtin)
	return ok && slices.Contains(names, builtin.Name())
}

// hasUnboundReceiver reports whether the call is of a method value whose receiver is not tracked.
func (call invocation) hasUnboundReceiver() bool {
	return call.method != nil && call.method.Signature().Recv() != nil && len(call.arguments) == call.method.Signature().Params().Len()
}

// interpretClosure executes a function literal's body in its caller's state.
func (t *tracker) interpretClosure(s *state, call invocation) []*state {
	for i, variable := range call.body.FreeVars {
		s.write(getRegister(variable), s.read(call.function.extend(binding+formatField(i))))
	}
	for i, parameter := range call.body.Params {
		s.write(getRegister(parameter), nil)
		if i < len(call.arguments) && call.arguments[i].root != nil {
			s.write(getRegister(parameter), s.read(call.arguments[i]))
		}
	}
	var states []*state
	for _, e := range t.interpretFunction(call.body, s) {
		for i, v := range e.instruction.Results {
			if result := call.getResult(); result != nil && types.Identical(result.Call.Signature(), call.body.Signature) {
				e.write(slot{result, formatResult(call.body.Signature, i)}, e.read(getRegister(v)))
			} else {
				t.escapeSlots(e.state, getRegister(v))
			}
		}
		e.prune(func(root node) bool { return root.Parent() != call.body })
		if i := slices.IndexFunc(states, e.canMerge); i >= 0 {
			states[i].merge(e.state)
		} else {
			states = append(states, e.state)
		}
	}
	return states
}

// saveDeferredCall evaluates the operands of a defer statement that may matter.
func (t *tracker) saveDeferredCall(s *state, instruction *ssa.Defer) {
	call := newInvocation(instruction)
	operands := append([]slot{call.function}, call.arguments...)
	var saved []component
	for i, at := range operands {
		if at.root != nil {
			saved = append(saved, prefixPaths(formatField(i), s.read(at))...)
		}
	}
	switch {
	case !slices.ContainsFunc(saved, component.separatesStates):
	case instruction.DeferStack != nil && instruction.Parent().Synthetic != "", slices.Contains(s.deferred, instruction):
		// The call outlives a range-over-func body, or a loop defers it again.
		t.executeLater(s, call)
	default:
		s.deferred = append(s.deferred, instruction)
		s.write(slot{root: instruction}, saved)
	}
}

func (t *tracker) executeDeferredCalls(s *state, function *ssa.Function) []*state {
	last := len(s.deferred) - 1
	if last < 0 || s.deferred[last].Parent() != function {
		return []*state{s}
	}
	instruction := s.deferred[last]
	s.deferred, s.hasBranched = s.deferred[:last], false
	call := newInvocation(instruction)
	call.function = slot{instruction, formatField(0)}
	for i := range call.arguments {
		call.arguments[i] = slot{instruction, formatField(i + 1)}
	}
	return t.advanceStates(t.invokeFunction(s, call), func(next *state) []*state {
		maps.DeleteFunc(next.slots, func(at slot, _ value) bool { return at.root == instruction })
		return t.executeDeferredCalls(next, function)
	})
}

// applySummary applies the callee's effect on each argument that holds the
// wrapper. If the effects depend on the callee's error, it returns a state for each case.
func (t *tracker) applySummary(s *state, call invocation) []*state {
	type occurrence struct {
		value
		parameter
	}
	var occurrences []occurrence
	var escaping []slot
	for i, argument := range call.arguments {
		found := s.findWrapper(argument)
		if isLibraryFunction(call.method) && s.get(argument).kind == address && i == 0 && call.method.Signature().Recv() != nil {
			t.updateScope(s, call)
			continue
		}
		isInspected := isLibraryFunction(call.method) || inspectsArguments(call.method)
		if len(found) == 0 && (!isInspected || s.get(argument).kind == closure) {
			t.forwardOtherOwned(s, call, i)
			escaping = append(escaping, argument)
		}
		for _, c := range found {
			if p, ok := t.findEffects(call, operand{i, c.path}); ok {
				occurrences = append(occurrences, occurrence{c.value, p})
			} else {
				escaping = append(escaping, argument)
			}
		}
	}
	t.escapeSlots(s, escaping...)

	states := []*state{s}
	if slices.ContainsFunc(occurrences, func(o occurrence) bool { return !o.OnSuccess.equals(o.OnFailure) }) {
		failure := s.clone()
		states = append(states, failure)
		for _, o := range occurrences {
			t.applyEffect(failure, call, o.value, o.OnFailure)
		}
		if result := call.getResult(); result != nil && !t.isSpeculative {
			signature := result.Call.Signature()
			errorSlot := slot{result, formatResult(signature, findErrorResult(signature))}
			s.set(errorSlot, value{kind: successError})
			failure.set(errorSlot, value{kind: nonZero})
		}
	}
	for _, o := range occurrences {
		t.applyEffect(s, call, o.value, o.OnSuccess)
	}
	return states
}

// forwardOtherOwned carries an otherOwned value through a function such as Must.
func (t *tracker) forwardOtherOwned(s *state, call invocation, index int) {
	result := call.getResult()
	if result == nil || s.get(call.arguments[index]).kind != otherOwned {
		return
	}
	if p, ok := t.findEffects(call, operand{index, ""}); ok && p.OnSuccess.References == 0 {
		for _, a := range p.OnSuccess.Aliases {
			s.set(slot{result, formatResult(result.Call.Signature(), a.Index)}, value{kind: otherOwned})
		}
	}
}

// updateScope follows the tracked wrapper into and out of a scope that the function created.
func (t *tracker) updateScope(s *state, call invocation) {
	member := s.get(call.arguments[0]).getTarget().extend(scopeMember)
	switch {
	case isScopeMethod(call.method, "Add") && s.get(member.getSharedMarker()).kind == unknown:
		if found := s.findWrapper(call.arguments[1]); len(found) > 0 {
			s.set(member, found[0].value)
		}
	case isScopeMethod(call.method, "Detach") && s.reachesWrapper(call.arguments[1]):
		s.set(member, value{})
	case isScopeMethod(call.method, "Ref"): // The scope's references are not counted here.
		t.escapeSlots(s, call.arguments[0])
	case isScopeMethod(call.method, "Destroy") && s.get(member).kind == wrapper:
		s.set(member, value{})
		s.otherOwnerCount--
		if call.instruction != nil {
			s.releasedAt, s.hasBranched = call.instruction.Pos(), false
		}
	}
}

// findEffects returns what the callee does to a wrapper in one of its arguments.
func (t *tracker) findEffects(call invocation, argument operand) (parameter, bool) {
	if call.method == nil && call.body == nil || strings.Contains(argument.Path, binding) {
		return parameter{}, false
	}
	candidates := t.getSummary(call.method, call.body).Parameters
	isWrapperMethod := call.body == nil && argument == operand{}
	switch {
	case isLibraryFunction(call.method) || isWrapperMethod:
		e := getLibraryEffect(call.method, argument.Index)
		candidates = []parameter{{operand{argument.Index, pointee + element}, e, e}, {operand{argument.Index, ""}, e, e}}
		if isScopeMethod(call.method, "Add") || isScopeMethod(call.method, "Detach") {
			candidates = candidates[1:]
		}
	case inspectsArguments(call.method):
		return parameter{}, true
	}
	for _, p := range candidates {
		if rest, ok := strings.CutPrefix(argument.Path, p.Path); ok && p.Index == argument.Index {
			isOwner := t.Owned && rest == t.Path
			return parameter{argument, p.OnSuccess.applyToContainer(rest, isOwner), p.OnFailure.applyToContainer(rest, isOwner)}, true
		}
	}
	return parameter{}, false
}
