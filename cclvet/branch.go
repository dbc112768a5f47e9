package cclvet

import (
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// getNilness returns zero if v is nil or false, nonZero if it is not, or else unknown.
func getNilness(v value) kind {
	switch v.kind {
	case zero, successError:
		return zero
	case nonZero, wrapper, address, closure:
		return nonZero
	}
	return unknown
}

// compareValues returns the kind of the result of a binary operation.
func compareValues(operator token.Token, x, y value) kind {
	a, b := getNilness(x), getNilness(y)
	isDecided := a != unknown && b != unknown && (a == zero || b == zero || x.kind == wrapper && y.kind == wrapper)
	switch {
	case isDecided && (operator == token.EQL || operator == token.NEQ):
		if (a == b) == (operator == token.EQL) {
			return nonZero
		}
		return zero
	case x.separatesStates() || y.separatesStates():
		return undecidable
	}
	return unknown
}

// evaluateBranch returns the states of the true and false successors; nil if one is infeasible.
func (t *tracker) evaluateBranch(s *state, branch *ssa.If) [2]*state {
	outcome := s.get(getRegister(branch.Cond)).kind
	if entry := (slot{root: branch}); s.get(entry).kind == nonZero || isConstantTrue(branch.Cond, nil, -1) {
		outcome = nonZero
		s.set(entry, value{})
	}
	c, isRepeated := t.conditions[branch]
	if outcome == unknown && isRepeated {
		outcome = s.lookupCondition(c)
	}
	switch outcome {
	case nonZero:
		return [2]*state{s, nil}
	case zero:
		return [2]*state{nil, s}
	}
	s.isUncertain = s.isUncertain || outcome == undecidable || t.mayDependOnEarlierBranch(s, branch)
	s.hasBranched = s.isCreated && (len(s.references) == 0 || s.destroyedAll)
	successors := [2]*state{s, s.clone()}
	successors[1].isUncertain = s.isUncertain || t.mayEndExhaustiveSwitch(branch)
	for i, next := range successors {
		next.assumeCondition(branch, i == 0)
		if isRepeated {
			next.recordCondition(c, branch, i == 0)
		}
	}
	return successors
}

// mayDependOnEarlierBranch reports whether the outcome of branch may follow from the condition
// under which the wrapper was created or, in a closure, from the path of the enclosing function.
// A test of an error and the condition of a loop count as independent.
func (t *tracker) mayDependOnEarlierBranch(s *state, branch *ssa.If) bool {
	if comparison, ok := branch.Cond.(*ssa.BinOp); ok && isError(comparison.X.Type()) {
		return false
	}
	label := branch.Block().Succs[0].Comment
	isLoopCondition := label == "for.body" || strings.HasPrefix(label, "range") && strings.HasSuffix(label, ".body")
	return !isLoopCondition && (s.isBypassable || len(t.stack) > 1) && s.isReachable()
}

func toKind(isNonZero bool) kind {
	if isNonZero {
		return nonZero
	}
	return zero
}

// assumeCondition records the outcome of a branch in the tested register, and in
// the variable that it was just loaded from.
func (s *state) assumeCondition(branch *ssa.If, isTrue bool) {
	tested := branch.Cond
	if comparison, ok := tested.(*ssa.BinOp); ok {
		if constant, ok := comparison.Y.(*ssa.Const); ok && constant.IsNil() {
			tested, isTrue = comparison.X, isTrue == (comparison.Op == token.NEQ)
		}
	}
	slots := []slot{getRegister(tested)}
	if load, ok := tested.(*ssa.UnOp); ok && load.Op == token.MUL && isUnchangedSince(load, branch) {
		if pointer := s.get(getRegister(load.X)); pointer.kind == address && !strings.Contains(pointer.path, element) {
			slots = append(slots, pointer.getTarget())
		}
	}
	for _, at := range slots {
		if tested.Parent() != nil && s.get(at).kind == unknown {
			s.set(at, value{kind: toKind(isTrue)})
		}
	}
}

// isUnchangedSince reports whether nothing can write memory between load and branch.
func isUnchangedSince(load *ssa.UnOp, branch *ssa.If) bool {
	instructions := branch.Block().Instrs
	index := slices.Index(instructions, ssa.Instruction(load))
	return index >= 0 && !slices.ContainsFunc(instructions[index:], func(instruction ssa.Instruction) bool {
		switch instruction.(type) {
		case *ssa.Store, *ssa.Call:
			return true
		}
		return false
	})
}
