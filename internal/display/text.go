// Package display formats names, quantities and tables as text.
package display

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// EscapeControls returns s as one line of valid UTF-8 that is safe in a terminal, a table and XML.
// Control characters, line separators, noncharacters and U+FEFF become Go escapes, such as
// \t, so that different strings remain different.
func EscapeControls(s string) string {
	return Escape(s, func(r rune) bool {
		return !unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control,
			unicode.Noncharacter_Code_Point) && r != '\uFEFF'
	})
}

// Escape returns s with Go escapes for invalid bytes, and for the runes for which isAllowed
// returns false. Printable ASCII is never escaped.
func Escape(s string, isAllowed func(rune) bool) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		isInvalid := r == utf8.RuneError && size == 1
		if ' ' <= r && r <= '~' || !isInvalid && isAllowed(r) {
			b.WriteRune(r)
		} else {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		s = s[size:]
	}
	return b.String()
}

// countCells returns the width of s in terminal cells.
func countCells(s string) int {
	n := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
