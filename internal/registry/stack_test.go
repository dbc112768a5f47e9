package registry

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// captureBothStacks returns the locations in a Stack, and the locations in this file according to
// runtime.CallersFrames.
func captureBothStacks() (actual, expected []string) {
	pcs := make([]uintptr, 100)
	stack, frames := CaptureStack(), runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)])
	for _, f := range stack.Frames() {
		actual = append(actual, f.Location)
	}
	for f, more := frames.Next(); more; f, more = frames.Next() {
		if strings.HasSuffix(f.File, "stack_test.go") {
			expected = append(expected, fmt.Sprintf("%s:%d", f.File, f.Line))
		}
	}
	return actual, expected
}

func captureInlinedOnce() (actual, expected []string)  { return captureBothStacks() }
func captureInlinedTwice() (actual, expected []string) { return captureInlinedOnce() }

//go:noinline
func captureAtDepth(depth int) (actual, expected []string) {
	if depth == 0 {
		return captureInlinedTwice()
	}
	var stackPadding [4096]byte
	defer runtime.KeepAlive(&stackPadding)
	return captureAtDepth(depth - 1)
}

func TestStackAgreesWithTheRuntime(t *testing.T) {
	var actual, expected []string
	for name, call := range map[string]func(){
		"inlined":                  func() { actual, expected = captureInlinedTwice() },
		"nested":                   func() { actual, expected = captureAtDepth(5) },
		"through standard library": func() { new(sync.Once).Do(func() { actual, expected = captureBothStacks() }) },
		"on a goroutine": func() {
			var wg sync.WaitGroup
			wg.Go(func() { actual, expected = captureBothStacks() })
			wg.Wait()
		},
	} {
		call()
		require.NotEmpty(t, expected)
		assert.Equal(t, expected, actual, name)
	}
}

func TestDeepStackKeepsTheInnermostCalls(t *testing.T) {
	actual, expected := captureAtDepth(50)
	require.Len(t, actual, maxStackDepth)
	assert.Equal(t, expected[:len(actual)], actual)
}

func TestStackDuringPanic(t *testing.T) {
	defer func() {
		require.NotNil(t, recover())
		actual, expected := captureBothStacks()
		assert.Equal(t, expected[:2], actual[:2])
	}()
	var nilPointer *int
	t.Log(*nilPointer) // panics through a signal
}

func TestStackCaptureDoesNotAllocate(t *testing.T) {
	allocations := testing.AllocsPerRun(100, func() { newRegisteredEntry().Destroy() })
	assert.EqualValues(t, 2, allocations, "the entry and its details")
}
