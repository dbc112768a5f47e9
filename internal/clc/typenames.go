package clc

import (
	"slices"
	"sort"
	"strings"

	"modernc.org/cc/v4"
)

// NamedType is what a typedef name or a tag, such as "struct P", denotes.
type NamedType struct {
	Member
	IsSampler  bool
	IsSizeless bool // void, an incomplete struct or union, or a handle such as an image
}

// An alias is the declaration of a typedef.
type alias struct {
	target    string // the type name that its specifiers spell
	isPointer bool
}

// LookupType describes the type of that name. An undeclared name gives the zero NamedType.
func (u *Unit) LookupType(name string) NamedType {
	types := u.indexTypes()
	t := NamedType{Member: types.resolve(types.typedefs[name])}
	if strings.Contains(name, " ") {
		t.Record = types.tags[name]
	}
	if root, isPointer := u.followAliases(name); !isPointer && t.Record == nil {
		t.IsSampler = root == "sampler_t"
		keyword, tag, _ := strings.Cut(root, " ")
		isIncomplete := (keyword == "struct" || keyword == "union") &&
			slices.ContainsFunc(u.Declarations.tokens, func(t token) bool { return t.text == tag })
		t.IsSizeless = isIncomplete || t.IsSampler || root == "void" || root == "queue_t" ||
			strings.HasPrefix(root, "image") && strings.HasSuffix(root, "_t")
	}
	return t
}

// followAliases follows typedefs from name until one declares a pointer. It returns the
// type that this points to, or else the name at which the typedefs end.
func (u *Unit) followAliases(name string) (target string, isPointer bool) {
	aliases := u.indexAliases()
	for range len(aliases) { // the bound ends a cycle of invalid declarations
		a, exists := aliases[name]
		if !exists {
			break
		}
		if name = a.target; a.isPointer {
			return name, true
		}
	}
	return name, false
}

func newAliasIndex(tree *Tree) map[string]alias {
	aliases := map[string]alias{}
	for list := tree.TranslationUnit; list != nil; list = list.TranslationUnit {
		declaration := list.ExternalDeclaration.Declaration
		if declaration == nil || tree.Locate(declaration) == (Position{}) {
			continue
		}
		for item := declaration.InitDeclaratorList; item != nil; item = item.InitDeclaratorList {
			d, target := item.InitDeclarator.Declarator, spellTypeName(declaration.DeclarationSpecifiers)
			if d.IsTypename() && d.Name() != target {
				aliases[d.Name()] = alias{target, applyDeclarator(declaredType{}, d).Pointer}
			}
		}
	}
	return aliases
}

// spellTypeName returns the typedef name or tag in specifiers, "void", or "" for any other type.
func spellTypeName(specifiers *cc.DeclarationSpecifiers) string {
	for ; specifiers != nil; specifiers = specifiers.DeclarationSpecifiers {
		switch s := specifiers.TypeSpecifier; {
		case s == nil:
		case s.Case == cc.TypeSpecifierTypeName || s.Case == cc.TypeSpecifierVoid:
			return s.Token.SrcStr()
		case s.StructOrUnionSpecifier != nil:
			return spellTag(s.StructOrUnionSpecifier.StructOrUnion.Token, s.StructOrUnionSpecifier.Token)
		case s.EnumSpecifier != nil:
			return spellTag(s.EnumSpecifier.Token, s.EnumSpecifier.Token2)
		}
	}
	return ""
}

func spellTag(keyword, tag cc.Token) string {
	if !isIdentifier(tag.SrcStr()) {
		return ""
	}
	return keyword.SrcStr() + " " + tag.SrcStr()
}

// ListParameterTypes returns, sorted, the typedef names and tags that the parameters of
// the unit's kernels have or point to.
func (u *Unit) ListParameterTypes() []string {
	var names []string
	for list := u.Declarations.TranslationUnit; list != nil; list = list.TranslationUnit {
		function := list.ExternalDeclaration.FunctionDefinition
		if function == nil || !u.Declarations.hasKernelQualifier(function.DeclarationSpecifiers) {
			continue
		}
		parameters := function.Declarator.DirectDeclarator.ParameterTypeList
		if parameters == nil {
			continue
		}
		for item := parameters.ParameterList; item != nil; item = item.ParameterList {
			name := spellTypeName(item.ParameterDeclaration.DeclarationSpecifiers)
			if pointee, isPointer := u.followAliases(name); isPointer {
				name = pointee
			}
			if name != "" {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t *Tree) hasKernelQualifier(specifiers *cc.DeclarationSpecifiers) bool {
	for ; specifiers != nil; specifiers = specifiers.DeclarationSpecifiers {
		if q := specifiers.TypeQualifier; q != nil && strings.TrimPrefix(t.Spelling(q), "__") == "kernel" {
			return true
		}
	}
	return false
}

// spellMemberType returns the specifiers of d, or "" if an attribute, a definition or an
// expression in parentheses may make its members differ from others with those specifiers.
func (t *Tree) spellMemberType(d *cc.StructDeclaration) string {
	start := sort.SearchInts(t.offsets, d.Position().Offset+1) - 1
	if previous := textAt(t.tokens, start-1); previous != ";" && previous != "{" {
		return ""
	}
	for _, token := range t.tokens[start:] {
		if token.text == "(" || token.text == "{" {
			return ""
		} else if token.text == ";" {
			break
		}
	}
	return strings.Join(strings.Fields(cc.NodeSource(d.SpecifierQualifierList)), " ")
}
