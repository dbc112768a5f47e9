package memcheck

import (
	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/registry"
)

// Checks is a set of the checks that [Disable] can turn off.
type Checks uint32

// The checks of a context from [Context].
const (
	// Bounds checks each memory access of a kernel. The other kernel checks require it; without it,
	// kernels run uninstrumented and only red zones detect invalid writes.
	Bounds = Checks(registry.CheckBounds)
	// LocalRaces finds races on local memory between the work-items of a group.
	LocalRaces = Checks(registry.CheckLocalRaces)
	// Hazards finds conflicts between unordered commands, and between a command and the host.
	Hazards = Checks(registry.CheckHazards)

	// AllChecks is all of the above. Leak and misuse checks, red zones and poison cannot be disabled.
	AllChecks = Bounds | LocalRaces | Hazards
)

// Disable turns off checks for commands that are later enqueued in ctx, which must be from
// [Context]. It does not block, and cannot be undone.
func Disable(ctx *ccl.Context, checks Checks) {
	registry.EntryOf(ctx).Scope().DisabledChecks.Or(uint32(checks))
}
