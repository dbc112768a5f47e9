package source

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/clc"
)

// Options are the options of a build, compile or link.
type Options []clc.Option

var (
	quotedText = regexp.MustCompile(`"[^"]*"`)
	// A word of an option string. An operand extends to the next word that starts an option.
	optionWord  = regexp.MustCompile(`\s*(?:\\"|"[^"]*"|\S)+`)
	optionStart = regexp.MustCompile(`^\s*(--?[A-Za-z]|@)`)
)

// ParseOptions parses the user's option strings. A string may contain several options, and the
// operand of -D or -I may contain spaces. A string after a lone "-I" is one directory.
func ParseOptions(rawOptions []string) (Options, error) {
	var options Options
	lacksOperand := func() bool {
		return len(options) > 0 && requiresOperand(options[len(options)-1].Flag) && options[len(options)-1].Operand == ""
	}
	for _, text := range rawOptions {
		if strings.Contains(text, "\x00") {
			return nil, fmt.Errorf("option %q contains a NUL byte (%w)", text, clerr.ErrArgument)
		}
		words := optionWord.FindAllString(text, -1)
		if lacksOperand() && options[len(options)-1].Flag == "-I" && len(words) > 0 && !strings.Contains(text, `"`) {
			words = []string{text}
		}
		depth := 0 // of parentheses in the current operand
		for i, word := range words {
			last := len(options) - 1
			switch trimmed := strings.TrimSpace(word); {
			case lacksOperand():
				options[last].Operand = trimmed
			case i > 0 && requiresOperand(options[last].Flag) && (depth > 0 || !optionStart.MatchString(word)):
				options[last].Operand += word
			case requiresOperand(trimmed[:min(len(trimmed), 2)]):
				options, depth = append(options, clc.Option{Flag: trimmed[:2], Operand: trimmed[2:]}), 0
			default:
				options = append(options, clc.Option{Flag: trimmed})
			}
			if options[len(options)-1].Flag == "-D" && !strings.ContainsAny(word, `"'`) {
				depth += strings.Count(word, "(") - strings.Count(word, ")")
			}
		}
	}
	if lacksOperand() { // PoCL would parse the option that the library appends as the operand
		return nil, fmt.Errorf("option %s requires an operand (%w, %w)", options[len(options)-1].Flag, clerr.InvalidBuildOptions, clerr.ErrArgument)
	}
	for _, option := range options {
		if isSourceOnly(option) && option.Flag != "-I" && !macroDefinition.MatchString(option.Operand) {
			return nil, fmt.Errorf("option %s %q is not of the form NAME or NAME=VALUE, on one line (%w, %w)",
				option.Flag, option.Operand, clerr.InvalidBuildOptions, clerr.ErrArgument)
		}
	}
	return options, nil
}

var macroDefinition = regexp.MustCompile(`^\w+(\([\w\s,.]*\))?(=[^\r\n]*[^\r\n\\])?$`)

func requiresOperand(flag string) bool { return flag == "-D" || flag == "-U" || flag == "-I" }

// isSourceOnly reports whether an option has white space at which a driver would split it.
// Such an option is applied to the source instead. PoCL 3.1 splits even a quoted directory.
func isSourceOnly(option clc.Option) bool {
	operand := option.Operand
	if option.Flag != "-I" {
		operand = quotedText.ReplaceAllString(operand, "")
	}
	return len(strings.Fields(operand+"x")) > 1
}

// String returns the options for the driver, without those that only a source can apply.
func (options Options) String() string {
	var words []string
	for _, option := range options {
		if !isSourceOnly(option) {
			words = append(words, option.Flag+option.Operand)
		}
	}
	return strings.Join(words, " ")
}

// formatDefinitions returns directives for the -D options that the driver would split.
// The last option for a name takes precedence.
func (options Options) formatDefinitions() string {
	var text string
	for i, option := range options {
		name := option.MacroName()
		if name != "" && isSourceOnly(option) && !slices.ContainsFunc(options[i+1:], func(o clc.Option) bool { return o.MacroName() == name }) {
			text += "#undef " + name + "\n" + option.Directive() + "\n"
		}
	}
	return text
}
