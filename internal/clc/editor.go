package clc

import (
	"iter"
	"strings"

	"modernc.org/cc/v4"
)

// Span is the tokens Start to End-1 of a [Tree].
type Span struct{ Start, End int }

// SpanOf returns the tokens of node. It is empty for a built-in declaration.
func (t *Tree) SpanOf(node cc.Node) Span {
	first, last := -1, -1
	for descendant := range Walk(node) {
		if _, isToken := descendant.(*cc.Token); !isToken {
			continue
		}
		if position := descendant.Position(); position.Filename == programName {
			if last = max(last, position.Offset); first < 0 || position.Offset < first {
				first = position.Offset
			}
		}
	}
	if first < 0 {
		return Span{}
	}
	s := Span{t.findTokenIndex(first), t.findTokenIndex(last) + 1}
	for isString(textAt(t.tokens, s.End-1)) && isString(textAt(t.tokens, s.End)) { // cc joins adjacent strings
		s.End++
	}
	return s
}

func isString(text string) bool { return strings.HasSuffix(text, `"`) }

// Externals yields the program's declarations and function definitions. Their spans
// include the attributes that the tree omits.
func (t *Tree) Externals() iter.Seq2[*cc.ExternalDeclaration, Span] {
	return func(yield func(*cc.ExternalDeclaration, Span) bool) {
		start := 0
		for list := t.TranslationUnit; list != nil; list = list.TranslationUnit {
			if end := t.SpanOf(list.ExternalDeclaration).End; end > 0 {
				if !yield(list.ExternalDeclaration, Span{start, end}) {
					return
				}
				start = end
			}
		}
	}
}

// Words yields the spelling of each token of s.
func (t *Tree) Words(s Span) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := s.Start; i < s.End && yield(t.tokens[i].text); i++ {
		}
	}
}

// Editor produces a modified text of a tree's tokens, in which the program's macros are
// expanded and the driver's are not.
type Editor struct {
	tree *Tree
	// By token index.
	prefixes, suffixes, replacements map[int]string
}

// NewEditor returns an Editor that has no edits yet.
func (t *Tree) NewEditor() *Editor {
	return &Editor{t, map[int]string{}, map[int]string{}, map[int]string{}}
}

// Wrap inserts prefix and suffix around node, outside of the text from earlier calls.
func (e *Editor) Wrap(node cc.Node, prefix, suffix string) {
	s := e.tree.SpanOf(node)
	e.prefixes[s.Start] = prefix + e.prefixes[s.Start]
	e.suffixes[s.End-1] += suffix
}

// Replace substitutes text for the tokens of node.
func (e *Editor) Replace(node cc.Node, text string) {
	s := e.tree.SpanOf(node)
	for i := s.Start; i < s.End; i++ {
		e.replacements[i], text = text, ""
	}
}

// Format returns the edited text of s. It has the program's pragmas and #undef
// directives for which keepDirective is true, or none if that is nil.
func (e *Editor) Format(s Span, keepDirective func(string) bool) string {
	var text strings.Builder
	for i := s.Start; i < s.End; i++ {
		t := &e.tree.tokens[i]
		for _, directive := range t.directives {
			if keepDirective == nil || !keepDirective(directive) {
				continue
			}
			// Unlike the directive, the operator may occur in a macro's argument.
			if operands, isPragma := strings.CutPrefix(directive, "#pragma "); isPragma {
				directive = `_Pragma("` + stringEscaper.Replace(operands) + `")`
			}
			text.WriteString("\n" + directive + "\n")
		}
		spelling, isReplaced := e.replacements[i]
		if !isReplaced {
			spelling = t.text
		}
		separator := " "
		if t.text == ";" || t.text == "{" || t.text == "}" {
			separator = "\n"
		}
		text.WriteString(e.prefixes[i] + spelling + e.suffixes[i] + separator)
	}
	return text.String()
}
