package memcheck_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

func getBufferUsage() memcheck.Usage {
	live := memcheck.Live()
	if i := slices.IndexFunc(live, func(u memcheck.Usage) bool { return u.Kind == "buffer" }); i >= 0 {
		return live[i]
	}
	return memcheck.Usage{}
}

func createBuffers(ctx *ccl.Context, count, size int) (destroy func()) {
	buffers := cltest.Make(count, func(int) *ccl.Buffer[byte] { return must(ccl.NewBuffer[byte](ctx, size)) })
	return func() {
		for _, b := range buffers {
			b.Destroy()
		}
	}
}

func TestLiveCountsAndPeaks(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	before := getBufferUsage()
	// Enough to set both records.
	count, size := before.PeakCount+3, before.PeakBytes/(before.PeakCount+1)+10
	destroy := createBuffers(ctx, int(count), int(size))
	expected := memcheck.Usage{Kind: "buffer", Count: before.Count + count, Bytes: before.Bytes + count*size}
	expected.PeakCount, expected.PeakBytes = expected.Count, expected.Bytes
	assert.Equal(t, expected, getBufferUsage())
	destroy()
	expected.Count, expected.Bytes = before.Count, before.Bytes
	assert.Equal(t, expected, getBufferUsage())
}

func TestProfileOpensInPprof(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	destroyOlder := createBuffers(ctx, 2, 1)
	profile := memcheck.Profile()
	require.Same(t, profile, pprof.Lookup("goccl"))
	count := profile.Count()
	destroyOlder()
	require.Equal(t, count-2, profile.Count())
	defer createBuffers(ctx, 37, 1)()

	file, err := os.Create(filepath.Join(t.TempDir(), "goccl.pprof"))
	require.NoError(t, err)
	require.NoError(t, profile.WriteTo(file, 0))
	require.NoError(t, file.Close())
	top, err := exec.CommandContext(t.Context(), "go", "tool", "pprof", "-top", file.Name()).CombinedOutput()
	require.NoError(t, err, "%s", top)
	assert.Regexp(t, `(?m)^ +37 .* 37 .*ccl\.NewBuffer\[`, string(top))
	assert.Regexp(t, `(?m)^ +0 .* 37 .*memcheck_test\.createBuffers( |$)`, string(top))
}
