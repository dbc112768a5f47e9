package ccl_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
)

// Workarounds are valid OpenCL, so any driver can run another's paths.
func TestWorkaroundsOfOtherDriversGiveTheSameResults(t *testing.T) {
	defer quirks.Force(quirks.MigrationCrashes|quirks.UnmapRequiresCompletedMap|quirks.UnmapEndsOldestMapping|
		quirks.FinishSkipsFlushedCommands|quirks.EnqueueWalksSubBuffers|quirks.CopyIgnoresSubBufferOrigin, true)()
	f := newPlainFixture(t)
	defer cl.Intercept(func(c *cl.Call) {
		assert.NotContains(t, []string{"clEnqueueMigrateMemObjects", "clFinish"}, c.Func.Name)
		c.Do()
	})()
	x := cltest.Buffer(t, f.ctx, []uint32{1, 0})
	sub, err := ccl.NewSubBuffer(x, 0, 2)
	require.NoError(t, errors.Join(err, f.q.Migrate(ccl.ToHost, sub)))
	f.launch("spin", sub, spinRounds)
	m, _, err := sub.EnqueueMap(f.q, ccl.MapRead)
	require.NoError(t, err)
	f.requireEvent(m.EnqueueUnmap())
	require.NoError(t, sub.CopyRectTo(f.q, ccl.Rect(1), sub, ccl.Rect(1).At(1)))
	sub.Destroy()
	require.NoError(t, f.q.Finish())
	assert.Equal(t, slices.Repeat([]uint32{computeExpectedSpin(1, spinRounds)}, 2), cltest.Read(t, f.q, x))
}
