package timeline

import (
	"math"
	"time"
)

// minColumnHeight, a fraction of the row height, keeps a nearly idle column visible.
const minColumnHeight = 0.08

// A rectangle is a part of a row, in fractions of the row's width and height.
type rectangle struct {
	left, right, bottom, top float64
	colorIndex               int
}

// layOutBars returns a full-height rectangle for each command.
func layOutBars(row []command, span time.Duration) []rectangle {
	rectangles := make([]rectangle, len(row))
	for i, c := range row {
		rectangles[i] = rectangle{float64(c.start) / float64(span), float64(c.end) / float64(span), 0, 1, c.colorIndex}
	}
	return rectangles
}

// layOutStackedColumns divides a row into columns, in which the height of each color is its
// share of the time. Overlapping narrow bars would show only the last color, and no idle time.
func layOutStackedColumns(row []command, span time.Duration, columnCount int) []rectangle {
	var rectangles []rectangle
	var lastIndexes [len(palette)]int // for each color, 1 + the index of its last rectangle
	for column, shares := range computeBusyShares(row, span, columnCount) {
		total := 0.0
		for _, share := range shares {
			total += share
		}
		scale := min(max(total, minColumnHeight), 1) / total
		left, right := float64(column)/float64(columnCount), float64(column+1)/float64(columnCount)
		sum := 0.0
		for colorIndex, share := range shares {
			if share == 0 {
				continue
			}
			b := rectangle{left, right, roundToPercent(sum * scale), roundToPercent((sum + share) * scale), colorIndex}
			sum += share
			if i := lastIndexes[colorIndex] - 1; i >= 0 && rectangles[i].right == left && rectangles[i].bottom == b.bottom && rectangles[i].top == b.top {
				rectangles[i].right = right
			} else if b.top > b.bottom {
				rectangles = append(rectangles, b)
				lastIndexes[colorIndex] = len(rectangles)
			}
		}
	}
	return rectangles
}

// roundToPercent rounds height, so that adjacent rectangles of similar height are merged.
func roundToPercent(height float64) float64 { return math.Round(100*height) / 100 }

// computeBusyShares returns the busy fraction of each column for each color. A command
// takes constant time, however many columns it covers.
func computeBusyShares(row []command, span time.Duration, columnCount int) [][len(palette)]float64 {
	// A command of zero duration is drawn too.
	const minShare = 1e-9

	shares := make([][len(palette)]float64, columnCount)
	coverageDeltas := make([][len(palette)]int, columnCount) // of the number of commands that cover a whole column
	perNanosecond := float64(columnCount) / float64(span)
	for _, c := range row {
		left, right := float64(c.start)*perNanosecond, float64(c.end)*perNanosecond
		first, last := min(int(left), columnCount-1), min(int(right), columnCount-1)
		if first == last {
			shares[first][c.colorIndex] += max(right-left, minShare)
			continue
		}
		shares[first][c.colorIndex] += float64(first+1) - left
		shares[last][c.colorIndex] += right - float64(last)
		coverageDeltas[first+1][c.colorIndex]++
		coverageDeltas[last][c.colorIndex]--
	}
	var count [len(palette)]int
	for column := range shares {
		for colorIndex := range count {
			count[colorIndex] += coverageDeltas[column][colorIndex]
			shares[column][colorIndex] += float64(count[colorIndex])
		}
	}
	return shares
}
