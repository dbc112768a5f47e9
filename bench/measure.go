package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/goccl/goccl/ccl"
)

// errUnsupported is an implementation's reply that it, or the device, does not support a case.
var errUnsupported = errors.New("unsupported")

// An implementation executes a case's workload: in goccl, in a peer or in an alternative.
type implementation interface {
	begin() error
	run(ops int) (time.Duration, error)
	sum() (uint32, error)
	end()
}

// An entry is an implementation and what has been measured of it.
type entry struct {
	implementation
	name     string
	expected func(ops int) uint32
	batch    int       // operations in a round
	ops      int       // operations so far
	samples  []float64 // nanoseconds for an operation, one for each round
	err      error
}

// round runs one batch, unless the implementation has failed, and returns the time of an operation.
func (e *entry) round() float64 {
	if e.err != nil {
		return 0
	}
	var elapsed time.Duration
	elapsed, e.err = e.run(e.batch)
	e.ops += e.batch
	return float64(elapsed) / float64(e.batch)
}

// calibrate warms the implementation up, and finds the batch that takes about as long as a round should.
func (e *entry) calibrate(roundTime time.Duration) {
	e.batch = 1
	e.round() // The first operation compiles kernels and touches memory.
	for e.err == nil {
		// By the wall clock, so that what runs outside the timed region counts towards a round's length too.
		start := time.Now()
		e.round()
		grow := float64(roundTime) / float64(time.Since(start))
		e.batch = max(1, int(float64(e.batch)*min(grow, 8)))
		if grow < 2 {
			return
		}
	}
}

func (e *entry) verify() {
	if e.err != nil {
		return
	}
	got, err := e.sum()
	if expected := e.expected(e.ops); err == nil && got != expected {
		err = fmt.Errorf("wrong result: checksum %#x, expected %#x, after %d operations", got, expected, e.ops)
	}
	e.err = err
}

func (e *entry) median() float64 {
	sorted := slices.Sorted(slices.Values(e.samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// measure times the entries in turn, round after round, so that a change in the machine's speed
// affects them equally. Each round starts with another of them.
func measure(entries []*entry, o options) {
	// The set-up is not timed, and is mostly spent making data, so all do theirs at once.
	forEachConcurrently(entries, func(e *entry) { e.err = e.begin() })
	runtime.GC()
	for _, e := range entries {
		e.calibrate(o.roundTime)
	}
	for round := range o.rounds {
		for i := range entries {
			e := entries[(round+i)%len(entries)]
			e.samples = append(e.samples, e.round())
		}
	}
	forEachConcurrently(entries, func(e *entry) {
		e.verify()
		e.end()
	})
}

// forEachConcurrently runs do for each peer on a goroutine of its own. This process's entries run sequentially,
// so that the cases need not be written for more than one goroutine.
func forEachConcurrently(entries []*entry, do func(*entry)) {
	var wg sync.WaitGroup
	for _, e := range entries {
		if _, ok := e.implementation.(remote); ok {
			wg.Go(func() { do(e) })
		}
	}
	for _, e := range entries {
		if _, ok := e.implementation.(remote); !ok {
			do(e)
		}
	}
	wg.Wait()
}

// A runner runs groups on one device, and keeps the peers running from one to the next.
type runner struct {
	options
	ctx       *ccl.Context
	processes map[peer]*process
	rows      []row
	failures  []error
}

func (r *runner) runGroup(g group) {
	g.peers = slices.DeleteFunc(g.peers, func(p peer) bool {
		_, err := os.Stat(p.path())
		return p.optional && err != nil
	})
	table := newTable(g)
	for _, c := range g.cases {
		entries := r.entries(g, c)
		measure(entries, r.options)
		for _, e := range entries {
			if e.err != nil && !errors.Is(e.err, errUnsupported) {
				r.failures = append(r.failures, fmt.Errorf("%s/%s: %s: %w", g.name, c.name, e.name, e.err))
			}
		}
		row := newRow(g, c, entries)
		table.print(row)
		r.rows = append(r.rows, row)
	}
}

// entries returns the implementations for a case, goccl first.
func (r *runner) entries(g group, c benchCase) []*entry {
	entries := []*entry{{name: "goccl", expected: c.expected, implementation: &session{ctx: r.ctx, setup: c.setup}}}
	for _, p := range g.peers {
		r.processes[p] = cmp.Or(r.processes[p], newProcess(p, r.python, r.ctx.Devices()[0]))
		if c.workload != "" && (c.peers == nil || slices.Contains(c.peers, p)) {
			entries = append(entries, &entry{name: p.name, expected: c.expected, implementation: remote{r.processes[p], c.workload}})
		}
	}
	for _, v := range c.alternatives {
		if v.expected == nil {
			v.expected = c.expected
		}
		entries = append(entries, &entry{name: v.name, expected: v.expected, implementation: &session{ctx: r.ctx, setup: v.setup}})
	}
	return entries
}

func (r *runner) close() {
	for p, process := range r.processes {
		if err := process.stop(); err != nil {
			r.failures = append(r.failures, fmt.Errorf("%s: %w", p.name, err))
		}
	}
}
