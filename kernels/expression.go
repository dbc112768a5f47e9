package kernels

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/clc"
)

// A translator writes a user's expression in terms of the macros of expression.cl.
type translator struct {
	element, result *dataType // T, and the expression's type, which is nil for a condition
	comparedAsFloat []string  // the inputs that are converted to float inside a comparison
	isInComparison  bool
}

func (t translator) getResultName() string {
	if t.result == nil {
		return "bool"
	}
	return t.result.name
}

// translateExpression translates text, which may use typeNames. label names it in errors.
func (t translator) translateExpression(label, text string, typeNames []string) (string, error) {
	e, err := clc.ParseExpression(label, text, typeNames...)
	switch {
	case err != nil:
		return "", &clerr.BuildError{Log: err.Error()}
	case t.result == nil || !t.result.isNumber():
		return t.translate(e), nil
	case t.result == t.element && isSelection(removeParentheses(e)):
		return fmt.Sprintf("SELECTION_RESULT(%s, %s)", t.translate(e), t.translateConverted(e)), nil
	}
	return fmt.Sprintf("CAST(%s, %s)", t.result.name, t.translateArgument(e)), nil
}

func (t translator) translate(e *clc.Expression) string {
	switch {
	case e.Kind == clc.ComparisonExpression:
		t.isInComparison = true
		return fmt.Sprintf("COMPARE(%s, %s, %s)", t.translateArgument(e.Operands[0]), e.Symbol, t.translateArgument(e.Operands[1]))
	case e.Kind == clc.IdentifierExpression && t.isInComparison && slices.Contains(t.comparedAsFloat, e.Symbol):
		return "((float)" + e.Symbol + ")"
	case e.Kind == clc.CastExpression && isIntegerType(e.Symbol) && (t.element.isNumber() || !slices.Contains(strings.Fields(e.Symbol), "T")):
		return fmt.Sprintf("CAST(%s, %s)", e.Symbol, t.translateArgument(e.Operands[0]))
	case isSelection(e):
		return formatSelection(e, t.translateArgument)
	}
	return e.Format(t.translate)
}

// translateArgument translates a macro's argument. Only parentheses protect its commas.
func (t translator) translateArgument(e *clc.Expression) string { return "(" + t.translate(e) + ")" }

// translateConverted translates nested calls of min, max and clamp with their arguments converted to T.
func (t translator) translateConverted(e *clc.Expression) string {
	if e = removeParentheses(e); !isSelection(e) {
		return "CONVERT_ARGUMENT(" + t.translateArgument(e) + ")"
	}
	return formatSelection(e, func(argument *clc.Expression) string {
		if e.Symbol == "clamp" && argument == e.Operands[1] { // NaN becomes the lower bound
			return fmt.Sprintf("REPLACE_NAN(%s, %s, T_LOWEST)", t.translateArgument(argument), t.translateConverted(argument))
		}
		return t.translateConverted(argument)
	})
}

// formatSelection writes a call of min, max or clamp as that of its macro.
func formatSelection(call *clc.Expression, formatArgument func(*clc.Expression) string) string {
	var arguments []string
	for _, argument := range call.Operands[1:] {
		isLiteral := removeParentheses(argument).Kind == clc.IntegerLiteralExpression
		arguments = append(arguments, formatArgument(argument), strconv.FormatBool(isLiteral))
	}
	return "EXACT_" + call.Symbol + "(" + strings.Join(arguments, ", ") + ")"
}

var selectionArgumentCounts = map[string]int{"min": 2, "max": 2, "clamp": 3}

// isSelection reports whether e is a call of min, max or clamp. The compiler rejects other argument counts.
func isSelection(e *clc.Expression) bool {
	count, found := selectionArgumentCounts[e.Symbol]
	return found && e.Kind == clc.CallExpression && len(e.Operands) == 1+count
}

func removeParentheses(e *clc.Expression) *clc.Expression {
	for e.Kind == clc.ParenthesizedExpression {
		e = e.Operands[0]
	}
	return e
}

// integerSpecifiers make up the names of scalar integer types. CAST also accepts a T that is a float.
var integerSpecifiers = strings.Fields("T char short int long uchar ushort uint ulong signed unsigned const size_t ptrdiff_t intptr_t uintptr_t")

func isIntegerType(typeName string) bool {
	return !slices.ContainsFunc(strings.Fields(typeName), func(word string) bool { return !slices.Contains(integerSpecifiers, word) })
}
