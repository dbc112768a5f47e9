package generate

import (
	"fmt"
	"go/token"
	"strings"
	"unicode"

	"github.com/goccl/goccl/internal/clc"
)

// exportName returns the exported Go name for an identifier of OpenCL C: item_count and
// ITEM_COUNT become ItemCount. No Go keyword is exported, so keywords need no other rule.
func exportName(identifier string) string {
	words := strings.FieldsFunc(identifier, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	isUpperSnakeCase := len(words) > 1 && identifier == strings.ToUpper(identifier)
	var name string
	for _, word := range words {
		if isUpperSnakeCase {
			word = strings.ToLower(word)
		}
		runes := []rune(word)
		name += string(unicode.ToUpper(runes[0])) + string(runes[1:])
	}
	if !token.IsExported(name) { // it is empty, or starts with a digit or a letter without case
		return "X" + name
	}
	return name
}

// A namespace maps each Go name of one scope to a description of what has it.
type namespace map[string]string

// declare gives names to owner, or returns an error that names both owners of one.
func (n namespace) declare(owner string, names ...string) error {
	for _, name := range names {
		if other, exists := n[name]; exists {
			return fmt.Errorf("the Go name %s of %s collides with that of %s; rename one", name, owner, other)
		}
		n[name] = owner
	}
	return nil
}

// describe names a kernel or type in an error. position may be zero.
func describe(kind, name string, position clc.Position) string {
	if position.File == "" {
		return kind + " " + name
	}
	return fmt.Sprintf("%s %s (%s)", kind, name, position)
}
