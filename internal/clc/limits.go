package clc

import "fmt"

const (
	// MaxTextBytes limits a file, and a program with its includes.
	MaxTextBytes = 64 << 20

	// maxIncludeDepth and maxBracketDepth are Clang's defaults.
	maxIncludeDepth = 200
	maxBracketDepth = 256

	// maxExtensions limits the rebuilds of a program, which an include cycle could make endless.
	maxExtensions = 32

	// maxTokens limits a program after macro expansion.
	maxTokens = 1 << 21

	// maxStatementTokens bounds the recursion of cc's parser, since a stack
	// overflow ends a Go process.
	maxStatementTokens = 1 << 16

	// maxExpansionWork is cc's measure of macro expansion: tokens processed, with rescans.
	maxExpansionWork = 1 << 24
)

// checkNesting returns an error if brackets are nested deeper than maxBracketDepth,
// or if a statement and those that enclose it exceed maxStatementTokens. Tokens in
// closed brackets do not count, nor do the earlier items of an initializer list.
func checkNesting(tokens []token) error {
	type bracket struct {
		count  int  // tokenCount at the opening bracket
		isList bool // it encloses an initializer list
	}
	enclosing, tokenCount := []bracket{{}}, 0
	for i, t := range tokens {
		tokenCount++
		switch inner := enclosing[len(enclosing)-1]; t.text {
		case "(", "[", "{":
			enclosing = append(enclosing, bracket{tokenCount, t.text == "{" && (inner.isList || textAt(tokens, i-1) == "=")})
		case ")", "]", "}":
			if len(enclosing) > 1 {
				tokenCount, enclosing = inner.count, enclosing[:len(enclosing)-1]
			}
		case "?": // its middle operand may contain commas
			enclosing[len(enclosing)-1].isList = false
		case ",":
			if inner.isList {
				tokenCount = inner.count
			}
		case ";":
			if textAt(tokens, i+1) != "else" {
				tokenCount = inner.count
			}
		}
		switch {
		case len(enclosing)-1 > maxBracketDepth:
			return fmt.Errorf("%s: brackets are nested more than %d deep", t.line.position, maxBracketDepth)
		case tokenCount > maxStatementTokens:
			return fmt.Errorf("%s: statement has more than %d tokens", t.line.position, maxStatementTokens)
		}
	}
	return nil
}
