// Heat solves the heat equation on an insulated plate, and writes an animated GIF
// and the profile of the run.
//
// It shows a time-stepping loop: double buffering, a reduction at each step, pooled
// temporaries, and snapshots that a second queue reads while the first computes.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image/gif"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/memcheck"
)

var (
	size          = flag.Int("size", 256, "`cells` along a side of the plate")
	maxSteps      = flag.Int("steps", 3000, "the maximum number of `steps`")
	frameInterval = flag.Int("every", 50, "`steps` from one frame to the next")
	tolerance     = flag.Float64("tolerance", 1e-5, "stop when no cell changes by this `amount` in a step")
	outputPath    = flag.String("o", "heat.gif", "the `file` for the animation")
	profilePath   = flag.String("profile", "heat.tsv", "the `file` for the profile, which \"ccl plot\" draws")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("heat: ")
	flag.Parse()
	if err := validateFlags(); err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(), memcheck.Check()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Every wrapper was freed.")
}

func validateFlags() error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; -h lists the flags", flag.Arg(0))
	case *size < 1 || *size > 8192:
		return fmt.Errorf("-size %d is outside 1 to 8192", *size)
	case *maxSteps < 1 || *frameInterval < 1:
		return fmt.Errorf("-steps %d and -every %d must be at least 1", *maxSteps, *frameInterval)
	case !(*tolerance >= 0):
		return fmt.Errorf("-tolerance %g must be at least 0", *tolerance)
	case *maxSteps / *frameInterval > 1<<30 / *size / *size:
		return fmt.Errorf("%d frames of -size %d exceed 1 GiB; increase -every", *maxSteps / *frameInterval, *size)
	case isSameFile(*outputPath, *profilePath),
		filepath.Base(*outputPath) == filepath.Base(*profilePath) && isSameFile(filepath.Dir(*outputPath), filepath.Dir(*profilePath)):
		return fmt.Errorf("-o %s and -profile %s are the same file", *outputPath, *profilePath)
	case !strings.EqualFold(filepath.Ext(*outputPath), ".gif"):
		return fmt.Errorf("-o %q must end in .gif", *outputPath)
	}
	for _, path := range []string{*outputPath, *profilePath} {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("write %s: %w", path, err)
		}
	}
	return nil
}

func isSameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

func run() error {
	scope := ccl.NewScope()
	defer scope.Destroy()
	ctx := scope.Add(ccl.NewContext())
	computeQueue := scope.Add(ccl.NewQueue(ctx, ccl.Profiling()))
	snapshotQueue := scope.Add(ccl.NewQueue(ctx, ccl.Profiling()))
	profiler := scope.Add(prof.New(), nil)
	scope.Check(profiler.AddQueue("compute", computeQueue))
	scope.Check(profiler.AddQueue("snapshots", snapshotQueue))
	if err := scope.Err(); err != nil {
		return err
	}

	profiler.Start()
	animation, err := simulate(computeQueue, snapshotQueue)
	if err != nil {
		return err
	}
	profiler.Stop()

	report, err := profiler.Calc()
	if err != nil {
		return err
	}
	var gifData, tsv bytes.Buffer
	if err := errors.Join(report.WriteSummary(os.Stdout), report.WriteTSV(&tsv), gif.EncodeAll(&gifData, animation)); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(*outputPath, gifData.Bytes(), 0o666), os.WriteFile(*profilePath, tsv.Bytes(), 0o666))
}
