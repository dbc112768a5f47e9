//go:build !race

// The race detector makes sync.Pool drop its items.

package generated

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

func TestGeneratedLaunchAllocatesNothing(t *testing.T) {
	f := newFixture(t, cltest.NewUncheckedContext(t))
	sums := f.newReverseSumsArgs(t)
	edit := EditClusterArgs{Clusters: cltest.Buffer(t, f.ctx, make([]Cluster, 2)), Headers: cltest.Buffer(t, f.ctx, make([]PackedHeader, 2))}
	add := AddScaledArgs{X: sums.Out, Y: sums.Out}
	var err error
	for name, launch := range map[string]func() error{
		"scalars":      func() error { add.Scale++; return f.k.LaunchAddScaled(f.q, ccl.Range(1), add) },
		"local memory": func() error { sums.Tile ^= 1; return f.k.LaunchReverseSums(f.q, ccl.Range(2).Local(2), sums) },
		"structs":      func() error { edit.Member.Mass++; return f.k.LaunchEditCluster(f.q, ccl.Range(1), edit) },
	} {
		assert.Zero(t, testing.AllocsPerRun(50, func() { err = cmp.Or(err, launch()) }), name)
	}
	assert.NoError(t, err)
}
