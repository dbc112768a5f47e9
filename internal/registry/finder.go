package registry

import (
	"reflect"
	"sync"
)

type destroyer interface{ Destroy() }

// FindEntries returns the entry of a wrapper. For any other type, it returns the entries
// of the wrappers in its fields, slices and arrays. It follows only pointers to types
// that have a Destroy method, so it reads no unrelated state.
func FindEntries(value destroyer) []*Entry {
	finder := entryFinder{isVisited: map[uintptr]bool{}}
	finder.visit(reflect.ValueOf(value))
	return finder.entries
}

type entryFinder struct {
	entries   []*Entry
	isVisited map[uintptr]bool // by the address of a user's value, which may be in a cycle
}

func (f *entryFinder) visit(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		f.visit(v.Elem())
	case reflect.Pointer:
		if v.IsNil() || !v.Type().Implements(reflect.TypeFor[destroyer]()) {
			return
		}
		if index := lookupEntryIndex(v.Type().Elem()); index != nil {
			// NewAt, because Interface panics for an unexported field.
			entry := reflect.NewAt(reflect.TypeFor[Entry](), v.Elem().FieldByIndex(index).Addr().UnsafePointer())
			f.entries = append(f.entries, entry.Interface().(*Entry))
		} else if !f.isVisited[v.Pointer()] {
			f.isVisited[v.Pointer()] = true
			f.visit(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			f.visit(v.Field(i))
		}
	case reflect.Slice, reflect.Array:
		if item := v.Type().Elem(); item.Kind() == reflect.Pointer && item.Implements(reflect.TypeFor[destroyer]()) {
			for i := range v.Len() {
				f.visit(v.Index(i))
			}
		}
	default:
	}
}

var entryIndexes sync.Map // reflect.Type to []int

// lookupEntryIndex returns the field index of the Entry that t contains by value, or nil.
func lookupEntryIndex(t reflect.Type) (index []int) {
	if cached, ok := entryIndexes.Load(t); ok {
		return cached.([]int)
	}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField() && index == nil; i++ {
		if field := t.Field(i).Type; field == reflect.TypeFor[Entry]() {
			index = []int{i}
		} else if inner := lookupEntryIndex(field); inner != nil {
			index = append([]int{i}, inner...)
		}
	}
	entryIndexes.Store(t, index)
	return index
}
