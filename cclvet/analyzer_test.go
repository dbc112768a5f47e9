package cclvet

import (
	"cmp"
	"go/format"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"
)

// The cases import the real library. Loading it takes seconds, so one run serves all checks.
func TestAnalyzerReportsExactlyTheExpectedDiagnostics(t *testing.T) {
	if os.Getenv("GOCCL_TEST_SIZE") == "small" {
		t.Skip("the analyzer does not depend on the driver")
	}
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	results := analysistest.Run(t, root, Analyzer,
		"./cclvet/testdata/cases", "./cclvet/testdata/fixes", "./cclvet/testdata/helpers", "./cclvet/testdata/generic")

	index := slices.IndexFunc(results, func(r *analysistest.Result) bool { return r.Action.Package.Name == "fixes" })
	require.GreaterOrEqual(t, index, 0)
	expected, err := os.ReadFile("testdata/fixes/fixes.go.golden")
	require.NoError(t, err)
	assert.Equal(t, string(expected), applyFixes(t, results[index], "testdata/fixes/fixes.go"))
}

// applyFixes returns the formatted text of the file at path after all fixes in result.
func applyFixes(t *testing.T, result *analysistest.Result, path string) string {
	t.Helper()
	var edits []analysis.TextEdit
	for _, diagnostic := range result.Action.Diagnostics {
		for _, fix := range diagnostic.SuggestedFixes {
			edits = append(edits, fix.TextEdits...)
		}
	}
	slices.SortFunc(edits, func(a, b analysis.TextEdit) int { return cmp.Compare(b.Pos, a.Pos) })
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, edit := range edits {
		file := result.Action.Package.Fset.File(edit.Pos)
		text = slices.Replace(text, file.Offset(edit.Pos), file.Offset(edit.End), edit.NewText...)
	}
	text, err = format.Source(text)
	require.NoError(t, err)
	return string(text)
}
