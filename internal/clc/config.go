package clc

import (
	"regexp"
	"strings"
)

// Config is the environment of a program.
type Config struct {
	// Options are the build options, as passed to the driver.
	Options string

	// Predefined holds the driver's macro definitions. A query that is absent is assumed to be
	// undefined, and is listed in the result's Assumed.
	Predefined Macros

	// Include returns the file that from includes by name, the same *File each time.
	// It returns nil and no error if only the driver can find the file, and an error that
	// matches fs.ErrNotExist if there is none. Include may be nil.
	Include func(from *File, name string, isQuoted bool) (*File, error)
}

// Macros maps queries to the driver's definitions. A query is the name of a macro,
// or a call such as "__has_builtin ( x )".
type Macros map[string]Macro

// Macro is the driver's definition of a macro.
type Macro struct {
	Defined bool
	Value   string // fully expanded
}

const hasIncludePrefix = "__has_include ("

// operatorName matches the names of Clang's preprocessor operators. They count as defined
// macros, but it is an error to expand one without its operand.
var operatorName = regexp.MustCompile(`^(__has_\w+|__is_\w+|__building_module|_Pragma)$`)

func queriedName(query string) string {
	name, _, _ := strings.Cut(query, " ")
	return name
}

// SplitQuery returns the #if expression that is true if query is defined, and the
// text that expands to its value.
func SplitQuery(query string) (condition, value string) {
	if strings.HasPrefix(query, hasIncludePrefix) { // it is valid only in a directive
		return query, "1"
	}
	if operatorName.MatchString(query) {
		return "defined " + query, "1"
	}
	return "defined " + queriedName(query), query
}

func isHeaderName(text string) bool {
	return len(text) > 2 && (text[0] == '"' && text[len(text)-1] == '"' || text[0] == '<' && text[len(text)-1] == '>')
}

// resolve calls Include for a header name with its quotes or angle brackets. Any
// other text is for the driver to resolve or reject.
func (c *Config) resolve(from *File, header string) (*File, error) {
	if !isHeaderName(header) || c.Include == nil {
		return nil, nil
	}
	file, err := c.Include(from, header[1:len(header)-1], header[0] == '"')
	if err != nil || file == nil {
		return nil, err
	}
	if file.scan(); file.err != nil {
		return nil, file.err
	}
	return file, nil
}
