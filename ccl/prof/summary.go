package prof

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/goccl/goccl/internal/display"
)

// maxSummaryOverlaps limits a table whose length is quadratic in the number of names.
const maxSummaryOverlaps = 20

// WriteSummary writes the report to w as text tables, with the first 20 overlaps, followed by
// a line for each of Dropped, Invalid and Failed that is not 0. It returns the error of w.
func (r *Report) WriteSummary(w io.Writer) error {
	sections := []string{"No commands were recorded.\n"}
	if len(r.Names) > 0 {
		sections = []string{
			r.formatNames(), r.formatOverlaps(), formatUsage("Queue", r.Queues), formatUsage("Device", r.Devices),
		}
	}
	sections = append(sections, r.formatTotals(), strings.Join(append(r.listOmissions(), ""), "\n"))
	sections = slices.DeleteFunc(sections, func(s string) bool { return s == "" })
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	return err
}

func (r *Report) formatNames() string {
	rows := [][]string{{"Name", "Count", "Total", "Share", "Median", "Max"}}
	if slices.ContainsFunc(r.Names, func(a Aggregate) bool { return a.GBPerSecond > 0 }) {
		rows[0] = append(rows[0], "GB/s")
	}
	for _, a := range r.Names {
		row := []string{
			a.Name, strconv.Itoa(a.Count), display.FormatDuration(a.Total), formatPercent(a.Share),
			display.FormatDuration(a.Median), display.FormatDuration(a.Max),
		}
		if a.GBPerSecond > 0 {
			row = append(row, fmt.Sprintf("%.3f", a.GBPerSecond))
		}
		rows = append(rows, row)
	}
	return display.FormatTable("lrrrrrr", rows)
}

func (r *Report) formatOverlaps() string {
	if len(r.Overlaps) == 0 {
		return ""
	}
	shown := r.Overlaps[:min(len(r.Overlaps), maxSummaryOverlaps)]
	rows := [][]string{{"Overlap of", "With", "Time"}}
	for _, o := range shown {
		rows = append(rows, []string{o.A, o.B, display.FormatDuration(o.Duration)})
	}
	table := display.FormatTable("llr", rows)
	if hiddenCount := len(r.Overlaps) - len(shown); hiddenCount > 0 {
		table += "and " + display.FormatCount(hiddenCount, "more pair") + "\n"
	}
	return table
}

// formatUsage returns "" for a single queue or device, which the totals describe.
func formatUsage(title string, usages []Usage) string {
	if len(usages) < 2 {
		return ""
	}
	rows := [][]string{{title, "Count", "Busy", "Idle"}}
	for _, u := range usages {
		rows = append(rows, []string{u.Name, strconv.Itoa(u.Count), display.FormatDuration(u.Busy), display.FormatDuration(u.Idle)})
	}
	return display.FormatTable("lrrr", rows)
}

func (r *Report) formatTotals() string {
	var rows [][]string
	if len(r.Records) > 0 {
		idle := formatPercent(divide(r.Idle, r.Idle+r.EffectiveDuration))
		rows = [][]string{
			{"Duration", display.FormatDuration(r.Duration), "the sum over " + display.FormatCount(len(r.Records), "command")},
			{"Effective duration", display.FormatDuration(r.EffectiveDuration), "at least one command was running"},
			{"Device idle", display.FormatDuration(r.Idle), idle + " of the time from first start to last end"},
		}
	}
	if r.Elapsed > 0 {
		rows = append(rows, []string{"Elapsed", display.FormatDuration(r.Elapsed), "on the host"})
	}
	return display.FormatTable("lrl", rows)
}

// listOmissions returns a sentence for each non-zero count of omitted commands.
func (r *Report) listOmissions() []string {
	var notes []string
	addNote := func(count int, reason string) {
		if count > 0 {
			notes = append(notes, fmt.Sprintf("Omitted: %s %s.", display.FormatCount(count, "command"), reason))
		}
	}
	addNote(r.Dropped, "evicted from a full queue history")
	addNote(r.Invalid, "with invalid timestamps")
	addNote(r.Failed, "that failed")
	return notes
}

func formatPercent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }
