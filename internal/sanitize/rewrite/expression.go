package rewrite

import (
	"fmt"
	"strings"

	"modernc.org/cc/v4"

	"github.com/goccl/goccl/internal/clc"
)

// An operand is the inferred type and bounds of an expression. The expressions for bounds that it holds
// are valid once it has been evaluated.
type operand struct {
	dataType
	// origin is that of a pointer's value. For an lvalue it is the variable that holds it, or "".
	origin string
	isNull bool // a null pointer constant, possibly cast

	// object is the bounds that an lvalue must lie in, or "" for any other expression.
	object string
	// needsCheck is set if an lvalue is reached through a pointer, or is in shared memory.
	needsCheck bool
	selection  *selection // if the lvalue is components of a vector
}

func (o operand) isPointer() bool { return o.kind == pointerKind && !o.isNull }

func (o operand) isCopyable() bool { return o.kind != voidKind && o.kind != opaqueKind }

// visitUnchecked is visit for an expression that is constant, unevaluated or an operand of
// assembly. Only its calls change, since the functions have new parameters.
func (r *rewriter) visitUnchecked(n cc.Node) operand {
	r.uncheckedDepth++
	defer func() { r.uncheckedDepth-- }()
	if expression, isExpression := n.(cc.ExpressionNode); isExpression {
		return r.visit(expression)
	}
	return r.visitStatement(n)
}

func (r *rewriter) isChecking() bool { return r.uncheckedDepth == 0 && r.function != nil }

// visitValue rewrites an expression whose value is used.
func (r *rewriter) visitValue(n cc.ExpressionNode) operand { return r.useValue(n, r.visit(n)) }

// useValue returns the value of n, for which visit has returned o.
func (r *rewriter) useValue(n cc.ExpressionNode, o operand) operand {
	if o.kind == arrayKind {
		return operand{dataType: pointerTo(*o.element), origin: o.object}
	}
	if o.needsCheck && o.isCopyable() && r.isChecking() {
		r.checkLoad(n, o)
	}
	value := operand{dataType: o.dataType, origin: o.origin, isNull: o.isNull}
	if o.object != "" && o.origin == "" {
		value.origin = r.lookUpOrigin(n, value)
	}
	return value
}

// lookUpOrigin emits a run-time search of the kernel's objects for a pointer of unknown origin.
func (r *rewriter) lookUpOrigin(n cc.Node, value operand) (origin string) {
	if !value.isPointer() || value.element.space == unqualifiedSpace || !r.isChecking() {
		return ""
	}
	origin, r.usesLookup = r.function.declareOrigin(), true
	space := value.element.space
	r.editor.Wrap(n, fmt.Sprintf("CCL_LOOK_UP(%s, %s, %s, (", origin, space.macroSuffix(), addressSpaces[space].flagMacro), "))")
	return origin
}

// visit rewrites the operands of n. If n is an lvalue, its caller decides how it is accessed.
func (r *rewriter) visit(node cc.ExpressionNode) operand {
	switch n := node.(type) {
	case *cc.PrimaryExpression:
		return r.visitPrimary(n)
	case *cc.PostfixExpression:
		return r.visitPostfix(n)
	case *cc.UnaryExpression:
		return r.visitUnary(n)
	case *cc.CastExpression:
		return r.visitCast(n)
	case *cc.ConditionalExpression:
		return r.visitConditional(n)
	case *cc.AssignmentExpression:
		return r.visitUpdate(n, n.UnaryExpression, &n.Token, n.AssignmentExpression)
	case *cc.AdditiveExpression:
		left, right := r.visitValue(n.AdditiveExpression), r.visitValue(n.MultiplicativeExpression)
		if right.kind == pointerKind {
			left, right = right, left
		}
		if left.kind == pointerKind && right.kind != pointerKind {
			sum := operand{dataType: left.dataType, origin: r.convertPointer(left, left.dataType)}
			if left.isNull { // GNU C's idiom for converting an integer
				sum.origin = r.lookUpOrigin(n, sum)
			}
			return sum
		}
	case *cc.ExpressionList:
		var last operand
		for ; n != nil; n = n.ExpressionList {
			last = r.visitValue(n.AssignmentExpression)
		}
		return last
	default:
		r.visitOperands(node)
	}
	return operand{}
}

func (r *rewriter) visitOperands(n cc.Node) {
	for child := range clc.Children(n) {
		r.visitStatement(child)
	}
}

func (r *rewriter) visitPrimary(n *cc.PrimaryExpression) operand {
	switch text := n.Token.SrcStr(); n.Case {
	case cc.PrimaryExpressionIdent:
		s, isDeclared := r.scope.lookUp(text)
		return operand{
			dataType: s.dataType, origin: s.origin, isNull: !isDeclared && text == "NULL",
			object: s.object, needsCheck: s.space == localSpace,
		}
	case cc.PrimaryExpressionInt:
		return operand{isNull: strings.TrimRight(text, "0xXuUlL") == ""}
	case cc.PrimaryExpressionString:
		return operand{dataType: pointerTo(dataType{space: constantSpace, componentSize: 1})}
	case cc.PrimaryExpressionExpr:
		o := r.visit(n.ExpressionList)
		if o.selection != nil {
			o.selection.parentheses = append(o.selection.parentheses, &n.Token, &n.Token2)
		}
		return o
	case cc.PrimaryExpressionStmt:
		// The origin of the last expression may name variables whose scope has ended.
		value := operand{dataType: r.visitStatement(n.CompoundStatement).dataType}
		value.origin = r.lookUpOrigin(n, value)
		return value
	case cc.PrimaryExpressionGeneric:
		r.visitUnchecked(n.GenericSelection)
	}
	return operand{}
}

