package stress_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/memview"
)

// A callValidator tracks the reference counts of driver objects from the driver calls alone,
// independently of wrappers. It records each call that violates the OpenCL specification, and
// blocks calls with invalid handles.
type callValidator struct {
	// faultInjector, if set, decides whether a validated call fails.
	faultInjector atomic.Pointer[faultInjector]

	mu             sync.Mutex
	objects        map[cl.Handle]*driverObject
	violations     []error
	acceptedCounts map[string]int // calls of each function
}

type driverObject struct {
	origin          string // the function that created it
	refCount        int
	activeCallCount int

	arguments          map[uintptr]*driverObject // of a kernel, by index
	mappingCount       int                       // of a memory object
	isPendingUserEvent bool                      // a user event that has no status yet
	// transferQueue is the queue of a transfer that may still access host memory.
	transferQueue *driverObject
}

func newCallValidator() *callValidator {
	return &callValidator{objects: map[cl.Handle]*driverObject{}, acceptedCounts: map[string]int{}}
}

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func readHandles(address, n uintptr) []cl.Handle {
	return memview.Slice[cl.Handle](memview.At(address, 8*int(n)))
}

// getSVMKey returns the key of an allocation of shared virtual memory. No handle is odd.
func getSVMKey(address uintptr) cl.Handle { return address | 1 }

// findWaitListIndex returns the index of an enqueue's num_events_in_wait_list.
func findWaitListIndex(c *cl.Call) int {
	if hasPrefix(c.Func.Name, "clEnqueueMap") {
		return len(c.Args) - 4
	}
	return len(c.Args) - 3
}

// listOperands returns the counted objects that c takes as arguments. Devices are not counted.
func listOperands(c *cl.Call) []cl.Handle {
	switch name := c.Func.Name; {
	case name == "clWaitForEvents":
		return readHandles(c.Args[1], c.Args[0])
	case name == "clCreateContext", strings.Contains(name, "Platform"), strings.Contains(name, "Device"):
		return nil
	case name == "clSVMFree":
		return []cl.Handle{c.Args[0], getSVMKey(c.Args[1])}
	case !hasPrefix(name, "clEnqueue"):
		return c.Args[:1]
	case hasPrefix(name, "clEnqueueMarker", "clEnqueueBarrier", "clEnqueueMigrate"):
		return listEnqueueOperands(c, 1)
	case hasPrefix(name, "clEnqueueCopy"):
		return listEnqueueOperands(c, 3)
	default:
		return listEnqueueOperands(c, 2)
	}
}

func listEnqueueOperands(c *cl.Call, leadingCount int) []cl.Handle {
	index := findWaitListIndex(c)
	return slices.Concat(c.Args[:leadingCount], readHandles(c.Args[index+1], c.Args[index]))
}

// call is a cl.Interceptor.
func (v *callValidator) call(c *cl.Call) {
	result := v.faultInjector.Load().decide(c)
	used, isValid := v.beginCall(c)
	if !isValid {
		c.Status = clerr.InvalidValue
		return
	}
	if result.reachesDriver {
		c.Do()
	}
	v.endCall(c, used, result)
	if result.status != clerr.Success {
		c.Status = result.status
	}
}

func (v *callValidator) addViolation(c *cl.Call, description string, o *driverObject) {
	v.violations = append(v.violations, fmt.Errorf("%s %s (object created by %s)", c.Func.Name, description, o.origin))
}

// beginCall validates c. It records a release before the driver executes it, since the driver
// reuses addresses immediately.
func (v *callValidator) beginCall(c *cl.Call) (used []*driverObject, isValid bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, h := range listOperands(c) {
		if used = append(used, v.objects[h]); v.objects[h] == nil {
			v.violations = append(v.violations, fmt.Errorf("%s received a released or invalid handle", c.Func.Name))
			return nil, false
		}
	}
	switch name := c.Func.Name; {
	case hasPrefix(name, "clRelease") && len(used) > 0:
		v.release(c, c.Args[0])
		return nil, true
	case name == "clSVMFree":
		v.release(c, getSVMKey(c.Args[1]))
		return nil, true
	case name == "clEnqueueNDRangeKernel":
		for _, argument := range used[1].arguments {
			if argument != nil && argument.refCount == 0 {
				v.addViolation(c, "has a released kernel argument", argument)
				return nil, false
			}
		}
	}
	for _, o := range used {
		o.activeCallCount++
	}
	return used, true
}

