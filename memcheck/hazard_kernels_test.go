package memcheck_test

import (
	"testing"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

// Each kernel accesses every stride-th element of x from first on.
const stridedSource = `
#define ELEMENT x[first + stride * get_global_id(0)]
kernel void store(global int* x, int first, int stride) { ELEMENT = 1; }
kernel void load(global int* x, int first, int stride) { if (ELEMENT == 1234) ELEMENT = 0; }
kernel void count(global int* x, int first, int stride) { atomic_inc(&ELEMENT); }
`

// newStridedLauncher returns a function that launches 64 work-items of a kernel of stridedSource on f.x.
func (f *hazardFixture) newStridedLauncher() func(kernel string, q *ccl.Queue, first, stride int) {
	p := f.Add(ccl.NewProgram(f.ctx, stridedSource))
	check(p.Build())
	return func(kernel string, q *ccl.Queue, first, stride int) {
		check(p.Launch(kernel, q, ccl.Range(64), f.x, first, stride))
	}
}

func TestKernelsRaceOnlyOnTheBytesThatTheyAccess(t *testing.T) {
	cltest.RequireInstrumentation(t, memcheck.Context(t))
	runHazardCases(t, "by kernel ", map[string]hazardCase{
		"readers": func(f *hazardFixture, isCorrect bool) {
			launch := f.newStridedLauncher()
			launch("load", f.first, 0, 1)
			launch(choose(isCorrect, "load", "store"), f.second, 0, 1)
		},
		"disjoint halves": func(f *hazardFixture, isCorrect bool) {
			launch := f.newStridedLauncher()
			launch("store", f.first, 0, 1)
			launch("store", f.second, choose(isCorrect, 64, 63), 1)
		},
		"interleaved elements": func(f *hazardFixture, isCorrect bool) {
			launch := f.newStridedLauncher()
			launch("store", f.first, 0, 2)
			launch("store", f.second, choose(isCorrect, 1, 2), 2)
		},
		"atomics": func(f *hazardFixture, isCorrect bool) {
			launch := f.newStridedLauncher()
			launch("count", f.first, 0, 0)
			launch(choose(isCorrect, "count", "load"), f.second, 0, 0)
		},
		"transfer and sub-buffer": func(f *hazardFixture, isCorrect bool) {
			parent := f.x
			f.x = f.Add(ccl.NewSubBuffer(parent, 2048, 4096))
			f.newStridedLauncher()("store", f.first, 0, 1)
			check(parent.Slice(choose(isCorrect, 2112, 2111), 4096).Read(f.second, f.data[:1]))
		},
		"mapping": func(f *hazardFixture, isCorrect bool) {
			mapping := must(f.x.Map(f.first, ccl.MapRead))
			f.newStridedLauncher()(choose(isCorrect, "load", "store"), f.first, 0, 1)
			check(mapping.Unmap())
		},
	})
}
