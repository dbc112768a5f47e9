package cclvet

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// visitInstructions calls visit for each instruction of a function and of its literals.
func visitInstructions(function *ssa.Function, visit func(ssa.Instruction)) {
	for _, block := range function.Blocks {
		for _, instruction := range block.Instrs {
			visit(instruction)
		}
	}
	for _, literal := range function.AnonFuncs {
		visitInstructions(literal, visit)
	}
}

// resolveVariable returns the enclosing function's variable that v captures, or else v.
func resolveVariable(v ssa.Value) ssa.Value {
	if captured, ok := v.(*ssa.FreeVar); ok && captured.Parent().Referrers() != nil {
		for _, use := range *captured.Parent().Referrers() {
			if literal, ok := use.(*ssa.MakeClosure); ok {
				return resolveVariable(literal.Bindings[slices.Index(captured.Parent().FreeVars, captured)])
			}
		}
	}
	return v
}

// findOnlyAssignment returns the value of a local variable that is assigned once, or nil.
func findOnlyAssignment(variable ssa.Value) ssa.Value {
	local, ok := resolveVariable(variable).(*ssa.Alloc)
	if !ok {
		return nil
	}
	var assigned []ssa.Value
	var collect func(v ssa.Value)
	collect = func(v ssa.Value) {
		for _, use := range *v.Referrers() {
			switch use := use.(type) {
			case *ssa.UnOp:
			case *ssa.MakeClosure:
				collect(use.Fn.(*ssa.Function).FreeVars[slices.Index(use.Bindings, v)])
			case *ssa.Store:
				assigned = append(assigned, use.Val)
			default:
				assigned = append(assigned, nil)
			}
		}
	}
	collect(local)
	if len(assigned) != 1 {
		return nil
	}
	return assigned[0]
}
