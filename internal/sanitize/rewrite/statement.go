package rewrite

import (
	"cmp"
	"fmt"

	"modernc.org/cc/v4"

	"github.com/goccl/goccl/internal/clc"
)

// visitStatement rewrites any node that is not an expression. It returns the value of the
// last expression in it, which is the value of a statement expression.
func (r *rewriter) visitStatement(node cc.Node) (last operand) {
	switch n := node.(type) {
	case *cc.Token:
		return operand{}
	case *cc.ConstantExpression:
		return r.visitUnchecked(n.ConditionalExpression)
	case *cc.Declaration:
		r.visitDeclaration(n)
		return operand{}
	case *cc.TypeName:
		return operand{dataType: r.parseTypeName(n)}
	case *cc.AsmExpressionList: // an operand may be an lvalue
		for ; n != nil; n = n.AsmExpressionList {
			r.visitUnchecked(n.AssignmentExpression)
		}
		return operand{}
	case *cc.BlockItemList:
		for ; n != nil; n = n.BlockItemList {
			last = r.visitStatement(n.BlockItem)
		}
		return last
	case *cc.InitializerList:
		for ; n != nil; n = n.InitializerList {
			r.visitStatement(n.Initializer)
		}
		return operand{}
	case *cc.JumpStatement:
		if n.Case == cc.JumpStatementReturn && n.ExpressionList != nil && r.function.returnType.kind == pointerKind {
			r.visitPointerReturn(n)
			return operand{}
		}
	case *cc.CompoundStatement, *cc.IterationStatement:
		r.enterScope()
		defer r.leaveScope()
	case cc.ExpressionNode:
		return r.visitValue(n)
	}
	for child := range clc.Children(node) {
		if _, isToken := child.(*cc.Token); !isToken {
			last = r.visitStatement(child)
		}
	}
	return last
}

func (r *rewriter) visitPointerReturn(n *cc.JumpStatement) {
	value := r.visitValue(n.ExpressionList)
	if origin := r.convertPointer(value, r.function.returnType); value.isPointer() {
		r.editor.Wrap(n.ExpressionList, "CCL_BIND(ccl_state->returned, (", "), "+origin+")")
	} else {
		r.editor.Wrap(n, "{ ccl_state->returned = "+origin+"; ", "}")
	}
}

func (r *rewriter) visitDeclaration(d *cc.Declaration) {
	if d.DeclarationSpecifiers == nil {
		return
	}
	base := r.applySpecifiers(d.DeclarationSpecifiers)
	isStatic := r.function == nil || r.hasSpecifier(d.DeclarationSpecifiers, "static") || r.hasSpecifier(d.DeclarationSpecifiers, "extern")
	for list := d.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
		declarator, initializer := list.InitDeclarator.Declarator, list.InitDeclarator.Initializer
		name, t := declarator.Name(), r.applyDeclarator(base, declarator)
		isAutomatic := !isStatic && t.space == unqualifiedSpace
		switch {
		case declarator.IsTypename():
			r.scope.symbols[name] = symbol{dataType: t.withUnaligned(r.isAligning && t.kind != recordKind)}
			continue
		case t.kind == functionKind:
			r.declareFunction(declarator, t, r.isKernel[name])
			continue
		case isAutomatic && initializer != nil && r.hasSpecifier(d.DeclarationSpecifiers, "auto_type"):
			value := r.visitStatement(initializer)
			r.declareVariable(d, name, value.inSpace(unqualifiedSpace), true, true)
			r.bindInitializer(name, initializer, value)
			continue
		}
		isBraced := initializer != nil && initializer.Case == cc.InitializerInitList
		r.declareVariable(d, name, t, !t.isUnsized || initializer != nil, isAutomatic && !isBraced)
		if initializer != nil && isAutomatic {
			r.bindInitializer(name, initializer, r.visitStatement(initializer))
		} else if initializer != nil {
			r.visitUnchecked(initializer)
		}
	}
}

// declareVariable adds a variable to the scope. A pointer gets a variable for its origin
// if canTrackOrigin is set and only assignments to its name can change it.
func (r *rewriter) declareVariable(d *cc.Declaration, name string, t dataType, hasSize, canTrackOrigin bool) {
	s, f := symbol{dataType: t, object: "CCL_UNCHECKED"}, r.function
	if hasSize {
		s.object = r.formatVariable(name, t)
	}
	switch {
	case f == nil:
	case t.space == localSpace && f.kernel == nil:
		r.fail(d, "local variable "+name+" is declared in a kernel that is also called")
	case t.space == localSpace:
		variable := f.declareOrigin()
		r.editor.Wrap(d, "", f.registerObject(variable, s.object, localSpace))
		s.object, f.kernel.HasLocalVariables = variable, true
	case t.kind == pointerKind && canTrackOrigin && !f.isAddressTaken[name]:
		s.origin = f.declareOrigin()
	}
	r.scope.symbols[name] = s
}

// bindInitializer makes the initializer of a pointer variable set its origin too.
func (r *rewriter) bindInitializer(name string, initializer *cc.Initializer, value operand) {
	s := r.scope.symbols[name]
	if s.kind != pointerKind {
		return
	}
	if origin := r.convertPointer(value, s.dataType); s.origin != "" && r.uncheckedDepth == 0 {
		cast := ""
		if isUntypedNull := value.isNull && (value.kind != pointerKind || value.element.kind == voidKind); isUntypedNull {
			// NULL converts implicitly only while it is constant, and no cast changes its address space.
			r.editor.Replace(initializer, "(CCL_TYPE("+name+"))0")
		} else if value.kind != pointerKind {
			cast = "(CCL_TYPE(" + name + "))"
		}
		r.editor.Wrap(initializer, fmt.Sprintf("CCL_BIND(%s, %s(", s.origin, cast), "), "+origin+")")
	}
}

// convertPointer returns the origin of value, which is converted to the pointer type target.
func (r *rewriter) convertPointer(value operand, target dataType) string {
	if value.isNull {
		return "CCL_NULL"
	}
	if value.isPointer() && target.kind == pointerKind && value.element.space != target.element.space {
		r.usesGenericPointers = true
	}
	return cmp.Or(value.origin, "CCL_UNCHECKED")
}
