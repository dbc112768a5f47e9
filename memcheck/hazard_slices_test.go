package memcheck_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/goccl/goccl/ccl"
)

const sliceModified = "slice modified during its write to "

func TestSliceMayBeModifiedOnlyAfterObservedCompletion(t *testing.T) {
	cases := map[string]hazardCase{}
	for name, waitForCompletion := range completionSignals {
		cases[name] = func(f *hazardFixture, isCorrect bool) {
			written := must(f.x.EnqueueWrite(f.first, f.data))
			f.data[0] += choose[int32](isCorrect, 0, 1)
			waitForCompletion(f, written)
			f.data[1]++
			check(f.first.Finish())
		}
	}
	runHazardCases(t, sliceModified, cases)
}

func TestModifiedSliceIsReported(t *testing.T) {
	runHazardCases(t, sliceModified, map[string]hazardCase{
		"rectangle": func(f *hazardFixture, isCorrect bool) {
			must(f.x.EnqueueWriteRect(f.first, ccl.Rect(4, 4), f.data, ccl.Rect(4, 4).In(16)))
			f.data[choose(isCorrect, 20, 19)]++
			check(f.first.Finish())
		},
		"pinned slice": func(f *hazardFixture, isCorrect bool) {
			data := f.Add(ccl.NewPinned[int32](f.ctx, 8)).Data()
			must(f.x.EnqueueWrite(f.first, data[:4]))
			data[choose(isCorrect, 4, 3)]++
			check(f.first.Finish())
		},
		"dropped write": func(f *hazardFixture, isCorrect bool) {
			start := f.newUserEvent()
			written := must(f.x.EnqueueWrite(f.first, f.data, start.Event()))
			f.data[0]++
			check(choose(isCorrect, start.Fail, start.Complete)())
			assert.Equal(f.t, isCorrect, written.Wait() != nil)
		},
		"later read into the slice": func(f *hazardFixture, isCorrect bool) {
			must(f.x.EnqueueWrite(f.first, f.data))
			f.data[0] += choose[int32](isCorrect, 0, 1)
			check(must(f.newBuffer().EnqueueRead(f.first, f.data)).Wait())
			assert.NotZero(f.t, f.data[1])
		},
		"earlier read into the slice": func(f *hazardFixture, isCorrect bool) {
			start := f.newUserEvent()
			read := must(f.newBuffer().EnqueueRead(f.first, f.data, start.Event()))
			if read.Done(); isCorrect {
				must(f.x.EnqueueWrite(f.first, f.data))
			}
			if check(start.Complete()); !isCorrect {
				check(read.Wait())
				must(f.x.EnqueueWrite(f.first, f.data))
				f.data[0]++
			}
			check(f.first.Finish())
		},
		"more writes than are kept": func(f *hazardFixture, isCorrect bool) {
			for i := range 1100 {
				must(f.x.EnqueueWrite(f.first, f.data[i:i+1]))
				f.data[0] += choose[int32](isCorrect, 0, 1)
			}
		},
	})
}

func TestSliceThatTheLibraryChangesOrFreesIsNotReported(t *testing.T) {
	t.Parallel()
	for name, run := range map[string]func(f *hazardFixture){
		"destroyed pinned slice": func(f *hazardFixture) {
			pinned := must(ccl.NewPinned[int32](f.ctx, hazardLength))
			must(f.x.EnqueueWrite(f.first, pinned.Data()))
			pinned.Destroy()
		},
		"mapped memory": func(f *hazardFixture) {
			y := f.newBuffer()
			mapping := must(y.Map(f.first, ccl.MapRead))
			must(f.x.EnqueueWrite(f.first, mapping.Data()))
			must(mapping.EnqueueUnmap())
			check(y.Fill(f.first, 1))
		},
		"shared virtual memory": func(f *hazardFixture) {
			shared := f.addOrSkip(ccl.NewSVMBuffer[int32](f.ctx, 64, ccl.FineGrain))
			for value := range int32(2) {
				must(f.x.EnqueueWrite(f.first, must(shared.SharedData())))
				check(shared.Fill(f.first, value))
			}
		},
		"released buffer": func(f *hazardFixture) {
			y, released := must(ccl.NewBuffer[int32](f.ctx, hazardLength)), make(chan struct{})
			must(y.EnqueueWrite(f.first, f.data))
			check(y.OnRelease(func() { close(released) }))
			y.Destroy()
			<-released
			f.data[0]++
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Empty(t, getHazardReport(t, func(f *hazardFixture) {
				run(f)
				check(f.first.Finish())
			}))
		})
	}
}
