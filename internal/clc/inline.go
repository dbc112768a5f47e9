package clc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Expansion is a program whose included files are inlined. Everything else is the
// user's text, with its conditionals and macros, for the driver to preprocess.
//
// Inlining every branch of every conditional would take exponential space, so only the
// includes that are executed are inlined. Each of the others becomes a stub: an #error.
// A wrong assumption about the driver's macros therefore fails the build and cannot
// change its meaning, and [Expansion.Extend] repairs it.
type Expansion struct {
	Text string

	// Queries lists the assumed macros, if they are likely to affect Text. Call Inline again
	// with their definitions: no stub verifies a computed include or a __has_include.
	Queries []string

	config Config // for includes that were not executed
	roots  []*inclusion
	stubs  []*inclusion // by the number in the stub's message

	extensionCount int
}

// Inline joins roots, with the files that they include on any of the devices. predefined
// replaces config.Predefined, and has one element for each device.
func Inline(roots []*File, config Config, predefined []Macros) (*Expansion, error) {
	x := &Expansion{config: config}
	if !slices.ContainsFunc(roots, mayInclude) {
		for _, f := range roots {
			x.Text += Position{f.Name, 1}.Directive() + f.Text
		}
		return x, nil
	}
	for _, f := range roots {
		x.roots = append(x.roots, newInclusion(f, nil))
	}
	var assumed []string
	expectsDefinition := false
	for _, config.Predefined = range predefined {
		p := runPreprocessor(x.roots, config)
		if p.fatalErr != nil { // other errors are for the driver to report
			return nil, p.fatalErr
		}
		assumed = append(assumed, p.listAssumed()...)
		expectsDefinition = expectsDefinition || p.expectsDefinition()
	}
	w, err := x.write()
	if err != nil {
		return nil, err
	}
	if w.isUnverified || expectsDefinition && slices.ContainsFunc(x.stubs, func(in *inclusion) bool { return !w.written[in.file] }) {
		slices.Sort(assumed)
		x.Queries = slices.Compact(assumed)
	}
	return x, nil
}

// mayInclude reports whether f may have an #include, a __has_include or a #pragma once.
func mayInclude(f *File) bool {
	text := strings.ReplaceAll(f.Text, "\\\n", "")
	for word, predecessors := range map[string]string{"include": "#/_=", "once": `a/"`} {
		for rest := text; ; {
			before, after, found := strings.Cut(rest, word)
			if !found {
				break
			}
			if before = strings.TrimRight(before, " \t\f\v"); before != "" && strings.IndexByte(predecessors, before[len(before)-1]) >= 0 {
				return true
			}
			rest = after
		}
	}
	return false
}

var reservedName = regexp.MustCompile(`^(_|cl_|CL_)`)

// expectsDefinition reports whether the driver is likely to define one of the assumed macros.
// The result affects only the number of builds that are required.
func (p *preprocessor) expectsDefinition() bool {
	return slices.ContainsFunc(SplitOptions(p.config.Options), Option.IsQuotedMacro) ||
		slices.ContainsFunc(p.listAssumed(), func(query string) bool { return reservedName.MatchString(query) && !p.overridden[query] })
}

var stubMessage = regexp.MustCompile(`ccl_stub_(\d{1,9})`)

// Extend inlines the files whose stubs a build log mentions, and reports whether there were any.
func (x *Expansion) Extend(log string) (bool, error) {
	isExtended := false
	for _, m := range stubMessage.FindAllStringSubmatch(log, -1) {
		if i, _ := strconv.Atoi(m[1]); i < len(x.stubs) {
			x.stubs[i].isExecuted, isExtended = true, true
		}
	}
	if x.extensionCount++; !isExtended || x.extensionCount > maxExtensions {
		return false, nil
	}
	_, err := x.write()
	return err == nil, err
}

// An expansionWriter writes the text of an Expansion.
type expansionWriter struct {
	*Expansion
	text       strings.Builder
	written    map[*File]bool
	onceMacros map[*File]string

	isUnverified bool // the text has a computed include or a __has_include
}

func (x *Expansion) write() (*expansionWriter, error) {
	w := &expansionWriter{Expansion: x, written: map[*File]bool{}, onceMacros: map[*File]string{}}
	x.stubs = nil
	for _, root := range x.roots {
		if err := w.writeInclusion(root, Position{root.file.Name, 1}); err != nil {
			return nil, err
		}
	}
	x.Text = w.text.String()
	return w, nil
}

// writeInclusion writes a file or its stub. from is the position of the #include.
func (w *expansionWriter) writeInclusion(in *inclusion, from Position) error {
	f := in.file
	if w.text.Len() > MaxTextBytes {
		return newSizeError(f)
	}
	if f.hasOnce { // the pragma may be under a conditional, so it becomes a #define
		if w.onceMacros[f] == "" {
			w.onceMacros[f] = "CCL_ONCE_" + strconv.Itoa(len(w.onceMacros))
		}
		w.text.WriteString("#ifndef " + w.onceMacros[f] + "\n")
		defer w.text.WriteString("#endif\n")
	}
	if in.isExecuted {
		return w.writeFile(in)
	}
	if guard := f.findIncludeGuard(); guard != nil && !strings.Contains(guard.code, "__has_include") {
		w.text.WriteString(guard.code + "\n")
		defer w.text.WriteString("#endif\n")
	}
	fmt.Fprintf(&w.text, "%s#error %q was not expected to be included here (ccl_stub_%d)\n", from.Directive(), f.Name, len(w.stubs))
	w.stubs = append(w.stubs, in)
	return nil
}

func (w *expansionWriter) writeFile(in *inclusion) error {
	f := in.file
	w.written[f] = true
	w.text.WriteString(Position{f.Name, 1}.Directive())
	offset := 0 // of the text that is still to be copied
	replaceLine := func(l *line, text string) {
		w.text.WriteString(f.Text[offset:l.start] + text)
		offset = l.end
	}
	for i := range f.lines {
		l := &f.lines[i]
		w.isUnverified = w.isUnverified || l.directive != "" && slices.Contains(l.operands, "__has_include")
		isTaken, isEvaluated := in.conditions[i]
		switch child := w.findChild(in, i); {
		case child != nil && child.err != nil:
			replaceLine(l, "#error "+strings.NewReplacer("\n", " ", "\r", " ").Replace(child.err.Error())+" \n")
		case child != nil && child.file != nil:
			replaceLine(l, "")
			if err := w.writeInclusion(child, l.position); err != nil {
				return err
			}
		case isEvaluated:
			replaceLine(l, "#"+l.directive+" "+formatBool(isTaken)+"\n")
		case l.isPragmaOnce():
			replaceLine(l, "#define "+w.onceMacros[f]+"\n")
		case l.endsGroup() && offset > 0: // the driver ignores a #line in a group that it skips
			replaceLine(l, f.Text[l.start:l.end])
		default:
			continue
		}
		w.text.WriteString(l.following.Directive())
	}
	w.text.WriteString(f.Text[offset:])
	return nil
}

// findChild returns what line i includes, or nil if it is not an #include or its name is unknown.
func (w *expansionWriter) findChild(in *inclusion, i int) *inclusion {
	l := &in.file.lines[i]
	if l.directive != "include" {
		return nil
	}
	if header := l.operandText(); !isHeaderName(header) {
		w.isUnverified = true
	} else if in.children[i] == nil {
		in.children[i] = newInclusion(w.config.resolve(in.file, header))
	}
	return in.children[i]
}
