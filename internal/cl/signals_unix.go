//go:build linux || darwin

package cl

import (
	"sync"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
)

// signals holds the handlers as they were before the first of the driver calls
// that are in progress. A later snapshot might contain the driver's.
var signals struct {
	sync.Mutex
	callCount int
	saved     [32]sigaction
}

var sigactionAddr = sync.OnceValue(func() uintptr { return lookupSymbol("sigaction") })

func swapHandler(sig syscall.Signal, set, get *sigaction) {
	purego.SyscallN(sigactionAddr(), uintptr(sig), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)))
}

// saveSignalHandlers returns a function that restores the signal handlers that a driver's
// compiler replaces. Go needs its own to turn a nil dereference into a panic and
// to implement signal.Notify.
func saveSignalHandlers() (restore func()) {
	signals.Lock()
	defer signals.Unlock()
	if signals.callCount++; signals.callCount == 1 {
		for sig := 1; sig < len(signals.saved); sig++ {
			swapHandler(syscall.Signal(sig), nil, &signals.saved[sig])
		}
	}
	return restoreSignalHandlers
}

func restoreSignalHandlers() {
	const sigIgnore = 1
	signals.Lock()
	defer signals.Unlock()
	signals.callCount--
	goHandler := signals.saved[syscall.SIGSEGV].handler
	current := new(sigaction)
	for sig := syscall.Signal(1); int(sig) < len(signals.saved); sig++ {
		*current = sigaction{}
		swapHandler(sig, nil, current)
		switch {
		case current.handler == signals.saved[sig].handler, current.handler == goHandler, current.handler <= sigIgnore:
			// Unchanged, or changed by os/signal meanwhile.
		case sig == syscall.SIGFPE:
			// PoCL's handler lets a kernel continue after a division by zero, and Go
			// checks its divisors in code. It must run on Go's signal stack.
			current.flags |= saOnStack
			swapHandler(sig, current, nil)
		default:
			swapHandler(sig, &signals.saved[sig], nil)
		}
	}
}
