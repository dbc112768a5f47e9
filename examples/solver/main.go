// Solver finds the deflection of a square membrane under a uniform load, by conjugate gradients
// on the five-point Laplacian.
//
// It shows device scalars: each dot product stays on the device, where the next expression reads
// it, so the host waits only when it tests for convergence.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/kernels"
	"github.com/goccl/goccl/memcheck"
)

const (
	maxSide      = 4096
	tolerance    = 1e-5 // of the residual's norm, relative to the load's
	testInterval = 10   // steps between tests for convergence
)

var side = flag.Int("side", 255, "the `number` of interior points along a side")

func main() {
	log.SetFlags(0)
	log.SetPrefix("solver: ")
	flag.Parse()
	switch {
	case flag.NArg() > 0:
		log.Fatalf("unexpected argument %q; -h lists the flags", flag.Arg(0))
	case *side < 1 || *side > maxSide:
		log.Fatalf("-side %d is not from 1 to %d", *side, maxSide)
	}
	if err := errors.Join(solve(*side), memcheck.Check()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Every wrapper was freed.")
}

func solve(side int) error {
	// Each row ends with a boundary point, which stays 0. The direction also has a row of
	// zeros above and below, so that views of it give each point's neighbors.
	pitch := side + 1
	length := side * pitch
	scope := ccl.NewScope()
	defer scope.Destroy()
	ctx := scope.Add(ccl.NewContext())
	q := scope.Add(ccl.NewQueue(ctx))
	newVector := func(length int) *ccl.Buffer[float32] {
		return scope.Add(ccl.NewBufferFrom(ctx, make([]float32, length)))
	}
	solution, residual, product, padded := newVector(length), newVector(length), newVector(length), newVector(length+2*pitch)
	curvature, norm, previousNorm := newVector(1), newVector(1), newVector(1) // the norms are squared
	if err := scope.Err(); err != nil {
		return err
	}
	shift := func(distance int) ccl.View[float32] { return padded.Slice(pitch+distance, pitch+distance+length) }
	direction := shift(0)

	// a + b*c/d, where an exact solution has made c and d both 0.
	const addScaled, subtractScaled = "d > 0 ? a + b*(c/d) : a", "d > 0 ? a - b*(c/d) : a"
	scope.Check(kernels.Map(q, residual, "(i + 1) % a != 0", pitch))
	scope.Check(residual.CopyTo(q, direction))
	scope.Check(kernels.MapReduceInto(q, norm, "a*b", kernels.Add, residual, residual))

	stepCount := 0
	for squaredNorm := []float32{1}; float64(squaredNorm[0]) > math.Pow(tolerance*float64(side), 2); {
		for range testInterval {
			scope.Check(kernels.Map(q, product, "(i + 1) % f != 0 ? 4*a - b - c - d - e : 0",
				direction, shift(-1), shift(1), shift(-pitch), shift(pitch), pitch))
			scope.Check(kernels.MapReduceInto(q, curvature, "a*b", kernels.Add, direction, product))
			scope.Check(kernels.Map(q, solution, addScaled, solution, direction, kernels.Scalar(norm), kernels.Scalar(curvature)))
			scope.Check(kernels.Map(q, residual, subtractScaled, residual, product, kernels.Scalar(norm), kernels.Scalar(curvature)))
			norm, previousNorm = previousNorm, norm
			scope.Check(kernels.MapReduceInto(q, norm, "a*b", kernels.Add, residual, residual))
			scope.Check(kernels.Map(q, direction, addScaled, residual, direction, kernels.Scalar(norm), kernels.Scalar(previousNorm)))
		}
		stepCount += testInterval
		scope.Check(norm.Read(q, squaredNorm))
		if err := scope.Err(); err != nil {
			return err
		}
	}

	index, deflection, err := kernels.ArgMax(q, solution)
	if err == nil {
		fmt.Printf("After %d steps the largest deflection is %g, at row %d and column %d.\n",
			stepCount, deflection/float32(pitch*pitch), index/pitch, index%pitch)
	}
	return err
}
