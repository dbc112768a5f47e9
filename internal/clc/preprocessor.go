package clc

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A preprocessor executes the directives of a program. It does not expand the program text.
type preprocessor struct {
	config Config
	macros *evaluator

	overridden    map[string]bool // macros that the program has defined or undefined
	assumed       map[string]bool // queries that config.Predefined lacks
	executedFiles map[*File]bool  // files that have been included
	onceFiles     map[*File]bool  // files whose #pragma once has been executed

	lines     []*line // program text, definitions and pragmas, in order of execution
	textBytes int     // of all files entered

	err      error // the first reason why the driver may interpret the program differently
	fatalErr error // why execution stopped early
}

// An inclusion is one expansion of a file.
type inclusion struct {
	file       *File // nil if it was not found
	err        error // why it was not found; nil if the driver may find it
	isExecuted bool
	children   map[int]*inclusion // by the index of the #include line
	conditions map[int]bool       // the values of conditions that use __has_include, by line index
}

func newInclusion(file *File, err error) *inclusion {
	return &inclusion{file: file, err: err, children: map[int]*inclusion{}, conditions: map[int]bool{}}
}

// runPreprocessor executes roots in order, and records in them what they include.
func runPreprocessor(roots []*inclusion, config Config) *preprocessor {
	p := &preprocessor{
		config: config, macros: newEvaluator(),
		overridden: map[string]bool{}, assumed: map[string]bool{}, executedFiles: map[*File]bool{}, onceFiles: map[*File]bool{},
	}
	defer func() { p.fail(p.macros.close()) }()
	p.applyOptions()
	for _, root := range roots {
		root.file.scan()
		p.fail(root.file.err)
		p.executeFile(root, 0)
	}
	return p
}

func (p *preprocessor) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *preprocessor) listAssumed() []string { return slices.Sorted(maps.Keys(p.assumed)) }

// executeFile executes the file of in, unless its #pragma once or include guard excludes all of it.
func (p *preprocessor) executeFile(in *inclusion, depth int) {
	f := in.file
	if p.onceFiles[f] {
		return
	}
	if guard := f.findIncludeGuard(); guard != nil && p.executedFiles[f] {
		if isTaken, testsFiles := p.evaluate(f, guard); !isTaken && !testsFiles {
			return
		}
	}
	if p.textBytes += len(f.Text); p.textBytes > MaxTextBytes {
		p.fatalErr = newSizeError(f)
	}
	in.isExecuted, p.executedFiles[f] = true, true
	for i := 0; i < len(f.lines) && p.fatalErr == nil; i++ {
		switch l := &f.lines[i]; {
		case l.opensConditional():
			i = p.selectGroup(in, i)
		case l.endsGroup(): // the group that was taken ends here
			for i < len(f.lines) && f.lines[i].directive != "endif" {
				i = f.lines[i].next
			}
		case l.directive == "include":
			p.include(in, i, depth)
		case l.isPragmaOnce():
			p.onceFiles[f] = true
		default:
			p.executeLine(l)
		}
	}
}

func newSizeError(f *File) error {
	return fmt.Errorf("%s: source size with includes exceeds the limit of %d MiB", f.Name, MaxTextBytes>>20)
}

// selectGroup returns the index of the directive whose group is taken, or of the #endif.
func (p *preprocessor) selectGroup(in *inclusion, i int) int {
	for lines := in.file.lines; i < len(lines) && lines[i].directive != "endif"; i = lines[i].next {
		isTaken, testsFiles := p.evaluate(in.file, &lines[i])
		if testsFiles {
			if earlier, exists := in.conditions[i]; exists && earlier != isTaken {
				p.fatalErr = newDeviceError(&lines[i])
			}
			in.conditions[i] = isTaken
		}
		if isTaken {
			break
		}
	}
	return i
}

func newDeviceError(l *line) error {
	return fmt.Errorf("%s: #%s selects different files on the devices of the context; use one context for each device", l.position, l.directive)
}

func (p *preprocessor) include(from *inclusion, i, depth int) {
	l := &from.file.lines[i]
	if depth == maxIncludeDepth {
		p.fatalErr = fmt.Errorf("%s: #include is nested more than %d deep; add an include guard", l.position, maxIncludeDepth)
		return
	}
	header := l.operandText()
	if !isHeaderName(header) {
		header = p.expandHeaderName(l)
	}
	file, err := p.config.resolve(from.file, header)
	if from.children[i] == nil {
		from.children[i] = newInclusion(file, err)
	}
	switch child := from.children[i]; {
	case child.file != file:
		p.fatalErr = newDeviceError(l)
	case err != nil:
		p.fail(fmt.Errorf("%s: %w", l.position, err))
	case file == nil:
		p.fail(fmt.Errorf("%s: only the driver can find %s", l.position, header))
	default:
		p.executeFile(child, depth+1)
	}
}

// expandHeaderName returns the header name of a computed include.
func (p *preprocessor) expandHeaderName(l *line) string {
	tokens := p.expandOperands(l)
	for i, text := range tokens {
		if isIdentifier(text) {
			if macro := p.query(text); macro.Defined {
				tokens[i] = macro.Value
			}
		}
	}
	if len(tokens) > 0 && isHeaderName(tokens[0]) { // Clang only warns about extra tokens
		return tokens[0]
	}
	return strings.Join(tokens, "")
}

var popMacroCall = regexp.MustCompile(`\bpop_macro\s*\(`)

// executeLine executes a line that is neither a conditional nor an include.
func (p *preprocessor) executeLine(l *line) {
	switch l.directive {
	case "":
	case "define", "undef":
		if len(l.operands) > 0 {
			p.overridden[l.operands[0]] = true
		}
		p.macros.execute(l.code)
	case "pragma":
		p.macros.execute(l.code) // for push_macro and pop_macro
	case "#", "line", "ident":
		return
	case "warning":
		// Clang reads the message to the end of the physical line, even after "/*".
		if l.following.Line > l.position.Line+1 {
			p.fail(fmt.Errorf("%s: #warning extends over several lines", l.position))
		}
		return
	default:
		if !lineDirective.MatchString(l.code) {
			p.fail(fmt.Errorf("%s: %s", l.position, l.code))
		}
		return
	}
	// Program text is expanded after all conditionals are evaluated, too late for a _Pragma to change a macro.
	if l.directive != "pragma" && strings.Contains(l.code, "pop_macro") && popMacroCall.MatchString(l.code) {
		p.fail(fmt.Errorf("%s: pop_macro is supported only in a #pragma directive", l.position))
	}
	p.lines = append(p.lines, l)
}
