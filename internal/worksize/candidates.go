package worksize

import "slices"

// ListCandidates returns the local sizes to benchmark, the suggested one first.
// With exact, they all divide size, and there are none if the required size does not.
func ListCandidates(l Limits, dims int, size Size, exact bool) []Size {
	_, suggested := Suggest(l, dims, size)
	if exact {
		var ok bool
		if suggested, ok = SuggestExact(l, dims, size); !ok {
			return nil
		}
	}
	localSizes := []Size{suggested}
	if l.Required != (Size{}) || size.CountItems() == 0 {
		return localSizes
	}
	l = l.normalize()
	for _, local := range listPowerOfTwoShapes(l, dims) {
		for d, n := range size {
			local[d] = min(local[d], l.MaxItemSizes[d], floorToPowerOfTwo(n))
			if exact {
				local[d] = findLargestDivisor(n, local[d])
			}
		}
		if !slices.Contains(localSizes, local) {
			localSizes = append(localSizes, local)
		}
	}
	return localSizes
}

// listPowerOfTwoShapes returns local sizes whose dimensions are powers of two. A CPU gets
// fewer of them if dims > 1, since its driver recompiles the kernel for each.
func listPowerOfTwoShapes(l Limits, dims int) (localSizes []Size) {
	factor := 2
	if l.CPU && dims > 1 {
		factor = 4
	}
	for itemCount := floorToPowerOfTwo(l.MaxGroupSize); itemCount >= floorToPowerOfTwo(l.PreferredMultiple); itemCount /= factor {
		localSizes = append(localSizes, Size{itemCount, 1, 1})
		for width := itemCount / factor; dims > 1 && width >= 4; width /= factor {
			rowCount := itemCount / width
			localSizes = append(localSizes, Size{width, rowCount, 1})
			for depth := factor; dims > 2 && depth <= min(rowCount, 8); depth *= factor {
				localSizes = append(localSizes, Size{width, rowCount / depth, depth})
			}
		}
	}
	return localSizes
}
