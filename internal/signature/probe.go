package signature

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/clc"
)

const (
	// ProbeNamespace begins every identifier that a probe declares.
	ProbeNamespace = "ccl_probe_"

	// ProbePrefix must precede the user's program, and ProbeMacros follow it.
	ProbePrefix = "#ifdef cl_khr_fp16\n#define ccl_probe_has_half\n#endif\n#ifdef cl_khr_fp64\n#define ccl_probe_has_double\n#endif\n"

	// maxFieldCount limits the fields of a struct, with those of its nested structs.
	// Their number can be exponential in the length of the source.
	maxFieldCount = 1 << 16
)

// ProbeMacros defines the macros that the expressions of a Probe use.
//
//go:embed probe.cl
var ProbeMacros string

// ResolvedType is what a type name denotes.
type ResolvedType struct {
	Type       Type
	Dimensions []int // if it is an array of Type
	IsSampler  bool
}

var typeNamePattern = regexp.MustCompile(`^((struct|union|enum) )?[\pL_$][\pL\pN_$]*$`)

// NeedsProbe reports whether typeName is a typedef or a tagged type, not a built-in number.
func NeedsProbe(typeName string) bool {
	return !IsBuiltIn(typeName) && typeNamePattern.MatchString(typeName)
}

// UnresolvedName returns the name of the type that p is or points to, or "" if it needs no probe.
func (p *Param) UnresolvedName() string {
	name := p.baseTypeName()
	if p.Type.Kind != Unresolved || p.Class == Unknown || p.Class == Image || p.Class == Sampler || !NeedsProbe(name) {
		return ""
	}
	return name
}

// Resolve gives p the type that its UnresolvedName denotes.
func (p *Param) Resolve(resolved ResolvedType) {
	p.Type, p.Dimensions = resolved.Type, slices.Concat(p.Dimensions, resolved.Dimensions)
	if resolved.IsSampler {
		p.Class = Sampler
	}
}

// A Probe is the constant expressions whose values describe some types. The front end
// supplies only the names of members; kinds, sizes and offsets come from the compiler.
type Probe struct {
	Typedefs    []string // declarations that Expressions use
	Expressions []string // of non-negative integers

	unit     *clc.Unit
	parseErr error
	types    map[string]*ResolvedType
	records  map[*clc.Record]*probedRecord
	items    map[string]*probedItem // by clc.Member.ElementType
	decoders []func(values []int)   // those of a struct's members come before the struct's
}

// A probedItem is a type that is not an array.
type probedItem struct {
	Type
	fieldCount int // nested in it
}

type probedRecord struct {
	layout     *Layout
	fieldCount int // with those of nested structs
}

// NewProbe returns the probe of the named types of unit. If parseErr is not nil, unit is
// ignored, and parseErr becomes the Error of each struct's Layout.
func NewProbe(unit *clc.Unit, parseErr error, typeNames []string) *Probe {
	p := &Probe{
		unit: unit, parseErr: parseErr,
		types: map[string]*ResolvedType{}, items: map[string]*probedItem{}, records: map[*clc.Record]*probedRecord{},
	}
	for _, name := range typeNames {
		p.types[name] = new(ResolvedType)
		p.addNamedType(p.types[name], name)
	}
	return p
}

// Decode returns the types by name, given the values of Expressions. It returns nil if
// they are inconsistent.
func (p *Probe) Decode(values []int) map[string]ResolvedType {
	for _, decode := range p.decoders {
		decode(values)
	}
	types := map[string]ResolvedType{}
	for name, resolved := range p.types {
		if types[name] = *resolved; !resolved.Type.Valid() {
			return nil
		}
	}
	return types
}

func (p *Probe) addExpressions(decode func(values []int), expressions ...string) {
	first := len(p.Expressions)
	p.Expressions = append(p.Expressions, expressions...)
	p.decoders = append(p.decoders, func(values []int) { decode(values[first : first+len(expressions)]) })
}

func (p *Probe) addNamedType(resolved *ResolvedType, name string) {
	var declared clc.NamedType
	if p.parseErr == nil {
		// A tag that is also the name of a built-in function may have a prefix: see quirks.RenamesBuiltInNames.
		declared = p.unit.LookupType(strings.Replace(name, " _cl_", " ", 1))
	}
	switch {
	case declared.IsSampler:
		resolved.IsSampler = true
	case declared.IsSizeless:
		resolved.Type.Kind = Untyped
	default:
		field := new(Field)
		p.addField(field, "(*("+name+"*)0)", declared.Member)
		p.addExpressions(func([]int) { resolved.Type, resolved.Dimensions = field.Type, field.Dimensions })
	}
}

