package main

import (
	"time"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
)

func init() {
	register(group{name: "profile", order: 75, peers: []peer{plainC}, cases: []benchCase{
		recordAndReport(),
		newAnalysisCase("Analyse 32,000 commands", 32_000),
		newAnalysisCase("Analyse a million commands", 1_000_000),
	}})
}

// recordAndReport does more than its peer, which only reads the timestamps.
func recordAndReport() benchCase {
	return benchCase{name: "Launch, record and analyse", workload: "launch_profiled", expected: expectAdd5, setup: func(s *session) trial {
		s.q = destroyAtEnd(s, must(ccl.NewQueue(s.ctx, ccl.Profiling())))
		d, p := newLaunchData(s), destroyAtEnd(s, prof.New())
		check(p.AddQueue("", s.q))
		k := must(d.prg.Kernel("add5"))
		return trial{sum: s.newChecksumFunc(d.c), run: func(first, n int) error {
			for op := first; op < first+n; op++ {
				check(k.Launch(s.q, launchRange, d.a, d.b, d.c, op, launchItems))
			}
			must(p.Calc())
			return p.Reset()
		}}
	}}
}

// generateRecords returns commands of eight names on four queues, queue after
// queue as a profiler collects them, and the sum of their durations.
func generateRecords(n int) (records []prof.Record, total time.Duration) {
	queues, names := []string{"a", "b", "c", "d"}, []string{"write", "read", "copy", "fill", "k1", "k2", "k3", "k4"}
	var free [4]time.Duration
	for i, word := range makePattern(n) {
		q := i * len(queues) / n
		start, length := free[q]+time.Duration(word>>20), time.Duration(1+word>>3&0x3fff)
		records = append(records, prof.Record{Queue: queues[q], Name: names[word&7], Start: start, End: start + length})
		free[q], total = start+length, total+length
	}
	return records, total
}

func newAnalysisCase(name string, n int) benchCase {
	return benchCase{name: name, expected: expectOperationCount, slow: n > 100_000, setup: func(*session) trial {
		records, total := generateRecords(n)
		return newCountingTrial(func(int) (bool, error) {
			r := prof.Analyze(records)
			return r.Duration == total && len(r.Overlaps) == 8*9/2, nil
		})
	}}
}
