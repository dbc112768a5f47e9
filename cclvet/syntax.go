package cclvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/ssa"
)

// originSyntax is the source of a call that returns a wrapper.
type originSyntax struct {
	origin
	file          *ast.File
	call          *ast.CallExpr // nil if the call is implicit
	ancestors     []ast.Node    // from the assignment outwards
	variable      ast.Expr      // what the wrapper is assigned to, or nil
	errorVariable ast.Expr      // what the error is assigned to, or nil
}

func (s originSyntax) getPosition() token.Pos {
	if s.call == nil {
		return s.site.Pos()
	}
	return s.call.Pos()
}

func (s originSyntax) getCalleeName() string {
	if method, _ := resolveCallee(&s.site.(*ssa.Call).Call); method != nil {
		return method.Name()
	}
	if s.call != nil {
		if name, ok := s.call.Fun.(*ast.Ident); ok {
			return name.Name
		}
	}
	return "a function literal"
}

func (c *checker) findFile(position token.Pos) *ast.File {
	for _, file := range c.pass.Files {
		if file.FileStart <= position && position <= file.FileEnd {
			return file
		}
	}
	return nil
}

// findAncestors returns the nodes that contain a position, innermost first.
func (c *checker) findAncestors(position token.Pos) []ast.Node {
	file := c.findFile(position)
	if file == nil {
		return nil
	}
	ancestors, _ := astutil.PathEnclosingInterval(file, position, position+1)
	return ancestors
}

func (c *checker) findOriginSyntax(o origin) originSyntax {
	syntax := originSyntax{origin: o, file: c.findFile(o.site.Pos())}
	ancestors := c.findAncestors(o.site.Pos())
	if len(ancestors) == 0 {
		return syntax
	}
	if syntax.call, _ = ancestors[0].(*ast.CallExpr); syntax.call == nil {
		return syntax
	}
	// Skip calls such as must(…), which return the wrapper that they receive.
	index := o.Index
	for {
		outer, ok := ancestors[1].(*ast.CallExpr)
		if !ok || !types.Identical(c.pass.TypesInfo.TypeOf(outer), o.getType()) {
			break
		}
		ancestors, index = ancestors[1:], 0
	}

	var targets, values []ast.Expr
	switch assignment := ancestors[1].(type) {
	case *ast.AssignStmt:
		targets, values = assignment.Lhs, assignment.Rhs
	case *ast.ValueSpec:
		for _, name := range assignment.Names {
			targets = append(targets, name)
		}
		values = assignment.Values
	default:
		return syntax
	}
	if len(values) > 1 {
		index = slices.Index(values, ancestors[0].(ast.Expr))
	} else if last := targets[len(targets)-1]; len(targets) > 1 && !isBlank(last) && isError(c.pass.TypesInfo.TypeOf(last)) {
		syntax.errorVariable = last
	}
	if index >= 0 && index < len(targets) && !isBlank(targets[index]) {
		syntax.variable, syntax.ancestors = targets[index], ancestors[1:]
	}
	return syntax
}

func isBlank(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return ok && name.Name == "_"
}

// isIgnored reports whether a "//cclvet:ignore reason" comment covers a position.
// The comment covers the statement or declaration that starts on its line or,
// if it is on a line of its own, on the line after its comment group.
func (c *checker) isIgnored(position token.Pos) bool {
	file := c.findFile(position)
	if file == nil {
		return false
	}
	ancestors := c.findAncestors(position)
	for _, group := range file.Comments {
		if !slices.ContainsFunc(group.List, func(comment *ast.Comment) bool { return strings.HasPrefix(comment.Text, "//cclvet:ignore ") }) {
			continue
		}
		line := c.getLine(group.Pos())
		if !c.hasCodeBefore(file, group) {
			line = c.getLine(group.End()) + 1
		}
		if c.getLine(position) == line || slices.ContainsFunc(ancestors, func(n ast.Node) bool { return c.getLine(n.Pos()) == line }) {
			return true
		}
	}
	return false
}

// hasCodeBefore reports whether a comment group starts on a line with code.
func (c *checker) hasCodeBefore(file *ast.File, group *ast.CommentGroup) bool {
	found, line := false, c.getLine(group.Pos())
	ast.Inspect(file, func(n ast.Node) bool {
		if n == nil || n.Pos() >= group.Pos() || c.getLine(n.End()) < line {
			return false
		}
		found = found || c.getLine(n.Pos()) == line || n.End() <= group.Pos()
		return !found
	})
	return found
}
