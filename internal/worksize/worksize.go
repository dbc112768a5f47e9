// Package worksize computes local sizes for a kernel, and splits a range that no
// efficient local size divides into several launches. It makes no OpenCL call.
//
// Callers pass 1 to 3 dimensions and sizes that are not negative.
package worksize

import (
	"math"
	"math/bits"
)

// Size is an extent in up to three dimensions. Unused dimensions are 1.
type Size [3]int

// CountItems returns the number of work-items in s, or math.MaxInt if there are more.
func (s Size) CountItems() int {
	return multiplySaturating(multiplySaturating(s[0], s[1]), s[2])
}

// Limits describes one kernel on one device.
type Limits struct {
	CPU               bool // a work-group is a loop on one core
	ComputeUnits      int
	MaxGroupSize      int  // CL_KERNEL_WORK_GROUP_SIZE
	PreferredMultiple int  // CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: the warp or SIMD width
	MaxItemSizes      Size // CL_DEVICE_MAX_WORK_ITEM_SIZES
	Required          Size // reqd_work_group_size; zero when there is none
}

// normalize replaces limits that a driver left at zero by the smallest valid ones.
func (l Limits) normalize() Limits {
	l.ComputeUnits = max(l.ComputeUnits, 1)
	l.MaxGroupSize = max(l.MaxGroupSize, 1)
	l.PreferredMultiple = min(max(l.PreferredMultiple, 1), l.MaxGroupSize)
	for d, n := range l.MaxItemSizes {
		l.MaxItemSizes[d] = min(max(n, 1), l.MaxGroupSize)
	}
	return l
}

// multiplySaturating returns a*b, or math.MaxInt if that overflows.
func multiplySaturating(a, b int) int {
	hi, lo := bits.Mul(uint(a), uint(b))
	if hi != 0 || lo > math.MaxInt {
		return math.MaxInt
	}
	return int(lo)
}

// floorToPowerOfTwo returns the largest power of two that is at most n, and at least 1.
func floorToPowerOfTwo(n int) int {
	return 1 << (bits.Len(uint(max(n, 1))) - 1)
}

// findLargestDivisor returns the largest number up to limit that divides n, or 0 if n is 0.
func findLargestDivisor(n, limit int) int {
	d := min(n, limit)
	for d > 0 && n%d != 0 {
		d--
	}
	return d
}
