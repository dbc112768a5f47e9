package clc

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// definedOperator replaces "defined" during macro expansion. Its operand is a string literal.
const definedOperator = "__ccl_defined"

func isIdentifier(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return (unicode.IsLetter(first) || first == '_' || first == '$') && !strings.ContainsAny(text, `'"`)
}

// evaluate reports whether the group after l is taken, and whether that depends on __has_include.
func (p *preprocessor) evaluate(from *File, l *line) (isTaken, testsFiles bool) {
	switch {
	case l.directive == "else":
		return true, false
	case len(l.operands) == 0:
		p.fail(fmt.Errorf("%s: #%s has no operand", l.position, l.directive))
		return false, false
	case l.directive == "ifdef" || l.directive == "ifndef":
		return p.isDefined(l.operands[0]) == (l.directive == "ifdef"), false
	}

	var expression []token
	for tokens := p.expandOperands(l); len(tokens) > 0; {
		text, length := tokens[0], 1
		switch {
		case text == definedOperator && len(tokens) > 1:
			text, length = formatBool(p.isDefined(strings.Trim(tokens[1], `"`))), 2
		case text == "defined": // from a macro and without parentheses, so its operand has been expanded
			p.fail(fmt.Errorf("%s: a macro expands to 'defined' without parentheses", l.position))
			return false, false
		case text == "__has_include":
			length, testsFiles = measureCall(tokens), true
			text = p.hasInclude(from, strings.Join(tokens[1:length], ""))
		case text == "true": // a keyword of OpenCL C
			text = "1"
		case isIdentifier(text):
			length = measureCall(tokens)
			text = p.queryValue(strings.Join(tokens[:length], " "))
		}
		expression, tokens = append(expression, token{text: text, line: l}), tokens[length:]
	}
	if err := checkNesting(expression); err != nil {
		p.fail(err)
		return false, testsFiles
	}
	return p.macros.testCondition("#if " + joinTokens(expression)), testsFiles
}

// expandOperands returns the operands of l after macro expansion.
func (p *preprocessor) expandOperands(l *line) []string {
	// Only an operand of "defined" needs a rewrite; other text keeps its spacing, for stringizing.
	text := l.operandText()
	if slices.Contains(l.operands, "defined") {
		operands := slices.Clone(l.operands)
		for i := 1; i < len(operands); i++ {
			if operands[i-1] == "defined" && operands[i] != "(" {
				operands[i] = "(" + operands[i] + ")"
			}
		}
		text = strings.Join(operands, " ")
	}
	if strings.HasPrefix(text, "#") {
		p.fail(fmt.Errorf("%s: invalid operand of #%s", l.position, l.directive))
		return nil
	}
	return p.macros.expand(l.position.Directive() + text)
}

// measureCall returns the number of tokens in a name and the argument list that may follow it.
func measureCall(tokens []string) int {
	depth := 0
	for i, text := range tokens[1:] {
		switch {
		case text == "(":
			depth++
		case depth == 0:
			return 1
		case text == ")":
			if depth--; depth == 0 {
				return i + 2
			}
		}
	}
	return len(tokens)
}

func formatBool(b bool) string {
	if b {
		return "1"
	}
	return "0"
}

func (p *preprocessor) isDefined(name string) bool {
	return isIdentifier(name) && (p.macros.testCondition("#ifdef "+name) || p.query(name).Defined)
}

// query returns the driver's definition of a macro that the program has not defined or undefined.
func (p *preprocessor) query(query string) Macro {
	if p.overridden[queriedName(query)] {
		return Macro{}
	}
	macro, isKnown := p.config.Predefined[query]
	if !isKnown {
		p.assumed[query] = true
	}
	return macro
}

// queryValue returns the value of query in an #if expression.
func (p *preprocessor) queryValue(query string) string {
	if macro := p.query(query); macro.Defined {
		return macro.Value
	}
	return "0"
}

// hasInclude evaluates __has_include. operand includes the parentheses.
func (p *preprocessor) hasInclude(from *File, operand string) string {
	header := strings.TrimSuffix(strings.TrimPrefix(operand, "("), ")")
	file, err := p.config.resolve(from, header)
	if file == nil && err == nil && isHeaderName(header) {
		return p.queryValue(hasIncludePrefix + header + ")")
	}
	return formatBool(!errors.Is(err, fs.ErrNotExist))
}
