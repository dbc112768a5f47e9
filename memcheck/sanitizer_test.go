package memcheck_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

var (
	annotatedLine = regexp.MustCompile(`; +// (.*)`)
	// reportedFault matches an entry's problem, and the line that has its sites.
	reportedFault = regexp.MustCompile(`(?m)^\S+: ([^(:\n]+?)(?: \(\d+ times\))?(?::.*)?\n(?:.*called from.*\n|.*other call path.*\n)* +in kernel (.*)`)
	reportedSite  = regexp.MustCompile(`\w+\.(cl|h):\d+`)
)

// readAnnotations returns "file:line: problem" for each line of the files that ends in a comment.
func readAnnotations(t *testing.T, paths ...string) (faults []string) {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for i, line := range strings.Split(string(text), "\n") {
			if m := annotatedLine.FindStringSubmatch(line); m != nil {
				faults = append(faults, fmt.Sprintf("%s:%d: %s", filepath.Base(path), i+1, m[1]))
			}
		}
	}
	slices.Sort(faults)
	return faults
}

// parseFaults returns the distinct faults of a report, in the form of readAnnotations.
func parseFaults(report string) (faults []string) {
	for _, m := range reportedFault.FindAllStringSubmatch(report, -1) {
		for _, site := range reportedSite.FindAllString(m[2], -1) {
			faults = append(faults, site+": "+m[1])
		}
	}
	slices.Sort(faults)
	return slices.Compact(faults)
}

// runInstrumented is getContextReport for a body that needs a queue. It fails the test if a kernel
// ran without any of the checks that are enabled.
func runInstrumented(t *testing.T, body func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope)) string {
	t.Helper()
	report, log := runWithLog(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
		cltest.RequireInstrumentation(t, ctx)
		body(ctx, q, scope)
	})
	require.Empty(t, log)
	return report
}

func runWithLog(t *testing.T, body func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope)) (report string, log []string) {
	t.Helper()
	var r recorder
	ctx := memcheck.Context(&r)
	require.False(t, r.isStopped, r.reports)
	defer func() { report, log = r.finish(), r.log }()
	scope := ccl.NewScope()
	defer scope.Destroy()
	body(ctx, scope.Add(ccl.NewQueue(ctx)), scope)
	return "", nil
}

func buildFile(ctx *ccl.Context, scope *ccl.Scope, path string, options ...string) *ccl.Program {
	p := scope.Add(ccl.NewProgramFromFiles(ctx, path))
	check(scope.Err())
	check(p.Build(options...))
	return p
}

func buildSource(ctx *ccl.Context, scope *ccl.Scope, source string, options ...string) *ccl.Program {
	p := scope.Add(ccl.NewProgram(ctx, source))
	check(scope.Err())
	check(p.Build(options...))
	return p
}

type record struct {
	First  int32
	_      [3]int32
	Vector ccl.Float4
	Last   int32
	_      [3]int32
}

// runBoundsKernels returns the contents of each kernel's output.
func runBoundsKernels(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope, excess int64, options ...string) (outputs [][]int32) {
	p := buildFile(ctx, scope, "testdata/bounds.cl", options...)
	in := scope.Add(ccl.NewBufferFrom(ctx, cltest.Make(16, func(i int) int32 { return int32(i) })))
	records, scratch := scope.Add(ccl.NewBufferFrom(ctx, make([]record, 16))), ccl.Local[int32](16)
	for i, kernel := range []string{"pointers", "spaces", "built_ins"} {
		out := scope.Add(ccl.NewBufferFrom(ctx, make([]int32, 16)))
		check(p.Launch(kernel, q, ccl.Range(1), out, in, []any{records, scratch, scratch}[i], excess))
		outputs = append(outputs, must(out.ReadAll(q)))
	}
	return outputs
}

func TestEachKindOfAccessIsCheckedAtAnyDistance(t *testing.T) {
	t.Parallel()
	expected := readAnnotations(t, "testdata/bounds.cl", "testdata/bounds.h")
	for _, excess := range []int64{1, 1 << 20, 1 << 40, -(1 << 33)} {
		report := runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) { runBoundsKernels(ctx, q, scope, excess) })
		require.Equal(t, expected, parseFaults(report), "excess %d: %s", excess, report)
		require.NotContains(t, report, "byte offset", "an access reached a red zone")
	}
}

func TestAccessesToTheLastElementAreValidAndGiveTheSameResults(t *testing.T) {
	t.Parallel()
	var checked, unchecked [][]int32
	require.Empty(t, runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
		checked = runBoundsKernels(ctx, q, scope, 0)
		memcheck.Disable(ctx, memcheck.Bounds)
		unchecked = runBoundsKernels(ctx, q, scope, 0)
	}))
	require.Equal(t, unchecked, checked)
}

func runRaceKernels(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope, options ...string) (outputs [][]int32) {
	p := buildFile(ctx, scope, "testdata/races.cl", options...)
	out := scope.Add(ccl.NewBuffer[int32](ctx, 128))
	for _, kernel := range []string{"missing_barriers", "small_elements", "compare_exchange"} {
		check(p.Launch(kernel, q, ccl.Range(128).Local(32), out, ccl.Local[int32](32)))
		outputs = append(outputs, must(out.ReadAll(q)))
	}
	return outputs
}

func TestRacesOnLocalMemoryAreReportedWithBothLines(t *testing.T) {
	t.Parallel()
	report := runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) { runRaceKernels(ctx, q, scope, "-DFAULT") })
	require.Equal(t, readAnnotations(t, "testdata/races.cl"), parseFaults(report), report)

	require.Empty(t, runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) {
		memcheck.Disable(ctx, memcheck.LocalRaces)
		runRaceKernels(ctx, q, scope, "-DFAULT")
	}))
}

func TestBarriersAtomicsAndEqualStoresAreNotRaces(t *testing.T) {
	t.Parallel()
	var outputs [][]int32
	require.Empty(t, runInstrumented(t, func(ctx *ccl.Context, q *ccl.Queue, scope *ccl.Scope) { outputs = runRaceKernels(ctx, q, scope) }))
	require.Equal(t, [][]int32{
		cltest.Make(128, func(i int) int32 { return int32(31 - i%32 + 31 - (i+1)%32 + 32 + 7) }),
		slices.Repeat([]int32{2}, 128),
		slices.Repeat([]int32{64}, 128),
	}, outputs)
}
