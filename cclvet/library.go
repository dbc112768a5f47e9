package cclvet

import (
	"go/types"
	"slices"
	"strings"
)

// This file contains all assumptions about functions whose bodies the analyzer does
// not read: goccl's naming rule, and a few functions of other packages.

const modulePath = "github.com/goccl/goccl"

func isLibraryPackage(p *types.Package) bool {
	if p == nil {
		return false
	}
	directory, ok := strings.CutPrefix(p.Path(), modulePath+"/")
	return ok && slices.Contains([]string{"ccl", "ccl/info", "ccl/launcher", "ccl/prof", "kernels", "memcheck"}, directory)
}

func isLibraryFunction(f *types.Func) bool {
	return f != nil && f.Exported() && isLibraryPackage(f.Pkg())
}

// getLibraryTypeName returns the name of t or of its pointee, if goccl exports that type.
func getLibraryTypeName(t types.Type) string {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Exported() && isLibraryPackage(named.Obj().Pkg()) {
		return named.Obj().Name()
	}
	return ""
}

func hasMethod(t types.Type, name string) bool {
	object, _, _ := types.LookupFieldOrMethod(t, false, nil, name)
	_, ok := object.(*types.Func)
	return ok
}

// isWrapper reports whether t is one of goccl's types with Destroy.
func isWrapper(t types.Type) bool {
	return getLibraryTypeName(t) != "" && hasMethod(t, "Destroy")
}

func isView(t types.Type) bool {
	name := getLibraryTypeName(t)
	return name == "View" || name == "ImageView"
}

func isScopeMethod(f *types.Func, name string) bool {
	return isLibraryFunction(f) && f.Name() == name && f.Signature().Recv() != nil &&
		getLibraryTypeName(f.Signature().Recv().Type()) == "Scope"
}

// returnsReceiver reports whether a method returns its receiver's wrapper, or a view of it.
func returnsReceiver(f *types.Func) bool {
	s := f.Signature()
	return s.Recv() != nil && s.Results().Len() == 1 &&
		(isView(s.Results().At(0).Type()) || slices.Contains([]string{"Buffer", "Image", "Mem"}, f.Name()))
}

// addsReference reports whether f returns its last operand with one more reference for the caller.
func addsReference(f *types.Func) bool {
	return isLibraryFunction(f) && f.Name() == "Ref" || isScopeMethod(f, "Detach")
}

// getLibraryResults applies the naming rule: New…, Ref, Scope.Detach and
// launcher's Build return owned wrappers, every mapping is owned, and all other
// wrappers are borrowed.
func getLibraryResults(f *types.Func) []result {
	if addsReference(f) {
		return []result{{Owned: true}}
	}
	if returnsReceiver(f) || isScopeMethod(f, "AddAll") {
		return nil
	}
	var results []result
	for i := range f.Signature().Results().Len() {
		t, path := f.Signature().Results().At(i).Type(), ""
		if slice, ok := t.Underlying().(*types.Slice); ok {
			t, path = slice.Elem(), pointee+element
		}
		if isWrapper(t) {
			isOwned := strings.HasPrefix(f.Name(), "New") || f.Name() == "Build" || hasMethod(t, "Unmap")
			results = append(results, result{operand: operand{i, path}, Owned: isOwned})
		}
	}
	return results
}

// getLibraryEffect returns what f does to the wrapper in its argument index, where
// a receiver is argument 0. f may also be an interface's method, called on a wrapper.
func getLibraryEffect(f *types.Func, index int) effect {
	firstResult := []operand{{}}
	if isScopeMethod(f, "Add") && index == 1 {
		return effect{References: -1, OtherOwners: 1, Aliases: firstResult}
	}
	if isScopeMethod(f, "AddAll") && index == 1 {
		return escapeEffect
	}
	if isScopeMethod(f, "Detach") && index == 1 {
		return effect{References: 1, OtherOwners: -1, Aliases: firstResult}
	}
	if f.Signature().Recv() != nil && index == 0 {
		switch f.Name() {
		case "Destroy", "Unmap":
			return effect{References: -1}
		case "DestroyAll":
			return effect{DestroysAll: true}
		case "EnqueueUnmap": // The mapping remains after an error, so a later Unmap is valid.
			return escapeEffect
		case "Ref":
			return effect{References: 1, Uses: true, Aliases: firstResult}
		case "RefCount", "String":
			return effect{}
		}
		if isScopeMethod(f, "Err") { // valid after Destroy
			return effect{}
		}
		if returnsReceiver(f) {
			return effect{Uses: true, PossibleAliases: firstResult}
		}
	}
	createsDependent := slices.ContainsFunc(getLibraryResults(f), func(r result) bool { return r.Owned })
	return effect{Uses: true, MayHold: createsDependent || f.Name() == "AddQueue"}
}

func isFunctionIn(f *types.Func, packagePaths ...string) bool {
	return f != nil && f.Pkg() != nil && slices.Contains(packagePaths, f.Pkg().Path())
}

func isFunctionNamed(f *types.Func, packagePath string, names ...string) bool {
	return isFunctionIn(f, packagePath) && slices.Contains(names, f.Name())
}

const (
	assertPackage  = "github.com/stretchr/testify/assert"
	requirePackage = "github.com/stretchr/testify/require"
)

// inspectsArguments reports whether f only prints or compares the wrappers passed to it.
func inspectsArguments(f *types.Func) bool {
	return isFunctionIn(f, "fmt", "log", "log/slog", "testing", assertPackage, requirePackage) ||
		isFunctionNamed(f, "runtime", "KeepAlive") || isFunctionNamed(f, "reflect", "DeepEqual") ||
		isFunctionNamed(f, "slices", "Contains", "Index", "Equal")
}

// assertsFailure reports whether f fails a test when its argument is nil.
func assertsFailure(f *types.Func) bool {
	return isFunctionIn(f, assertPackage, requirePackage) && (strings.HasPrefix(f.Name(), "Error") || strings.HasPrefix(f.Name(), "EqualError"))
}

// assertsNil reports whether f fails a test unless its argument is nil.
func assertsNil(f *types.Func) bool {
	return isFunctionIn(f, assertPackage, requirePackage) && strings.HasPrefix(f.Name(), "Nil")
}

// endsTest reports whether f stops the goroutine through an interface such as
// testing.TB, which package ctrlflow cannot see.
func endsTest(f *types.Func) bool {
	if f == nil {
		return false
	}
	if receiver := f.Signature().Recv(); receiver != nil && types.IsInterface(receiver.Type()) {
		return slices.Contains([]string{"Fatal", "Fatalf", "FailNow", "Skip", "Skipf", "SkipNow"}, f.Name()) && f.Signature().Results().Len() == 0
	}
	return isFunctionIn(f, requirePackage) && strings.HasPrefix(f.Name(), "Fail")
}
