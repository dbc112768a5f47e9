package cclvet

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A contextGraph determines which wrappers may belong to a context that DestroyAll
// frees. It covers a whole package and ignores control flow, because the call is
// usually deferred in another function than the one that creates the wrapper.
type contextGraph struct {
	*checker
	sources   map[any][]any // from a value, variable or field to what it derives from
	destroyed map[any]bool  // the receivers of DestroyAll, and their sources
}

func newContextGraph(c *checker, functions []*ssa.Function) *contextGraph {
	g := &contextGraph{c, map[any][]any{}, map[any]bool{}}
	var receivers []any
	for _, function := range functions {
		for _, block := range function.Blocks {
			for _, instruction := range block.Instrs {
				g.addEdges(instruction)
				for _, v := range g.findDestroyedContexts(instruction) {
					receivers = append(receivers, getGraphNode(v))
				}
			}
		}
	}
	for _, receiver := range receivers {
		g.searchSources(receiver, g.destroyed, func(any) bool { return false })
	}
	return g
}

// getGraphNode returns one node for all accesses to a field, and one for a captured variable.
func getGraphNode(v ssa.Value) any {
	if access, ok := v.(*ssa.FieldAddr); ok {
		if pointer, ok := access.X.Type().Underlying().(*types.Pointer); ok {
			if fields, ok := pointer.Elem().Underlying().(*types.Struct); ok {
				return fields.Field(access.Field).Origin()
			}
		}
	}
	return resolveVariable(v)
}

func (g *contextGraph) addEdge(to, from ssa.Value) {
	if _, isConstant := from.(*ssa.Const); !isConstant && g.mayBelongToContext(from.Type()) {
		g.sources[getGraphNode(to)] = append(g.sources[getGraphNode(to)], getGraphNode(from))
	}
}

// mayBelongToContext excludes devices and platforms, which unrelated contexts share.
func (g *contextGraph) mayBelongToContext(t types.Type) bool {
	_, isTuple := t.(*types.Tuple)
	return isTuple || slices.ContainsFunc(g.listWrapperPaths(t), func(path string) bool {
		wrapperType, _ := g.followPath(t, path)
		name := getLibraryTypeName(wrapperType)
		return name != "Device" && name != "Platform"
	})
}

func (g *contextGraph) addEdges(instruction ssa.Instruction) {
	if call, ok := instruction.(ssa.CallInstruction); ok {
		if _, body := resolveCallee(call.Common()); body != nil && len(body.Params) == len(call.Common().Args) {
			for i, argument := range call.Common().Args {
				g.addEdge(body.Params[i], argument)
			}
		}
	}
	switch i := instruction.(type) {
	case *ssa.Store:
		g.addEdge(i.Addr, i.Val)
		if indexed, ok := i.Addr.(*ssa.IndexAddr); ok {
			g.addEdge(indexed.X, i.Val)
		}
	case ssa.Value:
		for _, operand := range instruction.Operands(nil) {
			if *operand != nil {
				g.addEdge(i, *operand)
			}
		}
	}
}

// findDestroyedContexts returns the values on which an instruction calls DestroyAll,
// directly or through another package's function.
func (g *contextGraph) findDestroyedContexts(instruction ssa.Instruction) []ssa.Value {
	switch i := instruction.(type) {
	case *ssa.MakeClosure:
		if method, _ := resolveFunction(i); isLibraryFunction(method) && method.Name() == "DestroyAll" {
			return i.Bindings
		}
	case ssa.CallInstruction:
		method, _ := resolveCallee(i.Common())
		if isLibraryFunction(method) && method.Name() == "DestroyAll" {
			return i.Common().Args
		}
		if method == nil || method.Pkg() == g.pass.Pkg {
			return nil
		}
		var contexts []ssa.Value
		imported := g.getSummary(method, nil)
		for _, p := range imported.Parameters {
			if p.OnSuccess.DestroysAll && p.Index < len(i.Common().Args) {
				contexts = append(contexts, i.Common().Args[p.Index])
			}
		}
		if imported.ReturnsDestroyAll && i.Value() != nil {
			contexts = append(contexts, i.Value())
		}
		return contexts
	}
	return nil
}

// searchSources reports whether start or one of its transitive sources satisfies isMatch.
func (g *contextGraph) searchSources(start any, visited map[any]bool, isMatch func(any) bool) bool {
	if visited[start] {
		return false
	}
	visited[start] = true
	return isMatch(start) || slices.ContainsFunc(g.sources[start], func(source any) bool {
		return g.searchSources(source, visited, isMatch)
	})
}

// isFreedByDestroyAll reports whether v may derive from a context that DestroyAll frees.
func (g *contextGraph) isFreedByDestroyAll(v ssa.Value) bool {
	visited := map[any]bool{}
	var isMatch func(n any) bool
	isMatch = func(n any) bool {
		if call, ok := n.(*ssa.Call); ok {
			// Following results here, and not as edges, keeps one caller's DestroyAll from applying to all callers.
			if _, body := resolveCallee(&call.Call); body != nil && g.searchResults(body, visited, isMatch) {
				return true
			}
		}
		return g.destroyed[n]
	}
	return len(g.destroyed) > 0 && g.searchSources(getGraphNode(v), visited, isMatch)
}

// searchResults is searchSources from a function's results, without passing through its parameters.
func (g *contextGraph) searchResults(function *ssa.Function, visited map[any]bool, isMatch func(any) bool) bool {
	for _, p := range function.Params {
		visited[p] = true
	}
	return slices.ContainsFunc(listReturnedValues(function), func(v ssa.Value) bool {
		return g.searchSources(getGraphNode(v), visited, isMatch)
	})
}

// returnsDestroyAll reports whether a function returns a context for which it arranges DestroyAll.
func (g *contextGraph) returnsDestroyAll(function *ssa.Function) bool {
	return len(g.destroyed) > 0 && g.searchResults(function, map[any]bool{}, func(n any) bool { return g.destroyed[n] })
}

func listReturnedValues(function *ssa.Function) []ssa.Value {
	var values []ssa.Value
	for _, block := range function.Blocks {
		if r, ok := block.Instrs[len(block.Instrs)-1].(*ssa.Return); ok {
			values = append(values, r.Results...)
		}
	}
	return values
}
