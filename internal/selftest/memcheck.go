package selftest

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/memcheck"
)

//go:embed memcheck.cl
var memcheckSource string

func checkMemcheckHost(f *fixture) {
	f.requireReport("leaked buffer", func(f *fixture) {
		f.Detach(f.allocate[uint32](16)) //cclvet:ignore tests a leak
	})
	f.requireReport("race on buffer", func(f *fixture) {
		buffer := f.upload(make([]uint32, f.length))
		must(buffer.EnqueueWrite(f.Add(ccl.NewQueue(f.ctx)), make([]uint32, f.length)))
		must(buffer.ReadAll(f.queue))
	})
	f.requireReport("", func(f *fixture) {
		memcheck.Disable(f.ctx, memcheck.Bounds) // leaves the red zones
		checkSubBuffers(f)
	})
}

func checkMemcheckKernels(f *fixture) {
	skipUnless(!quirks.Of(f.device).Has(quirks.InstrumentedKernelsFail), "the driver cannot run instrumented kernels")
	const groupSize = 16
	data := generateRandom(groupSize, 1)
	launchReverse := func(f *fixture, source []uint32, useBarrier int) *ccl.Buffer[uint32] {
		destination := f.allocate[uint32](groupSize)
		abortOnError(f.buildProgram(f.ctx, memcheckSource).Launch("reverse", f.queue, ccl.Range(groupSize).Local(groupSize), destination, f.upload(source), useBarrier))
		return destination
	}
	f.requireReport("", func(f *fixture) {
		expected := slices.Clone(data)
		slices.Reverse(expected)
		f.requireContents("instrumented launch", expected, launchReverse(f, data, 1))
	})
	f.requireReport("read out of bounds", func(f *fixture) { launchReverse(f, data[:groupSize-1], 1) })
	f.requireReport("race on local variable tile", func(f *fixture) { launchReverse(f, data, 0) })
}

// requireReport runs scenario in a context of memcheck, and aborts the check unless the
// report contains expected. If expected is empty, the report must be empty too.
func (f *fixture) requireReport(expected string, scenario func(*fixture)) {
	recorder := new(reportRecorder)
	func() {
		checked := *f
		checked.ctx = memcheck.Context(recorder, f.filter)
		defer recorder.runCleanups()
		checked.Scope = ccl.NewScope()
		defer func() { f.Check(checked.Err()); checked.Destroy() }()
		checked.queue = checked.Add(ccl.NewQueue(checked.ctx))
		scenario(&checked)
	}()
	if report := recorder.String(); !strings.Contains(report, expected) || expected == "" && report != "" {
		abortf("memcheck's report is %q, expected %q", report, expected)
	}
}

// A reportRecorder is a memcheck.TB that accumulates the messages.
type reportRecorder struct {
	strings.Builder
	cleanups []func()
}

func (*reportRecorder) Helper()                             {}
func (r *reportRecorder) Errorf(format string, args ...any) { fmt.Fprintf(r, format+"\n", args...) }
func (r *reportRecorder) Logf(format string, args ...any)   { r.Errorf(format, args...) }
func (r *reportRecorder) FailNow()                          { abortf("%s", r) }
func (r *reportRecorder) Cleanup(cleanup func())            { r.cleanups = append(r.cleanups, cleanup) }

func (r *reportRecorder) runCleanups() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
}
