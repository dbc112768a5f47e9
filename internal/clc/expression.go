package clc

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// ExpressionKind distinguishes the operations that a caller may want to replace.
type ExpressionKind uint8

// The comments give the meaning of Expression.Symbol and Expression.Operands.
const (
	OtherExpression          ExpressionKind = iota
	IdentifierExpression                    // the name; none
	IntegerLiteralExpression                // the literal; none
	ParenthesizedExpression                 // ""; the enclosed expression
	ComparisonExpression                    // the operator; the left and right operands
	CastExpression                          // the tokens of the type name; those of the type name, then the value
	CallExpression                          // the function's name, if it is an identifier; the function, then the arguments
)

// Expression is the syntax tree of one expression, without types.
type Expression struct {
	Kind   ExpressionKind
	Symbol string
	// Operands are the outermost subexpressions, in source order.
	Operands []*Expression

	tokens     []token // of the whole program
	start, end int     // this expression is tokens[start:end]
}

// Format returns the source of e, in which formatOperand supplies each operand's text.
func (e *Expression) Format(formatOperand func(*Expression) string) string {
	var text strings.Builder
	next := e.start
	for _, operand := range e.Operands {
		text.WriteString(joinTokens(e.tokens[next:operand.start]) + formatOperand(operand) + " ")
		next = operand.end
	}
	return strings.TrimSuffix(text.String()+joinTokens(e.tokens[next:e.end]), " ")
}

var directiveLine = regexp.MustCompile(`(?m)^\s*#`)

// ParseExpression parses text as exactly one expression. typeNames are types that it
// may use beside the built-in ones. Errors have positions in a file called name.
func ParseExpression(name, text string, typeNames ...string) (*Expression, error) {
	if directiveLine.MatchString(text) {
		return nil, fmt.Errorf("%s contains a preprocessor directive", name)
	}
	unit, err := Parse(fmt.Sprintf("typedef int %s; void f(void) { (\n#line 1 %q\n%s\n); }\n", strings.Join(typeNames, ", "), name, text), Config{})
	if err != nil {
		return nil, err
	}
	tree, err := unit.ParseBodies()
	if err != nil {
		return nil, err
	}
	for _, t := range tree.tokens {
		if strings.Contains(builtInMacros, "#define "+t.text+"(") { // the tree has their replacements
			return nil, fmt.Errorf("%s: %s is not supported", t.line.position, t.text)
		}
	}

	// Unless text closes a bracket that it did not open, the parentheses above enclose it all.
	start := slices.IndexFunc(tree.tokens, func(t token) bool { return t.text == "{" }) + 1
	for _, e := range tree.collectExpressions(tree.TranslationUnit).Operands { // cc adds a definition of __func__
		if e.Kind == ParenthesizedExpression && e.start == start && e.end == len(tree.tokens)-len(";}") {
			return e.Operands[0], nil
		}
	}
	return nil, errors.New(name + " has unbalanced brackets")
}

// collectExpressions returns the token range of node, with the outermost expressions below it as Operands.
func (t *Tree) collectExpressions(node cc.Node) *Expression {
	e := &Expression{tokens: t.tokens, start: len(t.tokens)}
	for field, value := range reflect.ValueOf(node).Elem().Fields() {
		if !field.IsExported() || value.IsZero() {
			continue
		}
		switch child := value.Interface().(type) {
		case cc.Token:
			if position := child.Position(); position.Filename == programName {
				index := t.findTokenIndex(position.Offset)
				e.start, e.end = min(e.start, index), max(e.end, index+1)
			}
		case cc.Node:
			subtree := t.collectExpressions(child)
			e.start, e.end = min(e.start, subtree.start), max(e.end, subtree.end)
			if _, isExpression := child.(cc.ExpressionNode); isExpression && subtree.start < subtree.end {
				e.Operands = append(e.Operands, subtree)
			} else {
				e.Operands = append(e.Operands, subtree.Operands...)
			}
		}
	}
	slices.SortFunc(e.Operands, func(a, b *Expression) int { return cmp.Compare(a.start, b.start) })
	e.classify(node)
	return e
}

func (e *Expression) classify(node cc.Node) {
	switch node := node.(type) {
	case *cc.PrimaryExpression:
		switch node.Case {
		case cc.PrimaryExpressionIdent:
			e.Kind, e.Symbol = IdentifierExpression, node.Token.SrcStr()
		case cc.PrimaryExpressionInt:
			e.Kind, e.Symbol = IntegerLiteralExpression, node.Token.SrcStr()
		case cc.PrimaryExpressionExpr:
			e.Kind = ParenthesizedExpression
		}
	case *cc.RelationalExpression:
		e.Kind, e.Symbol = ComparisonExpression, node.Token.SrcStr()
	case *cc.EqualityExpression:
		e.Kind, e.Symbol = ComparisonExpression, node.Token.SrcStr()
	case *cc.CastExpression:
		e.Kind, e.Symbol = CastExpression, cc.NodeSource(node.TypeName)
	case *cc.PostfixExpression:
		if node.Case == cc.PostfixExpressionCall {
			if e.Kind = CallExpression; e.Operands[0].Kind == IdentifierExpression {
				e.Symbol = e.Operands[0].Symbol
			}
		}
	}
}
