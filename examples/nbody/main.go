// Nbody simulates a close encounter of two galaxies, and renders the final positions.
//
// It shows an array of structs whose Go type is generated from the kernel's, and a
// kernel with local memory and a suggested work size.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"image/png"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/schollz/progressbar/v3"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

//go:generate go tool ccl gen nbody.cl

const (
	dt        = 0.02
	softening = 0.1 // bounds the acceleration at small distances
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("nbody: ")
	n := flag.Int("n", 2000, "the `number` of bodies; 100000 is suitable for a large GPU")
	steps := flag.Int("steps", 300, "the `number` of steps")
	outputPath := flag.String("o", "nbody.png", "the `file` for the image")
	flag.Parse()
	if err := errors.Join(run(*n, *steps, *outputPath), memcheck.Check()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Every wrapper was freed.")
}

func run(n, steps int, outputPath string) error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; -h lists the flags", flag.Arg(0))
	case n < 2 || n > 1<<22:
		return fmt.Errorf("-n %d is outside 2 to %d", n, 1<<22)
	case steps < 0:
		return fmt.Errorf("-steps %d is negative", steps)
	case !strings.EqualFold(filepath.Ext(outputPath), ".png"):
		return fmt.Errorf("-o %q must end in .png", outputPath)
	}
	if _, err := os.Stat(filepath.Dir(outputPath)); err != nil {
		return fmt.Errorf("write %s: %w", outputPath, err)
	}
	scope := ccl.NewScope()
	defer scope.Destroy()
	ctx := scope.Add(ccl.NewContext())
	q := scope.Add(ccl.NewQueue(ctx))
	if err := scope.Err(); err != nil {
		return err
	}

	bodies, err := simulate(q, newGalaxies(n), steps)
	if err != nil {
		return err
	}
	fmt.Printf("Moved %d bodies through %d steps on %s.\n", n, steps, q.Device().Name())
	var file bytes.Buffer
	if err := png.Encode(&file, renderBodies(bodies)); err != nil {
		return err
	}
	return os.WriteFile(outputPath, file.Bytes(), 0o666)
}

// simulate returns the state of bodies after the given number of steps, and shows progress.
func simulate(q *ccl.Queue, bodies []Body, steps int) ([]Body, error) {
	scope := ccl.NewScope()
	defer scope.Destroy()
	k := scope.Add(NewKernels(q.Context()))
	current := scope.Add(ccl.NewBufferFrom(q.Context(), bodies))
	next := scope.Add(ccl.NewBuffer[Body](q.Context(), len(bodies)))
	ndRange, err := k.AdvanceKernel().SuggestWorksizes(q.Device(), len(bodies))
	if err := cmp.Or(scope.Err(), err); err != nil {
		return nil, err
	}
	bar := progressbar.Default(int64(steps), "steps")
	for range steps {
		args := AdvanceArgs{Next: next, Current: current, Tile: ndRange.LocalSize()[0], N: uint32(len(bodies)), Dt: dt, Softening: softening}
		if err := k.LaunchAdvance(q, ndRange, args); err != nil {
			return nil, err
		}
		if err := q.Finish(); err != nil { // only so that the progress bar counts completed steps
			return nil, err
		}
		_ = bar.Add(1) // a failure to display progress is harmless
		current, next = next, current
	}
	return current.ReadAll(q)
}
