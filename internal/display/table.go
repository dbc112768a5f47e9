package display

import "strings"

// A cell wider than maxColumnWidth terminal cells does not widen its column.
const maxColumnWidth = 80

// FormatTable formats rows as aligned columns. align has one letter for each column: 'l' for left
// or 'r' for right. Cells are escaped with [Printable].
func FormatTable(align string, rows [][]string) string {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			if n := countCells(EscapeControls(cell)); n <= maxColumnWidth {
				widths[i] = max(widths[i], n)
			}
		}
	}
	var table strings.Builder
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cell = EscapeControls(cell)
			padding := strings.Repeat(" ", max(0, widths[i]-countCells(cell)))
			if align[i] == 'r' {
				cells[i] = padding + cell
			} else {
				cells[i] = cell + padding
			}
		}
		table.WriteString(strings.TrimRight(strings.Join(cells, "  "), " "))
		table.WriteByte('\n')
	}
	return table.String()
}
