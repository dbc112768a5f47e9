package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/internal/cltest"
)

func TestMain(m *testing.M) { cltest.Main(m, main) }

func TestPipelineExportsOnePass(t *testing.T) {
	cmd := cltest.Command(t, "-n=64")
	summary, stderr, status := cltest.Run(t, cmd)
	require.Zero(t, status, stderr)
	assert.Contains(t, stderr, "100%")
	assert.Contains(t, summary, "Every wrapper was freed.")

	file, err := os.Open(filepath.Join(cmd.Dir, "pipeline.tsv"))
	require.NoError(t, err)
	defer file.Close()
	records, err := prof.ReadTSV(file)
	require.NoError(t, err)
	if len(records) == 0 { // a device without a timer
		assert.Contains(t, summary, "Omitted: 32 commands with invalid timestamps")
		return
	}
	assert.Len(t, records, 4*chunkCount)
	assert.Regexp(t, `scramble +8 `, summary)
}

func TestInvalidArgumentsPrintOneLine(t *testing.T) {
	for expected, arg := range map[string]string{
		"pipeline: -n 0 is outside": "-n=0",
		"-n 999999999 is outside":   "-n=999999999",
		"unexpected argument":       "4096",
		"write missing/p.tsv":       "-o=missing/p.tsv",
	} {
		cltest.AssertRejects(t, "pipeline.tsv", expected, arg)
	}
}
