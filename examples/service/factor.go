package main

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/goccl/goccl/ccl"
)

//go:generate go tool ccl gen factor.cl

const noFactor = math.MaxUint32 // never a smallest factor, since 3 divides it

// A factorer serves any number of goroutines with one program, queue and pool.
type factorer struct {
	kernels *Kernels
	pool    *ccl.Pool
}

// findSmallestFactors returns the smallest prime factor of each of numbers, which must be at
// least 2. It blocks until it has the result or ctx is canceled.
//
// OpenCL cannot cancel a kernel, so the work is split into short launches. Between them it
// checks ctx, and other requests can use the queue.
func (f factorer) findSmallestFactors(ctx context.Context, numbers []uint64) ([]uint64, error) {
	q := f.pool.Queue()
	// Destroy does not block, and is safe while commands execute, so an early return is safe too.
	scope := ccl.NewScope()
	defer scope.Destroy()
	input := scope.Add(ccl.NewPooledBuffer[uint64](f.pool, len(numbers)))
	smallest := scope.Add(ccl.NewPooledBuffer[uint32](f.pool, len(numbers)))
	if err := scope.Err(); err != nil {
		return nil, err
	}

	divisionsPerLaunch := q.Device().ComputeUnits() << 16
	factors := map[uint64]uint64{}
	for first, unresolved := uint64(2), slices.Clone(numbers); ; {
		// Remove the resolved numbers, so that a launch tests more divisors of the others.
		unresolved = slices.DeleteFunc(unresolved, func(n uint64) bool { return factors[n] != 0 || n/first < first })
		if len(unresolved) == 0 {
			break
		}
		last := new(big.Int).Sqrt(new(big.Int).SetUint64(slices.Max(unresolved))).Uint64()
		divisorCount := min(last-first+1, uint64(max(divisionsPerLaunch/len(unresolved), 1)))
		if _, err := input.EnqueueWrite(q, unresolved); err != nil {
			return nil, err
		}
		if err := smallest.Fill(q, noFactor); err != nil {
			return nil, err
		}
		args := TryDivisorsArgs{Smallest: smallest, Numbers: input, First: first}
		if err := f.kernels.LaunchTryDivisors(q, ccl.Range(int(divisorCount), len(unresolved)), args); err != nil {
			return nil, err
		}
		found := make([]uint32, len(unresolved))
		read, err := smallest.EnqueueRead(q, found)
		if err != nil {
			return nil, err
		}
		// WaitContext returns nil for a completed command, even if ctx is canceled.
		if err := cmp.Or(read.WaitContext(ctx), ctx.Err()); err != nil {
			return nil, err
		}
		for i, factor := range found {
			if factor != noFactor {
				factors[unresolved[i]] = uint64(factor)
			}
		}
		first += divisorCount
	}

	results := make([]uint64, len(numbers))
	for i, n := range numbers {
		results[i] = cmp.Or(factors[n], n) // a prime is its own smallest factor
	}
	return results, nil
}
