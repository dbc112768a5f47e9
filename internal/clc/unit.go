package clc

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"modernc.org/cc/v4"
)

// Unit is a parsed translation unit. It is safe for concurrent use.
type Unit struct {
	// Declarations is the syntax tree with empty function bodies and initializer lists,
	// so that a body that cc cannot parse does not affect any declaration.
	Declarations *Tree

	// Assumed lists, sorted, the queries that Config.Predefined did not contain and that
	// were assumed to be undefined. If it is empty, the conditionals are exactly the driver's.
	Assumed []string

	// MacroNames lists, sorted, the macros that the program or its options define or undefine.
	MacroNames []string

	// Pragmas has the first word of each pragma that the preprocessor does not consume.
	Pragmas []string

	tokens       []token
	indexTypes   func() *typeIndex
	indexAliases func() map[string]alias
	parseFull    func() (*Tree, error)
}

// Parse preprocesses text and parses its declarations. An error does not imply that the
// driver rejects text. With an error, the Unit has only Assumed and MacroNames: the
// definitions of those macros may remove the error.
func Parse(text string, config Config) (*Unit, error) {
	file := &File{Name: "<source>", Text: text}
	if len(text) > MaxTextBytes {
		return &Unit{}, newSizeError(file)
	}
	p := runPreprocessor([]*inclusion{newInclusion(file, nil)}, config)
	u := &Unit{Assumed: p.listAssumed(), MacroNames: slices.Sorted(maps.Keys(p.overridden))}
	if err := cmp.Or(p.fatalErr, p.err); err != nil {
		return u, err
	}
	tokens, pragmas, err := expandLines(p.lines)
	if err != nil {
		return u, err
	}
	u.tokens = tokens
	u.Pragmas, u.parseFull = pragmas, sync.OnceValues(func() (*Tree, error) { return newTree(tokens) })
	u.indexAliases = sync.OnceValue(func() map[string]alias { return newAliasIndex(u.Declarations) })
	u.indexTypes = sync.OnceValue(func() *typeIndex { return newTypeIndex(u.Declarations) })
	u.Declarations, err = newTree(removeBodies(tokens))
	return u, err
}

// ParseBodies returns the syntax tree with function bodies. It parses them on the first call.
func (u *Unit) ParseBodies() (*Tree, error) { return u.parseFull() }

// Defines reports whether the unit has a definition of the named function.
func (u *Unit) Defines(function string) bool {
	return slices.ContainsFunc(u.Declarations.Scope.Nodes[function], func(node cc.Node) bool {
		declarator, isDeclarator := node.(*cc.Declarator)
		return isDeclarator && declarator.IsFuncDef()
	})
}

// HasSameTokens reports whether two units are equal after macro expansion.
func (u *Unit) HasSameTokens(other *Unit) bool {
	return slices.EqualFunc(u.tokens, other.tokens, func(a, b token) bool { return a.text == b.text })
}
