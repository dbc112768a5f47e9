package signature

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// checkStruct returns nil if goStruct has the layout of the Struct t, and otherwise
// an error that says what to change. The result is cached in t.Layout.
func (t *Type) checkStruct(goStruct reflect.Type) error {
	if t.Layout == nil {
		return t.compareLayouts(goStruct)
	}
	result, isCached := t.Layout.results.Load(goStruct)
	if !isCached {
		result = t.compareLayouts(goStruct)
		t.Layout.results.Store(goStruct, result)
	}
	err, _ := result.(error)
	return err
}

func (t *Type) compareLayouts(goStruct reflect.Type) error {
	switch e, err := describeElement(goStruct); {
	case err != nil:
		return err
	case t.Layout != nil && t.Layout.Error != "":
		return fmt.Errorf("the struct's fields cannot be checked: %s", t.Layout.Error)
	case e.paddingErr != nil && !t.isPacked():
		return e.paddingErr
	}
	return t.compareFields(goStruct, "")
}

// compareFields allows a Go struct to list a vector as several fields, to name its
// padding, and to leave a field blank. prefix is the path of goStruct, with a final dot.
func (t *Type) compareFields(goStruct reflect.Type, prefix string) error {
	var goFields []reflect.StructField
	if t.Layout != nil {
		goFields = listNamedFields(goStruct)
	}
	for i, f := range goFields {
		if err := t.Layout.compareField(f, t.Layout.findMatchingField(goFields, i), prefix); err != nil {
			return err
		}
	}
	const hint = "(ccl.Declare writes a matching declaration)"
	subject := "the Go struct"
	if prefix != "" {
		subject = "the struct in field " + strings.TrimSuffix(prefix, ".")
	}
	switch size := int(goStruct.Size()); {
	case size > t.Size:
		return fmt.Errorf("%s has %d bytes, %d too many %s", subject, size, size-t.Size, hint)
	case size == t.Size:
		return nil
	case len(goFields) == 0:
		return fmt.Errorf("%s has %d bytes, so a field or `_ [%d]byte` of padding is missing %s", subject, size, t.Size-size, hint)
	case slices.ContainsFunc(t.Layout.Fields, func(f Field) bool { return f.Offset+f.dataSize() > size }):
		return fmt.Errorf("%s has %d bytes, too few for the kernel's fields %s %s", subject, size, t.Layout, hint)
	default:
		return fmt.Errorf("%s has %d bytes; add `_ [%d]byte` after field %s", subject, size, t.Size-size, prefix+goFields[len(goFields)-1].Name)
	}
}

// listNamedFields returns the fields of goStruct that are neither blank nor empty.
func listNamedFields(goStruct reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(slices.Collect(goStruct.Fields()), func(f reflect.StructField) bool {
		return f.Name == "_" || f.Type.Size() == 0
	})
}

// findMatchingField returns the field that corresponds to goFields[i], or nil: the
// one with its name or, if both lists have the same sizes, the one at its index.
func (l *Layout) findMatchingField(goFields []reflect.StructField, i int) *Field {
	if f := l.findFieldByName(goFields[i]); f != nil {
		return f
	}
	if slices.EqualFunc(goFields, l.Fields, func(goField reflect.StructField, f Field) bool {
		size := int(goField.Type.Size())
		return !f.InUnion && (size == f.Size || size == f.dataSize())
	}) {
		return &l.Fields[i]
	}
	return nil
}

var paddingName = regexp.MustCompile(`^pad(ding)?\d*$`)

// findFieldByName returns the only field that has the name of goField, or nil.
func (l *Layout) findFieldByName(goField reflect.StructField) *Field {
	normalize := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	name := normalize(cmp.Or(goField.Tag.Get("cl"), goField.Name))
	var matches []*Field
	for j, f := range l.Fields {
		if normalize(f.Name) == name {
			matches = append(matches, &l.Fields[j])
		}
	}
	if len(matches) != 1 || paddingName.MatchString(name) {
		return nil
	}
	return matches[0]
}

func (l *Layout) newOffsetError(name string, offset int, match *Field) error {
	return fmt.Errorf("field %s is at offset %d in Go and %d in the kernel, whose fields are %s", name, offset, match.Offset, l)
}

