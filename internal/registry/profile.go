package registry

import (
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
)

var (
	profile atomic.Pointer[pprof.Profile]
	// profileMu makes checking and adding an entry atomic: a second Add panics, and an Add after the
	// entry is freed would never be removed.
	profileMu sync.Mutex
)

// StartProfile keeps p in sync with the live entries that the user created. Existing entries are
// added with the caller's stack. It must be called at most once.
func StartProfile(p *pprof.Profile) {
	profile.Store(p)
	for _, e := range Entries(nil) {
		e.addToProfile()
	}
}

func (e *Entry) addToProfile() {
	p := profile.Load()
	if p == nil {
		return
	}
	skip := countLibraryFrames()
	profileMu.Lock()
	defer profileMu.Unlock()
	if o := e.Snapshot(); e.IsAlive() && !o.Created.IsEmpty() && !e.isProfiled {
		e.isProfiled = true
		p.Add(e, skip)
	}
}

func (e *Entry) removeFromProfile() {
	if p := profile.Load(); p != nil {
		profileMu.Lock()
		defer profileMu.Unlock()
		p.Remove(e)
	}
}

// countLibraryFrames counts the frames from its caller up to the first user frame, so that a
// sample starts at the constructor that the user called.
func countLibraryFrames() (n int) {
	var pcs [2 * maxStackDepth]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	for more := true; more; n++ {
		var f runtime.Frame
		if f, more = frames.Next(); IsUserCode(f.Function, f.File) {
			return n
		}
	}
	return 0
}
