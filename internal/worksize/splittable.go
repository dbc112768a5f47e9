package worksize

import (
	"slices"

	"github.com/goccl/goccl/internal/clc"
)

// FindSplittable returns the functions that cannot distinguish one launch from several
// that cover the same global IDs, with any local size. units are all translation units
// of a program. The result is empty if one of them cannot be parsed.
//
// A function qualifies if two independent rules hold for it and for every function, type
// and variable that it refers to, transitively: no identifier is known to depend on the
// launch geometry, and every callee is either defined by the program or a built-in function
// known to be pure. The second rule covers extensions that the first does not list.
//
// Declarations of the same name are merged, whatever their scope or unit.
func FindSplittable(units []*clc.Unit) map[string]bool {
	var declarations []clc.Declaration
	for _, unit := range units {
		tree, err := unit.ParseBodies()
		if err != nil || slices.ContainsFunc(unit.Pragmas, func(name string) bool { return !allowedPragmas[name] }) {
			return nil
		}
		declarations = append(declarations, tree.ListDeclarations()...)
	}
	defined := map[string]bool{}
	for _, d := range declarations {
		if d.IsDefinition {
			defined[d.Names[0]] = true
		}
	}

	referrers := map[string][]*clc.Declaration{}
	var pending []*clc.Declaration // geometry-dependent, but not yet propagated
	for i := range declarations {
		d := &declarations[i]
		for word := range d.Words {
			referrers[word] = append(referrers[word], d)
		}
		if dependsOnGeometry(d, defined) {
			pending = append(pending, d)
		}
	}
	for visited := map[*clc.Declaration]bool{}; len(pending) > 0; pending = pending[1:] {
		if d := pending[0]; !visited[d] {
			visited[d] = true
			for _, name := range d.Names {
				pending = append(pending, referrers[name]...)
				delete(referrers, name)
				delete(defined, name)
			}
		}
	}
	return defined
}

// dependsOnGeometry applies the rules of FindSplittable to d alone.
func dependsOnGeometry(d *clc.Declaration, defined map[string]bool) bool {
	for word := range d.Words {
		if isDenied(word) && !commutativeAtomic.MatchString(word) {
			return true
		}
	}
	for call := range d.Calls {
		isAllowed := defined[call.Callee] || isPureBuiltIn(call.Callee)
		if commutativeAtomic.MatchString(call.Callee) {
			isAllowed = call.DiscardsValue
		}
		if !isAllowed {
			return true
		}
	}
	return false
}
