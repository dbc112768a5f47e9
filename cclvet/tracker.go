package cclvet

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// Beyond these limits the tracker aborts, and reports nothing about its wrapper.
const (
	maxStatesPerBlock = 64
	maxReferenceCount = 8
)

// An origin is where a wrapper enters a function: a parameter, or a call's result.
type origin struct {
	site ssa.Value // an *ssa.Parameter or an *ssa.Call
	result
}

// An exit is a state in which a function returns.
type exit struct {
	*state
	instruction *ssa.Return
}

// A tracker follows the wrapper of one origin through its function.
type tracker struct {
	*checker
	origin
	baseline      int             // references that belong to someone else, such as the caller
	stack         []*ssa.Function // the origin's function, and the closures being interpreted
	block         *ssa.BasicBlock // the current block of the origin's function
	isSpeculative bool            // a closure is being interpreted that may run at another time
	isAborted     bool

	exits         []exit
	isUsed        bool // some path needs the wrapper to be alive
	mayBeHeld     bool // another wrapper may keep it alive after its last Destroy
	isBalanced    bool // some path releases or transfers every reference
	isTransferred bool // some path returns it, transfers it or lets it escape
	releases      []token.Pos
	releaseBlocks map[*ssa.BasicBlock]bool // where a reference is released or transferred
	acquired      []ssa.Value              // the calls that add a reference
	leaks         []leak
	misuses       map[ssa.Instruction]*misuse
	visitCount    map[ssa.Instruction]int
}

// A leak is a reference that is still owned where a path ends.
type leak struct {
	site        ssa.Value
	end         ssa.Instruction // a return, or the origin's call in the next iteration
	position    token.Pos
	isUncertain bool
}

// trackOrigin interprets the function of o, and returns the finished tracker.
func (c *checker) trackOrigin(o origin) *tracker {
	t := &tracker{
		checker: c, origin: o, mayBeHeld: o.MayBeHeld,
		releaseBlocks: map[*ssa.BasicBlock]bool{},
		misuses:       map[ssa.Instruction]*misuse{},
		visitCount:    map[ssa.Instruction]int{},
	}
	function := o.site.Parent()
	entry := &state{slots: map[slot]value{}}
	for _, variable := range function.FreeVars {
		if pointer, ok := variable.Type().(*types.Pointer); ok && c.isTrackedVariable(pointer.Elem()) {
			entry.storeAtPath(variable, pointee, value{})
			entry.set(getRegister(variable).getSharedMarker(), value{kind: sharedMarker})
		}
	}
	if t.isParameter() {
		t.baseline, entry.isCreated, entry.references = 1, true, []ssa.Value{o.site}
		entry.storeAtPath(o.site, o.Path, value{kind: wrapper, site: o.site})
	}
	t.exits = t.interpretFunction(function, entry)
	for _, e := range t.exits {
		t.checkExit(e)
	}
	return t
}

func (t *tracker) isParameter() bool {
	_, ok := t.site.(*ssa.Parameter)
	return ok
}

// interpretFunction computes the states at each block's entry until none changes.
func (t *tracker) interpretFunction(function *ssa.Function, entry *state) []exit {
	t.stack = append(t.stack, function)
	defer func() { t.stack = t.stack[:len(t.stack)-1] }()

	type task struct {
		block *ssa.BasicBlock
		entry *state
	}
	entries := make([][]*state, len(function.Blocks))
	queue := []task{{function.Blocks[0], entry}}
	follow := func(s *state, from *ssa.BasicBlock, successor int) {
		block := from.Succs[successor]
		t.enterBlock(s, from, block)
		known := entries[block.Index]
		if i := slices.IndexFunc(known, s.canMerge); i < 0 {
			entries[block.Index] = append(known, s)
			queue = append(queue, task{block, s})
			t.isAborted = t.isAborted || len(known) == maxStatesPerBlock
		} else if next := (task{block, known[i]}); known[i].merge(s) && !slices.Contains(queue, next) {
			queue = append(queue, next)
		}
	}

	var exits []exit
	for len(queue) > 0 && !t.isAborted {
		block, states := queue[0].block, []*state{queue[0].entry.clone()}
		queue = queue[1:]
		if len(t.stack) == 1 {
			t.block = block
		}
		last := len(block.Instrs) - 1
		for _, instruction := range block.Instrs[:last] {
			states = t.advanceStates(states, func(s *state) []*state { return t.executeInstruction(s, instruction) })
		}
		for _, s := range states {
			switch terminator := block.Instrs[last].(type) {
			case *ssa.Jump:
				follow(s, block, 0)
			case *ssa.If:
				for successor, next := range t.evaluateBranch(s, terminator) {
					if next != nil {
						follow(next, block, successor)
					}
				}
			case *ssa.Return:
				exits = append(exits, exit{s, terminator})
			}
		}
	}
	return exits
}

// advanceStates replaces each state with its successors under step.
func (t *tracker) advanceStates(states []*state, step func(*state) []*state) []*state {
	var next []*state
	for _, s := range states {
		next = append(next, step(s)...)
	}
	if len(next) > maxStatesPerBlock {
		t.isAborted = true
		return nil
	}
	return next
}

