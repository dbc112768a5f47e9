package memcheck

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/display"
	"github.com/goccl/goccl/internal/registry"
)

// A finding is one entry of a report. Those with the same location, problem and
// lines are printed once, with a count.
type finding struct {
	location     string   // the user's file and line, if there is one
	problem      string   // "leaked buffer"
	name         string   // of the object
	bytes        int64    // of the object
	remark       string   // ends the first line
	detail       string   // likewise, but shown for the first only
	lines        []string // related locations
	callers      []string // of location
	exampleLines []string // further lines, shown for the first only
}

// setLocation sets the location and the callers from the first of stacks that has a user frame. It
// returns that stack, or nil.
func (f *finding) setLocation(stacks ...*registry.Stack) *registry.Stack {
	for _, s := range stacks {
		if frames := s.Frames(); len(frames) > 0 {
			f.location = frames[0].Location
			for _, caller := range frames[1:min(len(frames), 1+maxCallers)] {
				f.callers = append(f.callers, caller.Location)
			}
			return s
		}
	}
	return nil
}

const maxCallers = 4

type group struct {
	finding        // the first
	count          int
	totalBytes     int64
	hasOtherNames  bool
	otherCallPaths map[string]bool // callers that differ from the first's
}

type report struct {
	groups []*group
	byKey  map[string]*group
}

func (r *report) isEmpty() bool { return len(r.groups) == 0 }

func (r *report) add(f finding, count int) {
	key := strings.Join(append([]string{f.location, f.problem, f.remark}, f.lines...), "\n")
	g := r.byKey[key]
	if g == nil {
		if r.byKey == nil {
			r.byKey = map[string]*group{}
		}
		g = &group{finding: f, otherCallPaths: map[string]bool{}}
		r.byKey[key], r.groups = g, append(r.groups, g)
	}
	g.count += count
	g.totalBytes += f.bytes * int64(count)
	g.hasOtherNames = g.hasOtherNames || f.name != g.name
	if !slices.Equal(f.callers, g.callers) {
		g.otherCallPaths[strings.Join(f.callers, "\n")] = true
	}
}

func (r *report) err() error {
	if r.isEmpty() {
		return nil
	}
	var b strings.Builder
	fmt.Fprintf(&b, "memcheck found %s:", display.FormatCount(len(r.groups), "problem"))
	for _, g := range r.groups {
		b.WriteString("\n" + g.formatHeadline())
		for _, line := range g.formatDetails() {
			b.WriteString("\n    " + line)
		}
	}
	return errors.New(b.String())
}

func (g *group) formatHeadline() string {
	text := g.problem
	if g.location != "" {
		text = g.location + ": " + text
	}
	if g.name != "" {
		text += fmt.Sprintf(" %q", g.name)
		if g.hasOtherNames {
			text += " and others"
		}
	}
	switch size := display.FormatBytes(uint64(g.totalBytes)); {
	case g.count > 1 && g.totalBytes > 0:
		text += fmt.Sprintf(" (%d times, %s in total)", g.count, size)
	case g.count > 1:
		text += fmt.Sprintf(" (%d times)", g.count)
	case g.totalBytes > 0:
		text += " (" + size + ")"
	}
	if remark := cmp.Or(g.remark, g.detail); remark != "" {
		text += ": " + remark
	}
	return text
}

func (g *group) formatDetails() (lines []string) {
	for _, caller := range g.callers {
		lines = append(lines, "called from "+caller)
	}
	if n := len(g.otherCallPaths); n > 0 {
		lines = append(lines, "and from "+display.FormatCount(n, "other call path"))
	}
	return slices.Concat(lines, g.lines, g.exampleLines)
}