func newTypeError(name string, e *Element, conflict *Field) error {
	return fmt.Errorf("field %s is %s in Go, where the kernel has %s", name, e.Name, conflict)
}

func (l *Layout) compareField(f reflect.StructField, match *Field, prefix string) error {
	name, offset := prefix+f.Name, int(f.Offset)
	e, err := describeElement(f.Type)
	switch {
	case err != nil:
		return err
	case match == nil || l.isVectorComponent(f.Name, offset, e):
	case match.Offset > offset && l.isPadding(offset):
		return fmt.Errorf("field %s is at offset %d in Go and %d in the kernel; add `_ [%d]byte` before it",
			name, offset, match.Offset, match.Offset-offset)
	case match.Offset != offset:
		return l.newOffsetError(name, offset, match)
	case match.Type.lacksPaddingComponent(e):
		return fmt.Errorf("field %s is %s in Go, but a 3-component vector has the size of a 4-component one, so use %s",
			name, e.Name, match.Type.goName())
	case hasOtherShape(&match.Type, match.Dimensions, e),
		match.InUnion && match.Size == e.Size && e.structType == nil && match.findConflict(offset, e) != nil:
		return newTypeError(name, e, match)
	case match.Type.Kind == Struct && e.structType != nil && !match.isRegrouped(e) && (!match.InUnion || match.Size == e.Size):
		return match.Type.compareFields(e.structType, name+".")
	}
	if match == nil && l.isUntypedBytes(f, offset, e) {
		return nil
	}
	return l.compareScalars(name, offset, e)
}

// isUntypedBytes reports whether a Go field is bytes that need not match the kernel's
// field at offset. They may be padding, and a bool may be the low byte of an integer.
func (l *Layout) isUntypedBytes(f reflect.StructField, offset int, e *Element) bool {
	item := f.Type
	for item.Kind() == reflect.Array {
		item = item.Elem()
	}
	if item.Kind() != reflect.Bool {
		return e.Scalar == UChar
	}
	conflict := l.findConflictingField(offset, e)
	return conflict == nil || conflict.Type.Scalar.isInteger()
}

// compareScalars checks each scalar of a Go field against the kernel's at the same
// offset. Either side may group them in structs that the other does not have.
func (l *Layout) compareScalars(name string, offset int, e *Element) error {
	if e.structType == nil {
		if conflict := l.findConflictingField(offset, e); conflict != nil {
			return newTypeError(name, e, conflict)
		}
		return nil
	}
	fields := listNamedFields(e.structType)
	for start, stride := offset, int(e.structType.Size()); start < offset+e.Size; start += stride {
		for _, f := range fields {
			inner, err := describeElement(f.Type)
			switch innerOffset, match := start+int(f.Offset), l.findFieldByName(f); {
			case err != nil:
			case match != nil && match.Size == inner.Size && start <= match.Offset && match.Offset < start+stride &&
				match.Offset != innerOffset && !l.isVectorComponent(f.Name, innerOffset, inner): // the same fields in another order
				err = l.newOffsetError(name+"."+f.Name, innerOffset, match)
			case !l.isUntypedBytes(f, innerOffset, inner):
				err = l.compareScalars(name+"."+f.Name, innerOffset, inner)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

var componentName = regexp.MustCompile(`^(?i:.|red|green|blue|alpha)$`)

// isVectorComponent reports whether a Go field is one scalar of a vector. Such a field
// is named by a letter or a color, which may also be the name of another kernel field.
func (l *Layout) isVectorComponent(name string, offset int, e *Element) bool {
	return componentName.MatchString(name) && e.Width == 1 && slices.ContainsFunc(l.Fields, func(f Field) bool {
		return f.Type.Width > 1 && f.Type.Scalar == e.Scalar && f.Offset <= offset && offset < f.Offset+f.dataSize()
	})
}

// isPadding reports whether no field starts at offset.
func (l *Layout) isPadding(offset int) bool {
	return !slices.ContainsFunc(l.Fields, func(f Field) bool { return f.Offset == offset })
}
