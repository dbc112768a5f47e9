package source

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// rawPosition matches a position in the log of the compilers that ignore #line:
// NVIDIA's and Oclgrind's.
var rawPosition = regexp.MustCompile(`(?m)^(<kernel>|` + regexp.QuoteMeta(rawName) + `):(\d+)`)

const rawName = "input.cl"

// inliningNote matches a warning that NVIDIA's compiler emits for every kernel.
var inliningNote = regexp.MustCompile(`(?m)^\(\): Warning: Function \S+ is a kernel, so overriding noinline attribute\..*\n?`)

// TranslateLog returns a compiler's log with the user's names and line numbers,
// and with diagnostics in the conventional format: file:line:column: error: text.
// u may be nil.
func (u *Unit) TranslateLog(log string) string {
	log = normalizePoCLLog(inliningNote.ReplaceAllString(log, ""))
	if u == nil || u.joined == nil {
		return log
	}
	return rawPosition.ReplaceAllStringFunc(log, func(position string) string {
		n, _ := strconv.Atoi(position[strings.LastIndexByte(position, ':')+1:])
		if located := u.joined.Locate(n); located.File != "" {
			return located.String()
		}
		return position
	})
}

var poclDiagnostic = regexp.MustCompile(`^((?:fatal )?error|warning|note): (.+?:\d+:\d+)(?: <Spelling=.*?:\d+:\d+>)?: (.*\n?)`)

// normalizePoCLLog reformats PoCL's diagnostics, which start with their severity and may be duplicated.
func normalizePoCLLog(log string) string {
	var out strings.Builder
	seen := map[string]bool{}
	for text := range strings.Lines(log) {
		if m := poclDiagnostic.FindStringSubmatch(text); m == nil {
			out.WriteString(text)
		} else if !seen[text] {
			seen[text] = true
			fmt.Fprintf(&out, "%s: %s: %s", m[2], m[1], m[3])
		}
	}
	return out.String()
}
