package memcheck

import (
	"cmp"
	"slices"

	"github.com/goccl/goccl/internal/registry"
)

// listMembers returns the members of a ccl.Scope, and nil for any other entry.
func listMembers(e *registry.Entry) []*registry.Entry {
	if members := e.Class().Members; members != nil {
		return members(e)
	}
	return nil
}

// countOwnedReferences returns, for each entry, how many of its references belong to
// leaked scopes. The report of the scope covers those.
func countOwnedReferences(entries []*registry.Entry, countLeaked func(*registry.Entry) int) map[*registry.Entry]int {
	counts := map[*registry.Entry]int{}
	for _, e := range entries {
		if members := listMembers(e); len(members) > 0 && countLeaked(e) > 0 {
			for _, member := range members {
				counts[member]++
			}
		}
	}
	return counts
}

// addOwningScopes adds to entries the scopes among candidates that own one of them,
// directly or through other scopes. It omits scopes with an ID below minID, which
// other tests may share. The result is sorted by ID.
func addOwningScopes(entries, candidates []*registry.Entry, minID uint64) []*registry.Entry {
	owners := map[*registry.Entry][]*registry.Entry{}
	for _, e := range candidates {
		if e.ID() >= minID {
			for _, member := range listMembers(e) {
				owners[member] = append(owners[member], e)
			}
		}
	}
	isAdded := map[*registry.Entry]bool{}
	for i := 0; i < len(entries); i++ { // entries grows
		for _, owner := range owners[entries[i]] {
			if !isAdded[owner] {
				isAdded[owner], entries = true, append(entries, owner)
			}
		}
	}
	slices.SortFunc(entries, func(a, b *registry.Entry) int { return cmp.Compare(a.ID(), b.ID()) })
	return entries
}
