// Package cclvet defines an [Analyzer] that checks goccl's ownership rule
// without running the program. Command cclvet runs it.
//
// The analysis interprets a function's SSA form once for each wrapper that enters
// the function, as a parameter or as a call's result, and counts the references to
// that one wrapper. Paths merge where they agree about it, so the cost does not
// grow with the number of paths. The states at a function's exits give both its
// findings and the summary that its callers apply.
package cclvet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/ctrlflow"
	"golang.org/x/tools/go/ssa"
)

// Analyzer reports a wrapper or mapping that some path neither releases nor transfers to another
// owner, an extra Destroy, a Destroy of a borrowed wrapper, and a use after Destroy. The
// diagnostic categories are "leak", "extra-destroy", "borrowed" and "use-after-destroy". It has no
// flags and no result, returns no error, and requires no OpenCL driver.
var Analyzer = &analysis.Analyzer{
	Name: "cclvet",
	Doc: `check the ownership of goccl wrappers

Reports a wrapper or mapping that some path neither releases nor transfers, an
extra Destroy, a Destroy of a borrowed wrapper, and a use after Destroy.
The comment "//cclvet:ignore reason" suppresses the findings in a statement
or a function.`,
	Requires:  []*analysis.Analyzer{ctrlflow.Analyzer},
	FactTypes: []analysis.Fact{new(summary)},
	Run:       checkPackage,
}

// A checker holds the state that the analyses of one package's functions share.
type checker struct {
	pass         *analysis.Pass
	program      *ssa.Program
	summaries    map[*ssa.Function]*summary
	typePaths    map[types.Type][]string
	liveBlocks   map[ssa.Value][]bool
	conditions   map[*ssa.If]condition
	contexts     *contextGraph
	finalClauses []*ast.CaseClause // of the switches that may be exhaustive
	findings     []finding
}

func checkPackage(pass *analysis.Pass) (any, error) {
	if !mayHandleWrappers(pass) {
		return nil, nil
	}
	c := &checker{
		pass:         pass,
		summaries:    map[*ssa.Function]*summary{},
		typePaths:    map[types.Type][]string{},
		liveBlocks:   map[ssa.Value][]bool{},
		conditions:   map[*ssa.If]condition{},
		finalClauses: listFinalClauses(pass.Files),
	}
	functions := c.buildFunctions()
	c.contexts = newContextGraph(c, functions)
	for _, function := range functions {
		c.indexConditions(function)
	}
	for _, function := range functions {
		s := c.summarizeFunction(function)
		if object, ok := function.Object().(*types.Func); ok && object.Exported() && !isLibraryFunction(object) && !s.isEmpty() {
			pass.ExportObjectFact(object, s)
		}
	}
	c.reportFindings()
	return nil, nil
}

// mayHandleWrappers reports whether the package depends on ccl, or is outside the
// standard library and has a function that can accept a wrapper without naming its
// type, such as a generic Must. Building SSA for every other dependency, as
// package buildssa would, takes most of the time.
func mayHandleWrappers(pass *analysis.Pass) bool {
	visited := map[*types.Package]bool{}
	var dependsOnLibrary func(*types.Package) bool
	dependsOnLibrary = func(p *types.Package) bool {
		if visited[p] {
			return false
		}
		visited[p] = true
		return isLibraryPackage(p) || slices.ContainsFunc(p.Imports(), dependsOnLibrary)
	}
	if dependsOnLibrary(pass.Pkg) {
		return true
	}
	if pass.Module == nil || slices.Contains([]string{"", "std", "cmd"}, pass.Module.Path) {
		return false
	}
	for name, object := range pass.TypesInfo.Defs {
		if function, ok := object.(*types.Func); ok && (name.Name == "Destroy" || name.IsExported() && function.Signature().TypeParams().Len() > 0) {
			return true
		}
	}
	return false
}

// buildFunctions returns the SSA form of the package's functions and function literals.
func (c *checker) buildFunctions() []*ssa.Function {
	c.program = ssa.NewProgram(c.pass.Fset, 0)
	c.program.SetNoReturn(c.pass.ResultOf[ctrlflow.Analyzer].(*ctrlflow.CFGs).NoReturn)
	for _, imported := range c.pass.Pkg.Imports() {
		c.program.CreatePackage(imported, nil, nil, true)
	}
	built := c.program.CreatePackage(c.pass.Pkg, c.pass.Files, c.pass.TypesInfo, false)
	built.Build()

	functions := slices.Clone(built.Func("init").AnonFuncs)
	for _, file := range c.pass.Files {
		for _, declaration := range file.Decls {
			if d, ok := declaration.(*ast.FuncDecl); ok && d.Body != nil {
				functions = append(functions, c.program.FuncValue(c.pass.TypesInfo.Defs[d.Name].(*types.Func)))
			}
		}
	}
	for i := 0; i < len(functions); i++ {
		functions = append(functions, functions[i].AnonFuncs...)
	}
	return slices.DeleteFunc(functions, func(f *ssa.Function) bool { return len(f.Blocks) == 0 })
}
