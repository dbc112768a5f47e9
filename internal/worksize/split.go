package worksize

import "math"

// Part is one launch of a split range. Offset is relative to the range's own.
// A zero Local leaves the choice to the driver.
type Part struct{ Offset, Global, Local Size }

const (
	// launchCostInGroups is the overhead of one launch, as a number of work-groups.
	launchCostInGroups = 8192
	// Every driver chooses an efficient local size if size[0] is a multiple of rowAlignment.
	rowAlignment = 256
)

// Split appends to parts the launches that together cover size exactly, at
// most three, each with an efficient local size. It appends nothing when
// one launch with the driver's local size is as fast.
func Split(l Limits, dims int, size Size, parts []Part) []Part {
	// Some drivers keep offsets in 32 bits.
	if size[0]%rowAlignment == 0 || size.CountItems() == 0 || l.Required != (Size{}) || max(size[0], size[1], size[2]) > math.MaxInt32 {
		return parts
	}
	l = l.normalize()
	appendSingleLaunch := func(local Size) []Part {
		if l.CPU {
			return parts
		}
		// NVIDIA's own search for a divisor can take as long as the launch.
		return append(parts, Part{Global: size, Local: local})
	}
	if size.CountItems() <= launchCostInGroups {
		local, _ := SuggestExact(l, dims, size)
		return appendSingleLaunch(local)
	}
	// A group spans each leading dimension that fits in it; the next dimension is split.
	local, maxItemCount, d := Size{1, 1, 1}, chooseGroupSize(l, size), 0
	for ; d < dims-1 && size[d] <= min(maxItemCount, l.MaxItemSizes[d]); d++ {
		local[d] = size[d]
		maxItemCount /= size[d]
	}
	step := floorToPowerOfTwo(min(maxItemCount, l.MaxItemSizes[d]))
	if step < 4 || size[d] < step {
		return parts
	}
	// A divisor avoids the split if it results in few groups, or is at least 13/16 of fullSize.
	fullSize := min(step, rowAlignment)
	minDivisor := min(max(size.CountItems()/launchCostInGroups/local.CountItems(), fullSize/4), fullSize*13/16)
	if n := findLargestDivisor(size[d], min(2*step, rowAlignment, l.MaxItemSizes[d], l.MaxGroupSize/local.CountItems())); n >= minDivisor {
		local[d] = n
		return appendSingleLaunch(local)
	}

	steps := [3]int{step, size[d] % step, 1}
	if l.CPU {
		// PoCL recompiles a kernel for each local size, so the remainder gets constant ones.
		if steps[1] = 1; size.CountItems()/size[d]*(size[d]%step) > launchCostInGroups {
			steps[1] = max(step/32, 1)
		}
	}
	var offset Size
	for _, step := range steps {
		global := size
		global[d] = (size[d] - offset[d]) / step * step
		if global[d] > 0 {
			local[d] = step
			parts = append(parts, Part{offset, global, local})
			offset[d] += global[d]
		}
	}
	return parts
}
