package main

import (
	"errors"
	"fmt"
	"sync"

	"github.com/goccl/goccl/ccl"
)

//go:generate go tool ccl gen --type LaunchKernels -o launch_gen.go cl/launch.cl

const (
	launchItems     = 1024
	launchLanes     = 16
	launchLocalSize = 256
)

var launchRange = ccl.Range(launchItems).Local(launchLocalSize)

func init() {
	register(group{name: "launch", order: 10, peers: defaultPeers, cases: []benchCase{
		launch5("Launch, 5 arguments, none changes", launchStyle{changes: noArg}),
		launch5("Launch, 5 arguments, one changes", launchStyle{changes: oneArg}),
		launch5("Launch, 5 arguments, all change", launchStyle{changes: allArgs}),
		launch5("Enqueue (an event), one changes", launchStyle{changes: oneArg, event: true}),
		launch5("Enqueue (an event), all change", launchStyle{changes: allArgs, event: true}),
		launch5("Launch by name, all change", launchStyle{changes: allArgs, byName: true}),
		launch5("Generated launcher, all change", launchStyle{changes: allArgs, generated: true}),
		launch12(),
		launchStruct(),
		launchFromGoroutines("16 goroutines launch once, a kernel each", false),
		launchFromGoroutines("16 goroutines launch once, one kernel", true),
		launch5("Launch and Finish", launchStyle{changes: oneArg, finish: true}),
		launchProfiled(),
	}})
}

// launchData is what the launch cases start from: two inputs and an output of zeros.
type launchData struct {
	prg     *ccl.Program
	a, b, c *ccl.Buffer[uint32]
}

func newLaunchData(s *session) launchData {
	words := makePattern(2 * launchItems)
	return launchData{s.program("launch"), s.buffer(words[:launchItems]), s.buffer(words[launchItems:]), s.zeros(launchItems)}
}

// expectAdded is the checksum of an output after each operation has added
// timesA*a[i] + timesB*b[i] + scalar(op) to its first n elements.
// It counts the operations first, first+stride… below ops.
func expectAdded(first, stride, ops, n int, timesA, timesB uint32, scalar func(op int) int) uint32 {
	var count, scalars uint32
	for op := first; op < ops; op += stride {
		count++
		scalars += uint32(scalar(op))
	}
	words := makePattern(2 * launchItems)
	c := make([]uint32, n)
	for i := range c {
		c[i] = count*(timesA*words[i]+timesB*words[launchItems+i]) + scalars
	}
	return checksum(c)
}

func identity(op int) int { return op }

// expectAdd5 is the result of add5(a, b, c, op, launchItems) for each operation.
func expectAdd5(ops int) uint32 { return expectAdded(0, 1, ops, launchItems, 1, 2, identity) }

// How many of the five arguments differ from one launch to the next. The C peer sets only those.
const (
	noArg   = 0
	oneArg  = 1
	allArgs = 5
)

type launchStyle struct {
	changes                          int
	event, finish, byName, generated bool
}

func launch5(name string, style launchStyle) benchCase {
	expected := expectAdd5
	switch style.changes {
	case noArg:
		expected = func(ops int) uint32 { return expectAdded(0, 1, ops, launchItems, 1, 2, func(int) int { return 0 }) }
	case allArgs:
		expected = func(ops int) uint32 {
			return expectAdded(0, 2, ops, launchItems, 1, 2, identity) + expectAdded(1, 2, ops, launchItems-1, 2, 1, identity)
		}
	}
	workload := fmt.Sprint("launch5 ", style.changes, boolToInt[style.event], boolToInt[style.finish])

	return benchCase{name: name, workload: workload, expected: expected, alternatives: newBareAlternative(style.setUpBare), setup: func(s *session) trial {
		d, c2 := newLaunchData(s), s.zeros(launchItems)
		k := must(d.prg.Kernel("add5"))
		var launchers *LaunchKernels
		if style.generated {
			launchers = destroyAtEnd(s, must(NewLaunchKernels(s.ctx)))
		}
		return trial{sum: s.newChecksumFunc(d.c, c2), step: func(op int) (err error) {
			a, b, c, n := d.a, d.b, d.c, launchItems
			if style.changes == noArg {
				op = 0
			} else if style.changes == allArgs && op&1 == 1 {
				a, b, c, n = b, a, c2, n-1
			}
			switch {
			case style.event:
				_, err = k.Enqueue(s.q, launchRange, nil, a, b, c, op, n)
			case style.generated:
				err = launchers.LaunchAdd5(s.q, launchRange, Add5Args{A: a, B: b, C: c, D: uint32(op), N: uint32(n)})
			case style.byName:
				err = d.prg.Launch("add5", s.q, launchRange, a, b, c, op, n)
			default:
				err = k.Launch(s.q, launchRange, a, b, c, op, n)
			}
			if style.finish && err == nil {
				err = s.q.Finish()
			}
			return err
		}}
	}}
}

