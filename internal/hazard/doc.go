// Package hazard finds conflicts between unordered commands, between a command and a
// mapping, and between a write and the host's use of its slice.
//
// It is a [sched.Tracer], and keeps vector clocks. A command follows its wait list, the
// commands that its queue orders before it, and all that the program had observed to complete
// when it submitted the command or completed one of its user events. The host is one
// timeline: what one goroutine has observed counts for all.
//
// Where information is missing or a limit is reached, the checker assumes more ordering or
// evicts an access. That can hide a conflict, but never reports a correct program.
//
// # Lock order
//
// hostSlices.mu comes before the scheduler's locks, and checker.mu after them.
package hazard
