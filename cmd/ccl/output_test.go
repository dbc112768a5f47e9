package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOutputToARedirectedStreamPreservesOtherOutput(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("p.tsv", sampleProfile)
	expected := "before\n" + runner.requireSuccess("prof", "p.tsv") + "after\n"
	for _, runner.script = range []string{
		`echo before >log; "$0" prof p.tsv -o /dev/stdout >>log; echo after >>log`,
		`echo before >log; "$0" prof p.tsv -o /dev/fd/3 3>>log; echo after >>log`,
		`{ echo before; "$0" prof p.tsv -o /dev/stdout; echo after; } >log`,
		`{ echo before >&2; "$0" prof p.tsv -o /dev/stderr; echo after >&2; } 2>log`,
	} {
		runner.requireSuccess()
		assert.Equal(t, expected, runner.readFile("log"), runner.script)
	}
}

func TestNoMessageFollowsAResultOnStandardOutput(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("p.tsv", sampleProfile)
	runner.writeFile("k.cl", "kernel void k(global int* x) { *x = 1; }")
	runner.script = `"$0" plot p.tsv >p.svg; "$0" build k.cl -o /dev/stdout | cat >k.bin`
	runner.requireSuccess()
	assert.NotContains(t, runner.readFile("p.svg"), "Wrote")
	assert.NotContains(t, runner.readFile("k.bin"), "Built 1 kernel")
}

func TestOutputCannotBeStandardInput(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("p.svg", sampleProfile)
	for _, runner.script = range []string{`"$0" prof - -o p.svg <p.svg`, `"$0" plot - -o p.svg <p.svg`} {
		assert.Contains(t, runner.requireFailure(exitFailure), "is standard input")
		assert.Equal(t, sampleProfile, runner.readFile("p.svg"))
	}
	runner.script = `"$0" prof - -o /dev/null </dev/null`
	runner.requireSuccess()
}
