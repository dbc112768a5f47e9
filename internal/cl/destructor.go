package cl

import (
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"
)

var setMemObjectDestructorCallback = declare("clSetMemObjectDestructorCallback")

// destructors maps the user data of each pending callback to its function.
var (
	destructors      sync.Map
	lastDestructorID atomic.Uintptr
)

// One trampoline serves all callbacks: purego supports 2,000 callbacks, and frees none.
var destructorTrampoline = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_, id uintptr) uintptr {
		if f, pending := destructors.LoadAndDelete(id); pending {
			f.(func())()
		}
		return 0
	})
})

// SetMemDestructor is clSetMemObjectDestructorCallback. f may run on a driver's
// thread or inside a call of the driver, so it must neither wait nor call it.
func SetMemDestructor(mem Handle, f func()) error {
	id := lastDestructorID.Add(1)
	destructors.Store(id, f)
	err := newFrame().callForStatus(setMemObjectDestructorCallback, mem, destructorTrampoline(), id)
	if err != nil {
		destructors.Delete(id)
	}
	return err
}
