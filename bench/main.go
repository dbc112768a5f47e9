// Bench times goccl, through its public API, beside other implementations of the same workload on the
// same device, and prints the times and their ratios as Markdown tables. Run it with
//
//	make bench ARGS='-quick -run launch'
//
// The device is the best one, or the one that CCL_DEVICE names. Every result is checked; a wrong
// one, or a peer that fails, makes the exit status 1.
//
// A group of cases is one file here that calls register. Its peers are programs in peers/, which
// speak the line protocol of peers/protocol/protocol.h, and all share the kernels in cl/.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

// options is what the command line asks for.
type options struct {
	run, skip, peers *regexp.Regexp
	quick, list      bool
	serve            bool
	rounds           int
	roundTime        time.Duration
	python           string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if err := run(parseOptions()); err != nil {
		log.Fatal(err)
	}
}

func parseOptions() options {
	var o options
	addPatternFlag := func(dst **regexp.Regexp, name, usage string) {
		flag.Func(name, usage, func(s string) (err error) {
			*dst, err = regexp.Compile("(?i)" + s)
			return err
		})
	}
	addPatternFlag(&o.run, "run", "run only the cases whose group/name matches this `regexp`")
	addPatternFlag(&o.skip, "skip", "leave out the cases whose group/name matches this `regexp`")
	addPatternFlag(&o.peers, "peers", "run only the peers whose name matches this `regexp`")
	flag.BoolVar(&o.quick, "quick", false, "take fewer and shorter rounds, and leave out the slow cases")
	flag.BoolVar(&o.list, "list", false, "list the cases and run nothing")
	flag.BoolVar(&o.serve, "serve", false, "run as a peer, on standard input and output")
	flag.IntVar(&o.rounds, "rounds", 0, "rounds for each case (default 9, or 3 with -quick)")
	flag.DurationVar(&o.roundTime, "time", 0, "length of a round (default 20ms, or 5ms with -quick)")
	flag.StringVar(&o.python, "python", "/usr/bin/python3", "the `interpreter` that has PyOpenCL")
	flag.Parse()
	if flag.NArg() > 0 || o.rounds < 0 || o.roundTime < 0 {
		flag.Usage()
		os.Exit(2)
	}

	rounds, roundTime := 9, 20*time.Millisecond
	if o.quick {
		rounds, roundTime = 3, 5*time.Millisecond
	}
	if o.rounds == 0 {
		o.rounds = rounds
	}
	if o.roundTime == 0 {
		o.roundTime = roundTime
	}
	return o
}

// selectGroups returns the groups in their order, with only the cases that are asked for.
func (o options) selectGroups() []group {
	var selected []group
	for _, g := range groups {
		g.cases = slices.DeleteFunc(slices.Clone(g.cases), func(c benchCase) bool {
			name := g.name + "/" + c.name
			return o.quick && c.slow || o.run != nil && !o.run.MatchString(name) || o.skip != nil && o.skip.MatchString(name)
		})
		g.peers = slices.DeleteFunc(slices.Clone(g.peers), func(p peer) bool {
			return o.peers != nil && !o.peers.MatchString(p.name)
		})
		if len(g.cases) > 0 {
			selected = append(selected, g)
		}
	}
	slices.SortStableFunc(selected, func(a, b group) int { return a.order - b.order })
	return selected
}

func run(o options) error {
	if o.serve {
		return serve()
	}
	selected := o.selectGroups()
	if len(selected) == 0 {
		return errors.New("no case matches; -list shows the cases")
	}
	if o.list {
		for _, g := range selected {
			for _, c := range g.cases {
				fmt.Printf("%s/%s\n", g.name, c.name)
			}
		}
		return nil
	}

	// The kernels and the peers are beside the executable.
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.Chdir(filepath.Dir(executable)); err != nil {
		return err
	}
	ctx, err := ccl.NewContext()
	if err != nil {
		return err
	}

	r := runner{options: o, ctx: ctx, processes: map[peer]*process{}}
	printHeading(ctx.Devices()[0], o)
	for _, g := range selected {
		r.runGroup(g)
	}
	printLargestRatios(r.rows)
	r.close()
	ctx.Destroy()
	return errors.Join(append(r.failures, memcheck.Check())...)
}
