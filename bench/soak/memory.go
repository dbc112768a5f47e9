package main

import (
	"fmt"
	"os"
	"runtime"
)

// A sample is the memory of the process, in MiB. The resident size includes the driver's.
type sample struct{ heap, resident float64 }

const mebibyte = 1 << 20

// tolerance is what the peaks may differ by, since the commands in flight and the allocators' spare
// pages vary. In a full run it is less than 2 bytes for each launch, or 17 for each buffer.
var tolerance = sample{heap: 4, resident: 8}

func measure() (sample, error) {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	text, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return sample{}, err
	}
	var size, pages int
	_, err = fmt.Sscan(string(text), &size, &pages)
	return sample{float64(stats.HeapAlloc) / mebibyte, float64(pages*os.Getpagesize()) / mebibyte}, err
}

func findPeak(samples []sample) (p sample) {
	for _, s := range samples {
		p = sample{max(p.heap, s.heap), max(p.resident, s.resident)}
	}
	return p
}

// computeGrowth is the peak of the second half of a run, less that of the first.
func computeGrowth(samples []sample) sample {
	first, second := findPeak(samples[:len(samples)/2]), findPeak(samples[len(samples)/2:])
	return sample{second.heap - first.heap, second.resident - first.resident}
}

func (g sample) checkTolerance() error {
	if g.heap > tolerance.heap || g.resident > tolerance.resident {
		return fmt.Errorf("memory is not constant: the Go heap may grow by %g MiB, and the resident size by %g", tolerance.heap, tolerance.resident)
	}
	return nil
}
