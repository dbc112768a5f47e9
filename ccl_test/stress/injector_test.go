package stress_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
)

// A faultInjector fails one driver call. With losesDevice it also fails all later calls, as
// NVIDIA's driver does after an invalid access in a kernel.
type faultInjector struct {
	selectCall  func(callNumber int64, function string) bool // called for each driver call until it returns true
	status      clerr.Code
	losesDevice bool

	callCount    atomic.Int64
	failedCall   atomic.Pointer[failedCall]
	isDeviceLost atomic.Bool
	hasSeenError atomic.Bool // the scenario has received an error and continued
}

type failedCall struct {
	callNumber int64
	function   string
}

// An injectionResult specifies how to handle one call.
type injectionResult struct {
	reachesDriver bool
	status        clerr.Code // replaces the driver's status
}

// decide returns the handling of c. A release always reaches the driver, since the library cannot
// do more than call it.
func (s *faultInjector) decide(c *cl.Call) injectionResult {
	name := c.Func.Name
	switch {
	case name == "clSVMFree": // it has no status
		return injectionResult{reachesDriver: true}
	case s.hasLostDevice():
	case s == nil || !s.shouldInject(name):
		return injectionResult{reachesDriver: true}
	case !s.losesDevice:
		return injectionResult{hasPrefix(name, "clRelease"), s.status}
	default:
		for _, h := range validator.listPendingUserEvents() {
			_ = cl.SetUserEventStatus(h, cl.Complete) // the scenario may already have set its status
		}
		s.isDeviceLost.Store(true)
	}
	// Device loss terminates all work. The real device is not lost, so let its unmaps and waits
	// execute.
	if name == "clEnqueueUnmapMemObject" && validator.isMapped(c.Args[1]) {
		c.Args[len(c.Args)-1] = 0 // no event
		return injectionResult{true, s.status}
	}
	return injectionResult{hasPrefix(name, "clRelease", "clWaitForEvents", "clFinish"), s.status}
}

func (s *faultInjector) shouldInject(function string) bool {
	callNumber := s.callCount.Add(1)
	return s.failedCall.Load() == nil && s.selectCall(callNumber, function) && s.failedCall.CompareAndSwap(nil, &failedCall{callNumber, function})
}

func (s *faultInjector) hasLostDevice() bool { return s != nil && s.isDeviceLost.Load() }

func (s *faultInjector) String() string {
	extent := "only"
	if s.losesDevice {
		extent = "and all later calls"
	}
	return fmt.Sprintf("call %d (%s) %s failed with %v", s.failedCall.Load().callNumber, s.failedCall.Load().function, extent, s.status)
}

// run executes scenario, and returns its error and any violated invariant.
func (s *faultInjector) run(scenario func(), before resourceSnapshot) (scenarioErr, outcomeErr error) {
	lastFaultID := getLastFaultID()
	_, previousTotal := registry.Faults(nil)
	validator.faultInjector.Store(s)
	defer validator.faultInjector.Store(nil)
	scenarioErr, outcomeErr = runWithTimeout(scenario)
	if outcomeErr = errors.Join(outcomeErr, before.waitUntilRestored()); outcomeErr != nil {
		return scenarioErr, outcomeErr
	}
	if scenarioErr != nil && !errors.Is(scenarioErr, s.status) {
		return scenarioErr, fmt.Errorf("the error does not carry the driver's status: %w", scenarioErr)
	}
	isRelease := s.failedCall.Load() != nil && strings.HasPrefix(s.failedCall.Load().function, "clRelease")
	_, total := registry.Faults(nil)
	if isRelease && scenarioErr == nil && !s.hasSeenError.Load() && total == previousTotal {
		return nil, errors.New("the failed release is reported neither as an error nor as a fault")
	}
	// A scenario that ends early leaves its user event incomplete.
	if faults := listFaultsSince(lastFaultID, registry.ReleaseFailed, registry.RedZoneReadFailed, registry.NeverCompleted); faults != nil {
		return scenarioErr, fmt.Errorf("memcheck reports a misuse by the program: %+v", faults)
	}
	return scenarioErr, nil
}

// failEachCall runs scenario once per driver call, failing that call; and then again with the
// device lost at each call.
func failEachCall(t *testing.T, scenario func()) {
	t.Helper()
	contexts := validator.countCalls("clCreateContext")
	before, plan := runBaseline(t, scenario), cltest.Size(newPerFunctionPlan, newPerCallPlan, newPerCallPlan)
	if isGPU() && validator.countCalls("clCreateContext") > contexts {
		plan = cltest.Size(newPerFunctionPlan, newPerFunctionPlan, newPerCallPlan)
	}
	runInjectionPlan(t, scenario, before, plan(), false)
	runInjectionPlan(t, scenario, before, plan(), true)
}

// failEachFunction is for scenarios that run the compiler. It is failEachCall
// only at the full size.
func failEachFunction(t *testing.T, scenario func()) {
	t.Helper()
	if cltest.Size(false, false, true) {
		failEachCall(t, scenario)
	} else {
		runInjectionPlan(t, scenario, runBaseline(t, scenario), newPerFunctionPlan(), false)
	}
}

// An injectionPlan returns the call selector for the next run.
type injectionPlan func() (selectCall func(callNumber int64, function string) bool)

func newPerCallPlan() injectionPlan {
	var runs int64
	return func() func(int64, string) bool {
		runs++
		return func(callNumber int64, _ string) bool { return callNumber == runs }
	}
}

// newPerFunctionPlan selects one call of each function between two program creations.
func newPerFunctionPlan() injectionPlan {
	var picked sync.Map
	return func() func(int64, string) bool {
		var programs atomic.Int64
		return func(_ int64, function string) bool {
			if hasPrefix(function, "clCreateProgram", "clLinkProgram") {
				programs.Add(1)
			}
			_, isPicked := picked.LoadOrStore(fmt.Sprint(function, programs.Load()), nil)
			return !isPicked
		}
	}
}

// runBaseline runs a scenario without an injected fault, which also fills the caches.
func runBaseline(t *testing.T, scenario func()) resourceSnapshot {
	t.Helper()
	scenarioErr, fatalErr := runWithTimeout(scenario)
	if errors.Is(scenarioErr, clerr.ErrNotSupported) {
		require.False(t, quirks.Of(must(ccl.Devices())[0]).Has(quirks.DevicesFromEnvironment), "PoCL runs every scenario: %v", scenarioErr)
		t.Skip(scenarioErr)
	}
	require.NoError(t, errors.Join(scenarioErr, fatalErr), "without an injected fault")
	return waitUntilIdle()
}

func runInjectionPlan(t *testing.T, scenario func(), before resourceSnapshot, next injectionPlan, losesDevice bool) {
	t.Helper()
	status := clerr.OutOfHostMemory
	if losesDevice {
		status = clerr.OutOfResources
	}
	for runs, failures := 0, 0; ; runs++ {
		s := &faultInjector{selectCall: next(), status: status, losesDevice: losesDevice}
		scenarioErr, outcomeErr := s.run(scenario, before)
		if s.failedCall.Load() == nil {
			require.NoError(t, errors.Join(scenarioErr, outcomeErr), "without an injected fault")
			require.Positive(t, failures)
			t.Logf("%d runs with %v, %d of them errors", runs, status, failures)
			return
		}
		require.NoError(t, outcomeErr, "%s; the scenario's error: %v", s, scenarioErr)
		if scenarioErr != nil {
			failures++
		}
	}
}
