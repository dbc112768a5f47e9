package cclvet

import (
	"go/constant"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A kind classifies an abstract value.
type kind uint8

const (
	unknown kind = iota

	// States that differ only in these kinds merge, and the slot becomes unknown.
	zero       // nil or false
	nonZero    // not nil, or true
	otherOwned // an owned result other than the tracked wrapper

	// States that differ in these kinds stay separate.
	wrapper         // the tracked wrapper; site produced this reference to it
	possibleWrapper // perhaps the tracked wrapper: an element of a slice, or a view
	address         // a pointer to slot{site, path}
	closure         // the function value that site created
	successError    // the nil error that was returned with the tracked wrapper
	undecidable     // a value that depends on the wrapper or its error in an unknown way
	sharedMarker    // code outside the analysis can reach the memory of this slot's root
)

type value struct {
	kind kind
	site ssa.Value
	path string
}

func (v value) separatesStates() bool { return v.kind >= wrapper }
func (v value) mayBeWrapper() bool    { return v.kind == wrapper || v.kind == possibleWrapper }
func (v value) getTarget() slot       { return slot{v.site, v.path} }

// A node is an SSA value, a defer instruction with its saved operands, or a branch whose outcome
// is known on entry to its block.
type node interface{ Parent() *ssa.Function }

// A slot is a component of a register or, if path has a pointee step, of the
// memory that root allocated. A nil root denotes a recorded condition.
type slot struct {
	root node
	path string
}

func getRegister(v ssa.Value) slot     { return slot{root: v} }
func (s slot) extend(path string) slot { return slot{s.root, s.path + path} }
func (s slot) isMemory() bool          { return strings.Contains(s.path, pointee) }
func (s slot) getSharedMarker() slot   { return slot{s.root, "!" + pointee} }

// findComponent returns the path from s to other, if other is stored inside s.
func (s slot) findComponent(other slot) (string, bool) {
	if s.root != other.root {
		return "", false
	}
	path, ok := strings.CutPrefix(other.path, s.path)
	return path, ok && !strings.Contains(path, pointee)
}

// ownership is the tracked wrapper's status on one path.
type ownership struct {
	isCreated       bool
	otherOwnerCount int       // other owners that keep it alive: a scope, a cleanup, the owner of a borrowed wrapper
	hasEscaped      bool      // code outside the analysis may have destroyed or kept it
	destroyedAll    bool      // DestroyAll has freed it
	releasedAt      token.Pos // the last release or transfer of a reference
	isUncertain     bool      // the path may be infeasible
	isBypassable    bool      // the path has reached a block that can also run without the origin's call
	hasBranched     bool      // an undecided branch was taken since the last reference was released
}

// A state describes the program on a set of paths that agree about the tracked wrapper.
type state struct {
	ownership
	references []ssa.Value // what produced each reference that the function owns
	deferred   []*ssa.Defer
	slots      map[slot]value
}

func (s *state) clone() *state {
	return &state{s.ownership, slices.Clone(s.references), slices.Clone(s.deferred), maps.Clone(s.slots)}
}

func (s *state) isDestroyed() bool {
	return s.destroyedAll || len(s.references) == 0 && s.otherOwnerCount <= 0 && !s.hasEscaped
}

func (s *state) get(at slot) value {
	if c, ok := at.root.(*ssa.Const); ok && at.path == "" {
		switch {
		case c.Value == nil, c.Value.Kind() == constant.Bool && !constant.BoolVal(c.Value):
			return value{kind: zero}
		case c.Value.Kind() == constant.Bool:
			return value{kind: nonZero}
		}
	}
	return s.slots[at]
}

func (s *state) set(at slot, v value) {
	if v.kind == unknown {
		delete(s.slots, at)
	} else {
		s.slots[at] = v
	}
}

// A component is a value at a path.
type component struct {
	path string
	value
}

// read returns the known components of the value in a slot, sorted by path.
func (s *state) read(at slot) []component {
	if _, ok := at.root.(*ssa.Const); ok {
		return []component{{"", s.get(at)}}
	}
	var components []component
	for other, v := range s.slots {
		if path, ok := at.findComponent(other); ok {
			components = append(components, component{path, v})
		}
	}
	slices.SortFunc(components, func(a, b component) int { return strings.Compare(a.path, b.path) })
	return components
}

// write replaces the value in a slot.
func (s *state) write(at slot, components []component) {
	maps.DeleteFunc(s.slots, func(other slot, _ value) bool {
		_, ok := at.findComponent(other)
		return ok
	})
	for _, c := range components {
		s.set(at.extend(c.path), c.value)
	}
}

// storeAtPath puts v at a path from root, and creates the pointers on that path.
func (s *state) storeAtPath(root ssa.Value, path string, v value) {
	for i := range len(path) {
		if strings.HasPrefix(path[i:], pointee) {
			s.set(slot{root, path[:i]}, value{address, root, path[:i] + pointee})
		}
	}
	s.set(slot{root, path}, v)
}

// findWrapper returns each occurrence of the tracked wrapper that is reachable from a slot.
func (s *state) findWrapper(from slot) []component {
	var found []component
	var ancestors []slot
	var visit func(at slot, prefix string)
	visit = func(at slot, prefix string) {
		ancestors = append(ancestors, at)
		for _, c := range s.read(at) {
			if c.mayBeWrapper() {
				found = append(found, component{prefix + c.path, c.value})
			} else if c.kind == address && !slices.Contains(ancestors, c.getTarget()) {
				visit(c.getTarget(), prefix+c.path+pointee)
			}
		}
		ancestors = ancestors[:len(ancestors)-1]
	}
	visit(from, "")
	return found
}

func (s *state) reachesWrapper(from slot) bool { return len(s.findWrapper(from)) > 0 }

// dropReference removes the reference that site produced, or else the newest.
func (s *state) dropReference(site ssa.Value) {
	index := slices.Index(s.references, site)
	if index < 0 {
		index = len(s.references) - 1
	}
	if index >= 0 {
		s.references = slices.Delete(s.references, index, index+1)
	}
}

// canMerge reports whether two states agree about the tracked wrapper.
func (s *state) canMerge(other *state) bool {
	includes := func(a, b *state) bool {
		for at, v := range a.slots {
			if v.separatesStates() && b.slots[at] != v {
				return false
			}
		}
		return true
	}
	return s.ownership == other.ownership && slices.Equal(s.references, other.references) &&
		slices.Equal(s.deferred, other.deferred) && includes(s, other) && includes(other, s)
}

// merge intersects s with other, and reports whether s changed.
func (s *state) merge(other *state) bool {
	count := len(s.slots)
	maps.DeleteFunc(s.slots, func(at slot, v value) bool { return other.slots[at] != v })
	return len(s.slots) != count
}

// prune removes the registers that are not live, and the memory that is then unreachable.
func (s *state) prune(isLive func(node) bool) {
	reachable := map[node]bool{}
	isKept := func(at slot) bool { return at.root == nil || at.isMemory() && reachable[at.root] || isLive(at.root) }
	for changed := true; changed; {
		changed = false
		for at, v := range s.slots {
			if v.kind == address && !reachable[v.site] && isKept(at) {
				reachable[v.site], changed = true, true
			}
		}
	}
	maps.DeleteFunc(s.slots, func(at slot, _ value) bool { return !isKept(at) })
}
