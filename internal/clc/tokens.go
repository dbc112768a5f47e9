package clc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"
)

// A token is a token of the program after macro expansion.
type token struct {
	text string
	line *line // where it, or the outermost macro that produced it, is
	// directives are the pragmas and #undef lines between the previous token and this one.
	directives []string
}

// undefMarker is the pragma that represents an #undef, which cc does not report.
const undefMarker = "__ccl_undef"

// textAt returns the text of tokens[i], or "" if i is out of range.
func textAt(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].text
}

func joinTokens(tokens []token) string {
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.text + " ")
	}
	return text.String()
}

// expandLines expands the macros in lines. It also returns the first word of each pragma.
func expandLines(lines []*line) (tokens []token, pragmas []string, err error) {
	usesLine := slices.ContainsFunc(lines, func(l *line) bool {
		return strings.Contains(l.code, "__LINE__") || strings.Contains(l.code, "__FILE__")
	})
	var text strings.Builder
	for i, l := range lines {
		if l.directive == "" {
			text.WriteString("#pragma " + strconv.Itoa(i) + "\n")
			if usesLine {
				text.WriteString(l.position.Directive())
			}
		} else if l.directive == "undef" && len(l.operands) > 0 {
			text.WriteString("#pragma " + undefMarker + " " + l.operands[0] + "\n")
		}
		text.WriteString(l.code + "\n")
	}

	// A macro's arguments may span lines. Its tokens get the first of them.
	current, isAtLineStart := &line{}, true
	var directives []string
	handlePragma := func(operands []cc.Token) error {
		if len(operands) == 0 {
			return nil
		}
		if name := operands[0].SrcStr(); name == undefMarker && len(operands) > 1 {
			directives = append(directives, "#undef "+operands[1].SrcStr())
		} else if i, err := strconv.Atoi(name); err != nil || i >= len(lines) {
			pragmas, directives = append(pragmas, name), append(directives, "#pragma "+newLine(0, operands).code)
		} else if isAtLineStart {
			current, isAtLineStart = lines[i], false
		}
		return nil
	}
	err = preprocess(cc.Config{PragmaHandler: handlePragma}, text.String(), tokenWriter(func(text string) error {
		switch {
		case text == "\n":
			isAtLineStart = true
		case len(tokens) == maxTokens:
			return fmt.Errorf("more than %d tokens after macro expansion", maxTokens)
		default:
			tokens, directives = append(tokens, token{text, current, directives}), nil
		}
		return nil
	}))
	if err != nil {
		return nil, nil, fmt.Errorf("expand macros: %w", err)
	}
	return tokens, pragmas, checkNesting(tokens)
}

// skipBrackets returns the index after the bracket that closes tokens[i].
func skipBrackets(tokens []token, i int) int {
	for depth := 0; i < len(tokens); {
		switch tokens[i].text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if i++; depth <= 0 {
			break
		}
	}
	return i
}

func isAttribute(text string) bool { return text == "__attribute__" || text == "__attribute" }

// removeBodies returns tokens with every function body and initializer list empty.
func removeBodies(tokens []token) []token {
	var kept []token
	inInitializer, followsParameters := false, false
	var end int
	for i := 0; i < len(tokens); i = end {
		end = skipBrackets(tokens, i)
		switch text := tokens[i].text; {
		case isAttribute(text):
			end = skipBrackets(tokens, i+1)
		case text == "{" && (followsParameters || inInitializer):
			kept, followsParameters = append(kept, tokens[i], tokens[end-1]), false
			continue
		default:
			followsParameters = text == "("
			inInitializer = text == "=" || inInitializer && text != ";"
		}
		kept = append(kept, tokens[i:end]...)
	}
	return kept
}
