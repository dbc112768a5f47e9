package cclvet

import (
	"encoding/json"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A summary describes a function's effects for its callers. It is also the fact that other
// packages import. A wrapper in any parameter that it does not list escapes.
type summary struct {
	Parameters        []parameter
	Results           []result
	NeverReturns      bool
	ReturnsDestroyAll bool // DestroyAll frees the context of its results
}

// A parameter has the effects on a wrapper when the function's error is nil and when it is not.
type parameter struct {
	operand
	OnSuccess, OnFailure effect
}

// A result is a wrapper that the function returns on success.
type result struct {
	operand
	Owned     bool
	MayBeHeld bool // another wrapper may keep it alive after its last Destroy
}

func (*summary) AFact() {}

// GobEncode uses JSON, because gob would skip the embedded operands.
func (s *summary) GobEncode() ([]byte, error) { return json.Marshal(s) }

func (s *summary) GobDecode(data []byte) error { return json.Unmarshal(data, s) }

func (s *summary) isEmpty() bool {
	return len(s.Parameters) == 0 && len(s.Results) == 0 && !s.NeverReturns && !s.ReturnsDestroyAll
}

func (s *summary) String() string { return fmt.Sprintf("%+v", *s) }

// getSummary returns the summary of a callee, which is empty if nothing is known.
func (c *checker) getSummary(method *types.Func, body *ssa.Function) *summary {
	s := new(summary)
	switch {
	case isLibraryFunction(method):
		s.Results = getLibraryResults(method)
	case body != nil && len(body.Blocks) > 0:
		return c.summarizeFunction(body)
	case method != nil && method.Pkg() != nil:
		c.pass.ImportObjectFact(method, s)
	}
	return s
}

// summarizeFunction analyzes a function once, and collects its findings.
func (c *checker) summarizeFunction(function *ssa.Function) *summary {
	if s, ok := c.summaries[function]; ok {
		return s
	}
	c.summaries[function] = new(summary) // A recursive call is unknown.
	s := &summary{NeverReturns: !c.canReturn(function), ReturnsDestroyAll: c.contexts.returnsDestroyAll(function)}

	var parameters, calls []*tracker
	for i, p := range function.Params {
		for _, path := range c.listWrapperPaths(p.Type()) {
			t := c.trackOrigin(origin{p, result{operand: operand{i, path}}})
			parameters = append(parameters, t)
			if !t.isAborted {
				s.Parameters = append(s.Parameters, parameter{t.operand, t.summarizeExits(zero), t.summarizeExits(nonZero)})
			}
		}
	}
	for _, o := range c.listCallOrigins(function) {
		calls = append(calls, c.trackOrigin(o))
	}
	s.Results = summarizeResults(calls)
	c.summaries[function] = s
	c.collectFindings(slices.Concat(parameters, calls))
	return s
}

// canReturn reports whether some path reaches a return without a call that never returns.
func (c *checker) canReturn(function *ssa.Function) bool {
	visited := make([]bool, len(function.Blocks))
	var visit func(*ssa.BasicBlock) bool
	visit = func(block *ssa.BasicBlock) bool {
		if visited[block.Index] {
			return false
		}
		visited[block.Index] = true
		for _, instruction := range block.Instrs {
			switch i := instruction.(type) {
			case *ssa.Return, *ssa.Defer: // A deferred call may recover.
				return true
			case *ssa.Call:
				if method, body := resolveCallee(&i.Call); endsTest(method) || c.getSummary(method, body).NeverReturns {
					return false
				}
			}
		}
		return slices.ContainsFunc(block.Succs, visit)
	}
	return visit(function.Blocks[0])
}

func (c *checker) listCallOrigins(function *ssa.Function) []origin {
	var origins []origin
	for _, block := range function.Blocks {
		for _, instruction := range block.Instrs {
			call, ok := instruction.(*ssa.Call)
			if !ok {
				continue
			}
			method, body := resolveCallee(&call.Call)
			isUsed := len(*call.Referrers()) > 0
			for _, r := range c.getSummary(method, body).Results {
				// The reference of a discarded Ref belongs to its receiver.
				if isUsed || r.Owned && !addsReference(method) {
					origins = append(origins, origin{call, r})
				}
			}
		}
	}
	return origins
}

// summarizeExits returns the effect on a parameter's wrapper at the exits whose error may be of errorKind.
func (t *tracker) summarizeExits(errorKind kind) effect {
	exits := slices.DeleteFunc(slices.Clone(t.exits), func(e exit) bool {
		return e.getErrorKind() != errorKind && e.getErrorKind() != unknown
	})
	if len(exits) == 0 {
		exits = t.exits
	}
	// If the function never returns, or has a finding, its callers need none.
	if len(exits) == 0 || len(t.leaks) > 0 {
		return escapeEffect
	}
	joined := t.summarizeExit(exits[0])
	for _, e := range exits[1:] {
		joined = joined.join(t.summarizeExit(e))
	}
	joined.Uses, joined.MayHold = t.isUsed, t.mayBeHeld
	return joined
}

func (t *tracker) summarizeExit(e exit) effect {
	summarized := effect{References: len(e.references) - t.baseline, OtherOwners: e.otherOwnerCount, Escapes: e.hasEscaped, DestroysAll: e.destroyedAll}
	// The caller's memory has changed if the wrapper is no longer at its path, and only there.
	if found := e.findWrapper(getRegister(t.site)); len(found) != 1 || found[0].path != t.Path {
		summarized = escapeEffect
	}
	for _, a := range e.findReturnedWrapper() {
		if a.isCertain {
			summarized.Aliases = append(summarized.Aliases, a.operand)
		} else {
			summarized.PossibleAliases = append(summarized.PossibleAliases, a.operand)
		}
	}
	return summarized
}

// summarizeResults returns the results that are owned on every successful exit, or borrowed on every one.
func summarizeResults(trackers []*tracker) []result {
	var results []result
	ambiguous := map[int]bool{} // by result index
	for _, t := range trackers {
		if t.isAborted {
			return nil
		}
		exits := slices.DeleteFunc(slices.Clone(t.exits), func(e exit) bool { return e.getErrorKind() == nonZero })
		for _, e := range exits {
			aliases := e.findReturnedWrapper()
			for _, a := range aliases {
				r := result{a.operand, len(e.references) == t.baseline+1, t.mayBeHeld || t.baseline > 0}
				isBorrowed := len(e.references) == 0 && e.otherOwnerCount > 0
				switch {
				case !r.Owned && a.Path != "": // A container may also contain wrappers that it does not own.
				case !r.Owned && !isBorrowed, e.hasEscaped, e.destroyedAll, !a.isCertain, len(aliases) > 1,
					slices.ContainsFunc(exits, func(other exit) bool { return !other.agreesWith(r) }):
					ambiguous[a.Index] = true
				default:
					i := slices.IndexFunc(results, func(other result) bool { return other.operand == r.operand })
					if i < 0 {
						i, results = len(results), append(results, r)
					}
					results[i].MayBeHeld = results[i].MayBeHeld || r.MayBeHeld
					ambiguous[a.Index] = ambiguous[a.Index] || results[i].Owned != r.Owned
				}
			}
		}
	}
	return slices.DeleteFunc(results, func(r result) bool { return ambiguous[r.Index] })
}

// agreesWith reports whether what e returns is compatible with r, which another exit returns.
func (e exit) agreesWith(r result) bool {
	switch e.get(getRegister(e.instruction.Results[r.Index])).kind {
	case zero, wrapper, address:
		return true
	case otherOwned:
		return r.Owned
	}
	return r.Path != "" && !strings.HasPrefix(r.Path, pointee) // a struct value
}
