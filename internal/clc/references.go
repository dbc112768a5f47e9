package clc

import "modernc.org/cc/v4"

// Declaration lists the names that one file-scope declaration or function definition declares and uses.
type Declaration struct {
	Names        []string // of the functions, variables, types and tags that it declares
	IsDefinition bool     // it is a function with a body

	Words map[string]bool // its identifiers and keywords, in any role
	Calls map[Call]bool
}

// Call is a function call.
type Call struct {
	Callee        string // "" if it is not an identifier
	DiscardsValue bool   // the call is a whole expression statement
}

// ListDeclarations returns the program's declarations, in order.
func (t *Tree) ListDeclarations() (declarations []Declaration) {
	for external, span := range t.Externals() {
		d := describeDeclaration(external)
		for word := range t.Words(span) {
			if isIdentifier(word) {
				d.Words[word] = true
			}
		}
		declarations = append(declarations, d)
	}
	return declarations
}

// describeDeclaration returns the Declaration without its Words.
func describeDeclaration(external *cc.ExternalDeclaration) Declaration {
	d := Declaration{IsDefinition: external.FunctionDefinition != nil, Words: map[string]bool{}, Calls: map[Call]bool{}}
	if d.IsDefinition {
		d.Names = append(d.Names, external.FunctionDefinition.Declarator.Name())
	}
	// Parents come before their children, so these are set before the node that they are about.
	statements := map[cc.Node]bool{}
	hasBlockValue := false // a statement may be the value of a statement expression
	for node := range Walk(external) {
		switch n := node.(type) {
		case *cc.InitDeclarator:
			if !d.IsDefinition {
				d.Names = append(d.Names, n.Declarator.Name())
			}
		case *cc.StructOrUnionSpecifier:
			if !d.IsDefinition && n.Case == cc.StructOrUnionSpecifierDef {
				d.Names = append(d.Names, n.Token.SrcStr())
			}
		case *cc.ExpressionStatement:
			statements[n.ExpressionList] = !hasBlockValue
		case *cc.PrimaryExpression:
			hasBlockValue = hasBlockValue || n.Case == cc.PrimaryExpressionStmt
		case *cc.PostfixExpression:
			if n.Case == cc.PostfixExpressionCall {
				call := Call{DiscardsValue: statements[n]}
				if name, isPrimary := n.PostfixExpression.(*cc.PrimaryExpression); isPrimary && name.Case == cc.PrimaryExpressionIdent {
					call.Callee = name.Token.SrcStr()
				}
				d.Calls[call] = true
			}
		}
	}
	return d
}
