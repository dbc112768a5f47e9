package source

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/goccl/goccl/internal/clc"
)

var (
	lineEndNormalizer     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	literalOrNoBreakSpace = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\x{a0}`)
)

// decodeFile converts raw to UTF-8 with "\n" line ends, terminated so that other text can be
// appended.
func decodeFile(name, raw string) (*clc.File, error) {
	if len(raw) > clc.MaxTextBytes {
		return nil, fmt.Errorf("%s: source size exceeds the limit of %d MiB", name, clc.MaxTextBytes>>20)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// Programs written for raw bindings end their sources as C strings.
	text = lineEndNormalizer.Replace(strings.TrimRight(text, "\x00"))
	if before, _, found := strings.Cut(text, "\x00"); found {
		return nil, fmt.Errorf("%s:%d: a NUL byte is invalid in source; expected UTF-8 text", name, 1+strings.Count(before, "\n"))
	}
	// Code pasted from a web page has no-break spaces, which PoCL treats as letters.
	if strings.Contains(text, "\u00a0") {
		text = literalOrNoBreakSpace.ReplaceAllStringFunc(text, func(match string) string {
			if match == "\u00a0" {
				return " "
			}
			return match
		})
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	// A final backslash must not join the text that follows the file.
	if last := strings.TrimRight(text, " \t\n"); strings.HasSuffix(last, `\`) || strings.HasSuffix(last, "??/") {
		text += "\n"
	}
	if name == rawName { // otherwise TranslateLog would treat its positions as lines of the joined text
		name = "./" + name
	}
	return &clc.File{Name: name, Text: text}, nil
}
