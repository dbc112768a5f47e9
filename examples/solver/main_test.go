package main

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/cltest"
)

func TestMain(m *testing.M) { cltest.Main(m, main) }

// computeCentralDeflection solves the same system by successive over-relaxation.
func computeCentralDeflection(side int) float64 {
	width := side + 2
	grid, relaxation := make([]float64, width*width), 2/(1+math.Sin(math.Pi/float64(side+1)))
	for range 10 * width {
		for row := 1; row <= side; row++ {
			for i := row*width + 1; i <= row*width+side; i++ {
				grid[i] += relaxation * ((1+grid[i-1]+grid[i+1]+grid[i-width]+grid[i+width])/4 - grid[i])
			}
		}
	}
	return grid[len(grid)/2] / float64((side+1)*(side+1))
}

func TestDeflectionIsThatOfAnotherMethod(t *testing.T) {
	for _, side := range []int{1, cltest.Size(7, 63, 255)} {
		stdout, stderr, status := cltest.Run(t, cltest.Command(t, fmt.Sprint("-side=", side)))
		require.Zero(t, status, stderr)
		var stepCount, row, column int
		var deflection float64
		_, err := fmt.Sscanf(stdout, "After %d steps the largest deflection is %g, at row %d and column %d.", &stepCount, &deflection, &row, &column)
		require.NoError(t, err, stdout)
		assert.InEpsilon(t, computeCentralDeflection(side), deflection, 1e-4)
		assert.Equal(t, []int{side / 2, side / 2}, []int{row, column})
		assert.LessOrEqual(t, stepCount, 2*side+testInterval, "conjugate gradients need steps in proportion to the side")
		assert.Contains(t, stdout, "Every wrapper was freed.")
	}
}

func TestBadArgumentsAreRejected(t *testing.T) {
	for expected, argument := range map[string]string{"-side 0 is not": "-side=0", "unexpected argument": "5"} {
		_, stderr, status := cltest.Run(t, cltest.Command(t, argument))
		assert.Equal(t, 1, status)
		assert.Contains(t, stderr, expected)
	}
}