// addField fills the type, size and dimensions of field from the expression lvalue.
// It returns the number of fields that are nested in it.
func (p *Probe) addField(field *Field, lvalue string, member clc.Member) (fieldCount int) {
	var arraySizes []string // of the array and of its rows, outermost first
	for range member.Dimensions {
		arraySizes, lvalue = append(arraySizes, "sizeof("+lvalue+")"), lvalue+"[0]"
	}
	item := p.items[member.ElementType]
	if item == nil || member.ElementType == "" {
		item = p.addItem(lvalue, member)
		p.items[member.ElementType] = item
	}
	p.addExpressions(func(values []int) {
		sizes := append(slices.Clone(values), item.Size)
		field.Type, field.Size, field.Dimensions = item.Type, sizes[0], nil
		for i := range values {
			field.Dimensions = append(field.Dimensions, sizes[i]/max(sizes[i+1], 1))
		}
	}, arraySizes...)
	return item.fieldCount
}

// addItem probes the type of lvalue, which is member or an element of it.
func (p *Probe) addItem(lvalue string, member clc.Member) *probedItem {
	typeName := fmt.Sprint(ProbeNamespace, "type", len(p.Typedefs))
	p.Typedefs = append(p.Typedefs, fmt.Sprintf("typedef __typeof__(%s) %s;", lvalue, typeName))

	record := &probedRecord{layout: &Layout{Error: "the source has no definition that goccl can read"}}
	if p.parseErr != nil {
		record.layout.Error = p.parseErr.Error()
	} else if member.Record != nil && !member.Record.Union {
		record = p.addRecord(member.Record, typeName)
	}
	code := ProbeNamespace + "encode(" + typeName + ")"
	if member.Record == nil && !member.Pointer { // the most expensive part of a probe
		code += " + " + ProbeNamespace + "number(" + typeName + ")"
	}
	item := &probedItem{fieldCount: record.fieldCount}
	p.addExpressions(func(values []int) {
		switch item.Type = decodeType(values[0], values[1]); {
		case item.Kind == Struct:
			item.Layout = record.layout
		case item.Kind == Address && !member.Pointer: // it may be an array that the front end did not see
			item.Kind, item.Layout = Untyped, record.layout
		}
	}, code, "sizeof("+typeName+")")
	return item
}

// addRecord probes the members of a struct, once however many types contain it.
func (p *Probe) addRecord(definition *clc.Record, typeName string) *probedRecord {
	if record := p.records[definition]; record != nil {
		return record
	}
	record := &probedRecord{layout: &Layout{}}
	p.records[definition] = record

	var fields []*Field
	var addMembers func(definition *clc.Record, inUnion bool)
	addMembers = func(definition *clc.Record, inUnion bool) {
		for _, member := range definition.Members {
			switch {
			case member.BitField:
				record.layout.Error = "the struct has a bit-field"
			case member.Flexible: // it occupies no bytes of the struct, and sizeof rejects it
			case member.Name == "":
				addMembers(member.Record, inUnion || member.Record.Union)
			default:
				field := &Field{Name: member.Name, InUnion: inUnion}
				fields = append(fields, field)
				nestedCount := p.addField(field, fmt.Sprintf("((%s*)0)->%s", typeName, member.Name), member)
				record.fieldCount = min(record.fieldCount+1+nestedCount, maxFieldCount+1)
				p.addExpressions(func(values []int) { field.Offset = values[0] },
					fmt.Sprintf("__builtin_offsetof(%s, %s)", typeName, member.Name))
			}
		}
	}
	addMembers(definition, false)
	if record.fieldCount > maxFieldCount {
		record.layout.Error = fmt.Sprintf("the struct has more than %d fields, with those of nested structs", maxFieldCount)
	}
	p.addExpressions(func([]int) { record.layout.setFields(fields) })
	return record
}

// setFields sets l.Fields, or l.Error if a field's own layout has one.
func (l *Layout) setFields(fields []*Field) {
	l.Fields = nil
	for _, field := range fields {
		if l.Fields = append(l.Fields, *field); field.Type.Layout != nil {
			l.Error = cmp.Or(l.Error, field.Type.Layout.Error)
		}
	}
	if l.Error != "" {
		l.Fields = nil
	}
}

// decodeType is the inverse of ccl_probe_encode plus ccl_probe_number.
func decodeType(code, size int) Type {
	const integerClass, enumClass, boolClass, pointerClass, realClass, structClass, unionClass = 1, 3, 4, 5, 8, 12, 13
	scalar, width, class := Scalar(code%16), code%512/16, code/512%32
	t := Type{Kind: Untyped, Size: size}
	switch {
	case scalar != NoScalar && scalar <= Double:
		if t = newNumberType(scalar, width); class == enumClass {
			t.Kind = Enum
		}
	case class == realClass && size == Half.Size(): // a device without cl_khr_fp16 may still point to it
		t = newNumberType(Half, 1)
	case class == integerClass || class == enumClass || class == boolClass:
		t.Kind = Opaque
	case class == pointerClass:
		t.Kind = Address
	case class == structClass:
		t.Kind = Struct
	case class == unionClass:
		t.Kind = Union
	}
	t.Align = code / 512 / 32
	return t
}
