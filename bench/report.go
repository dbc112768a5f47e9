package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/goccl/goccl/ccl"
)

// A row is the outcome of a case.
type row struct {
	group, name string
	bytes       int
	times       map[string]float64 // median nanoseconds, for each implementation that got the right result
	failed      map[string]bool
}

func newRow(g group, c benchCase, entries []*entry) row {
	r := row{group: g.name, name: c.name, bytes: c.bytes, times: map[string]float64{}, failed: map[string]bool{}}
	for _, e := range entries {
		if e.err == nil {
			r.times[e.name] = e.median()
		}
		r.failed[e.name] = e.err != nil && !errors.Is(e.err, errUnsupported)
	}
	return r
}

// ratio is goccl's time over the implementation's.
func (r row) ratio(implementation string) (ratio float64, ok bool) {
	subject, peerTime := r.times["goccl"], r.times[implementation]
	return subject / peerTime, subject > 0 && peerTime > 0
}

func (r row) formatTime(implementation string) string {
	ns, ok := r.times[implementation]
	switch {
	case r.failed[implementation]:
		return "FAILED"
	case !ok:
		return "–"
	}
	for _, unit := range []string{"ns", "µs", "ms"} {
		if ns < 999.5 {
			return formatThreeDigits(ns) + " " + unit
		}
		ns /= 1000
	}
	return formatThreeDigits(ns) + " s"
}

func formatThreeDigits(x float64) string {
	switch {
	case x < 9.995:
		return fmt.Sprintf("%.2f", x)
	case x < 99.95:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}

// A table prints a group's rows as they are measured.
type table struct {
	others []string // the implementations besides goccl
	rates  bool
}

// newTable prints the table's heading.
func newTable(g group) table {
	var t table
	for _, p := range g.peers {
		t.others = append(t.others, p.name)
	}
	for _, c := range g.cases {
		t.rates = t.rates || c.bytes > 0
		for _, v := range c.alternatives {
			if !slices.Contains(t.others, v.name) {
				t.others = append(t.others, v.name)
			}
		}
	}

	cells := []string{"case", "goccl"}
	if t.rates {
		cells = append(cells, "GB/s")
	}
	cells = append(cells, t.others...)
	for _, name := range t.others {
		cells = append(cells, "÷ "+name)
	}
	fmt.Printf("\n### %s\n\n", g.name)
	printCells(cells)
	printCells(append([]string{"---"}, slices.Repeat([]string{"--:"}, len(cells)-1)...))
	return t
}

func (t table) print(r row) {
	cells := []string{r.name, r.formatTime("goccl")}
	if t.rates {
		rate := "–"
		if ns := r.times["goccl"]; ns > 0 && r.bytes > 0 {
			rate = formatThreeDigits(float64(r.bytes) / ns)
		}
		cells = append(cells, rate)
	}
	for _, name := range t.others {
		cells = append(cells, r.formatTime(name))
	}
	for _, name := range t.others {
		cell := "–"
		if ratio, ok := r.ratio(name); ok && ratio < 0.1 {
			cell = fmt.Sprintf("%.2g", ratio)
		} else if ok {
			cell = formatThreeDigits(ratio)
		}
		cells = append(cells, cell)
	}
	printCells(cells)
}

func printCells(cells []string) {
	fmt.Printf("| %s |\n", strings.Join(cells, " | "))
}

func printHeading(d *ccl.Device, o options) {
	fmt.Printf("## %s\n\n", d.Name())
	fmt.Printf("%s; %d host cores; %s; `bench %s`.\n", d.Platform().Name(), runtime.NumCPU(), runtime.Version(), strings.Join(os.Args[1:], " "))
	fmt.Printf("Times are for one operation: the median of %d rounds of about %v.\n", o.rounds, o.roundTime)
	fmt.Println("A ÷ column is goccl's time over that implementation's: below 1, goccl is faster.")
}

// printLargestRatios lists the cases in which goccl is furthest behind some other implementation.
func printLargestRatios(rows []row) {
	type loss struct {
		name, to string
		ratio    float64
	}
	var losses []loss
	for _, r := range rows {
		worst := loss{name: r.group + "/" + r.name}
		for name := range r.times {
			if ratio, ok := r.ratio(name); ok && ratio > worst.ratio {
				worst.to, worst.ratio = name, ratio
			}
		}
		if worst.ratio > 1.05 {
			losses = append(losses, worst)
		}
	}
	if len(losses) == 0 {
		return
	}
	slices.SortFunc(losses, func(a, b loss) int { return cmp.Compare(b.ratio, a.ratio) })
	fmt.Print("\n### furthest behind\n\n")
	for _, l := range losses[:min(len(losses), 10)] {
		fmt.Printf("- %s: %s× the time of %s\n", l.name, formatThreeDigits(l.ratio), l.to)
	}
}
