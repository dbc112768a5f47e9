package registry

import (
	"fmt"
	"testing"
)

var driverlessClass = &Class{Name: "driverless", Dispose: func(e *Entry) { e.FinishDisposal(nil) }}

func newRegisteredEntry(parent ...*Entry) *Entry {
	e := new(Entry)
	_ = e.Register(Spec{Class: driverlessClass, Holds: parent}) // the parent is alive
	return e
}

//go:noinline
func callAtDepth(depth int, f func()) {
	if depth == 0 {
		f()
		return
	}
	callAtDepth(depth-1, f)
}

// BenchmarkLifetime measures registration and Destroy without a driver, on a stack deeper than any
// that is captured. Unlike the medians of bench/, its mean includes garbage collection.
func BenchmarkLifetime(b *testing.B) {
	for _, liveCount := range []int{0, 1_000_000} {
		b.Run(fmt.Sprint("live=", liveCount), func(b *testing.B) {
			holds := []*Entry{newRegisteredEntry()}
			b.Cleanup(holds[0].Destroy)
			others := make([]*Entry, liveCount)
			for i := range others {
				others[i] = newRegisteredEntry(holds...)
			}
			b.ReportAllocs()
			b.ResetTimer()
			callAtDepth(maxStackDepth, func() {
				for range b.N {
					newRegisteredEntry(holds...).Destroy()
				}
			})
			b.StopTimer()
			for _, e := range others {
				e.Destroy()
			}
		})
	}
}
