package main

import "fmt"

// A group is one table of the report.
type group struct {
	name  string
	order int    // the table's position in the report
	peers []peer // each does the workload of every case
	cases []benchCase
}

// A benchCase is one row: an operation that each implementation repeats.
//
// Operations are numbered from 0, on through all rounds. At the end an implementation reports a
// checksum of their output, which must equal expected(the number of operations).
type benchCase struct {
	name         string
	workload     string // what the peers are asked for: the name of a workload, then its whole numbers
	peers        []peer // if set, the only ones among the group's that have the workload
	bytes        int    // if set, the bytes that an operation moves, for GB/s
	slow         bool   // left out by -quick
	expected     func(ops int) uint32
	setup        func(s *session) trial
	alternatives []alternative
}

// An alternative is a further implementation that runs in this process, such as plain Go.
type alternative struct {
	name     string
	setup    func(s *session) trial
	expected func(ops int) uint32 // if nil, the case's
}

// A trial is a case made ready to run. The clock stops when the session's queue has finished.
type trial struct {
	step func(op int) error
	run  func(first, n int) error // instead of step: n operations at once
	// before, if set, runs ahead of each operation, outside the timed region.
	before func() error
	sum    func() uint32
}

var groups []group

// register adds a group to the suite. Each group's file calls it from init.
func register(g group) { groups = append(groups, g) }

// expectConstant is the expected checksum of a case whose result does not depend on the number of operations.
func expectConstant(sum func() uint32) func(int) uint32 {
	return func(int) uint32 { return sum() }
}

// expectOperationCount is the expected checksum of a case in which each operation counts one.
func expectOperationCount(ops int) uint32 { return uint32(ops) }

// newCountingTrial is the trial of such a case: it counts the operations that report success.
func newCountingTrial(operation func(op int) (bool, error)) trial {
	var successCount uint32
	return trial{sum: func() uint32 { return successCount }, step: func(op int) error {
		ok, err := operation(op)
		if ok {
			successCount++
		}
		return err
	}}
}

// formatSize writes a number of bytes in the binary unit that suits it.
func formatSize(bytes int) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%.3g KB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.3g MB", float64(bytes)/(1<<20))
}

// boolToInt formats a flag as a parameter of a workload.
var boolToInt = map[bool]int{true: 1}
