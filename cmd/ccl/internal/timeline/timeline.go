// Package timeline draws a profile: a lane for each queue and a color for each
// name. The size of the output is bounded for any number of commands.
package timeline

import (
	"errors"
	"fmt"
	"time"

	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/internal/display"
	"github.com/goccl/goccl/internal/lanes"
)

// Beyond these limits, the remaining items share the last lane or row.
const (
	maxLanes = 32
	maxRows  = 6 // of one lane, for concurrent commands
)

// Options are the title, time range and width of a chart.
type Options struct {
	Title    string
	From, To time.Duration // since the first start; a To of 0 is the last end
	Width    int           // in points
}

// A Chart is a profile laid out for drawing.
type Chart struct {
	Options
	legend       []string // by descending total
	colorIndexes []int    // the palette index of each legend entry
	lanes        []lane
}

// A lane is one queue.
type lane struct {
	label string
	rows  [][]command
}

// A command is the part of a record within the time range.
type command struct {
	start, end time.Duration // since Options.From
	colorIndex int
}

// New lays out report, whose Names must be sorted by time. It returns an error if report has
// no records, or if o.From is not before the last end.
func New(report *prof.Report, o Options) (*Chart, error) {
	if len(report.Records) == 0 {
		return nil, errors.New("the profile has no commands to plot")
	}
	span := report.EffectiveDuration + report.Idle
	if o.To == 0 || o.To > span {
		o.To = max(span, 1)
	}
	if o.From >= o.To {
		return nil, fmt.Errorf("--from %s is out of range: the last command ends at %s",
			display.FormatDuration(o.From), display.FormatDuration(span))
	}

	chart := &Chart{Options: o}
	var legendIndexes, laneIndexes map[string]int
	var labels []string
	chart.legend, legendIndexes = assignSlots(report.Names, len(palette), "other name", func(a prof.Aggregate) string { return a.Name })
	chart.colorIndexes = assignColors(chart.legend)
	labels, laneIndexes = assignSlots(report.Queues, maxLanes, "other queue", func(u prof.Usage) string { return u.Name })
	for _, label := range labels {
		chart.lanes = append(chart.lanes, lane{label: label, rows: make([][]command, 1)})
	}

	rowAllocators := make([]lanes.Lane, len(chart.lanes))
	origin := report.Records[0].Start
	for i := range report.Records {
		r := &report.Records[i]
		start, end := r.Start-origin, r.End-origin
		if end < o.From || start > o.To {
			continue
		}
		c := command{max(start, o.From) - o.From, min(end, o.To) - o.From, chart.colorIndexes[legendIndexes[r.Name]]}
		id := laneIndexes[r.Queue]
		l, row := &chart.lanes[id], min(rowAllocators[id].AssignRow(c.start, c.end), maxRows-1)
		if row == len(l.rows) {
			l.rows = append(l.rows, nil)
		}
		l.rows[row] = append(l.rows[row], c)
	}
	return chart, nil
}

// assignSlots gives each item an index below limit. With more than limit items, the last
// index is shared, and labelled with the number of items that share it.
func assignSlots[T any](items []T, limit int, noun string, name func(T) string) (labels []string, index map[string]int) {
	index = make(map[string]int, len(items))
	for i, item := range items {
		index[name(item)] = min(i, limit-1)
		if i < limit {
			labels = append(labels, name(item))
		}
	}
	if len(items) > limit {
		labels[limit-1] = display.FormatCount(len(items)-limit+1, noun)
	}
	return labels, index
}
