package rewrite

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"github.com/goccl/goccl/internal/clc"
)

// addressSpace is where an object is. Without a qualifier it is private or, behind a
// pointer, possibly generic.
type addressSpace uint8

const (
	unqualifiedSpace addressSpace = iota
	globalSpace
	constantSpace
	localSpace
)

var addressSpaces = [...]struct{ name, flagMacro string }{
	unqualifiedSpace: {"private", "0"},
	globalSpace:      {"global", "CCL_IN_GLOBAL"},
	constantSpace:    {"constant", "CCL_IN_CONSTANT"},
	localSpace:       {"local", "CCL_IN_LOCAL"},
}

// macroSuffix completes the names of runtime.cl's macros for one address space.
func (s addressSpace) macroSuffix() string { return "in_" + addressSpaces[s].name }

type typeKind uint8

const (
	numberKind typeKind = iota // a scalar, a vector, or a type that is not inferred
	voidKind
	opaqueKind // such as event_t, which cannot be copied freely
	pointerKind
	arrayKind
	recordKind
	functionKind
)

// dataType is the subset of a type that instrumentation requires. The driver's compiler supplies
// the sizes of accesses and variables, and rejects the rewritten text if a kind is wrong.
type dataType struct {
	kind  typeKind
	space addressSpace
	// componentSize and width describe a number. The size is 0 if it is unknown.
	componentSize, width int
	// element is what a pointer points to, an array holds, or a function returns.
	element    *dataType
	members    map[string]dataType
	parameters []parameter
	isUnsized  bool // an array declared with []
	// isUnaligned is set if an attribute may have reduced the alignment of the type or its parts.
	isUnaligned bool
}

type parameter struct {
	dataType
	name string
}

func pointerTo(t dataType) dataType { return dataType{kind: pointerKind, element: &t} }

// inSpace returns t in an address space. An array's elements are in the same one.
func (t dataType) inSpace(space addressSpace) dataType {
	if t.space = space; t.kind == arrayKind {
		t.element = new(t.element.inSpace(space))
	}
	return t
}

// withUnaligned returns t, and its elements if it is an array, marked as unaligned if isUnaligned is set.
func (t dataType) withUnaligned(isUnaligned bool) dataType {
	if t.isUnaligned = t.isUnaligned || isUnaligned; t.kind == arrayKind {
		t.element = new(t.element.withUnaligned(isUnaligned))
	}
	return t
}

// maxUnit is the largest unit of footprints and shadows, in bytes.
const maxUnit = 4

// findUnit returns the size of the smallest scalar in t, up to maxUnit.
func (t dataType) findUnit() int {
	unit := maxUnit
	for _, member := range t.members {
		unit = min(unit, member.findUnit())
	}
	if t.kind == arrayKind {
		return t.element.findUnit()
	} else if t.kind == numberKind && t.componentSize > 0 {
		return min(unit, t.componentSize)
	}
	return unit
}

var (
	numberName     = regexp.MustCompile(`^u?(char|short|int|long|half|float|double|bool)(\d*)$`)
	opaqueName     = regexp.MustCompile(`^(event|clk_event|queue|ndrange|reserve_id|sampler|image\w+)_t$|^atomic_`)
	componentSizes = map[string]int{"bool": 1, "char": 1, "short": 2, "half": 2, "int": 4, "float": 4, "long": 8, "double": 8}
)

// applySpecifiers returns the type that the declaration specifiers in list denote.
func (r *rewriter) applySpecifiers(list cc.Node) (t dataType) {
	space := unqualifiedSpace
	for specifier := range listSpecifiers(list) {
		switch s := specifier.(type) {
		case *cc.TypeQualifier:
			space = max(space, r.parseSpace(s))
		case *cc.TypeSpecifier:
			// "int" adds nothing to "short" or "long", and "unsigned" nothing to any type.
			if next := r.applyTypeSpecifier(s); t.componentSize == 0 || next.componentSize != 0 && s.Case != cc.TypeSpecifierInt {
				t = next
			}
		}
	}
	return t.inSpace(max(space, t.space))
}

// listSpecifiers yields the type specifiers, qualifiers and storage classes of a list.
func listSpecifiers(list cc.Node) func(yield func(cc.Node) bool) {
	return func(yield func(cc.Node) bool) {
		for pending := []cc.Node{list}; len(pending) > 0; pending = pending[1:] {
			switch node := pending[0].(type) {
			case *cc.DeclarationSpecifiers, *cc.SpecifierQualifierList, *cc.TypeQualifiers:
				pending = slices.AppendSeq(pending, clc.Children(node))
			default:
				if !yield(node) {
					return
				}
			}
		}
	}
}

// hasSpecifier reports whether list has the keyword, with or without two underscores.
func (r *rewriter) hasSpecifier(list cc.Node, keyword string) bool {
	for specifier := range listSpecifiers(list) {
		if strings.TrimPrefix(r.tree.Spelling(specifier), "__") == keyword {
			return true
		}
	}
	return false
}

func (r *rewriter) parseSpace(qualifier cc.Node) addressSpace {
	keyword := strings.TrimPrefix(r.tree.Spelling(qualifier), "__")
	for space, s := range addressSpaces {
		if s.name == keyword {
			return addressSpace(space)
		}
	}
	return unqualifiedSpace
}

