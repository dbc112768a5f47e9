package cclvet

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"
)

type misuseKind uint8

const (
	extraRelease misuseKind = iota
	useAfterRelease
	returnAfterRelease
)

// A misuse is an operation on the tracked wrapper without a reference to it.
type misuse struct {
	kind          misuseKind
	position      token.Pos
	releasedAt    token.Pos
	hasOtherOwner bool
	destroyedAll  bool
	isInevitable  bool // on some path, no undecided branch lies between the release and this
	visitCount    int
}

func (t *tracker) recordMisuse(s *state, kind misuseKind, instruction ssa.Instruction, position token.Pos) {
	if t.isSpeculative {
		return
	}
	m := t.misuses[instruction]
	if m == nil {
		m = &misuse{kind: kind, position: position, releasedAt: s.releasedAt, hasOtherOwner: s.otherOwnerCount > 0, destroyedAll: s.destroyedAll}
		t.misuses[instruction] = m
	}
	m.visitCount++
	m.isInevitable = m.isInevitable || !s.hasBranched && !s.isUncertain
}

type finding = analysis.Diagnostic

// collectFindings turns the results of one function's trackers into findings.
func (c *checker) collectFindings(trackers []*tracker) {
	// A call that adds a reference to a tracked wrapper is checked with that wrapper, not as an origin.
	var acquired []ssa.Value
	for _, t := range trackers {
		acquired = append(acquired, t.acquired...)
	}
	for _, t := range trackers {
		if t.isAborted || slices.Contains(acquired, t.site) && !slices.Contains(t.acquired, t.site) {
			continue
		}
		t.collectLeak()
		for instruction, m := range t.misuses {
			if m.isInevitable || m.visitCount >= t.visitCount[instruction] {
				t.collectMisuse(instruction, m)
			}
		}
	}
}

func (t *tracker) collectLeak() {
	leaks := slices.DeleteFunc(slices.Clone(t.leaks), func(l leak) bool { return t.isBalanced && (l.isUncertain || t.followsExclusiveRelease(l)) })
	if len(leaks) == 0 {
		return
	}
	first := slices.MinFunc(leaks, func(a, b leak) int { return cmp.Compare(a.position, b.position) })
	call, ok := first.site.(*ssa.Call)
	if !ok || t.isParameter() && t.Path != "" && len(*call.Referrers()) == 0 {
		return // The reference is in the caller's memory.
	}
	source := origin{call, result{Owned: true}}
	if call == t.site {
		source = t.origin
	}
	isMapping := t.getWrapperTypeName() == "Mapping"
	if !isMapping && slices.ContainsFunc(call.Call.Args, t.contexts.isFreedByDestroyAll) {
		return
	}
	participle, end := "destroyed", "the return at line %d"
	if isMapping {
		participle = "unmapped"
	}
	if _, isIteration := first.end.(*ssa.Call); isIteration {
		end = "the next iteration reaches line %d"
	}
	syntax := t.findOriginSyntax(source)
	if t.expectsFailure(syntax) {
		return
	}
	t.findings = append(t.findings, finding{
		Pos:            syntax.getPosition(),
		Category:       "leak",
		Message:        fmt.Sprintf("%s is not %s before "+end, t.describeOrigin(source), participle, t.getLine(first.position)),
		SuggestedFixes: t.suggestDefer(syntax),
	})
}

// followsExclusiveRelease reports whether a leak lies after a conditional release from which
// another release, or the same one in a loop, is reachable. Correct code runs exactly one of
// them, so their conditions are related in a way that the analysis does not know.
func (t *tracker) followsExclusiveRelease(l leak) bool {
	var originBlock *ssa.BasicBlock
	if call, ok := t.site.(*ssa.Call); ok {
		originBlock = call.Block()
	}
	for block := range t.releaseBlocks {
		reached, reachesRelease := map[*ssa.BasicBlock]bool{}, false
		for pending := slices.Clone(block.Succs); len(pending) > 0; pending = pending[1:] {
			if next := pending[0]; !reached[next] {
				reached[next] = true
				if next != originBlock {
					pending, reachesRelease = append(pending, next.Succs...), reachesRelease || t.releaseBlocks[next]
				}
			}
		}
		if block != originBlock && reachesRelease && reached[l.end.Block()] {
			return true
		}
	}
	return false
}

