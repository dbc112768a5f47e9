package rewrite

import (
	"fmt"
	"strings"

	"modernc.org/cc/v4"

	"github.com/goccl/goccl/internal/clc"
)

// function is the state of the function that is being rewritten.
type function struct {
	returnType dataType
	// kernel is nil in a function that is called.
	kernel      *Kernel
	objectCount int // in the kernel's table
	// declarations are those of the variables that instrumentation adds.
	declarations []string
	// isAddressTaken has the names that may be modified through a pointer or by assembly.
	isAddressTaken map[string]bool
	// hasCompareExchange is set if a plain read may be the start of a retry loop.
	hasCompareExchange bool
}

// declareTemporary returns the name of a new variable at the top of the function.
func (f *function) declareTemporary(typeName, initialValue string) string {
	name := fmt.Sprint("ccl_temporary_", len(f.declarations))
	f.declarations = append(f.declarations, fmt.Sprintf("%s %s = %s;\n", typeName, name, initialValue))
	return name
}

func (f *function) declareOrigin() string { return f.declareTemporary("ccl_object", "CCL_UNCHECKED") }

// registerObject returns the statements that set variable to one of the kernel's objects.
func (f *function) registerObject(variable, object string, space addressSpace) string {
	if space == localSpace {
		object = fmt.Sprintf("ccl_assign_shadow(%s, %d, ccl_launch)", object, f.kernel.LocalObjectCount)
		f.kernel.LocalObjectCount++
	}
	f.objectCount++
	return fmt.Sprintf("%s = %s; CCL_REGISTER(%d, %[1]s);\n", variable, object, f.objectCount-1)
}

// calledPrefix distinguishes the copy of a kernel that other functions call.
const calledPrefix = "ccl_called_"

// formatCallableKernel returns a copy of a kernel's definition or prototype as an
// ordinary function, if any function calls that kernel.
func (r *rewriter) formatCallableKernel(external *cc.ExternalDeclaration, span clc.Span, keepDirective func(string) bool) string {
	var declarator *cc.Declarator
	definition := external.FunctionDefinition
	if definition != nil {
		declarator = definition.Declarator
	} else if d := external.Declaration; d != nil && d.InitDeclaratorList != nil {
		declarator = d.InitDeclaratorList.InitDeclarator.Declarator
	}
	if declarator == nil || !r.isKernel[declarator.Name()] || !r.isCalled[declarator.Name()] {
		return ""
	}
	r.editor = r.tree.NewEditor()
	body := ";\n"
	if definition != nil {
		r.rewriteFunction(definition, false)
		body = r.editor.Format(clc.Span{Start: r.tree.SpanOf(definition.CompoundStatement).Start, End: span.End}, keepDirective)
	} else {
		r.declareFunction(declarator, r.applyDeclarator(dataType{kind: voidKind}, declarator), false)
	}
	return "void " + calledPrefix + r.editor.Format(r.tree.SpanOf(declarator), nil) + body
}

// declareFunction adds a function to the scope. If the program defines it, it adds
// the parameters of an instrumented kernel or of an instrumented call.
func (r *rewriter) declareFunction(d *cc.Declarator, t dataType, asKernel bool) {
	r.scope.symbols[d.Name()] = symbol{dataType: t, overloads: append(r.scope.symbols[d.Name()].overloads, t)}
	if _, isDefined := r.isKernel[d.Name()]; !isDefined {
		return
	}
	extra, pattern := "ccl_work_item *ccl_state", ", ccl_object ccl_origin_%d"
	if asKernel {
		extra, pattern = "global uint *ccl_scratch, ulong4 ccl_launch", ", ulong2 ccl_bounds_%d"
	}
	for i, p := range t.parameters {
		if p.kind == pointerKind {
			extra += fmt.Sprintf(pattern, i)
		}
	}
	list := findParameterList(d)
	switch {
	case list == nil:
		r.fail(d, "function "+d.Name()+" is declared through a typedef")
		return
	case len(t.parameters) > 0:
		extra = ", " + extra
	case list.ParameterTypeList != nil:
		r.editor.Replace(list.ParameterTypeList, "") // void
	}
	r.editor.Replace(&list.Token2, extra+")")
}

