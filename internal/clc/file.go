package clc

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"modernc.org/cc/v4"
)

// Position is a line of one of the user's files.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return p.File + ":" + strconv.Itoa(p.Line) }

var stringEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "\r", " ")

// Directive returns the #line directive that gives the next line position p.
func (p Position) Directive() string {
	return fmt.Sprintf("#line %d \"%s\"\n", p.Line, stringEscaper.Replace(strings.ToValidUTF8(p.File, "_")))
}

// File is a source text. It is scanned on first use, and is safe for concurrent use.
type File struct {
	Name string
	Text string // with "\n" line ends, and ending in one

	scanOnce sync.Once
	lines    []line // without blank lines
	hasOnce  bool   // some line is #pragma once
	err      error  // an unterminated comment or an unbalanced conditional
}

// A line is a logical line: continuations and comments can extend it over several physical lines.
type line struct {
	start, end int      // byte offsets in File.Text
	number     int      // of the first physical line
	position   Position // after the file's #line directives
	following  Position // of the physical line at end

	code      string   // without comments and continuations
	directive string   // such as "include"; "#" for a null directive; "" for program text
	operands  []string // the tokens after the directive's name
	next      int      // for #if, #elif and #else, the index of the line that ends the group
}

func (l *line) opensConditional() bool {
	return l.directive == "if" || l.directive == "ifdef" || l.directive == "ifndef"
}

func (l *line) endsGroup() bool {
	return l.directive == "elif" || l.directive == "else" || l.directive == "endif"
}

func (l *line) isPragmaOnce() bool {
	return l.directive == "pragma" && slices.Equal(l.operands, []string{"once"})
}

// operandText returns the directive's operands as they are spelled.
func (l *line) operandText() string {
	_, text, _ := strings.Cut(l.code, l.directive)
	return strings.TrimSpace(text)
}

// Locate returns the position that the file's #line directives give to a physical line, counted from 1.
func (f *File) Locate(number int) Position {
	f.scan()
	i := sort.Search(len(f.lines), func(i int) bool { return f.lines[i].number > number }) - 1
	if i < 0 {
		return Position{f.Name, number}
	}
	l := &f.lines[i]
	if after := number - l.number - strings.Count(f.Text[l.start:l.end], "\n"); after >= 0 {
		return Position{l.following.File, l.following.Line + after}
	}
	return Position{l.position.File, l.position.Line + number - l.number}
}

// findIncludeGuard returns the line that opens a conditional around the whole file, or nil.
func (f *File) findIncludeGuard() *line {
	if f.err != nil || len(f.lines) == 0 {
		return nil
	}
	if first := &f.lines[0]; first.opensConditional() && first.next == len(f.lines)-1 {
		return first
	}
	return nil
}

func (f *File) scan() {
	f.scanOnce.Do(func() {
		f.scanLines()
		f.numberLines()
		f.linkGroups()
	})
}

var trigraphs = strings.NewReplacer(
	"??=", "#", "??/", `\`, "??'", "^", "??(", "[", "??)", "]", "??!", "|", "??<", "{", "??>", "}", "??-", "~")

// scanLines fills f.lines. cc does not export its scanner, but passes the tokens of a
// pragma to a handler. So each line is passed to it as a pragma that begins with the line's offset.
func (f *File) scanLines() {
	// cc stops at an unterminated literal, which is legal in a skipped group.
	// This suffix terminates either kind, and is otherwise a comment.
	const suffix = ` //'//"` + "\n"
	var pragmas strings.Builder
	offset, isContinued := 0, false
	for text := range strings.Lines(f.Text) {
		if !isContinued {
			pragmas.WriteString("#pragma " + strconv.Itoa(offset) + " ")
		}
		offset += len(text)
		if strings.Contains(text, "??") {
			text = trigraphs.Replace(text)
		}
		text, isContinued = strings.CutSuffix(strings.TrimRight(text, " \t\n"), `\`)
		pragmas.WriteString(text)
		if isContinued = isContinued && offset < len(f.Text); !isContinued {
			pragmas.WriteString(suffix)
		}
	}
	pragmas.WriteString("#pragma " + strconv.Itoa(offset) + "\n")

	// The scanner's errors are about escape sequences, which are for the driver to report.
	lastOffset := -1
	_ = preprocess(cc.Config{PragmaHandler: func(tokens []cc.Token) error {
		lastOffset, _ = strconv.Atoi(tokens[0].SrcStr())
		if last := len(f.lines) - 1; last >= 0 && f.lines[last].end == 0 {
			f.lines[last].end = lastOffset
		}
		if len(tokens) > 1 {
			f.lines = append(f.lines, newLine(lastOffset, tokens[1:]))
		}
		return nil
	}}, pragmas.String(), io.Discard)
	if lastOffset != len(f.Text) {
		f.err = fmt.Errorf("%s: unterminated comment", f.Name)
		if last := len(f.lines) - 1; last >= 0 && f.lines[last].end == 0 {
			f.lines[last].end = len(f.Text)
		}
	}
}

func newLine(start int, tokens []cc.Token) line {
	var code []byte
	for i := range tokens {
		if i > 0 && len(tokens[i].Sep()) > 0 {
			code = append(code, ' ')
		}
		code = append(code, tokens[i].Src()...)
	}
	l := line{start: start, code: string(code)}
	switch {
	case l.code == `_Pragma("once")`:
		l.directive, l.operands = "pragma", []string{"once"}
	case tokens[0].Ch == '#' && len(tokens) == 1:
		l.directive = "#"
	case tokens[0].Ch == '#':
		l.directive = tokens[1].SrcStr()
		for i := 2; i < len(tokens); i++ {
			l.operands = append(l.operands, tokens[i].SrcStr())
		}
	}
	return l
}

var (
	lineDirective     = regexp.MustCompile(`^# ?(?:line )?(\d{1,9})(?: ?"(.*)"[ \d]*)?$`)
	fileNameUnescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
)

// numberLines sets the positions. A #line directive counts even in a skipped group.
func (f *File) numberLines() {
	position, number, offset := Position{f.Name, 1}, 1, 0
	advanceTo := func(end int) {
		count := strings.Count(f.Text[offset:end], "\n")
		position.Line, number, offset = position.Line+count, number+count, end
	}
	for i := range f.lines {
		l := &f.lines[i]
		advanceTo(l.start)
		l.position, l.number = position, number
		advanceTo(l.end)
		if l.directive != "" {
			if m := lineDirective.FindStringSubmatch(l.code); m != nil {
				if position.Line, _ = strconv.Atoi(m[1]); m[2] != "" {
					position.File = fileNameUnescaper.Replace(m[2])
				}
			}
		}
		l.following = position
		f.hasOnce = f.hasOnce || l.isPragmaOnce()
	}
}

// linkGroups sets line.next. An unterminated group extends to the end of the file.
func (f *File) linkGroups() {
	var open []*line
	for i := range f.lines {
		l := &f.lines[i]
		l.next = len(f.lines)
		if l.endsGroup() {
			if len(open) == 0 {
				f.err = fmt.Errorf("%s: #%s without #if", l.position, l.directive)
				continue
			}
			open[len(open)-1].next, open = i, open[:len(open)-1]
		}
		if l.opensConditional() || l.endsGroup() && l.directive != "endif" {
			open = append(open, l)
		}
	}
	if len(open) > 0 && f.err == nil {
		f.err = fmt.Errorf("%s: unterminated #%s", open[0].position, open[0].directive)
	}
}
