package hazard

import (
	"runtime"
	"slices"

	"github.com/goccl/goccl/internal/registry"
)

// A rawStack is deep enough to reach the user's call through any package of goccl.
type rawStack [32]uintptr

func (s *rawStack) capture() { runtime.Callers(3, s[:]) }

// trim returns the stack from the user's innermost call outwards.
func (s *rawStack) trim() (stack registry.Stack) {
	first := slices.IndexFunc(s[:], func(pc uintptr) bool { return (&registry.Stack{pc}).Location() != "" })
	copy(stack[:], s[max(first, 0):])
	return stack
}

// callSites interns stacks, so that equal stacks have one address.
type callSites map[rawStack]*registry.Stack

// maxCallSiteCount bounds callSites in a recursive program.
const maxCallSiteCount = 4096

func (sites callSites) intern(s *rawStack) *registry.Stack {
	site := sites[*s]
	if site == nil {
		if len(sites) == maxCallSiteCount {
			clear(sites)
		}
		site = new(s.trim())
		sites[*s] = site
	}
	return site
}
