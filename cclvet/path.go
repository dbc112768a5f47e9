package cclvet

import (
	"go/types"
	"math"
	"strconv"
	"strings"
)

// A path leads from a value to one of its components, as a concatenation of these steps.
const (
	pointee     = "*"        // the target of a pointer, or the array of a slice
	element     = "[]"       // any element of an array
	scopeMember = "{member}" // a wrapper that was added to a Scope
	binding     = "$"        // with a field step after it, a closure's captured variable
)

// formatField returns the step to a struct's field or a tuple's component.
func formatField(index int) string { return "{" + strconv.Itoa(index) + "}" }

// formatResult returns the step from a call's value to one of its results.
func formatResult(signature *types.Signature, index int) string {
	if signature.Results().Len() == 1 {
		return ""
	}
	return formatField(index)
}

// These bound the paths of recursive and large types. A wrapper at any other path escapes.
const (
	maxPathDepth = 5
	maxPathCount = 64
)

// listWrapperPaths returns the paths at which a value of type t can hold a wrapper.
func (c *checker) listWrapperPaths(t types.Type) []string {
	paths, ok := c.typePaths[t]
	if ok {
		return paths
	}
	var visit func(t types.Type, path string, depth int)
	visit = func(t types.Type, path string, depth int) {
		if depth > maxPathDepth || len(paths) == maxPathCount {
			return
		}
		if isWrapper(t) || isView(t) {
			paths = append(paths, path)
			return
		}
		switch underlying := t.Underlying().(type) {
		case *types.Interface:
			// An "any" counts as an argument or a variadic argument, but not as a field: most structs have one.
			_, isTypeParameter := types.Unalias(t).(*types.TypeParam)
			isArgument := path == "" || path == pointee || path == element || path == pointee+element
			if getLibraryTypeName(t) != "" || hasMethod(t, "Destroy") || hasMethod(t, "Unmap") || underlying.Empty() && (isArgument || isTypeParameter) {
				paths = append(paths, path)
			}
		case *types.Pointer:
			visit(underlying.Elem(), path+pointee, depth+1)
		case *types.Slice:
			visit(underlying.Elem(), path+pointee+element, depth+1)
		case *types.Array:
			visit(underlying.Elem(), path+element, depth+1)
		case *types.Struct:
			for i := range underlying.NumFields() {
				visit(underlying.Field(i).Type(), path+formatField(i), depth+1)
			}
		}
	}
	visit(t, "", 0)
	c.typePaths[t] = paths
	return paths
}

// isTrackedVariable reports whether states record the contents of a variable of
// type t: it can hold a wrapper or a closure, or decide a branch.
func (c *checker) isTrackedVariable(t types.Type) bool {
	switch underlying := t.Underlying().(type) {
	case *types.Interface, *types.Signature:
		return true
	case *types.Basic:
		return underlying.Kind() == types.Bool
	}
	return len(c.listWrapperPaths(t)) > 0
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// findErrorResult returns the index of the signature's final error result, or -1.
func findErrorResult(signature *types.Signature) int {
	if last := signature.Results().Len() - 1; last >= 0 && isError(signature.Results().At(last).Type()) {
		return last
	}
	return -1
}

// followPath returns the type at a path from t, and the path in Go's notation up
// to a field that the package cannot name. It stops at an interface or a type parameter.
func (c *checker) followPath(t types.Type, path string) (types.Type, string) {
	var steps []string
	visibleCount := math.MaxInt
	formatSelector := func() string { return strings.Join(steps[:min(visibleCount, len(steps))], "") }
	for path != "" {
		switch underlying := t.Underlying().(type) {
		case *types.Pointer:
			t, path = underlying.Elem(), strings.TrimPrefix(path, pointee)
		case *types.Slice:
			t, path, steps = underlying.Elem(), strings.TrimPrefix(path, pointee+element), append(steps, "[i]")
		case *types.Array:
			t, path, steps = underlying.Elem(), strings.TrimPrefix(path, element), append(steps, "[i]")
		case *types.Struct:
			step, rest, _ := strings.Cut(path[1:], "}")
			index, err := strconv.Atoi(step)
			if err != nil || index >= underlying.NumFields() {
				return t, formatSelector()
			}
			field := underlying.Field(index)
			if !field.Exported() && field.Pkg() != c.pass.Pkg {
				visibleCount = min(visibleCount, len(steps))
			}
			t, path, steps = field.Type(), rest, append(steps, "."+field.Name())
		default:
			return t, formatSelector()
		}
		if isWrapper(t) {
			break
		}
	}
	return t, formatSelector()
}
