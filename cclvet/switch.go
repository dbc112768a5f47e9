package cclvet

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// listFinalClauses returns the last clause of each switch that has several clauses and no default.
func listFinalClauses(files []*ast.File) (clauses []*ast.CaseClause) {
	isDefault := func(s ast.Stmt) bool { return s.(*ast.CaseClause).List == nil }
	for _, file := range files {
		for n := range ast.Preorder(file) {
			if body, ok := n.(*ast.BlockStmt); ok && len(body.List) > 1 {
				if last, ok := body.List[len(body.List)-1].(*ast.CaseClause); ok && !slices.ContainsFunc(body.List, isDefault) {
					clauses = append(clauses, last)
				}
			}
		}
	}
	return clauses
}

// mayEndExhaustiveSwitch reports whether the false edge of branch skips all cases of a
// switch that may be exhaustive, so that the edge may be infeasible. A switch is not
// exhaustive if it is followed by code that only this edge reaches, other than a plain return.
func (c *checker) mayEndExhaustiveSwitch(branch *ssa.If) bool {
	position := branch.Cond.Pos()
	if ok, isExtract := branch.Cond.(*ssa.Extract); isExtract { // in a type switch
		position = ok.Tuple.Pos()
	}
	if !slices.ContainsFunc(c.finalClauses, func(clause *ast.CaseClause) bool { return clause.Case <= position && position < clause.Colon }) {
		return false
	}
	successor := branch.Block().Succs[1]
	return len(successor.Preds) > 1 || len(successor.Succs) == 0 && !slices.ContainsFunc(successor.Instrs, func(instruction ssa.Instruction) bool {
		_, isCall := instruction.(*ssa.Call)
		return isCall
	})
}
