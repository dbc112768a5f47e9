package clc

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"modernc.org/cc/v4"
)

// Tree is a syntax tree without types or attributes. Each qualifier of OpenCL C, such as kernel or
// __global, is a cc.TypeQualifierNonnull: see Spelling.
// The built-in types are typedef names that the tree declares first.
type Tree struct {
	*cc.AST
	tokens  []token
	offsets []int // of each token in the text that cc parsed
}

// programName is cc's name for the tokens of the program.
const programName = "<program>"

// tokensPerLine is the layout of programName. cc allocates for every line and every space.
const tokensPerLine = 64

var programPosition = regexp.MustCompile(programName + `:(\d+):(\d+)`)

func newTree(tokens []token) (*Tree, error) {
	t := &Tree{tokens: tokens, offsets: make([]int, 0, len(tokens))}
	var text strings.Builder
	needsSpace := false
	err := translateTokens(tokens, func(spelling string) {
		isSeparator := len(spelling) == 1 && strings.ContainsAny(spelling, "()[]{},;")
		if len(t.offsets)%tokensPerLine == 0 && len(t.offsets) > 0 {
			text.WriteByte('\n')
		} else if needsSpace && !isSeparator {
			text.WriteByte(' ')
		}
		t.offsets, needsSpace = append(t.offsets, text.Len()), !isSeparator
		text.WriteString(spelling)
	})
	if err != nil {
		return nil, err
	}
	err = callCC(cc.Config{}, func(config *cc.Config) (err error) {
		t.AST, err = cc.Parse(config, []cc.Source{
			{Name: "<built-in>", Value: builtInTypes + builtInMacros},
			{Name: programName, Value: text.String()},
			// cc requires this declaration. It comes last because cc loops forever if
			// the input ends before the identifier that follows a pointer's qualifiers.
			{Name: "<end>", Value: "int __predefined_declarator;"},
		})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("parse: %s", programPosition.ReplaceAllStringFunc(err.Error(), t.translatePosition))
	}
	return t, nil
}

// translatePosition returns the user's position for a match of programPosition.
func (t *Tree) translatePosition(match string) string {
	if len(t.tokens) == 0 {
		return match
	}
	m := programPosition.FindStringSubmatch(match)
	number, _ := strconv.Atoi(m[1])
	column, _ := strconv.Atoi(m[2])
	first := min(max(number-1, 0)*tokensPerLine, len(t.tokens)-1)
	return t.findToken(t.offsets[first] + column - 1).line.position.String()
}

func (t *Tree) findToken(offset int) token { return t.tokens[t.findTokenIndex(offset)] }

func (t *Tree) findTokenIndex(offset int) int { return max(sort.SearchInts(t.offsets, offset+1)-1, 0) }

// Locate returns the position of node in the user's files, or the zero Position for a
// built-in declaration. Code from a macro has the position of the macro's use.
func (t *Tree) Locate(node cc.Node) Position {
	if position := node.Position(); position.Filename == programName {
		return t.findToken(position.Offset).line.position
	}
	return Position{}
}

// Spelling returns the program's spelling of the first token of node, or "" for a built-in declaration.
func (t *Tree) Spelling(node cc.Node) string {
	if position := node.Position(); position.Filename == programName {
		return t.findToken(position.Offset).text
	}
	return ""
}
