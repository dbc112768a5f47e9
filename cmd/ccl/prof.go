package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccl/goccl/ccl/prof"
)

type profCommand struct {
	File   string `arg:"" help:"The exported profile, or - for standard input."`
	Sort   string `enum:"time,name" default:"time" help:"Order of the summary: time or name."`
	Trace  bool   `help:"Write a Chrome trace, for ui.perfetto.dev, instead of the summary."`
	Output string `short:"o" default:"-" placeholder:"FILE" help:"Write to this file instead of standard output."`
}

func (*profCommand) Help() string {
	return `The file is the output of Report.WriteTSV or cf4ocl: for each command its queue, start in ns, end in ns and name, separated by tabs.

Examples:

	ccl prof out.tsv
	ccl prof out.tsv --sort name
	ccl prof out.tsv --trace -o trace.json`
}

// Validate rejects a .json output without --trace.
func (c *profCommand) Validate() error {
	if !c.Trace && strings.EqualFold(filepath.Ext(c.Output), ".json") {
		return fmt.Errorf("--output %s ends in .json, but the summary is text; add --trace, or choose another name", c.Output)
	}
	return nil
}

func (c *profCommand) Run(s streams) error {
	report, err := s.readProfile(c.File)
	if err != nil {
		return err
	}
	if c.Sort == "name" {
		report.Sort(prof.ByName)
	}
	write := report.WriteSummary
	if c.Trace {
		write = report.WriteTrace
	}
	return s.writeOutput(c.Output, write, c.File)
}

func (s streams) readProfile(path string) (*prof.Report, error) {
	name, in := "standard input", s.in
	if path != standardStream {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		name, in = path, file
	}
	records, err := prof.ReadTSV(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if slices.ContainsFunc(records, func(r prof.Record) bool { return r.Name == "" }) {
		fmt.Fprintf(s.err, "ccl: warning: %s has a command with an empty name; if that is a row of totals, remove it\n", name)
	}
	return prof.Analyze(records), nil
}
