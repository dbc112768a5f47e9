package signature

import (
	"fmt"
	"slices"
)

// hasOtherShape reports whether e and an array of item with the given dimensions
// have the same size, but rows of different lengths, as [3][2]float32 and
// float[2][3] do. Either side may merge dimensions. A vector counts as a row.
func hasOtherShape(item *Type, dimensions []int, e *Element) bool {
	if len(dimensions) == 0 || len(e.rowSizes) == 0 {
		return false
	}
	rowSizes, size := make([]int, 0, 8), item.Size
	if item.Width > 1 {
		rowSizes = append(rowSizes, size)
	}
	for _, length := range slices.Backward(dimensions) {
		if length > 1 {
			size *= length
			rowSizes = append(rowSizes, size)
		}
	}
	return size == e.Size && !isSubset(rowSizes, e.rowSizes) && !isSubset(e.rowSizes, rowSizes)
}

func isSubset(subset, set []int) bool {
	return !slices.ContainsFunc(subset, func(n int) bool { return !slices.Contains(set, n) })
}

func formatDimensions(dimensions []int) string {
	text := ""
	for _, length := range dimensions {
		text += fmt.Sprintf("[%d]", length)
	}
	return text
}
