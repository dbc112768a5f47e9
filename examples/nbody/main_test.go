package main

import (
	"bytes"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

func TestMain(m *testing.M) { cltest.Main(m, main) }

func stepOnHost(bodies []Body) {
	advancePositions := func() {
		for i := range bodies {
			for k := range 3 {
				bodies[i].Position[k] += bodies[i].Velocity[k] * dt / 2
			}
		}
	}
	advancePositions()
	for i := range bodies {
		var acceleration [3]float64
		for _, other := range bodies {
			var d [3]float64
			for k := range d {
				d[k] = float64(other.Position[k] - bodies[i].Position[k])
			}
			factor := float64(other.Mass) / math.Pow(d[0]*d[0]+d[1]*d[1]+d[2]*d[2]+softening*softening, 1.5)
			for k := range d {
				acceleration[k] += d[k] * factor
			}
		}
		for k, p := range acceleration {
			bodies[i].Velocity[k] += float32(p * dt)
		}
	}
	advancePositions()
}

func TestBodiesMoveAsOnTheHost(t *testing.T) {
	const steps = 3
	_, q := cltest.Setup(t)
	random := rand.New(rand.NewPCG(3, 4))
	randomVector := func() ccl.Float3 { return ccl.Float3{random.Float32(), random.Float32(), random.Float32()} }
	// A prime count leaves the last tile partly empty. Omitting any body would exceed the tolerance.
	expected := cltest.Make(cltest.Size(37, 263, 1031), func(int) Body {
		return Body{Position: randomVector(), Velocity: randomVector(), Mass: 0.01 + 0.02*random.Float32()}
	})
	actual, err := simulate(q, slices.Clone(expected), steps)
	require.NoError(t, err)
	for range steps {
		stepOnHost(expected)
	}
	require.Len(t, actual, len(expected))
	for i, b := range actual {
		require.InDeltaSlice(t, expected[i].Position[:3], b.Position[:3], 2e-5, "body %d", i)
		require.InDeltaSlice(t, expected[i].Velocity[:3], b.Velocity[:3], 2e-5, "body %d", i)
		require.Equal(t, expected[i].Mass, b.Mass)
	}
}

func TestTheImageShowsTheBodiesAfterTheLastStep(t *testing.T) {
	cmd := cltest.Command(t, "-n=2", "-steps=50")
	stdout, stderr, status := cltest.Run(t, cmd)
	require.Zero(t, status, stderr)
	assert.Contains(t, stderr, "100%")
	assert.Contains(t, stdout, "Every wrapper was freed.")

	bodies := newGalaxies(2)
	for range 50 {
		stepOnHost(bodies)
	}
	require.NotEqual(t, renderBodies(newGalaxies(2)), renderBodies(bodies))
	var expected bytes.Buffer
	require.NoError(t, png.Encode(&expected, renderBodies(bodies)))
	actual, err := os.ReadFile(filepath.Join(cmd.Dir, "nbody.png"))
	require.NoError(t, err)
	assert.Equal(t, expected.Bytes(), actual)
}

func TestInvalidArgumentsPrintOneLine(t *testing.T) {
	for expected, arg := range map[string]string{
		"-n 1 is outside":         "-n=1",
		"-n 999999999 is outside": "-n=999999999",
		"-steps -1":               "-steps=-1",
		"write missing/x.png":     "-o=missing/x.png",
		"must end in .png":        "-o=x.jpg",
		"unexpected argument":     "100",
	} {
		cltest.AssertRejects(t, "nbody.png", expected, arg)
	}
}
