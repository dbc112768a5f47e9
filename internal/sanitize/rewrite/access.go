package rewrite

import (
	"fmt"
	"strings"

	"modernc.org/cc/v4"

	"github.com/goccl/goccl/internal/clc"
)

// A selection is components of a vector in memory. They have no address, so the bounds
// of the whole vector are checked.
type selection struct {
	// first is the operator of the first selection from the vector: ".", "->" or "[".
	first *cc.PostfixExpression
	// start and count are components that are certain to be accessed. count may be 0.
	start, count int
	parentheses  []*cc.Token // around the selection
	isRepeatable bool        // it has no subscript with a side effect
}

// selectComponents returns the components of vector that n selects by name or, if that is
// empty, by a subscript.
func (r *rewriter) selectComponents(n *cc.PostfixExpression, vector operand, name string) operand {
	if !vector.needsCheck {
		return operand{}
	}
	if vector.selection == nil {
		vector.selection = &selection{first: n, isRepeatable: true}
		vector.selection.start, vector.selection.count = parseComponents(name, vector.width)
	} else {
		vector.selection.count = 0
	}
	if name == "" {
		vector.selection.isRepeatable = vector.selection.isRepeatable && !hasSideEffect(n.ExpressionList)
	}
	return vector
}

// parseComponents returns the run of consecutive components that a selection starts with.
func parseComponents(name string, width int) (start, count int) {
	half := (width + 1) / 2
	switch name {
	case "":
		return 0, 0
	case "lo":
		return 0, half
	case "hi":
		return half, width - half
	case "even":
		return 0, 1
	case "odd":
		return 1, 1
	}
	letters := "xyzw"
	if name = strings.ToLower(name); name[0] == 's' {
		name, letters = name[1:], "0123456789abcdef"
	} else if strings.ContainsAny(name, "rgba") {
		letters = "rgba"
	}
	for count < len(name) && strings.Contains(letters, name[:count+1]) {
		count++
	}
	return max(strings.Index(letters, name[:count]), 0), count
}

// hasSideEffect reports whether expression contains an assignment, an increment, a decrement or a call.
func hasSideEffect(expression cc.Node) bool {
	for node := range clc.Walk(expression) {
		switch n := node.(type) {
		case *cc.AssignmentExpression:
			return true
		case *cc.PostfixExpression:
			if n.Case == cc.PostfixExpressionCall {
				return true
			}
		case *cc.Token:
			if n.Ch == rune(cc.INC) || n.Ch == rune(cc.DEC) {
				return true
			}
		}
	}
	return false
}

// formatCheck adds a site, and returns the leading arguments of the macro that checks an
// access to lvalue. flags has accessTracked if the access may count for races.
func (r *rewriter) formatCheck(n cc.Node, lvalue operand, flags int) string {
	start, count := 0, 0
	if s := lvalue.selection; s != nil {
		if start, count = s.start, s.count; count*lvalue.componentSize == 0 {
			flags &^= accessTracked
		}
	} else if lvalue.width == 3 { // the fourth component is padding
		count = 3
	}
	// The read that a compare-and-exchange loop starts with may see any value.
	if flags&AccessWrites == 0 && r.function.hasCompareExchange {
		flags &^= accessTracked
	}
	if flags&accessTracked != 0 {
		r.units[lvalue.space] = min(r.units[lvalue.space], lvalue.findUnit())
	}
	r.program.Sites = append(r.program.Sites, r.tree.Locate(n))
	access, window := (len(r.program.Sites)-1)<<SiteShift|flags, (start<<8|count)*lvalue.componentSize
	return fmt.Sprintf("%s, %s, %du, %d", lvalue.space.macroSuffix(), lvalue.object, access, window)
}

// separateComponents edits an lvalue into a macro's arguments target, lvalue and
// components. It returns the text that completes them.
func (r *rewriter) separateComponents(lvalue operand) (prefix, suffix string) {
	s, prefix := lvalue.selection, "CCL_ALIGNED, ("
	if lvalue.isUnaligned {
		prefix = "CCL_UNALIGNED, ("
	}
	if s == nil {
		return prefix, "), "
	}
	for _, parenthesis := range s.parentheses {
		r.editor.Replace(parenthesis, "")
	}
	if s.first.Case == cc.PostfixExpressionPSelect {
		r.editor.Replace(&s.first.Token, ")), .")
		return prefix + "*(", ""
	}
	r.editor.Replace(&s.first.Token, "), "+s.first.Token.SrcStr())
	return prefix, ""
}

func (r *rewriter) checkLoad(n cc.Node, lvalue operand) {
	prefix, suffix := r.separateComponents(lvalue)
	r.editor.Wrap(n, "CCL_LOAD("+r.formatCheck(n, lvalue, AccessReads|accessTracked)+", "+prefix, suffix+")")
}

// checkUpdate instruments n, which applies operator to lvalue and to right, which may be nil.
func (r *rewriter) checkUpdate(n cc.Node, lvalue operand, operator *cc.Token, right cc.ExpressionNode) {
	macro, flags, option := "CCL_UPDATE", AccessReads|AccessWrites|accessTracked, ""
	if operator.Ch == '=' {
		macro = "CCL_STORE"
		option, flags = describeValue(lvalue.dataType, AccessWrites|accessTracked)
	} else if lvalue.selection != nil && !lvalue.selection.isRepeatable {
		r.fail(n, "the subscript of a vector has a side effect")
	}
	prefix, suffix := r.separateComponents(lvalue)
	closing := ")"
	if _, isPrefixOperator := n.(*cc.UnaryExpression); isPrefixOperator {
		r.editor.Replace(operator, "")
		option, closing = operator.SrcStr(), suffix+", )"
	} else {
		r.editor.Replace(operator, suffix+", "+operator.SrcStr())
	}
	if right != nil {
		r.editor.Wrap(right, "(", ")")
	}
	r.editor.Wrap(n, fmt.Sprintf("%s(%s, %s, %s", macro, r.formatCheck(n, lvalue, flags), option, prefix), closing)
}

// describeValue returns the macro and flags for a write of type t, whose value decides whether
// it races with another in local memory. The padding of a struct would make equal values differ.
func describeValue(t dataType, flags int) (macro string, newFlags int) {
	if t.kind == numberKind && (t.space == localSpace || t.space == unqualifiedSpace) {
		return "CCL_BITS", flags | accessHasValue
	}
	return "CCL_OPAQUE", flags
}
