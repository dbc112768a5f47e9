package cclvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// suggestDefer returns a fix that defers the release after the error check, and
// removes the statements that destroy the wrapper on other paths. It returns none
// if that would release a wrapper that is transferred, or move a release out of a loop.
func (t *tracker) suggestDefer(syntax originSyntax) []analysis.SuggestedFix {
	if syntax.variable == nil || t.isTransferred {
		return nil
	}
	destructor := t.findDestructor(syntax.origin)
	previous := t.findInsertionPoint(syntax)
	if destructor == "" || previous == nil {
		return nil
	}
	release := types.ExprString(syntax.variable) + "." + destructor + "()"
	indentation := strings.Repeat("\t", t.pass.Fset.PositionFor(previous.Pos(), false).Column-1)
	end := t.findStatementEnd(syntax.file, previous)
	edits := []analysis.TextEdit{{Pos: end, End: end, NewText: []byte("\n" + indentation + "defer " + release)}}

	// The other references of a wrapper keep their releases.
	if syntax.site == t.site && len(t.acquired) == 0 {
		for _, position := range slices.Compact(slices.Sorted(slices.Values(t.releases))) {
			if position < end || slices.ContainsFunc(syntax.ancestors, isLoop) {
				return nil
			}
			if destructor == "Unmap" { // Later commands need this Unmap, and a second one is harmless.
				continue
			}
			deletion, ok := t.deleteRelease(syntax.file, position, release)
			if !ok {
				return nil
			}
			edits = append(edits, deletion)
		}
	} else if t.isBalanced {
		return nil
	}
	return []analysis.SuggestedFix{{Message: "Add defer " + release, TextEdits: edits}}
}

func isLoop(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}

// findDestructor returns the name of a method without parameters that releases the wrapper of o.
func (t *tracker) findDestructor(o origin) string {
	if o.Path == "" {
		if hasMethod(o.getType(), "Unmap") {
			return "Unmap"
		}
		if hasMethod(o.getType(), "Destroy") {
			return "Destroy"
		}
		return ""
	}
	for method := range types.NewMethodSet(o.getType()).Methods() {
		function := method.Obj().(*types.Func).Origin()
		isAccessible := function.Exported() || function.Pkg() == t.pass.Pkg
		if !isAccessible || function.Signature().Params().Len() > 0 {
			continue
		}
		if slices.Contains([]string{"destroy", "close", "release", "free"}, strings.ToLower(function.Name())) {
			p, ok := t.findEffects(invocation{method: function, body: t.program.FuncValue(function)}, operand{0, o.Path})
			if ok && p.OnSuccess.References < 0 {
				return function.Name()
			}
		}
	}
	return ""
}

// findInsertionPoint returns the statement after which the defer belongs: the last
// of the consecutive statements that check the error, or else the assignment.
func (t *tracker) findInsertionPoint(syntax originSyntax) ast.Stmt {
	for i, n := range syntax.ancestors[:len(syntax.ancestors)-1] {
		statements := listStatements(syntax.ancestors[i+1])
		index := slices.IndexFunc(statements, func(s ast.Stmt) bool { return s == n })
		if index < 0 {
			continue
		}
		switch statement := n.(type) {
		case *ast.AssignStmt, *ast.DeclStmt:
		case *ast.IfStmt:
			// "if x, err = New(); err != nil" checks the error itself. With :=, x is out of scope after it.
			if assignment, ok := statement.Init.(*ast.AssignStmt); ok && assignment.Tok == token.ASSIGN && statement.Else == nil {
				return statement
			}
			return nil
		default:
			return nil
		}
		for index+1 < len(statements) && t.checksError(statements[index+1], syntax.errorVariable) {
			index++
		}
		return statements[index]
	}
	return nil
}

func listStatements(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// checksError reports whether a statement tests errorVariable, or passes it to a function such as require.NoError.
func (t *tracker) checksError(statement ast.Stmt, errorVariable ast.Expr) bool {
	var tested ast.Node
	switch s := statement.(type) {
	case *ast.IfStmt:
		if s.Init == nil && s.Else == nil && !isNilComparison(s.Cond) {
			tested = s.Cond
		}
	case *ast.ExprStmt:
		tested = s.X
	}
	if tested == nil || errorVariable == nil {
		return false
	}
	for n := range ast.Preorder(tested) {
		if e, ok := n.(ast.Expr); ok && types.ExprString(e) == types.ExprString(errorVariable) {
			return true
		}
	}
	return false
}

// isNilComparison reports whether e is "x == nil", whose branch is the success path.
func isNilComparison(e ast.Expr) bool {
	comparison, ok := e.(*ast.BinaryExpr)
	return ok && comparison.Op == token.EQL && types.ExprString(comparison.Y) == "nil"
}

// findStatementEnd returns the end of a statement, or of the comment that follows it on its line.
func (t *tracker) findStatementEnd(file *ast.File, statement ast.Stmt) token.Pos {
	for _, group := range file.Comments {
		if group.Pos() >= statement.End() && t.getLine(group.Pos()) == t.getLine(statement.End()) {
			return group.End()
		}
	}
	return statement.End()
}

// deleteRelease returns an edit that removes the statement at a position, if that is the call release or its defer.
func (t *tracker) deleteRelease(file *ast.File, position token.Pos, release string) (analysis.TextEdit, bool) {
	ancestors := t.findAncestors(position)
	index := slices.IndexFunc(ancestors, func(n ast.Node) bool {
		_, ok := n.(ast.Stmt)
		return ok
	})
	if index < 0 || position < t.site.Pos() {
		return analysis.TextEdit{}, false
	}
	var call ast.Expr
	switch statement := ancestors[index].(type) {
	case *ast.ExprStmt:
		call = statement.X
	case *ast.DeferStmt:
		call = statement.Call
	}
	statement, siblings := ancestors[index].(ast.Stmt), listStatements(ancestors[index+1])
	if call == nil || types.ExprString(call) != release || len(siblings) < 2 {
		return analysis.TextEdit{}, false
	}
	// The edit removes whole lines, so no other statement may share them.
	line := t.getLine(statement.Pos())
	if slices.ContainsFunc(siblings, func(s ast.Stmt) bool {
		return s != statement && (t.getLine(s.Pos()) == line || t.getLine(s.End()) == line)
	}) || t.getLine(ancestors[index+1].Pos()) == line {
		return analysis.TextEdit{}, false
	}
	column := t.pass.Fset.PositionFor(statement.Pos(), false).Column
	return analysis.TextEdit{Pos: statement.Pos() - token.Pos(column), End: t.findStatementEnd(file, statement)}, true
}
