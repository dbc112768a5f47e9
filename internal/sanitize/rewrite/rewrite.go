// Package rewrite instruments OpenCL C, so that kernels check their memory accesses.
//
// Each pointer has an origin: the bounds of the buffer or variable that it was derived
// from. A pointer variable has a second variable for it, and a function an extra
// parameter. An access is checked against its pointer's origin, so an index that points into
// another object is a fault too. An invalid access is counted and skipped; a read gives zero.
// runtime.cl has the checks.
//
// A footprint is a bitmap of the bytes of a buffer that a launch accessed. A shadow is the
// shadow memory of a local object, in which races are detected.
//
// An instrumented kernel has these parameters after its own: the scratch buffer, a ulong4
// for ccl_begin, and a ulong2 for CCL_ARGUMENT for each of its pointer parameters.
package rewrite

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/goccl/goccl/internal/clc"
)

//go:embed runtime.cl
var runtimeSource string

// Program is an instrumented program.
type Program struct {
	Texts     []string // one for each translation unit
	Kernels   map[string]Kernel
	Sites     []clc.Position // of the accesses
	Variables []Variable

	// GlobalUnit and LocalUnit are the bytes per footprint bit and per shadow
	// entry: the smallest scalar that the program accesses there.
	GlobalUnit, LocalUnit int
	// HasUnknownSynchronization is set if the program may order accesses to local memory
	// by other means than barriers, so that races cannot be distinguished from correct code.
	HasUnknownSynchronization bool
}

// Kernel describes an instrumented kernel.
type Kernel struct {
	PointerParameters []int // their indexes
	LocalObjectCount  int   // of parameters and variables, each of which has a shadow
	HasLocalVariables bool
}

// Variable is a variable that accesses are checked against.
type Variable struct{ Space, Name string }

// rewriter is the state of one call of [Rewrite].
type rewriter struct {
	program *Program
	// isKernel has the name of each function that the program defines.
	isKernel, isCalled map[string]bool

	usesLookup, usesGenericPointers bool
	usesLocalAtomics, usesFences    bool
	maxObjectCount                  int
	threadExpression                string
	units                           [len(addressSpaces)]int // the smallest scalar that is accessed in each

	tree     *clc.Tree
	editor   *clc.Editor
	scope    *scope
	function *function // nil at file scope
	// These are set if the current declaration at file scope may pack a struct, or align a typedef.
	isPacking, isAligning bool
	// uncheckedDepth is positive in an expression that is constant or is not evaluated.
	uncheckedDepth int
	err            error
}

// A symbol is a declared identifier or tag.
type symbol struct {
	dataType
	// object is the expression for a variable's own bounds, and origin the variable that
	// holds the origin of a pointer's value. Either may be empty.
	object, origin string
	overloads      []dataType // of a function
}

type scope struct {
	parent  *scope
	symbols map[string]symbol
}

func (s *scope) lookUp(name string) (symbol, bool) {
	for ; s != nil; s = s.parent {
		if found, isDeclared := s.symbols[name]; isDeclared {
			return found, true
		}
	}
	return symbol{}, false
}

func (r *rewriter) enterScope() { r.scope = &scope{r.scope, map[string]symbol{}} }
func (r *rewriter) leaveScope() { r.scope = r.scope.parent }

// Options are choices that depend on the device.
type Options struct {
	// KeepsUnrolling retains "#pragma unroll". It multiplies the checks to compile, and is
	// worth that only where it keeps private arrays in registers.
	KeepsUnrolling bool
}

