package signature

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Layout is the members of a struct, with the offsets that the compiler assigned.
// The members of an anonymous struct or union are listed as the struct's own.
type Layout struct {
	Fields []Field
	// Error says why Fields could not be determined. No Go struct matches such a Layout.
	Error string `json:",omitempty"`

	results sync.Map // a Go struct's reflect.Type to an error or nil
}

// Field is one member of a struct.
type Field struct {
	Name         string
	Offset, Size int   // in bytes
	Type         Type  // of an array: the type of its items
	Dimensions   []int `json:",omitempty"` // of an array, outermost first
	InUnion      bool  `json:",omitempty"` // it belongs to an anonymous union, so other fields may overlap it
}

// dataSize returns the size without the padding component of a 3-component vector.
func (f Field) dataSize() int {
	if f.Type.Width == 3 {
		return f.Size - f.Type.Scalar.Size()
	}
	return f.Size
}

// isRegrouped reports whether one of f and e is a struct that spans an array which the other is.
func (f Field) isRegrouped(e *Element) bool {
	return e.Size == f.Size && (int(e.structType.Size()) == e.Size) != (f.Type.Size == f.Size)
}

// String returns the declaration, such as "float m[2][3]".
func (f Field) String() string {
	return fmt.Sprintf("%s %s%s", f.Type, f.Name, formatDimensions(f.Dimensions))
}

// fitsWithin reports whether l, which may be nil, lies within a struct of size bytes.
func (l *Layout) fitsWithin(size int) bool {
	return l == nil || !slices.ContainsFunc(l.Fields, func(f Field) bool {
		return f.Offset < 0 || f.Size < 0 || f.Offset > size-f.Size || !f.Type.Valid()
	})
}

// isPacked reports whether t, or a struct in it, has a field below its type's alignment.
func (t *Type) isPacked() bool {
	return t.Layout != nil && slices.ContainsFunc(t.Layout.Fields, func(f Field) bool {
		return f.Type.Align > t.Align || f.Offset%max(f.Type.Align, 1) != 0 || f.Type.isPacked()
	})
}

// String lists the fields with their offsets.
func (l *Layout) String() string {
	var fields []string
	for _, f := range l.Fields {
		fields = append(fields, fmt.Sprintf("%s at %d", f.Name, f.Offset))
	}
	return strings.Join(fields, ", ")
}