// expectsFailure reports whether a test keeps only the error of a constructor.
func (c *checker) expectsFailure(syntax originSyntax) bool {
	return syntax.variable == nil && syntax.errorVariable != nil &&
		strings.HasSuffix(c.pass.Fset.File(syntax.getPosition()).Name(), "_test.go")
}

func (t *tracker) collectMisuse(instruction ssa.Instruction, m *misuse) {
	typeName := t.getWrapperTypeName()
	method, participle := "Destroy", "destroyed"
	if typeName == "Mapping" {
		method, participle = "Unmap", "unmapped"
	}
	if m.destroyedAll {
		method = "DestroyAll"
	}
	subject := t.describeOrigin(t.origin)
	f := finding{Pos: m.position}
	switch {
	case m.kind != extraRelease && (typeName == "Event" || t.mayBeHeld && !m.destroyedAll):
		return // An event remains valid, as does a wrapper that another one holds.
	case m.kind == useAfterRelease:
		f.Category, f.Message = "use-after-destroy", fmt.Sprintf("%s is used after %s at line %d", subject, method, t.getLine(m.releasedAt))
	case m.kind == returnAfterRelease:
		f.Category, f.Message = "use-after-destroy", fmt.Sprintf("%s is returned after %s at line %d", subject, method, t.getLine(m.releasedAt))
	case typeName == "Mapping" && (m.hasOtherOwner || !t.isDirectUnmap(instruction)):
		return // Releasing a mapping again is harmless, and a deferred call covers the error paths.
	case !m.releasedAt.IsValid():
		f.Category, f.Message = "borrowed", fmt.Sprintf("%s is borrowed and must not be destroyed", subject)
	case m.hasOtherOwner:
		f.Category, f.Message = "extra-destroy", fmt.Sprintf("extra %s: %s is transferred to another owner at line %d", method, subject, t.getLine(m.releasedAt))
	default:
		// A deferred call runs last, but the later statement is more likely the bug.
		f.Pos = max(m.position, m.releasedAt)
		f.Category, f.Message = "extra-destroy", fmt.Sprintf("extra %s: %s is also %s at line %d", method, subject, participle, t.getLine(min(m.position, m.releasedAt)))
	}
	t.findings = append(t.findings, f)
}

// isDirectUnmap reports whether an instruction of the origin's function calls Unmap without defer.
func (t *tracker) isDirectUnmap(instruction ssa.Instruction) bool {
	call, ok := instruction.(*ssa.Call)
	if !ok || call.Parent() != t.site.Parent() {
		return false
	}
	method, _ := resolveCallee(&call.Call)
	return isLibraryFunction(method) && method.Name() == "Unmap"
}

// getType returns the type of the parameter or result that holds the wrapper.
func (o origin) getType() types.Type {
	if results, ok := o.site.Type().(*types.Tuple); ok {
		return results.At(o.Index).Type()
	}
	return o.site.Type()
}

// getWrapperTypeName returns the name of the tracked wrapper's type; "" if it is an interface or a type parameter.
func (t *tracker) getWrapperTypeName() string {
	wrapperType, _ := t.followPath(t.getType(), t.Path)
	return getLibraryTypeName(wrapperType)
}

// describeOrigin names a wrapper's variable, and the call that returned it.
func (c *checker) describeOrigin(o origin) string {
	_, selector := c.followPath(o.getType(), o.Path)
	if parameter, ok := o.site.(*ssa.Parameter); ok {
		return parameter.Name() + selector
	}
	syntax := c.findOriginSyntax(o)
	if syntax.variable == nil {
		return fmt.Sprintf("the result of %s (line %d)", syntax.getCalleeName(), c.getLine(syntax.getPosition()))
	}
	return fmt.Sprintf("%s%s (from %s, line %d)", types.ExprString(syntax.variable), selector, syntax.getCalleeName(), c.getLine(syntax.getPosition()))
}

func (c *checker) getLine(position token.Pos) int { return c.pass.Fset.Position(position).Line }

// reportFindings reports one finding for each position, unless a directive suppresses it.
func (c *checker) reportFindings() {
	slices.SortFunc(c.findings, func(a, b finding) int { return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.Message, b.Message)) })
	for _, f := range slices.CompactFunc(c.findings, func(a, b finding) bool { return a.Pos == b.Pos }) {
		if !c.isIgnored(f.Pos) {
			c.pass.Report(f)
		}
	}
}