// Rewrite instruments the translation units of one program. It returns an error if a
// function body cannot be parsed or instrumented.
func Rewrite(units []*clc.Unit, options Options) (*Program, error) {
	r := &rewriter{
		program:  &Program{Kernels: map[string]Kernel{}},
		isKernel: map[string]bool{}, isCalled: map[string]bool{}, threadExpression: localID,
		units: [...]int{maxUnit, maxUnit, maxUnit, maxUnit},
	}
	trees := make([]*clc.Tree, len(units))
	for i, unit := range units {
		var err error
		if trees[i], err = unit.ParseBodies(); err != nil {
			return nil, err
		}
		r.indexFunctions(trees[i])
	}
	for i, tree := range trees {
		r.program.Texts = append(r.program.Texts, r.rewriteUnit(tree, slices.Contains(units[i].Pragmas, "pack"), options))
	}
	genericUnit := maxUnit
	if r.usesGenericPointers {
		genericUnit = r.units[unqualifiedSpace]
	}
	r.program.GlobalUnit, r.program.LocalUnit = min(r.units[globalSpace], r.units[constantSpace], genericUnit), min(r.units[localSpace], genericUnit)
	for i, text := range r.program.Texts {
		r.program.Texts[i] = r.formatConstants() + runtimeSource + text
	}
	r.program.HasUnknownSynchronization = r.program.HasUnknownSynchronization || r.usesLocalAtomics && r.usesFences
	return r.program, r.err
}

func (r *rewriter) indexFunctions(tree *clc.Tree) {
	r.tree = tree
	for external := range tree.Externals() {
		if f := external.FunctionDefinition; f != nil {
			r.isKernel[f.Declarator.Name()] = r.hasKernelSpecifier(f.DeclarationSpecifiers)
		}
	}
	for _, d := range tree.ListDeclarations() {
		for call := range d.Calls {
			r.isCalled[call.Callee] = true
		}
	}
}

func (r *rewriter) hasKernelSpecifier(list *cc.DeclarationSpecifiers) bool {
	return list != nil && (r.hasSpecifier(list, "kernel") || r.hasSpecifier(list, "kernel_exec"))
}

var (
	// droppedPragma matches the pragmas that have no effect on results. Their operands may
	// be macros, which the rewritten text lacks, and warnings must stay disabled.
	droppedPragma = regexp.MustCompile(`^#pragma (unroll|nounroll|message|(clang|GCC) (loop|diagnostic|warning))\b`)
	// purityAttribute matches const and pure, which are false for an instrumented function.
	purityAttribute = regexp.MustCompile(`(__attribute__ \( \( (?:\w+ , )*)(?:__)?(?:const|pure)(?:__)? `)
)

func (r *rewriter) rewriteUnit(tree *clc.Tree, hasPackPragma bool, options Options) string {
	keepDirective := func(directive string) bool {
		return !droppedPragma.MatchString(directive) || options.KeepsUnrolling && directive == "#pragma unroll"
	}
	r.tree, r.scope = tree, nil
	r.enterScope()
	var text strings.Builder
	for external, span := range tree.Externals() {
		r.editor, r.isPacking, r.isAligning = tree.NewEditor(), hasPackPragma, false
		isOverloadable := false
		for word := range tree.Words(span) {
			word = strings.Trim(word, "_")
			r.isPacking, r.isAligning = r.isPacking || word == "packed", r.isAligning || word == "aligned"
			isOverloadable = isOverloadable || word == "overloadable"
		}
		if f := external.FunctionDefinition; f != nil {
			name := f.Declarator.Name()
			// The types of arguments are not known exactly enough to determine which function a call selects.
			if isOverloadable && isOverloadedBuiltIn(name) {
				r.fail(f.Declarator, "function "+name+" overloads a built-in function")
			}
			r.rewriteFunction(f, r.isKernel[name])
		} else if external.Declaration != nil {
			r.visitDeclaration(external.Declaration)
		}
		text.WriteString(r.editor.Format(span, keepDirective))
		text.WriteString(r.formatCallableKernel(external, span, keepDirective))
	}
	return purityAttribute.ReplaceAllString(text.String(), "$1")
}

func (r *rewriter) fail(node cc.Node, reason string) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %s", r.tree.Locate(node), reason)
	}
}
