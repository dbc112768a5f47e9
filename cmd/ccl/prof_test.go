package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Eight commands with a total duration of 70 ns, and an effective duration of 54 ns.
const sampleProfile = "Q1\t0\t5\tEvent1\nQ1\t6\t10\tEvent2\nQ1\t7\t20\tEvent3\nQ3\t9\t15\tEvent4\n" +
	"Q1\t19\t30\tEvent5\nQ2\t25\t35\tEvent1\nQ3\t40\t60\tEvent1\nQ1\t58\t59\tEvent1\n"

func TestProfSummarizes(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("out.tsv", sampleProfile)
	summary := runner.requireSuccess("prof", "out.tsv")
	assert.Regexp(t, `\nEvent1 +4 +36 ns .*\nEvent3 .*\nEvent5 `, summary)
	assert.Regexp(t, `\nDuration +70 ns .*\nEffective duration +54 ns `, summary)
	assert.Regexp(t, `\nEvent1 .*\nEvent2 .*\nEvent3 `, runner.requireSuccess("prof", "out.tsv", "--sort", "name"))

	runner.writeFile("mes données/run 1.tsv", "\uFEFFqueue\tstart\tend\tname\r\n\r\n"+strings.ReplaceAll(sampleProfile, "\n", "\r\n"))
	assert.Equal(t, summary, runner.requireSuccess("prof", "mes données/run 1.tsv"))
	runner.stdin = sampleProfile
	assert.Equal(t, summary, runner.requireSuccess("prof", "-"))
}

func TestProfWarnsOfAnEmptyName(t *testing.T) {
	runner := newCommandRunner(t)
	runner.stdin = sampleProfile
	_, stderr := runner.run(0, "prof", "-")
	assert.Empty(t, stderr)
	runner.stdin += "Total\t164\t234\t\n"
	summary, stderr := runner.run(0, "prof", "-")
	assert.Contains(t, summary, "9 commands")
	assert.Contains(t, stderr, "warning: standard input has a command with an empty name")
}

func TestProfWritesATrace(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("out.tsv", sampleProfile)
	assert.Empty(t, runner.requireSuccess("prof", "out.tsv", "--trace", "-o", "trace.json"))
	var trace struct{ TraceEvents []struct{ Dur float64 } }
	require.NoError(t, json.Unmarshal([]byte(runner.readFile("trace.json")), &trace))
	total := 0.0
	for _, event := range trace.TraceEvents {
		total += event.Dur
	}
	assert.InDelta(t, 0.070, total, 1e-9)
}

func TestFailedCommandModifiesNoFile(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("bad.tsv", sampleProfile+"Q1\t70\tsoon\tEvent1\n")
	runner.writeFile("good.svg", sampleProfile)
	runner.writeFile("old.svg", "old")
	for _, command := range []string{"prof", "plot"} {
		assert.Contains(t, runner.requireFailure(exitFailure, command, "bad.tsv", "-o", "old.svg"), `bad.tsv: line 9: end "soon"`)
		assert.Contains(t, runner.requireFailure(exitFailure, command, "none.tsv", "-o", "old.svg"), "none.tsv")
		assert.Contains(t, runner.requireFailure(exitFailure, command, "good.svg", "-o", "./good.svg"), "is the input")
		assert.Contains(t, runner.requireFailure(exitFailure, command, "good.svg", "-o", "missing/out.svg"), "write missing/out.svg")
	}
	assert.Equal(t, "old", runner.readFile("old.svg"))
	assert.Equal(t, sampleProfile, runner.readFile("good.svg"))
}
