package worksize

import "math"

const (
	// A GPU needs groups large enough to amortise their scheduling, and small
	// enough that several maxBalancedSize a compute unit.
	gpuGroupSize = 256
	// A CPU executes a group as a loop, whose setup a large group amortises.
	cpuGroupSize = 1024
	// groupsPerComputeUnit is how many groups each compute unit should get, so that
	// none idles while the last ones finish.
	groupsPerComputeUnit = 4
	// Rounding a dimension up may add at most 1/paddingDivisor of its size.
	paddingDivisor = 16
)

// Suggest returns a local size for a kernel that checks its bounds, and size
// rounded up to a multiple of it. Sizes may be 0. A dimension that would
// overflow is rounded down.
func Suggest(l Limits, dims int, size Size) (global, local Size) {
	local = l.Required
	if local == (Size{}) {
		local = chooseShape(l.normalize(), dims, size)
	}
	return RoundUp(size, local), local
}

// RoundUp returns size rounded up to a multiple of local, or down where that
// would overflow.
func RoundUp(size, local Size) Size {
	for d, n := range size {
		size[d] = n - n%local[d]
		if size[d] < n && size[d] <= math.MaxInt-local[d] {
			size[d] += local[d]
		}
	}
	return size
}

// SuggestExact returns a local size that divides size. It fails only when the
// required size does not.
func SuggestExact(l Limits, dims int, size Size) (local Size, ok bool) {
	if l.Required != (Size{}) {
		return l.Required, RoundUp(size, l.Required) == size
	}
	l = l.normalize()
	global, local := Suggest(l, dims, size)
	if global == size {
		return local, true
	}
	local = Size{1, 1, 1}
	maxItemCount := min(2*chooseGroupSize(l, size), l.MaxGroupSize)
	for d := range dims {
		local[d] = max(findLargestDivisor(size[d], min(maxItemCount, l.MaxItemSizes[d])), 1)
		maxItemCount /= local[d]
	}
	return local, true
}

// chooseGroupSize returns the target number of work-items in a group: a power of
// two, since PoCL recompiles a kernel for every local size.
func chooseGroupSize(l Limits, size Size) int {
	preferredSize := gpuGroupSize
	if l.CPU {
		preferredSize = cpuGroupSize
	}
	maxBalancedSize := size.CountItems() / (groupsPerComputeUnit * l.ComputeUnits)
	return floorToPowerOfTwo(min(preferredSize, max(maxBalancedSize, l.PreferredMultiple), l.MaxGroupSize))
}

// chooseShape distributes the work-items of a group over the dimensions.
func chooseShape(l Limits, dims int, size Size) Size {
	local := Size{1, 1, 1}
	targetSize := chooseGroupSize(l, size)
	growDimension := func(d, limit int) {
		for 2*local.CountItems() <= targetSize && 2*local[d] <= min(limit, l.MaxItemSizes[d]) && local[d] < size[d] {
			padding := -size[d] & (2*local[d] - 1)
			if padding > size[d]/paddingDivisor && local.CountItems() >= l.PreferredMultiple {
				return
			}
			local[d] *= 2
		}
	}
	switch {
	case dims > 1 && l.CPU:
		// A CPU executes a group's rows sequentially, and strided access takes up to twice
		// as long as contiguous access. So a group is whole rows, or a segment of one row.
		growDimension(0, targetSize)
		row := max(RoundUp(size, local)[0], 1)
		if row > min(targetSize, l.MaxItemSizes[0]) {
			return local
		}
		local[0] = row
	case dims > 1:
		// A warp lies along a row, for coalescing; more rows maxBalancedSize the cache.
		growDimension(0, l.PreferredMultiple)
		growDimension(1, targetSize)
	}
	for d := range dims {
		growDimension(d, targetSize)
	}
	return local
}
