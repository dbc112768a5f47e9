package registry

import (
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Stack holds the return addresses of a goroutine's innermost frames, inlined or not. It is
// comparable. Symbolization is deferred until it is read.
type Stack [maxStackDepth]uintptr

// Unwinding has a cost per frame, and dominates the cost of tracking. So the creation and Destroy
// stacks, which every wrapper has, are only as deep as reports require.
const (
	// destroyedStackDepth reaches the user's call through a wrapper's method.
	destroyedStackDepth = 2
	// createdStackDepth covers the calls inside a constructor, the user's call of it,
	// and at least one caller of the user's function.
	createdStackDepth = 7
	// maxStackDepth is for rare captures, which may occur deep inside the library.
	maxStackDepth = 16
)

// CaptureStack returns the caller's stack.
func CaptureStack() (s Stack) {
	runtime.Callers(2, s[:])
	return s
}

// newStack pads pcs to a Stack.
func newStack(pcs []uintptr) (s Stack) {
	copy(s[:], pcs)
	return s
}

// IsEmpty reports whether nothing was captured.
func (s *Stack) IsEmpty() bool { return s[0] == 0 }

// Frame is one call in the user's code.
type Frame struct {
	Location string // file:line
	// function is the enclosing declared function. A function literal counts as part of the function
	// that contains it.
	function string
}

// Frames returns the user's calls, innermost first, without those of goccl and
// the standard library.
func (s *Stack) Frames() (user []Frame) {
	for _, pc := range s {
		if f := lookupUserFrame(pc); f != nil {
			user = append(user, *f)
		}
	}
	return user
}

// innermostUserFrame returns the first of Frames, or the zero Frame.
func (s *Stack) innermostUserFrame() Frame {
	for _, pc := range s {
		if f := lookupUserFrame(pc); f != nil {
			return *f
		}
	}
	return Frame{}
}

// Location returns the file and line of the user's innermost call, or "".
func (s *Stack) Location() string { return s.innermostUserFrame().Location }

// FormatLocation formats the location for a message, as in "at main.go:12".
func (s *Stack) FormatLocation() string {
	if location := s.Location(); location != "" {
		return "at " + location
	}
	if slices.ContainsFunc(s[:], func(pc uintptr) bool { return strings.Contains(runtime.FuncForPC(pc-1).Name(), ").Cleanup.") }) {
		return "in a test's cleanup"
	}
	return "outside user code"
}

// frameCache maps a return address to its *Frame. The program's size bounds it.
var frameCache sync.Map

// lookupUserFrame returns the frame at return address pc, or nil if it is not user code.
func lookupUserFrame(pc uintptr) (user *Frame) {
	if pc == 0 {
		return nil
	}
	if cached, ok := frameCache.Load(pc); ok {
		return cached.(*Frame)
	}
	if f, _ := runtime.CallersFrames([]uintptr{pc}).Next(); IsUserCode(f.Function, f.File) {
		user = &Frame{Location: f.File + ":" + strconv.Itoa(f.Line), function: literalSuffix.ReplaceAllString(f.Function, "")}
	}
	frameCache.Store(pc, user)
	return user
}

var literalSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)|-range)\d+.*$`)
