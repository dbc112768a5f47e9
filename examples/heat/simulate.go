package main

import (
	"fmt"
	"image/gif"
	"math"

	"github.com/schollz/progressbar/v3"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/kernels"
)

//go:generate go tool ccl gen heat.cl

// diffusivity is in cells² per step. The method is stable up to 0.25.
const diffusivity = 0.2

// newInitialPlate returns a plate at temperature 0 with three discs at temperature 1.
func newInitialPlate(size int) []float32 {
	plate := make([]float32, size*size)
	for i := range plate {
		x, y := (float64(i%size)+0.5)/float64(size), (float64(i/size)+0.5)/float64(size)
		if math.Hypot(x-0.35, y-0.4) < 0.2 || math.Hypot(x-0.75, y-0.3) < 0.1 || math.Hypot(x-0.7, y-0.85) < 0.13 {
			plate[i] = 1
		}
	}
	return plate
}

func simulate(computeQueue, snapshotQueue *ccl.Queue) (*gif.GIF, error) {
	ctx := computeQueue.Context()
	scope := ccl.NewScope()
	defer scope.Destroy()
	k := scope.Add(NewKernels(ctx))
	current := scope.Add(ccl.NewBufferFrom(ctx, newInitialPlate(*size)))
	next := scope.Add(ccl.NewBuffer[float32](ctx, current.Len()))
	recorder := &recorder{
		kernels: k, computeQueue: computeQueue, snapshotQueue: snapshotQueue, size: *size,
		pool:   scope.Add(ccl.NewPool(computeQueue)),
		pixels: scope.Add(ccl.NewPinned[uint8](ctx, current.Len())),
	}
	if err := scope.Err(); err != nil {
		return nil, err
	}

	bar := progressbar.Default(int64(*maxSteps), "steps")
	step, maxChange := 0, float32(math.Inf(1))
	for ; step < *maxSteps && float64(maxChange) >= *tolerance; step++ {
		if step%*frameInterval == 0 {
			if err := recorder.enqueueSnapshot(current); err != nil {
				return nil, err
			}
		}
		err := k.LaunchDiffuse(computeQueue, ccl.Range(*size, *size), DiffuseArgs{Next: next, Current: current, Size: int32(*size), Diffusivity: diffusivity})
		if err != nil {
			return nil, err
		}
		if maxChange, err = kernels.MapReduce[float32](computeQueue, "fabs(a - b)", kernels.Max, next, current); err != nil {
			return nil, err
		}
		current, next = next, current
		_ = bar.Add(1) // a failure to display progress is harmless
	}
	_ = bar.Finish()
	fmt.Printf("Step %d changed no cell by more than %.4g.\n", step, maxChange)

	if err := recorder.enqueueSnapshot(current); err != nil {
		return nil, err
	}
	return &recorder.animation, recorder.appendPendingFrame()
}
