package timeline

import (
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/goccl/goccl/internal/display"
)

// Lengths in points.
const (
	margin      = 12
	rowHeight   = 32
	axisHeight  = 38
	lineHeight  = 18 // of the title and the legend
	swatchSize  = 10
	columnWidth = 2 // a row with more commands than columns is drawn as stacked columns
	minBarWidth = 0.75
)

// Write renders the chart to w in format, one of [Formats], and returns the error of w.
func (chart *Chart) Write(w io.Writer, format string) error {
	width := vg.Length(chart.Width)
	legend, legendHeight := chart.layOutLegend(format, width-2*margin)
	figure := chart.newFigure(format)
	height := 2*margin + legendHeight + axisHeight + rowHeight*vg.Length(figure.Y.Max-figure.Y.Min)
	if chart.Title != "" {
		height += lineHeight
	}

	canvas := newCanvas(format, width, vg.Length(math.Ceil(float64(height))))
	area := draw.New(canvas)
	fillRectangle(area, color.White, area.Rectangle)
	figure.Draw(draw.Crop(area, margin, -margin, margin+legendHeight, -margin))
	for i, entry := range legend {
		position := entry.position.Add(vg.Point{X: margin, Y: margin + legendHeight - lineHeight})
		fillRectangle(area, getColor(chart.colorIndexes[i]), vg.Rectangle{Min: position, Max: position.Add(vg.Point{X: swatchSize, Y: swatchSize})})
		area.FillText(textStyle, position.Add(vg.Point{X: 1.5 * swatchSize, Y: -1}), entry.text)
	}
	_, err := canvas.WriteTo(w)
	return err
}

type legendEntry struct {
	text     string
	position vg.Point // from the start of the first line
}

// layOutLegend arranges the names in wrapped lines. The legend of
// gonum/plot is one column, and would cover commands.
func (chart *Chart) layOutLegend(format string, width vg.Length) (entries []legendEntry, height vg.Length) {
	var position vg.Point
	for _, name := range chart.legend {
		name = formatLabel(name, format, width/3)
		length := 1.5*swatchSize + textStyle.Width(name)
		if position.X+length > width {
			position = vg.Point{Y: position.Y - lineHeight}
		}
		entries = append(entries, legendEntry{name, position})
		position.X += length + 2*swatchSize
	}
	return entries, lineHeight - position.Y
}

// laneGap is the space above and below a lane, in rows.
const laneGap = 0.15

// newFigure returns the axes and the lanes. Y counts rows, down from 0.
func (chart *Chart) newFigure(format string) *plot.Plot {
	f := plot.New()
	for _, s := range []*text.Style{&f.Title.TextStyle, &f.X.Label.TextStyle, &f.X.Tick.Label, &f.Y.Tick.Label} {
		s.Font, s.Color = textStyle.Font, textStyle.Color
	}
	f.Title.Text, f.Title.Padding = formatLabel(chart.Title, format, vg.Length(chart.Width)-2*margin), lineHeight-textStyle.Font.Size

	unit, symbol := display.TimeUnit(chart.To / 2) // 1500 µs has rounder ticks than 1.5 ms
	f.X.Min, f.X.Max = float64(chart.From)/float64(unit), float64(chart.To)/float64(unit)
	f.X.Label.Text, f.X.Label.Padding, f.X.Padding = "Time ("+symbol+")", 4, 0
	f.X.Tick.Marker, f.X.Tick.Length = plot.TickerFunc(chart.computeTicks), 4

	var names plot.ConstantTicks
	top := 0.0
	for _, l := range chart.lanes {
		height := float64(len(l.rows)) + 2*laneGap
		names = append(names, plot.Tick{Value: top - height/2, Label: formatLabel(l.label, format, vg.Length(chart.Width)/5)})
		top -= height
	}
	f.Y.Min, f.Y.Max, f.Y.Tick.Marker = top, 0, names
	f.Y.Width, f.Y.Tick.Width, f.Y.Tick.Length = 0, 0, 0
	f.Add(chart)
	return f
}

// computeTicks returns round times, about one per 100 points, with enough decimals to
// distinguish them at any zoom level.
func (chart *Chart) computeTicks(from, to float64) []plot.Tick {
	idealStep := (to - from) / (float64(chart.Width) / 100)
	exponent := math.Floor(math.Log10(idealStep))
	step := math.Pow(10, exponent)
	switch ratio := idealStep / step; {
	case ratio > 5:
		step, exponent = 10*step, exponent+1
	case ratio > 2:
		step *= 5
	case ratio > 1:
		step *= 2
	}
	var ticks []plot.Tick
	first := math.Ceil(from / step)
	for i := range chart.Width / 100 * 2 {
		if value := (first + float64(i)) * step; value <= to {
			ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'f', max(0, int(-exponent)), 64)})
		}
	}
	return ticks
}

// Plot draws the lanes. It implements [plot.Plotter].
func (chart *Chart) Plot(c draw.Canvas, f *plot.Plot) {
	x, y := f.Transforms(&c)
	top := 0.0
	for _, l := range chart.lanes {
		top -= laneGap
		bottom := top - float64(len(l.rows))
		fillRectangle(c, color.Gray{Y: 0xf2}, vg.Rectangle{Min: vg.Point{X: c.Min.X, Y: y(bottom)}, Max: vg.Point{X: c.Max.X, Y: y(top)}})
		for _, tick := range chart.computeTicks(f.X.Min, f.X.Max) {
			c.StrokeLine2(draw.LineStyle{Color: color.Gray{Y: 0xd8}, Width: 0.5}, x(tick.Value), y(bottom), x(tick.Value), y(top))
		}
		for i, row := range l.rows {
			area := c
			area.Min.Y, area.Max.Y = y(top-float64(i+1))+1, y(top-float64(i))-1
			chart.plotRow(area, row)
		}
		top = bottom - laneGap
	}
}

func (chart *Chart) plotRow(c draw.Canvas, row []command) {
	toCanvas := func(b rectangle) vg.Rectangle {
		return vg.Rectangle{Min: vg.Point{X: c.X(b.left), Y: c.Y(b.bottom)}, Max: vg.Point{X: c.X(b.right), Y: c.Y(b.top)}}
	}
	if columnCount := int(c.Size().X / columnWidth); len(row) > columnCount {
		// One path for each color leaves no seams between its columns.
		var paths [len(palette)]vg.Path
		for _, b := range layOutStackedColumns(row, chart.To-chart.From, columnCount) {
			paths[b.colorIndex] = append(paths[b.colorIndex], toCanvas(b).Path()...)
		}
		for i, path := range paths {
			if len(path) > 0 {
				c.SetColor(getColor(i))
				c.Fill(path)
			}
		}
		return
	}
	// In reverse, so that a bar widened to minBarWidth is not covered by the next.
	for _, b := range slices.Backward(layOutBars(row, chart.To-chart.From)) {
		r := toCanvas(b)
		if r.Size().X > 4*minBarWidth {
			r.Max.X -= minBarWidth // separates adjacent bars of one color
		}
		r.Max.X = max(r.Max.X, r.Min.X+minBarWidth)
		fillRectangle(c, getColor(b.colorIndex), r)
	}
}

func fillRectangle(c draw.Canvas, fillColor color.Color, r vg.Rectangle) {
	c.SetColor(fillColor)
	c.Fill(r.Path())
}
