package generate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/clc"
	"github.com/goccl/goccl/internal/signature"
)

// A goType is the Go equivalent of a type of OpenCL C that is not an array.
type goType struct {
	Name  string
	align int // in Go, on a 64-bit host

	// The rest is set for a type that the output declares. Without Fields, it is a byte array.
	Summary string // completes a sentence that begins with Name
	Comment []string
	Size    int
	Fields  []field
}

// A field is a field of a generated struct.
type field struct {
	Name, Type string
	Comment    []string // the user's
	Remark     string   // the generator's
	Offset     int
}

func formatBytes(size int) string { return fmt.Sprintf("[%d]byte", size) }

func formatDimensions(dimensions []int) (text string) {
	for _, length := range dimensions {
		text += fmt.Sprintf("[%d]", length)
	}
	return text
}

// declareType returns the Go type for t, and declares it if it is a struct or union.
// record may be nil. fallback is the definition of a record that has no name of its own.
func (g *generator) declareType(t signature.Type, record *clc.Record, fallback clc.Definition) (*goType, error) {
	switch {
	case t.Kind == signature.Number || t.Kind == signature.Enum:
		return &goType{Name: t.GoName(), align: t.Scalar.Size()}, nil
	case t.Kind == signature.Address && t.Size == 8:
		return &goType{Name: "ccl.Pointer", align: t.Size}, nil
	case t.Kind == signature.Opaque && t.Size == 1:
		return &goType{Name: "bool", align: 1}, nil
	case t.Kind != signature.Struct && t.Kind != signature.Union:
		return &goType{Name: formatBytes(t.Size), align: 1}, nil
	}
	var key any = record
	if record == nil {
		key = fallback.Name
	}
	if declared := g.byRecord[key]; declared != nil {
		return declared, nil
	}
	definition, isNamed := g.recordDefinitions[record]
	if !isNamed {
		definition = fallback
	}
	declared := &goType{Name: exportName(definition.Name), align: 1, Size: t.Size, Comment: g.findLeadingComment(definition.Start)}
	g.byRecord[key], g.Types = declared, append(g.Types, declared)
	owner := describe("type", definition.Name, definition.Start)
	if err := g.globals.declare(owner, declared.Name); err != nil {
		return declared, err
	}
	switch {
	case t.Kind == signature.Union:
		declared.Summary = "holds the bytes of the union " + definition.Name
	case t.Layout == nil || t.Layout.Error != "":
		declared.Summary = "holds the bytes of the struct " + definition.Name + ", whose fields have no Go equivalent"
		g.warnings = append(g.warnings, fmt.Sprintf("%s becomes a byte array: %s", owner, cmp.Or(t.Layout, new(signature.Layout)).Error))
	default:
		declared.Summary = "has the layout of the struct " + definition.Name
		if err := g.addFields(declared, t.Layout, record, definition); err != nil {
			return declared, fmt.Errorf("%s: %w", owner, err)
		}
	}
	return declared, nil
}

// addFields fills parent.Fields from layout, with every gap as explicit padding.
func (g *generator) addFields(parent *goType, layout *signature.Layout, record *clc.Record, definition clc.Definition) error {
	names, end := namespace{}, 0
	padTo := func(offset int) {
		if offset > end {
			parent.Fields = append(parent.Fields, field{Name: "_", Type: formatBytes(offset - end)})
		}
	}
	for _, group := range groupOverlapping(layout.Fields) {
		var f field
		if member := group.members[0]; len(group.members) > 1 {
			f = newUnionField(group)
		} else {
			nested := clc.Definition{Name: definition.Name + "." + member.Name, Items: definition.Items}
			item, err := g.declareType(member.Type, findMember(record, member.Name).Record, nested)
			if err != nil {
				return err
			}
			f = parent.placeField(member, item)
			f.Comment = g.findItemComment(member.Name, definition.Items[member.Name])
		}
		if err := names.declare("member "+group.joinNames(", "), f.Name); err != nil {
			return err
		}
		padTo(group.start)
		parent.Fields, end = append(parent.Fields, f), group.end
	}
	padTo(parent.Size)
	return nil
}

// placeField returns the field for member, whose elements have the type item. In a packed
// struct, it falls back to a type that Go and the library accept at that offset.
func (t *goType) placeField(member signature.Field, item *goType) field {
	f := field{Name: exportName(member.Name), Type: formatDimensions(member.Dimensions) + item.Name, Offset: member.Offset}
	isAligned := func(align int) bool { return member.Offset%align == 0 && t.Size%align == 0 }
	if !isAligned(item.align) {
		f.Type, f.Remark = formatBytes(member.Size), "an unaligned "+f.Type
		return f
	}
	if vector := member.Type; vector.Width > 1 && !isAligned(vector.Size) {
		scalar := signature.Type{Scalar: vector.Scalar, Width: 1}
		f.Type, f.Remark = formatDimensions(append(slices.Clip(member.Dimensions), vector.Size/item.align))+scalar.GoName(), "an unaligned "+f.Type
	}
	t.align = max(t.align, item.align)
	return f
}

// A memberGroup is one member, or the members of an anonymous union that share bytes.
type memberGroup struct {
	start, end int
	members    []signature.Field
}

func (group memberGroup) joinNames(separator string) string {
	var names []string
	for _, member := range group.members {
		names = append(names, member.Name)
	}
	return strings.Join(names, separator)
}

// groupOverlapping returns disjoint groups in the order of their offsets, without empty members.
func groupOverlapping(members []signature.Field) (groups []memberGroup) {
	for _, member := range slices.SortedStableFunc(slices.Values(members), func(a, b signature.Field) int { return cmp.Compare(a.Offset, b.Offset) }) {
		if member.Size == 0 {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1].end <= member.Offset {
			groups = append(groups, memberGroup{start: member.Offset})
		}
		last := &groups[len(groups)-1]
		last.members, last.end = append(last.members, member), max(last.end, member.Offset+member.Size)
	}
	return groups
}

func newUnionField(group memberGroup) field {
	var names, declarations []string
	for _, member := range group.members {
		names = append(names, exportName(member.Name))
		declarations = append(declarations, fmt.Sprintf("%s at %d", member, member.Offset-group.start))
	}
	return field{
		Name: strings.Join(names, "Or"), Type: formatBytes(group.end - group.start), Offset: group.start,
		Remark: "a union of " + strings.Join(declarations, ", "),
	}
}

// findMember returns the named member of record or of an anonymous member of it. record may be nil.
func findMember(record *clc.Record, name string) clc.Member {
	if record == nil {
		return clc.Member{}
	}
	for _, member := range record.Members {
		if member.Name == "" {
			member = findMember(member.Record, name)
		}
		if member.Name == name {
			return member
		}
	}
	return clc.Member{}
}
