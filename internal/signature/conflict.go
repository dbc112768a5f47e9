package signature

// findConflictingField returns a field, at any depth, that overlaps the scalars of e
// at offset and has another size, kind or shape, or nil. l may be nil.
//
// Go has no unions, so e may be raw storage for one. It conflicts with an anonymous
// union only if it is one scalar that replaces a member and is compatible with none.
func (l *Layout) findConflictingField(offset int, e *Element) *Field {
	if l == nil {
		return nil
	}
	var unionConflict *Field
	matchesUnionMember := false
	for _, f := range l.Fields {
		if f.Offset >= offset+e.Size || f.Offset+f.Size <= offset {
			continue
		}
		switch conflict := f.findConflict(offset, e); {
		case conflict == nil:
			matchesUnionMember = matchesUnionMember || f.InUnion
		case !f.InUnion:
			return conflict
		case e.Width == 1 && f.Offset == offset && f.Size == e.Size:
			unionConflict = conflict
		}
	}
	if matchesUnionMember {
		return nil
	}
	return unionConflict
}

// findConflict is findConflictingField for one field, which e at offset overlaps.
func (f Field) findConflict(offset int, e *Element) *Field {
	start, end := max(offset-f.Offset, 0), min(offset+e.Size-f.Offset, f.Size)
	scalar, stride := f.Type.Scalar, f.Type.Size
	var conflicts bool
	switch {
	case start >= end || stride == 0:
	case offset == f.Offset && hasOtherShape(&f.Type, f.Dimensions, e):
		conflicts = true
	case e.Scalar == UChar && e.Size == f.Size: // bytes match any type
	case f.Type.Width == 3 && start%stride >= 3*scalar.Size() && end <= roundUp(start, stride): // the padding component
	case scalar != NoScalar:
		conflicts = scalar.Size() != e.Scalar.Size() || scalar.isInteger() != e.Scalar.isInteger() || (offset-f.Offset)%scalar.Size() != 0
	case f.Type.Kind == Opaque || f.Type.Kind == Address:
		conflicts = !e.Scalar.isInteger() || e.Scalar.Size() > stride
	default:
		for item := start - start%stride; item < end; item += stride {
			if inner := f.Type.Layout.findConflictingField(offset-f.Offset-item, e); inner != nil {
				inner.Name = f.Name + "." + inner.Name
				return inner
			}
		}
	}
	if conflicts {
		return &f
	}
	return nil
}
