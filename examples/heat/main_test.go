package main

import (
	"bytes"
	"fmt"
	"image/gif"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/internal/cltest"
)

func TestMain(m *testing.M) { cltest.Main(m, main) }

// stepOnHost applies the heat flux between each pair of adjacent cells, and returns the largest change.
func stepOnHost(plate []float64, size int) (maxChange float64) {
	delta := make([]float64, len(plate))
	addFlux := func(from, to int) {
		amount := diffusivity * (plate[from] - plate[to])
		delta[from], delta[to] = delta[from]-amount, delta[to]+amount
	}
	for i := range plate {
		if (i+1)%size != 0 {
			addFlux(i, i+1)
		}
		if i+size < len(plate) {
			addFlux(i, i+size)
		}
	}
	for i, g := range delta {
		plate[i] += g
		maxChange = max(maxChange, math.Abs(g))
	}
	return maxChange
}

func TestFramesMatchTheHost(t *testing.T) {
	const size, frameInterval = 23, 4
	for name, c := range map[string]struct {
		maxSteps  int
		tolerance float64
	}{"all steps": {10, 0}, "until converged": {1000, 0.01}} {
		t.Run(name, func(t *testing.T) {
			cmd := cltest.Command(t, fmt.Sprint("-size=", size), fmt.Sprint("-every=", frameInterval),
				fmt.Sprint("-steps=", c.maxSteps), fmt.Sprint("-tolerance=", c.tolerance))
			stdout, stderr, status := cltest.Run(t, cmd)
			require.Zero(t, status, stderr)
			assert.Contains(t, stderr, "100%")
			assert.Contains(t, stdout, "Every wrapper was freed.")

			initial := newInitialPlate(size)
			plate := cltest.Make(len(initial), func(i int) float64 { return float64(initial[i]) })
			var expected [][]float64
			enqueueSnapshot := func() {
				expected = append(expected, cltest.Make(len(plate), func(i int) float64 { return 255 * plate[i] }))
			}
			step := 0
			for maxChange := 1.0; step < c.maxSteps && maxChange >= c.tolerance; step++ {
				if step%frameInterval == 0 {
					enqueueSnapshot()
				}
				maxChange = stepOnHost(plate, size)
			}
			enqueueSnapshot()
			assert.Contains(t, stdout, fmt.Sprintf("Step %d changed", step))

			animation, err := gif.DecodeAll(openFile(t, cmd.Dir, "heat.gif"))
			require.NoError(t, err)
			require.Len(t, animation.Image, len(expected))
			for i, frame := range animation.Image {
				require.InDeltaSlice(t, expected[i], frame.Pix, 0.51, "frame %d", i)
			}

			records, err := prof.ReadTSV(openFile(t, cmd.Dir, "heat.tsv"))
			require.NoError(t, err)
			if len(records) == 0 {
				require.Contains(t, stdout, "timestamps", "only a device without a timer has no profile")
				return
			}
			counts := map[string]int{}
			for _, r := range records {
				counts[r.Queue+" "+r.Name]++
			}
			assert.Subset(t, counts, map[string]int{"compute diffuse": step, "compute quantize": len(expected), "snapshots snapshot": len(expected)})
		})
	}
}

func openFile(t *testing.T, dir, name string) *bytes.Reader {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return bytes.NewReader(data)
}

func TestInvalidArgumentsPrintOneLine(t *testing.T) {
	for expected, args := range map[string][]string{
		"-size 0 is outside":     {"-size=0"},
		"-size 99999 is outside": {"-size=99999"},
		"at least 1":             {"-every=0"},
		"-tolerance NaN":         {"-tolerance=NaN"},
		"increase -every":        {"-size=8192", "-every=1"},
		"the same file":          {"-profile=./heat.gif"},
		"write missing/heat.tsv": {"-profile=missing/heat.tsv"},
		"must end in .gif":       {"-o=heat.mp4"},
		"unexpected argument":    {"512"},
	} {
		cltest.AssertRejects(t, "heat.gif", expected, args...)
	}
}

func TestOneFileUnderTwoNamesIsRejected(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Symlink(".", dir+"/link"))
	require.NoError(t, os.WriteFile(dir+"/old.gif", nil, 0o644))
	require.NoError(t, os.Link(dir+"/old.gif", dir+"/old.tsv"))
	for _, names := range [][2]string{{"new.gif", dir + "/new.gif"}, {"new.gif", "link/new.gif"}, {"old.gif", "old.tsv"}} {
		cmd := cltest.Command(t, "-steps=1", "-o", names[0], "-profile", names[1])
		cmd.Dir = dir
		_, stderr, status := cltest.Run(t, cmd)
		assert.Equal(t, 1, status, names)
		assert.Contains(t, stderr, "the same file")
	}
}