func (v *callValidator) release(c *cl.Call, h cl.Handle) {
	o := v.objects[h]
	if o.refCount--; o.refCount > 0 {
		return
	}
	delete(v.objects, h)
	switch {
	case o.activeCallCount > 0:
		v.addViolation(c, "releases an object that a running call uses", o)
	case o.transferQueue != nil:
		v.addViolation(c, "releases the event of a host transfer before any wait", o)
	case o.mappingCount > 0 && !v.faultInjector.Load().hasLostDevice():
		v.addViolation(c, "releases memory that is still mapped", o)
	}
}

func (v *callValidator) endCall(c *cl.Call, used []*driverObject, result injectionResult) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, o := range used {
		o.activeCallCount--
	}
	if !result.reachesDriver {
		return
	}
	name := c.Func.Name
	if result.status == clerr.Success && c.Status == clerr.Success {
		v.acceptedCounts[name]++
	}
	// A link that fails may still return a program.
	if hasPrefix(name, "clCreate", "clLinkProgram") && c.Result != 0 {
		v.objects[c.Result] = &driverObject{origin: name, refCount: 1, isPendingUserEvent: name == "clCreateUserEvent", arguments: map[uintptr]*driverObject{}}
	}
	if name == "clWaitForEvents" && (c.Status == clerr.Success || c.Status == dependencyFailed) {
		for _, event := range used {
			event.transferQueue = nil
		}
	}
	if c.Status == clerr.Success {
		v.recordSuccess(c, used)
	}
}

// recordSuccess records the effects of a call that succeeded.
func (v *callValidator) recordSuccess(c *cl.Call, used []*driverObject) {
	name := c.Func.Name
	if c.Event != 0 {
		v.objects[c.Event] = &driverObject{origin: name, refCount: 1}
		if hasPrefix(name, "clEnqueueRead", "clEnqueueWrite") {
			v.objects[c.Event].transferQueue = used[0]
		}
	}
	switch {
	case hasPrefix(name, "clRetain") && len(used) > 0:
		used[0].refCount++
	case name == "clSVMAlloc" && c.Result != 0:
		v.objects[getSVMKey(c.Result)] = &driverObject{origin: name, refCount: 1}
	case hasPrefix(name, "clEnqueueMap"):
		used[1].mappingCount++
	case name == "clEnqueueUnmapMemObject":
		used[1].mappingCount--
	case name == "clSetUserEventStatus":
		used[0].isPendingUserEvent = false
	case name == "clSetKernelArg":
		used[0].arguments[c.Args[1]] = nil
		if c.Args[2] == 8 && c.Args[3] != 0 {
			used[0].arguments[c.Args[1]] = v.objects[readHandles(c.Args[3], 1)[0]]
		}
	case name == "clFinish":
		for _, o := range v.objects {
			if o.transferQueue == used[0] {
				o.transferQueue = nil
			}
		}
	}
}

func (v *callValidator) countCalls(function string) int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.acceptedCounts[function]
}

func (v *callValidator) listPendingUserEvents() (handles []cl.Handle) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for h, o := range v.objects {
		if o.isPendingUserEvent {
			handles = append(handles, h)
		}
	}
	return handles
}

func (v *callValidator) isMapped(mem cl.Handle) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.objects[mem] != nil && v.objects[mem].mappingCount > 0
}

func (v *callValidator) takeViolations() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	err := errors.Join(v.violations...)
	v.violations = nil
	return err
}

// String lists the counts of live objects by the function that created them.
func (v *callValidator) String() string {
	v.mu.Lock()
	defer v.mu.Unlock()
	counts := map[string]int{}
	for _, o := range v.objects {
		counts[o.origin] += o.refCount
	}
	return fmt.Sprint(counts)
}