func (r *rewriter) applyTypeSpecifier(s *cc.TypeSpecifier) dataType {
	switch s.Case {
	case cc.TypeSpecifierVoid:
		return dataType{kind: voidKind}
	case cc.TypeSpecifierStructOrUnion:
		return r.declareRecord(s.StructOrUnionSpecifier)
	case cc.TypeSpecifierTypeofExpr:
		return r.visitUnchecked(s.ExpressionList).dataType
	case cc.TypeSpecifierTypeofType:
		return r.parseTypeName(s.TypeName)
	case cc.TypeSpecifierEnum:
		for list := s.EnumSpecifier.EnumeratorList; list != nil; list = list.EnumeratorList {
			r.scope.symbols[list.Enumerator.Token.SrcStr()] = symbol{}
		}
		return dataType{}
	}
	name := s.Token.SrcStr()
	if alias, isDeclared := r.scope.lookUp(name); isDeclared {
		return alias.dataType
	}
	if m := numberName.FindStringSubmatch(name); m != nil {
		width, _ := strconv.Atoi(m[2])
		return dataType{componentSize: componentSizes[m[1]], width: width}
	} else if opaqueName.MatchString(name) {
		return dataType{kind: opaqueKind}
	}
	return dataType{}
}

// declareRecord returns the type of a struct or union. All uses of a tag share one map of
// members, which its definition fills.
func (r *rewriter) declareRecord(s *cc.StructOrUnionSpecifier) dataType {
	tag, isDefinition := "struct "+s.Token.SrcStr(), s.Case == cc.StructOrUnionSpecifierDef
	declared, isDeclared := r.scope.lookUp(tag)
	if isDefinition {
		declared, isDeclared = r.scope.symbols[tag]
	}
	if !isDeclared || s.Token.Ch != rune(cc.IDENTIFIER) && s.Token.Ch != rune(cc.TYPENAME) {
		declared = symbol{dataType: dataType{kind: recordKind, members: map[string]dataType{}}}
		r.scope.symbols[tag] = declared
	}
	for list := s.StructDeclarationList; list != nil; list = list.StructDeclarationList {
		d := list.StructDeclaration
		if d == nil || d.SpecifierQualifierList == nil {
			continue
		}
		base := r.applySpecifiers(d.SpecifierQualifierList)
		if d.StructDeclaratorList == nil { // an anonymous member
			maps.Copy(declared.members, base.members)
		}
		for item := d.StructDeclaratorList; item != nil; item = item.StructDeclaratorList {
			if declarator := item.StructDeclarator.Declarator; declarator != nil {
				declared.members[declarator.Name()] = r.applyDeclarator(base, declarator).withUnaligned(r.isPacking)
			}
		}
	}
	return declared.dataType
}

func (r *rewriter) parseTypeName(n *cc.TypeName) dataType {
	return r.applyAbstractDeclarator(r.applySpecifiers(n.SpecifierQualifierList), n.AbstractDeclarator)
}

func (r *rewriter) applyPointer(t dataType, p *cc.Pointer) dataType {
	for ; p != nil; p = p.Pointer {
		if t = pointerTo(t); p.TypeQualifiers != nil {
			for qualifier := range listSpecifiers(p.TypeQualifiers) {
				t.space = max(t.space, r.parseSpace(qualifier))
			}
		}
	}
	return t
}

func (r *rewriter) applyArray(element dataType, length cc.ExpressionNode) dataType {
	if length != nil {
		r.visitUnchecked(length)
	}
	return dataType{kind: arrayKind, space: element.space, element: &element, isUnsized: length == nil}
}

func (r *rewriter) applyDeclarator(t dataType, d *cc.Declarator) dataType {
	t = r.applyPointer(t, d.Pointer)
	for direct := d.DirectDeclarator; direct != nil; direct = direct.DirectDeclarator {
		switch direct.Case {
		case cc.DirectDeclaratorIdent:
		case cc.DirectDeclaratorDecl:
			return r.applyDeclarator(t, direct.Declarator)
		case cc.DirectDeclaratorFuncParam, cc.DirectDeclaratorFuncIdent:
			t = dataType{kind: functionKind, element: new(t), parameters: r.parseParameters(direct.ParameterTypeList)}
		default:
			t = r.applyArray(t, direct.AssignmentExpression)
		}
	}
	return t
}

func (r *rewriter) applyAbstractDeclarator(t dataType, d *cc.AbstractDeclarator) dataType {
	if d == nil {
		return t
	}
	t = r.applyPointer(t, d.Pointer)
	for direct := d.DirectAbstractDeclarator; direct != nil; direct = direct.DirectAbstractDeclarator {
		if direct.Case == cc.DirectAbstractDeclaratorDecl {
			return r.applyAbstractDeclarator(t, direct.AbstractDeclarator)
		}
		t = r.applyArray(t, direct.AssignmentExpression)
	}
	return t
}

func (r *rewriter) parseParameters(types *cc.ParameterTypeList) (parameters []parameter) {
	if types == nil {
		return nil
	}
	for list := types.ParameterList; list != nil; list = list.ParameterList {
		d := list.ParameterDeclaration
		p := parameter{dataType: r.applyAbstractDeclarator(r.applySpecifiers(d.DeclarationSpecifiers), d.AbstractDeclarator)}
		if d.Declarator != nil {
			p = parameter{r.applyDeclarator(p.dataType, d.Declarator), d.Declarator.Name()}
		}
		if p.kind == arrayKind {
			p.dataType = pointerTo(*p.element)
		}
		if p.kind != voidKind {
			parameters = append(parameters, p)
		}
	}
	return parameters
}
