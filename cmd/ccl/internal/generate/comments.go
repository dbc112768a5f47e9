package generate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/clc"
)

// A sourceLine is a line of a file, split into code and comment.
type sourceLine struct {
	code       string   // with a space for each comment
	comment    []string // the text of the comments that start here and end their last line
	commentEnd int      // the number of lines by which comment extends beyond this one
}

// A commentIndex has the lines of each file, by its name.
type commentIndex map[string][]sourceLine

// Literals are matched so that the text in them is not taken for a comment.
var commentOrLiteral = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\n`)

func newCommentIndex(files map[string]string) commentIndex {
	index := commentIndex{}
	for name, text := range files {
		lines, offset := []sourceLine{{}}, 0
		for _, bounds := range commentOrLiteral.FindAllStringIndex(text, -1) {
			line, match := &lines[len(lines)-1], text[bounds[0]:bounds[1]]
			line.code, offset = line.code+text[offset:bounds[0]]+" ", bounds[1]
			rest, _, _ := strings.Cut(text[offset:], "\n")
			if match[0] == '/' && strings.TrimSpace(rest) == "" {
				line.comment, line.commentEnd = removeCommentMarkers(match), strings.Count(match, "\n")
			}
			lines = append(lines, make([]sourceLine, strings.Count(match, "\n"))...)
		}
		index[name] = lines
	}
	return index
}

var (
	lineMarker  = regexp.MustCompile(`^//[/!]*<? ?`)
	blockMarker = regexp.MustCompile(`^/\*[*!]*<?|\*+/$`)
	blockMargin = regexp.MustCompile(`^\s*(\*+( |$))?`)
)

func removeCommentMarkers(comment string) []string {
	if strings.HasPrefix(comment, "//") {
		return []string{lineMarker.ReplaceAllString(comment, "")}
	}
	lines := strings.Split(blockMarker.ReplaceAllString(comment, ""), "\n")
	for i, line := range lines {
		lines[i] = blockMargin.ReplaceAllString(line, "")
	}
	return lines
}

// getLines returns the lines of a file up to and including the one at position, or nil.
func (index commentIndex) getLines(position clc.Position) []sourceLine {
	if lines := index[position.File]; position.Line >= 1 && position.Line <= len(lines) {
		return lines[:position.Line]
	}
	return nil
}

// findLeadingComment returns the comments that have lines of their own directly above position.
func (index commentIndex) findLeadingComment(position clc.Position) (comment []string) {
	lines := index.getLines(position)
	next := len(lines) - 1 // the index of the line that a comment must end above
	for i := next - 1; i >= 0 && strings.TrimSpace(lines[i].code) == ""; i-- {
		if lines[i].comment == nil {
			continue
		}
		if i+lines[i].commentEnd+1 != next {
			break
		}
		comment, next = slices.Concat(lines[i].comment, comment), i
	}
	return comment
}

// findItemComment returns the comments of the parameter or member whose name is at position:
// those above its line if it is the first there, and the one that ends its line if it is the last.
func (index commentIndex) findItemComment(name string, position clc.Position) (comment []string) {
	lines := index.getLines(position)
	if lines == nil {
		return nil
	}
	line, word := lines[len(lines)-1], `\b`+regexp.QuoteMeta(name)+`\b`
	if regexp.MustCompile(`^[^(){},;]*` + word).MatchString(line.code) {
		comment = index.findLeadingComment(position)
	}
	if regexp.MustCompile(word + `\s*(\[[^\]]*\]\s*)*[,;)]?\s*$`).MatchString(line.code) {
		comment = append(comment, line.comment...)
	}
	return comment
}