// findParameterList returns the innermost function declarator of d, or nil.
func findParameterList(d *cc.Declarator) (list *cc.DirectDeclarator) {
	for direct := d.DirectDeclarator; direct != nil; {
		switch direct.Case {
		case cc.DirectDeclaratorDecl:
			direct = direct.Declarator.DirectDeclarator
			continue
		case cc.DirectDeclaratorFuncParam, cc.DirectDeclaratorFuncIdent:
			list = direct
		}
		direct = direct.DirectDeclarator
	}
	return list
}

func (r *rewriter) rewriteFunction(definition *cc.FunctionDefinition, asKernel bool) {
	var base dataType
	if definition.DeclarationSpecifiers != nil {
		base = r.applySpecifiers(definition.DeclarationSpecifiers)
	}
	t, body := r.applyDeclarator(base, definition.Declarator), definition.CompoundStatement
	if t.kind != functionKind || definition.DeclarationList != nil {
		r.fail(definition, "function "+definition.Declarator.Name()+" has no prototype")
		return
	}
	r.declareFunction(definition.Declarator, t, asKernel)

	f := r.scanBody(body)
	f.returnType, r.function = *t.element, f
	r.enterScope()
	prologue := ""
	if asKernel {
		f.kernel = &Kernel{}
		prologue = "ccl_work_item ccl_own_state = ccl_begin(ccl_scratch, ccl_launch), *ccl_state = &ccl_own_state;\n"
	}
	for i, p := range t.parameters {
		origin := fmt.Sprint("ccl_origin_", i)
		if p.kind == pointerKind && asKernel {
			space := p.element.space
			object := fmt.Sprintf("CCL_ARGUMENT(%s, %s, %d, %s, ccl_bounds_%[3]d)", space.macroSuffix(), addressSpaces[space].flagMacro, i, p.name)
			origin = f.declareOrigin()
			prologue += f.registerObject(origin, object, space)
			f.kernel.PointerParameters = append(f.kernel.PointerParameters, i)
		}
		s := symbol{dataType: p.dataType, object: r.formatVariable(p.name, p.dataType)}
		if p.kind == pointerKind && !f.isAddressTaken[p.name] {
			s.origin = origin
		}
		r.scope.symbols[p.name] = s
	}
	r.visitStatement(body)
	r.editor.Replace(&body.Token, "{\n"+strings.Join(f.declarations, "")+prologue)
	r.leaveScope()
	if r.function = nil; asKernel {
		r.program.Kernels[definition.Declarator.Name()] = *f.kernel
		r.maxObjectCount = max(r.maxObjectCount, f.objectCount)
	}
}

// scanBody finds what must be known before the first statement is rewritten.
func (r *rewriter) scanBody(body *cc.CompoundStatement) *function {
	f := &function{isAddressTaken: map[string]bool{}}
	for node := range clc.Walk(body) {
		switch n := node.(type) {
		case *cc.UnaryExpression:
			if n.Case == cc.UnaryExpressionAddrof {
				f.isAddressTaken[getIdentifier(n.CastExpression)] = true
			}
		case *cc.Asm:
			for word := range r.tree.Words(r.tree.SpanOf(n)) {
				f.isAddressTaken[word] = true
				r.detectAssemblySynchronization(word)
			}
		case *cc.PostfixExpression:
			if n.Case == cc.PostfixExpressionCall && compareExchangeName.MatchString(getIdentifier(n.PostfixExpression)) {
				f.hasCompareExchange = true
			}
		}
	}
	return f
}

// getIdentifier returns the name that n consists of, apart from parentheses, or "".
func getIdentifier(n cc.ExpressionNode) string {
	switch primary, _ := n.(*cc.PrimaryExpression); {
	case primary == nil:
	case primary.Case == cc.PrimaryExpressionExpr:
		return getIdentifier(primary.ExpressionList)
	case primary.Case == cc.PrimaryExpressionIdent:
		return primary.Token.SrcStr()
	}
	return ""
}

// formatVariable returns the expression for the bounds of a variable.
func (r *rewriter) formatVariable(name string, t dataType) string {
	element := name
	for e := t; e.kind == arrayKind; e = *e.element {
		element += "[0]"
	}
	r.program.Variables = append(r.program.Variables, Variable{addressSpaces[t.space].name, name})
	return fmt.Sprintf("CCL_VARIABLE(%s, %d, %s, %s)", t.space.macroSuffix(), FirstVariableID+len(r.program.Variables)-1, name, element)
}
