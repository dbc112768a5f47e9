package cl

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

const (
	// maxThreadStackSize holds 256 KiB for each of the 4,096 work-items of PoCL's
	// largest work-group. Only the pages that a kernel touches become resident.
	maxThreadStackSize = 1 << 30

	// Under a limit on virtual memory, the stacks take at most 1/stackBudgetDivisor of it.
	stackBudgetDivisor = 8

	// extraThreadCount allows for the threads that start beside one worker per
	// processor: the driver's auxiliary threads, and those that the Go runtime starts meanwhile.
	extraThreadCount = 4
)

// defaultStack counts the calls that need the enlarged default stack size.
var defaultStack struct {
	sync.Mutex
	callCount    int
	originalSize uintptr
}

// enlargeThreadStacks raises the stack size of new threads until restore is called.
// PoCL starts its workers with the default size when devices are first enumerated,
// and stores the private arrays of a whole work-group on one worker's stack.
func enlargeThreadStacks() (restore func()) {
	defaultStack.Lock()
	defer defaultStack.Unlock()
	if defaultStack.callCount++; defaultStack.callCount == 1 {
		updateDefaultStackSize(func(size uintptr) uintptr {
			defaultStack.originalSize = size
			return max(size, computeThreadStackSize())
		})
	}
	return restoreThreadStacks
}

func restoreThreadStacks() {
	defaultStack.Lock()
	defer defaultStack.Unlock()
	if defaultStack.callCount--; defaultStack.callCount == 0 {
		updateDefaultStackSize(func(uintptr) uintptr { return defaultStack.originalSize })
	}
}

// updateDefaultStackSize replaces the stack size in the process's default thread
// attributes with update(size). It does nothing if the C library cannot set them.
func updateDefaultStackSize(update func(size uintptr) uintptr) {
	getDefault, setDefault := lookupSymbol("pthread_getattr_default_np"), lookupSymbol("pthread_setattr_default_np")
	if getDefault == 0 || setDefault == 0 {
		return
	}
	attributes, size := new([8]uint64), new(uintptr) // pthread_attr_t has 56 bytes on amd64, 64 on arm64
	if status, _, _ := purego.SyscallN(getDefault, uintptr(unsafe.Pointer(attributes))); int32(status) != 0 {
		return
	}
	purego.SyscallN(lookupSymbol("pthread_attr_getstacksize"), uintptr(unsafe.Pointer(attributes)), uintptr(unsafe.Pointer(size)))
	purego.SyscallN(lookupSymbol("pthread_attr_setstacksize"), uintptr(unsafe.Pointer(attributes)), update(*size))
	purego.SyscallN(setDefault, uintptr(unsafe.Pointer(attributes)))
	purego.SyscallN(lookupSymbol("pthread_attr_destroy"), uintptr(unsafe.Pointer(attributes)))
}

// computeThreadStackSize returns the largest stack size that the limits on virtual
// memory allow for every new thread. PoCL and Go both abort if pthread_create fails.
var computeThreadStackSize = sync.OnceValue(func() uintptr {
	var system unix.Sysinfo_t
	if unix.Sysinfo(&system) != nil {
		return 0
	}
	physicalSize := system.Totalram * uint64(system.Unit)

	limit := uint64(unix.RLIM_INFINITY)
	for _, resource := range []int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var rlimit unix.Rlimit
		if unix.Getrlimit(resource, &rlimit) == nil {
			limit = min(limit, rlimit.Cur)
		}
	}
	// Mode 2 charges untouched pages too. Mode 0 rejects only a mapping that exceeds physical memory.
	if mode, _ := os.ReadFile("/proc/sys/vm/overcommit_memory"); strings.TrimSpace(string(mode)) == "2" {
		limit = min(limit, physicalSize)
	}

	// PoCL counts the online processors, and NumCPU only those of the affinity mask.
	onlineCount, _, _ := purego.SyscallN(lookupSymbol("get_nprocs"))
	threadCount := uint64(max(int(int32(onlineCount)), runtime.NumCPU()) + extraThreadCount)
	size := min(maxThreadStackSize, physicalSize/2, limit/stackBudgetDivisor/threadCount)
	return uintptr(size) &^ uintptr(os.Getpagesize()-1)
})