// enterBlock executes the φ-nodes of block, simultaneously, and removes dead slots.
func (t *tracker) enterBlock(s *state, from, block *ssa.BasicBlock) {
	edge := slices.Index(block.Preds, from)
	incoming := map[ssa.Value][]component{}
	for _, instruction := range block.Instrs {
		phi, ok := instruction.(*ssa.Phi)
		if !ok {
			break
		}
		incoming[phi] = s.read(getRegister(phi.Edges[edge]))
	}
	for phi, components := range incoming {
		s.write(getRegister(phi), components)
	}
	if branch, ok := block.Instrs[len(block.Instrs)-1].(*ssa.If); ok && isTrueOnEntry(branch, from) {
		s.set(slot{root: branch}, value{kind: nonZero})
	}
	if block.Dominates(from) {
		s.invalidateLoopConditions(block)
	}
	if call, ok := t.site.(*ssa.Call); ok && s.isCreated && len(t.stack) == 1 && !call.Block().Dominates(block) {
		s.isBypassable = true
	}
	s.prune(func(root node) bool {
		v, isValue := root.(ssa.Value)
		return !isValue || v.Parent() != block.Parent() || v == t.site && t.isParameter() || t.isLiveAt(v, block)
	})
}

// createWrapper starts tracking at the origin's call. It follows only the call's
// success, because a failed constructor returns nothing to destroy.
func (t *tracker) createWrapper(s *state, call *ssa.Call) {
	s.isCreated = true
	signature := call.Call.Signature()
	for i := range signature.Results().Len() {
		at := slot{call, formatResult(signature, i)}
		if resultType := signature.Results().At(i).Type(); isError(resultType) {
			s.set(at, value{kind: successError})
		} else if types.Identical(resultType, types.Typ[types.Bool]) {
			s.set(at, value{kind: undecidable})
		}
	}
	s.storeAtPath(call, formatResult(signature, t.Index)+t.Path, value{kind: wrapper, site: call})
	if method, _ := resolveCallee(&call.Call); addsReference(method) && len(call.Call.Args) > 0 {
		source := call.Call.Args[len(call.Call.Args)-1]
		t.baseline, s.references = 1, []ssa.Value{source}
		if source.Parent() != nil {
			s.set(getRegister(source), value{kind: wrapper, site: source})
		}
	}
	if t.Owned {
		s.references = append(s.references, call)
	} else {
		s.otherOwnerCount = 1
	}
	s.isUncertain = strings.Contains(t.Path, element)
}

// isReachable reports whether any slot may still hold the tracked wrapper.
func (s *state) isReachable() bool {
	for _, v := range s.slots {
		if v.mayBeWrapper() {
			return true
		}
	}
	return false
}

// checkBalance records the references that s still owns where its path ends.
func (t *tracker) checkBalance(s *state, end ssa.Instruction, position token.Pos) {
	if len(s.references) <= t.baseline || s.destroyedAll {
		t.isBalanced = true
		return
	}
	t.leaks = append(t.leaks, leak{s.references[len(s.references)-1], end, position, s.isUncertain})
}

// checkExit checks the wrapper at a return from the origin's function.
func (t *tracker) checkExit(e exit) {
	if !e.isCreated {
		return
	}
	for _, v := range e.instruction.Results {
		// A summary cannot describe a wrapper inside a closure or a scope.
		if slices.ContainsFunc(e.findWrapper(getRegister(v)), func(c component) bool {
			return strings.Contains(c.path, binding) || strings.Contains(c.path, scopeMember)
		}) {
			t.escapeSlots(e.state, getRegister(v))
		}
	}
	returned := e.findReturnedWrapper()
	if len(returned) == 0 {
		t.checkBalance(e.state, e.instruction, e.getPosition())
		return
	}
	t.isBalanced, t.isTransferred = true, true
	t.visitCount[e.instruction]++
	// An unknown error may mean failure, unless no exit has a usable result.
	returnsLiveWrapper := func(other exit) bool { return !other.isDestroyed() && len(other.findReturnedWrapper()) > 0 }
	isSuccess := e.getErrorKind() == zero || e.getErrorKind() == unknown && !slices.ContainsFunc(t.exits, returnsLiveWrapper)
	if isSuccess && e.isDestroyed() && returned[0].isCertain {
		t.recordMisuse(e.state, returnAfterRelease, e.instruction, e.getPosition())
	}
}

// An alias is an occurrence of the tracked wrapper in a function's results.
type alias struct {
	operand
	isCertain bool
}

func (e exit) findReturnedWrapper() []alias {
	var aliases []alias
	for i, v := range e.instruction.Results {
		for _, c := range e.findWrapper(getRegister(v)) {
			if !strings.Contains(c.path, binding) {
				aliases = append(aliases, alias{operand{i, c.path}, c.kind == wrapper})
			}
		}
	}
	return aliases
}

// getErrorKind returns zero for a success, nonZero for a failure, or unknown.
func (e exit) getErrorKind() kind {
	index := findErrorResult(e.instruction.Parent().Signature)
	if index < 0 {
		return zero
	}
	return getNilness(e.get(getRegister(e.instruction.Results[index])))
}

// getPosition returns the position of the return statement, or of the function's closing brace.
func (e exit) getPosition() token.Pos {
	if position := e.instruction.Pos(); position.IsValid() {
		return position
	}
	return e.instruction.Parent().Syntax().End() - 1
}
