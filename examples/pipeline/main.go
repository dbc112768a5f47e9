// Command pipeline streams data through a device in chunks, with one queue each
// for uploads, kernels and downloads, so that the three overlap. It prints the
// profile, and exports it for "ccl plot".
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/schollz/progressbar/v3"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/memcheck"
)

//go:generate go tool ccl gen pipeline.cl

const (
	chunkCount = 8
	stepCount  = 2048
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("pipeline: ")
	chunkLength := flag.Int("n", 1<<14, "the `number` of values in a chunk; 4194304 is suitable for a large GPU")
	profilePath := flag.String("o", "pipeline.tsv", "the `file` for the profile")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q; -h lists the flags", flag.Arg(0))
	}
	if *chunkLength < 1 || *chunkLength > 1<<26 {
		log.Fatalf("-n %d is outside 1 to %d", *chunkLength, 1<<26)
	}
	if err := errors.Join(run(*chunkLength, *profilePath), memcheck.Check()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Every wrapper was freed.")
}

type pipeline struct {
	upload, compute, download *ccl.Queue
	kernels                   *Kernels
	buffers                   [chunkCount]*ccl.Buffer[uint32]
}

func run(chunkLength int, profilePath string) error {
	if _, err := os.Stat(filepath.Dir(profilePath)); err != nil {
		return fmt.Errorf("write %s: %w", profilePath, err)
	}
	scope := ccl.NewScope()
	defer scope.Destroy()
	ctx := scope.Add(ccl.NewContext())
	profiler := scope.Add(prof.New(), nil)
	p := pipeline{kernels: scope.Add(NewKernels(ctx))}
	for name, q := range map[string]**ccl.Queue{"upload": &p.upload, "compute": &p.compute, "download": &p.download} {
		*q = scope.Add(ccl.NewQueue(ctx, ccl.Profiling()))
		scope.Check(profiler.AddQueue(name, *q))
	}
	for i := range p.buffers {
		p.buffers[i] = scope.Add(ccl.NewBuffer[uint32](ctx, chunkLength))
	}
	// Transfers of pinned memory use DMA, and can overlap kernels.
	pinned := scope.Add(ccl.NewPinned[uint32](ctx, chunkCount*chunkLength))
	if err := scope.Err(); err != nil {
		return err
	}
	data := pinned.Data()

	// The warm-up pass includes lazy compilation and allocation, so Reset discards its commands.
	if err := errors.Join(p.processChunks(data, 1, func() {}), profiler.Reset()); err != nil {
		return err
	}
	for i := range data {
		data[i] = uint32(i)
	}
	bar := progressbar.Default(chunkCount, "chunks")
	profiler.Start()
	if err := p.processChunks(data, stepCount, func() { _ = bar.Add(1) }); err != nil {
		return err
	}
	profiler.Stop()
	if err := verifyResults(data); err != nil {
		return err
	}

	report, err := profiler.Calc()
	if err != nil {
		return err
	}
	var tsv bytes.Buffer
	if err := errors.Join(report.WriteSummary(os.Stdout), report.WriteTSV(&tsv)); err != nil {
		return err
	}
	return os.WriteFile(profilePath, tsv.Bytes(), 0o666)
}

// processChunks replaces data with its results after scrambleSteps iterations, and calls
// reportProgress as each chunk completes. A command depends only on those of its own chunk.
func (p pipeline) processChunks(data []uint32, scrambleSteps uint32, reportProgress func()) error {
	var downloads [chunkCount]*ccl.Event
	for i, b := range p.buffers {
		chunk, ndRange := data[i*b.Len():][:b.Len()], ccl.Range(b.Len())
		uploaded, err := b.EnqueueWrite(p.upload, chunk)
		if err != nil {
			return err
		}
		if _, err := p.kernels.EnqueueScramble(p.compute, ndRange, ccl.Events{uploaded}, ScrambleArgs{X: b, Steps: scrambleSteps}); err != nil {
			return err
		}
		folded, err := p.kernels.EnqueueFold(p.compute, ndRange, nil, FoldArgs{X: b})
		if err != nil {
			return err
		}
		if downloads[i], err = b.EnqueueRead(p.download, chunk, folded); err != nil {
			return err
		}
	}
	for _, download := range downloads {
		if err := download.Wait(); err != nil {
			return err
		}
		reportProgress()
	}
	return nil
}

// verifyResults composes all steps into one multiplication and one addition.
func verifyResults(data []uint32) error {
	multiplier, increment := uint32(1), uint32(0)
	for step := range uint32(stepCount) {
		multiplier, increment = multiplier*1664525, increment*1664525+step
	}
	for i, actual := range data {
		if expected := uint32(i)*multiplier + increment; actual != expected^expected>>16 {
			return fmt.Errorf("value %d is %d, expected %d", i, actual, expected^expected>>16)
		}
	}
	return nil
}
