// Package stress_test tests goccl with injected driver faults, model-based random programs and
// concurrent goroutines. A callValidator intercepts every driver call of the process, so no test
// here is parallel.
package stress_test

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/registry"
)

// hangTimeout is the duration after which a scenario counts as hung.
const hangTimeout = time.Minute

var validator = newCallValidator()

func TestMain(m *testing.M) {
	cl.Intercept(validator.call)
	checks := cltest.Size(5, 40, 2000)
	if isGPU() {
		checks = cltest.Size(5, 15, 200)
	}
	// The command line overrides these.
	check(errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.steps", "100"), flag.Set("rapid.checks", strconv.Itoa(checks)),
		flag.Set("rapid.nofailfile", "true")))
	os.Exit(m.Run())
}

// isGPU reports whether the device is a GPU, where contexts are expensive: NVIDIA's driver takes
// 0.3 s to create one.
func isGPU() bool { return must(ccl.Devices())[0].Type() == ccl.TypeGPU }

//go:embed testdata
var sources embed.FS

var savedPrograms sync.Map

// loadProgram returns the program of a file in testdata. Only the first call runs the compiler.
func loadProgram(ctx *ccl.Context, file string) *ccl.Program {
	if saved, isCached := savedPrograms.Load(file); isCached {
		return must(ccl.NewProgramFromSaved(ctx, saved.([]byte)))
	}
	program := must(ccl.NewProgramFromFS(ctx, sources, "testdata/"+file))
	defer program.Destroy()
	check(program.Build())
	savedPrograms.Store(file, must(program.MarshalBinary()))
	return loadProgram(ctx, file)
}

// A scenarioError is the panic value that unwinds a scenario after a library error, running its
// deferred Destroy calls.
type scenarioError struct{ error }

func check(err error) {
	if err != nil {
		panic(scenarioError{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func assertTrue(condition bool, message string) {
	if !condition {
		panic("wrong result: " + message)
	}
}

// assertEqual panics if actual differs from expected.
func assertEqual[T comparable](expected, actual []T) {
	if len(expected) != len(actual) {
		panic(fmt.Sprintf("wrong result: %d elements, expected %d", len(actual), len(expected)))
	}
	for i := range expected {
		if actual[i] != expected[i] {
			panic(fmt.Sprintf("wrong result: element %d is %v, expected %v", i, actual[i], expected[i]))
		}
	}
}

// catchError calls f and returns the error of its scenarioError panic. Other panics propagate.
func catchError(f func()) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case scenarioError:
			err = p.error
		default:
			panic(p)
		}
	}()
	f()
	return nil
}

// runWithTimeout is catchError that also returns any other panic, or a timeout, as fatalErr.
func runWithTimeout(f func()) (scenarioErr, fatalErr error) {
	results := make(chan [2]error, 1)
	go func() {
		defer func() {
			if p := recover(); p != nil {
				results <- [2]error{nil, fmt.Errorf("panic: %v\n%s", p, debug.Stack())}
			}
		}()
		results <- [2]error{catchError(f), nil}
	}()
	select {
	case errs := <-results:
		return errs[0], errs[1]
	case <-time.After(hangTimeout):
		_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
		return nil, fmt.Errorf("the scenario exceeded the timeout of %v", hangTimeout)
	}
}

// A resourceSnapshot counts the resources that a run could leak.
type resourceSnapshot struct {
	handles        string // counted by the callValidator
	wrapperCount   int
	contextCount   int // that are not yet released
	pinnedBytes    int64
	goroutineCount int
}

func captureResources() resourceSnapshot {
	wrappers := slices.DeleteFunc(registry.Entries(nil), func(e *registry.Entry) bool {
		return e.Class().Name == "platform" || e.Class().Name == "device"
	})
	return resourceSnapshot{validator.String(), len(wrappers), len(registry.Scopes()), registry.PinnedBytes.Load(), runtime.NumGoroutine()}
}

// waitUntilIdle returns a snapshot once the library has no goroutine and no pending release.
func waitUntilIdle() resourceSnapshot {
	for stacks, start := make([]byte, 1<<20), time.Now(); time.Since(start) < hangTimeout; time.Sleep(time.Millisecond) {
		isReleasing := slices.ContainsFunc(registry.Scopes(), func(s *registry.Scope) bool { return s.PendingReleaseCount() > 0 })
		// PoCL 7 runs destructors, which unpin host storage, on a thread of its own.
		isReleasing = isReleasing || len(registry.Scopes()) == 0 && registry.PinnedBytes.Load() > 0
		if !isReleasing && !libraryGoroutine.Match(stacks[:runtime.Stack(stacks, true)]) {
			break
		}
	}
	return captureResources()
}

var libraryGoroutine = regexp.MustCompile(`created by \S+/goccl/(ccl\.|ccl_test/|internal/(sched|reclaim)\.)`)

// waitUntilRestored waits until the resource counts return to before. It returns an error for a
// timeout and for the callValidator's violations.
func (before resourceSnapshot) waitUntilRestored() error {
	for pollInterval, start := 10*time.Microsecond, time.Now(); ; pollInterval = min(2*pollInterval, 10*time.Millisecond) {
		current := captureResources()
		current.goroutineCount = max(current.goroutineCount, before.goroutineCount)
		if current == before {
			return validator.takeViolations()
		}
		if time.Since(start) > hangTimeout/4 {
			return errors.Join(fmt.Errorf("resources after the run are %+v, expected %+v", current, before), validator.takeViolations())
		}
		time.Sleep(pollInterval)
	}
}

// getLastFaultID returns the ID of the latest fault in the registry.
func getLastFaultID() uint64 {
	if faults, _ := registry.Faults(nil); len(faults) > 0 {
		return faults[len(faults)-1].ID
	}
	return 0
}

func listFaultsSince(id uint64, except ...registry.FaultKind) (list []registry.Fault) {
	faults, _ := registry.Faults(nil)
	for _, f := range faults {
		if f.ID > id && !slices.Contains(except, f.Kind) {
			list = append(list, f)
		}
	}
	return list
}
