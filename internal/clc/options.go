package clc

import (
	"fmt"
	"regexp"
	"strings"
)

// Option is one build option.
type Option struct {
	Flag    string // "-D", "-U", "-I", or the whole of any other option
	Operand string // with its quotes
}

// optionPattern matches an option. White space within double quotes does not end it.
var optionPattern = regexp.MustCompile(`(?:(-[DUI])\s*)?((?:\\"|"[^"]*"|\S)+)`)

// SplitOptions splits build options as they are passed to the driver.
func SplitOptions(options string) []Option {
	var list []Option
	for _, m := range optionPattern.FindAllStringSubmatch(options, -1) {
		if m[1] == "" {
			m[1], m[2] = m[2], ""
		}
		list = append(list, Option{m[1], m[2]})
	}
	return list
}

// MacroName returns the name that a -D or -U option defines or undefines, or "".
func (o Option) MacroName() string {
	if o.Flag != "-D" && o.Flag != "-U" {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(o.Operand, `"`), "=")
	name, _, _ = strings.Cut(name, "(")
	return strings.TrimSpace(name)
}

// IsQuotedMacro reports whether o is a -D option with quotes or backslashes. Drivers differ
// in which of those they remove, so the macro's value has to be queried.
func (o Option) IsQuotedMacro() bool { return o.Flag == "-D" && strings.ContainsAny(o.Operand, `"'\`) }

// Directive returns the directive that is equivalent to a -D or -U option, without a line end.
func (o Option) Directive() string {
	if o.Flag == "-U" {
		return "#undef " + o.Operand
	}
	name, value, hasValue := strings.Cut(o.Operand, "=")
	if !hasValue {
		value = "1"
	}
	return "#define " + name + " " + value
}

// sourceNeutralOption matches the options that neither add text to a program nor change its language.
var sourceNeutralOption = regexp.MustCompile(`^-(I|w|W[\w=-]+|g[\w-]*|O\w?|[fm][\w=-]+|save-temps\S*|(cl|nv)-[\w=.-]+)$`)

// applyOptions executes the -D and -U options.
func (p *preprocessor) applyOptions() {
	for _, option := range SplitOptions(p.config.Options) {
		name := option.MacroName()
		if name == "" {
			if !sourceNeutralOption.MatchString(option.Flag) || strings.Contains(strings.ToLower(option.Flag), "clc") {
				p.fail(fmt.Errorf("the effect of option %s on the source is unknown", option.Flag))
			}
			continue
		}
		if option.IsQuotedMacro() {
			delete(p.overridden, name)
			macro := p.query(name)
			if !macro.Defined || macro.Value == name {
				continue
			}
			option.Operand = name + "=" + macro.Value
		}
		file := &File{Name: "<options>", Text: option.Directive() + "\n"}
		if file.scan(); file.err != nil || len(file.lines) != 1 {
			p.fail(fmt.Errorf("invalid option %s %s", option.Flag, option.Operand))
			continue
		}
		p.executeLine(&file.lines[0])
	}
}
