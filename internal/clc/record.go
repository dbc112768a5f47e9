package clc

import (
	"strings"

	"modernc.org/cc/v4"
)

// Record is the definition of a struct or union.
type Record struct {
	Union   bool
	Members []Member
}

// Member is a member of a Record. For an array, the other fields describe its element.
type Member struct {
	Name       string // "" for an anonymous struct or union, or an unnamed bit-field
	Dimensions int    // array rank, including that of a typedef
	Flexible   bool   // an array without a length
	Pointer    bool
	BitField   bool
	Unknown    bool    // the type is __typeof__ of an expression, so the other fields may be incomplete
	Record     *Record // nil unless the type is a defined struct or union; never cyclic

	// ElementType is the same for members of a unit whose elements are known to have
	// the same type. It is "" if the type has no simple name.
	ElementType string
}

// Record returns the struct or union that typeName denotes, such as "Point" or
// "struct P". It returns nil for any other type.
func (u *Unit) Record(typeName string) *Record {
	types := u.indexTypes()
	m := types.resolve(types.typedefs[typeName])
	if strings.Contains(typeName, " ") {
		m.Record = types.tags[typeName]
	}
	if m.Dimensions > 0 {
		return nil
	}
	return m.Record
}

// typeIndex holds the types that are declared at file scope.
type typeIndex struct {
	tree     *Tree
	typedefs map[string]declaredType
	tags     map[string]*Record // by "struct P"; only complete ones
}

// A declaredType is a Member whose Record may be defined later, under tag.
type declaredType struct {
	Member
	tag string
}

func newTypeIndex(tree *Tree) *typeIndex {
	types := &typeIndex{tree, map[string]declaredType{}, map[string]*Record{}}
	for list := tree.TranslationUnit; list != nil; list = list.TranslationUnit {
		var specifiers *cc.DeclarationSpecifiers
		var declarators *cc.InitDeclaratorList
		if d := list.ExternalDeclaration; d.FunctionDefinition != nil {
			specifiers = d.FunctionDefinition.DeclarationSpecifiers
		} else if d.Declaration != nil {
			specifiers, declarators = d.Declaration.DeclarationSpecifiers, d.Declaration.InitDeclaratorList
		}
		var base declaredType
		for ; specifiers != nil; specifiers = specifiers.DeclarationSpecifiers {
			base = types.applySpecifier(base, specifiers.TypeSpecifier)
		}
		for ; declarators != nil; declarators = declarators.InitDeclaratorList {
			if d := declarators.InitDeclarator.Declarator; d.IsTypename() {
				types.typedefs[d.Name()] = applyDeclarator(base, d)
			}
		}
	}
	return types
}

func (types *typeIndex) resolve(t declaredType) Member {
	if t.Record == nil {
		t.Record = types.tags[t.tag]
	}
	return t.Member
}

// applySpecifier returns the type that s names, or t if s is nil or a basic type.
func (types *typeIndex) applySpecifier(t declaredType, s *cc.TypeSpecifier) declaredType {
	if s == nil {
		return t
	}
	switch s.Case {
	case cc.TypeSpecifierTypeName:
		return types.typedefs[s.Token.SrcStr()]
	case cc.TypeSpecifierStructOrUnion:
		return types.declareRecord(s.StructOrUnionSpecifier)
	case cc.TypeSpecifierTypeofType:
		t = types.applySpecifiers(s.TypeName.SpecifierQualifierList)
		t.Unknown = t.Unknown || s.TypeName.AbstractDeclarator != nil
	case cc.TypeSpecifierTypeofExpr:
		t.Unknown = true
	}
	return t
}

func (types *typeIndex) applySpecifiers(list *cc.SpecifierQualifierList) (t declaredType) {
	for ; list != nil; list = list.SpecifierQualifierList {
		t = types.applySpecifier(t, list.TypeSpecifier)
	}
	return t
}

// applyDeclarator returns the type that d derives from t.
func applyDeclarator(t declaredType, d *cc.Declarator) declaredType {
	for d != nil {
		if d.Pointer != nil {
			t = declaredType{Member: Member{Pointer: true}}
		}
		direct := d.DirectDeclarator
		for ; direct.DirectDeclarator != nil; direct = direct.DirectDeclarator {
			if direct.Case == cc.DirectDeclaratorArr {
				t.Dimensions++
				t.Flexible = t.Flexible || direct.AssignmentExpression == nil
			}
		}
		d = direct.Declarator
	}
	return t
}

func (types *typeIndex) declareRecord(s *cc.StructOrUnionSpecifier) (t declaredType) {
	keyword := s.StructOrUnion.Token.SrcStr()
	if s.Token.Ch == rune(cc.IDENTIFIER) || s.Token.Ch == rune(cc.TYPENAME) {
		t.tag = keyword + " " + s.Token.SrcStr()
	}
	if s.Case != cc.StructOrUnionSpecifierDef {
		return t
	}
	t.Record = &Record{Union: keyword == "union"}
	for list := s.StructDeclarationList; list != nil; list = list.StructDeclarationList {
		if list.StructDeclaration != nil {
			t.Record.Members = append(t.Record.Members, types.declareMembers(list.StructDeclaration)...)
		}
	}
	if t.tag != "" {
		types.tags[t.tag] = t.Record
	}
	return t
}

func (types *typeIndex) declareMembers(d *cc.StructDeclaration) (members []Member) {
	base := types.applySpecifiers(d.SpecifierQualifierList)
	// Without a declarator, only an untagged definition is a member.
	if d.StructDeclaratorList == nil && base.Record != nil && base.tag == "" && definesRecord(d.SpecifierQualifierList) {
		return []Member{base.Member}
	}
	typeName := types.tree.spellMemberType(d)
	for list := d.StructDeclaratorList; list != nil; list = list.StructDeclaratorList {
		declarator := list.StructDeclarator.Declarator
		m := types.resolve(applyDeclarator(base, declarator))
		m.Name, m.BitField = declarator.Name(), list.StructDeclarator.Case == cc.StructDeclaratorBitField
		if !m.Pointer {
			m.ElementType = typeName
		}
		members = append(members, m)
	}
	return members
}

func definesRecord(list *cc.SpecifierQualifierList) bool {
	for ; list != nil; list = list.SpecifierQualifierList {
		if list.TypeSpecifier != nil && list.TypeSpecifier.StructOrUnionSpecifier != nil {
			return true
		}
	}
	return false
}
