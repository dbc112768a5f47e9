package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goccl/goccl/cmd/ccl/internal/timeline"
	"github.com/goccl/goccl/internal/display"
)

type plotCommand struct {
	File   string        `arg:"" help:"The exported profile, or - for standard input."`
	Output string        `short:"o" placeholder:"FILE" help:"The image file, ending in .svg, .png or .pdf. Default: the profile's name with .svg."`
	Title  string        `placeholder:"TEXT" help:"A title above the plot."`
	From   time.Duration `placeholder:"TIME" help:"Start of the time range, relative to the first start, such as 1.5ms."`
	To     time.Duration `placeholder:"TIME" help:"End of the time range."`
	Width  int           `default:"800" help:"Width in points, 400 to 4000. A PNG has two pixels per point."`
}

func (*plotCommand) Help() string {
	return `Each queue is a lane and each name a color. Where commands are too dense to draw individually, the height of a color is its share of the time.

Examples:

	ccl plot out.tsv
	ccl plot out.tsv -o timeline.png --title "Two queues"
	ccl plot out.tsv -o detail.pdf --from 2ms --to 2.5ms`
}

// Validate runs before the profile is read, which can take seconds.
func (c *plotCommand) Validate() error {
	switch {
	case c.Output == "" && c.File == standardStream:
		return errors.New("--output is required when the profile is standard input")
	case c.Output != "" && !slices.Contains(timeline.Formats, getImageFormat(c.Output)):
		return fmt.Errorf("--output %q must end in one of .%s", c.Output, strings.Join(timeline.Formats, ", ."))
	case c.Width < 400 || c.Width > 4000:
		return fmt.Errorf("--width %d is outside 400 to 4000", c.Width)
	case c.From < 0:
		return fmt.Errorf("--from %v is negative", c.From)
	case c.To != 0 && c.To <= c.From:
		return fmt.Errorf("--to %v must be greater than --from %v", c.To, c.From)
	}
	return nil
}

func getImageFormat(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func (c *plotCommand) Run(s streams) error {
	report, err := s.readProfile(c.File)
	if err != nil {
		return err
	}
	if report.Invalid > 0 {
		fmt.Fprintf(s.err, "ccl: omitted %s with invalid timestamps\n", display.FormatCount(report.Invalid, "command"))
	}
	chart, err := timeline.New(report, timeline.Options{Title: c.Title, From: c.From, To: c.To, Width: c.Width})
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	output := c.Output
	if output == "" {
		output = strings.TrimSuffix(c.File, filepath.Ext(c.File)) + ".svg"
	}
	err = s.writeOutput(output, func(w io.Writer) error { return chart.Write(w, getImageFormat(output)) }, c.File)
	if err == nil && c.Output == "" && !s.isStdout(output) {
		fmt.Fprintln(s.out, "Wrote", output)
	}
	return err
}