func launch12() benchCase {
	return benchCase{
		name: "Launch, 12 arguments, five change", workload: "launch12", alternatives: newBareAlternative(setUpBareLaunch12),
		expected: func(ops int) uint32 {
			return expectAdded(0, 1, ops, launchItems, 3, 2, func(op int) int { return op + op%100 + op%10 + op + op%256 })
		},
		setup: func(s *session) trial {
			d := newLaunchData(s)
			k := must(d.prg.Kernel("add12"))
			return trial{sum: s.newChecksumFunc(d.c), step: func(op int) error {
				return k.Launch(s.q, launchRange, d.a, d.b, d.a, d.b, d.a, d.c,
					op, -(op % 100), float64(op%10), uint64(op)<<32, op%256, launchItems)
			}}
		},
	}
}

func launchStruct() benchCase {
	type settings struct {
		D, N uint32
		Gain float32
		Bias uint32
	}
	return benchCase{
		name: "Launch, a struct changes", workload: "launch_struct", alternatives: newBareAlternative(setUpBareLaunchStruct),
		expected: func(ops int) uint32 {
			return expectAdded(0, 1, ops, launchItems, 1, 2, func(op int) int { return op + 7 })
		},
		setup: func(s *session) trial {
			d := newLaunchData(s)
			k := must(d.prg.Kernel("add_struct"))
			return trial{sum: s.newChecksumFunc(d.c), step: func(op int) error {
				return k.Launch(s.q, launchRange, d.a, d.b, d.c, settings{uint32(op), launchItems, 2, 7})
			}}
		},
	}
}

func launchProfiled() benchCase {
	return benchCase{name: "Launch, profiled", workload: "launch_profiled", expected: expectAdd5, setup: func(s *session) trial {
		s.q = destroyAtEnd(s, must(ccl.NewQueue(s.ctx, ccl.Profiling())))
		d := newLaunchData(s)
		k := must(d.prg.Kernel("add5"))
		return trial{sum: s.newChecksumFunc(d.c), step: func(op int) error {
			return k.Launch(s.q, launchRange, d.a, d.b, d.c, op, launchItems)
		}}
	}}
}

// launchFromGoroutines gives each goroutine a queue and an output of its own.
// An operation is one launch from each.
func launchFromGoroutines(name string, shareKernel bool) benchCase {
	return benchCase{
		name: name, workload: fmt.Sprint("launch_threads ", launchLanes), alternatives: newBareAlternative(setUpBareGoroutines),
		expected: func(ops int) uint32 { return launchLanes * expectAdd5(ops) },
		setup: func(s *session) trial {
			d := newLaunchData(s)
			var outs []*ccl.Buffer[uint32]
			var lanes []func(first, n int) error
			for range launchLanes {
				q, c, k := destroyAtEnd(s, must(ccl.NewQueue(s.ctx))), s.zeros(launchItems), must(d.prg.Kernel("add5"))
				if !shareKernel {
					k = destroyAtEnd(s, must(ccl.NewKernel(d.prg, "add5")))
				}
				outs = append(outs, c)
				lanes = append(lanes, func(first, n int) error {
					for op := first; op < first+n; op++ {
						if err := k.Launch(q, launchRange, d.a, d.b, c, op, launchItems); err != nil {
							return err
						}
					}
					return q.Finish()
				})
			}
			return trial{sum: s.newChecksumFunc(outs...), run: runConcurrently(lanes)}
		},
	}
}

// runConcurrently returns a trial's run that calls each of lanes on its own goroutine.
func runConcurrently(lanes []func(first, n int) error) func(first, n int) error {
	return func(first, n int) error {
		var wg sync.WaitGroup
		errs := make([]error, len(lanes))
		for i, lane := range lanes {
			wg.Go(func() { errs[i] = lane(first, n) })
		}
		wg.Wait()
		return errors.Join(errs...)
	}
}
