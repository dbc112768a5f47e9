// Package selftest compares the results of a device with the host's. The command
// "ccl selftest" runs each check in a child process, and the tests run the same checks
// with the limits of other drivers injected.
package selftest

import (
	"cmp"
	"errors"
	"math/rand/v2"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

// The range of lengths that every check accepts.
const (
	MinLength = 1024
	MaxLength = 1 << 21
)

// ErrSkipped is wrapped by the error of a check that requires a feature which the device lacks.
var ErrSkipped = errors.New("skipped")

// A Check tests one area of the library.
type Check struct {
	Name string
	run  func(*fixture)
}

// Checks lists all checks. Compilation takes most of their time, so each builds few programs.
var Checks = []Check{
	{"transfers", checkTransfers},
	{"large-transfers", checkLargeTransfers},
	{"sub-buffers", checkSubBuffers},
	{"pools", checkPools},
	{"images", checkImages},
	{"svm", checkSVM},
	{"launches", checkLaunches},
	{"work-groups", checkWorkGroups},
	{"events", checkEvents},
	{"profiling", checkProfiling},
	{"map-reduce", checkMapReduce},
	{"scan-filter", checkScanFilter},
	{"sort", checkSort},
	{"histogram", checkHistogram},
	{"doubles", checkDoubles},
	{"memcheck-host", checkMemcheckHost},
	{"memcheck-kernels", checkMemcheckKernels},
}

// Run executes c in this process, on the first device that filter keeps, with arrays of
// length elements, from MinLength to MaxLength. It returns the first failure, or the report of any leak. It must not
// run concurrently with other users of the library.
func (c Check) Run(filter ccl.Filter, length int) (err error) {
	baseline := memcheck.IgnoreCurrent()
	f := &fixture{Scope: ccl.NewScope(), filter: filter, length: length}
	defer func() {
		if value := recover(); value != nil {
			aborted, isAbort := value.(abortSignal)
			if !isAbort {
				panic(value)
			}
			err = aborted.err
		}
		f.Destroy()
		// A constructor's error is the cause of any later one.
		if err = cmp.Or(f.Err(), err); err == nil {
			err = memcheck.Check(baseline)
		}
	}()
	f.ctx = f.Add(ccl.NewContext(filter))
	f.queue = f.Add(ccl.NewQueue(f.ctx))
	abortOnError(f.Err())
	f.device = f.queue.Device()
	c.run(f)
	return nil
}

// A fixture owns the objects of one check.
type fixture struct {
	*ccl.Scope
	filter ccl.Filter
	length int
	device *ccl.Device
	ctx    *ccl.Context
	queue  *ccl.Queue
}

func (f *fixture) upload[T any](data []T) *ccl.Buffer[T] {
	return f.Add(ccl.NewBufferFrom(f.ctx, data))
}

func (f *fixture) allocate[T any](length int) *ccl.Buffer[T] {
	return f.Add(ccl.NewBuffer[T](f.ctx, length))
}

func (f *fixture) buildProgram(ctx *ccl.Context, source string) *ccl.Program {
	program := f.Add(ccl.NewProgram(ctx, source))
	abortOnError(program.Build())
	return program
}

// requireContents aborts the check unless region holds expected.
func (f *fixture) requireContents[T comparable](operation string, expected []T, region ccl.Region[T]) {
	requireElements(operation, expected, must(region.View().ReadAll(f.queue)))
}

// generateRandom returns length values below 2^24, which float32 represents exactly.
func generateRandom(length int, seed uint64) []uint32 {
	generator := rand.New(rand.NewPCG(seed, 0))
	return generateSlice(length, func(int) uint32 { return generator.Uint32N(1 << 24) })
}

func generateSlice[T any](length int, getElement func(index int) T) []T {
	data := make([]T, length)
	for i := range data {
		data[i] = getElement(i)
	}
	return data
}
