package clc

import (
	"maps"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// Definition locates a kernel or a record in the user's files.
type Definition struct {
	Name  string              // of a record: its first typedef name, else its tag without the keyword
	Start Position            // of the first token, attributes included; zero for a nested record
	Items map[string]Position // of the name of each parameter or member, with those of nested records
}

// ListKernels returns the definitions of the unit's kernels, in order.
func (u *Unit) ListKernels() (kernels []Definition) {
	tree := u.Declarations
	for list := tree.TranslationUnit; list != nil; list = list.TranslationUnit {
		function := list.ExternalDeclaration.FunctionDefinition
		if function != nil && tree.hasKernelQualifier(function.DeclarationSpecifiers) {
			kernels = append(kernels, Definition{function.Declarator.Name(), tree.locateStart(function), tree.locateItems(function.Declarator)})
		}
	}
	return kernels
}

// ListRecords returns the definitions of the structs and unions that have a typedef name or a tag.
func (u *Unit) ListRecords() map[*Record]Definition {
	tree, types := u.Declarations, u.indexTypes()
	records := map[*Record]Definition{}
	setName := func(record *Record, name string) {
		if definition := records[record]; record != nil && definition.Name == "" {
			definition.Name = name
			records[record] = definition
		}
	}
	for list := tree.TranslationUnit; list != nil; list = list.TranslationUnit {
		declaration := list.ExternalDeclaration.Declaration
		if declaration == nil || tree.Locate(declaration) == (Position{}) {
			continue
		}
		record := types.tags[spellTypeName(declaration.DeclarationSpecifiers)]
		for item := declaration.InitDeclaratorList; item != nil; item = item.InitDeclaratorList {
			if d := item.InitDeclarator.Declarator; d.IsTypename() && u.Record(d.Name()) != nil {
				record = u.Record(d.Name())
				setName(record, d.Name())
			}
		}
		if items := tree.locateItems(declaration.DeclarationSpecifiers); record != nil && len(items) > 0 {
			records[record] = Definition{records[record].Name, tree.locateStart(declaration), items}
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(types.tags)) {
		_, name, _ := strings.Cut(tag, " ")
		setName(types.tags[tag], name)
	}
	return records
}

// locateStart returns the position of the first token of a declaration at file scope.
// The tree omits attributes, so that token may precede node.
func (t *Tree) locateStart(node cc.Node) Position {
	i := t.findTokenIndex(node.Position().Offset)
	for i > 0 && t.tokens[i-1].text != ";" && t.tokens[i-1].text != "}" {
		i--
	}
	return t.tokens[i].line.position
}

// locateItems returns the positions of the parameters and members that are declared
// within root. A name that occurs twice has the zero Position.
func (t *Tree) locateItems(root cc.Node) map[string]Position {
	items := map[string]Position{}
	for node := range Walk(root) {
		if d, isDeclarator := node.(*cc.Declarator); isDeclarator && node != root && d.DirectDeclarator.Declarator == nil {
			name := d.NameTok()
			if _, exists := items[d.Name()]; exists {
				items[d.Name()] = Position{}
			} else {
				items[d.Name()] = t.Locate(&name)
			}
		}
	}
	return items
}