// dereference returns the lvalue that pointer points to.
func (r *rewriter) dereference(pointer operand) operand {
	if pointer.kind != pointerKind {
		return operand{}
	}
	origin := r.convertPointer(pointer, pointer.dataType)
	return operand{dataType: *pointer.element, object: origin, needsCheck: origin != "CCL_UNCHECKED"}
}

func (r *rewriter) visitPostfix(n *cc.PostfixExpression) operand {
	switch n.Case {
	case cc.PostfixExpressionIndex:
		return r.visitSubscript(n)
	case cc.PostfixExpressionCall:
		return r.visitCall(n)
	case cc.PostfixExpressionSelect:
		return r.selectMember(n, r.visit(n.PostfixExpression))
	case cc.PostfixExpressionPSelect:
		return r.selectMember(n, r.dereference(r.visitValue(n.PostfixExpression)))
	case cc.PostfixExpressionInc, cc.PostfixExpressionDec:
		return r.visitUpdate(n, n.PostfixExpression, &n.Token, nil)
	case cc.PostfixExpressionComplit:
		if n.InitializerList != nil {
			r.visitStatement(n.InitializerList)
		}
		return operand{dataType: r.parseTypeName(n.TypeName), object: "CCL_UNCHECKED"}
	}
	return operand{}
}

func (r *rewriter) visitSubscript(n *cc.PostfixExpression) operand {
	base := r.visit(n.PostfixExpression)
	index := r.visitValue(n.ExpressionList)
	if base.kind == numberKind && index.kind != pointerKind {
		return r.selectComponents(n, base, "")
	}
	if base = r.useValue(n.PostfixExpression, base); index.kind == pointerKind {
		return r.dereference(index)
	}
	return r.dereference(base)
}

func (r *rewriter) selectMember(n *cc.PostfixExpression, record operand) operand {
	name := n.Token2.SrcStr()
	if record.kind != recordKind {
		return r.selectComponents(n, record, name)
	}
	t := record.members[name].inSpace(record.space).withUnaligned(record.isUnaligned)
	member := operand{dataType: t, object: record.object, needsCheck: record.needsCheck}
	if member.object == "" { // of a value, such as the result of a call
		member.object = "CCL_UNCHECKED"
	}
	return member
}

func (r *rewriter) visitUnary(n *cc.UnaryExpression) operand {
	switch n.Case {
	case cc.UnaryExpressionAddrof:
		o := r.visit(n.CastExpression)
		return operand{dataType: pointerTo(o.dataType), origin: o.object}
	case cc.UnaryExpressionDeref:
		return r.dereference(r.visitValue(n.CastExpression))
	case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
		return r.visitUpdate(n, n.UnaryExpression, &n.Token, nil)
	case cc.UnaryExpressionSizeofExpr, cc.UnaryExpressionAlignofExpr:
		r.visitUnchecked(n.UnaryExpression)
	default:
		r.visitOperands(n)
	}
	return operand{}
}

func (r *rewriter) visitCast(n *cc.CastExpression) operand {
	value, result := r.visitValue(n.CastExpression), operand{dataType: r.parseTypeName(n.TypeName)}
	switch {
	case result.kind != pointerKind:
	case value.kind == pointerKind || value.isNull:
		result.origin, result.isNull = r.convertPointer(value, result.dataType), value.isNull
	default:
		result.origin = r.lookUpOrigin(n, result)
	}
	return result
}

func (r *rewriter) visitConditional(n *cc.ConditionalExpression) operand {
	first := r.visitValue(n.LogicalOrExpression)
	if n.ExpressionList != nil {
		first = r.visitValue(n.ExpressionList)
	}
	second := r.visitValue(n.ConditionalExpression)
	result := operand{dataType: first.dataType}
	if second.isPointer() && (!first.isPointer() || second.element.space == unqualifiedSpace) {
		result.dataType = second.dataType
	}
	if result.kind == pointerKind && n.ExpressionList != nil && r.isChecking() {
		condition := r.function.declareTemporary("bool", "false")
		r.editor.Wrap(n.LogicalOrExpression, "("+condition+" = (", "))")
		result.origin = fmt.Sprintf("(%s ? %s : %s)", condition, r.convertPointer(first, result.dataType), r.convertPointer(second, result.dataType))
	}
	return result
}

// visitUpdate rewrites n, which is an assignment or, with a nil right, an increment or decrement.
func (r *rewriter) visitUpdate(n, left cc.ExpressionNode, operator *cc.Token, right cc.ExpressionNode) operand {
	target, value := r.visit(left), operand{}
	if right != nil {
		value = r.visitValue(right)
	}
	result := operand{dataType: target.dataType, origin: target.origin}
	if !r.isChecking() {
		return result
	}
	if target.needsCheck && target.isCopyable() {
		r.checkUpdate(n, target, operator, right)
	}
	switch {
	case target.kind != pointerKind:
	case operator.Ch != '=' && target.origin == "":
		result.origin = r.lookUpOrigin(n, result)
	case operator.Ch == '=':
		if result.origin = r.convertPointer(value, target.dataType); target.origin != "" {
			r.editor.Wrap(n, "CCL_BIND("+target.origin+", (", "), "+result.origin+")")
			result.origin = target.origin
		}
	}
	return result
}
