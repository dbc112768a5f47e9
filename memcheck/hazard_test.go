package memcheck_test

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/memcheck"
)

const hazardLength = 4096

// hazardFixture has two in-order queues, a buffer, and a slice of the same length.
type hazardFixture struct {
	*ccl.Scope
	t             *testing.T
	ctx           *ccl.Context
	first, second *ccl.Queue
	x             *ccl.Buffer[int32]
	data          []int32
}

func getHazardReport(t *testing.T, body func(f *hazardFixture)) string {
	t.Helper()
	return getContextReport(t, func(ctx *ccl.Context) {
		f := &hazardFixture{Scope: ccl.NewScope(), t: t, ctx: ctx, data: make([]int32, hazardLength)}
		defer f.Destroy()
		f.first, f.second, f.x = f.Add(ccl.NewQueue(ctx)), f.Add(ccl.NewQueue(ctx)), f.newBuffer()
		body(f)
		require.NoError(t, f.Err())
	})
}

func (f *hazardFixture) newBuffer() *ccl.Buffer[int32] {
	return f.Add(ccl.NewBuffer[int32](f.ctx, hazardLength))
}

func (f *hazardFixture) newUserEvent() *ccl.UserEvent { return f.Add(ccl.NewUserEvent(f.ctx)) }

// addOrSkip is Add for an object that the device may not support.
func (f *hazardFixture) addOrSkip[W ccl.Destroyer](wrapper W, err error) W {
	if errors.Is(err, clerr.ErrNotSupported) {
		f.t.Skip(err)
	}
	return f.Add(wrapper, err)
}

var rgba8 = ccl.ImageFormat{Order: ccl.OrderRGBA, Type: ccl.ChannelUNorm8}

// A hazardCase is a faulty program and, with isCorrect, the nearest correct one.
type hazardCase func(f *hazardFixture, isCorrect bool)

func runHazardCases(t *testing.T, expected string, cases map[string]hazardCase) {
	t.Parallel()
	for name, run := range cases {
		t.Run(name, func(t *testing.T) {
			assert.Empty(t, getHazardReport(t, func(f *hazardFixture) { run(f, true) }))
			report := getHazardReport(t, func(f *hazardFixture) { run(f, false) })
			assert.Contains(t, report, "found 1 problem")
			assert.Contains(t, report, expected)
		})
	}
}

func choose[T any](isCorrect bool, correct, faulty T) T {
	if isCorrect {
		return correct
	}
	return faulty
}

// completionSignals are the ways to learn that e, the last command of f.first, has completed.
var completionSignals = map[string]func(f *hazardFixture, e *ccl.Event){
	"Wait":          func(_ *hazardFixture, e *ccl.Event) { check(e.Wait()) },
	"WaitContext":   func(_ *hazardFixture, e *ccl.Event) { check(e.WaitContext(context.Background())) },
	"Done":          func(_ *hazardFixture, e *ccl.Event) { <-e.Done() },
	"Finish":        func(f *hazardFixture, _ *ccl.Event) { check(f.first.Finish()) },
	"FinishContext": func(f *hazardFixture, _ *ccl.Event) { check(f.first.FinishContext(context.Background())) },
	"blocking call": func(f *hazardFixture, _ *ccl.Event) { check(f.newBuffer().Write(f.first, []int32{1})) },
	"later marker":  func(f *hazardFixture, _ *ccl.Event) { check(must(f.first.EnqueueMarker()).Wait()) },
	"dependent command": func(f *hazardFixture, e *ccl.Event) {
		check(must(f.newBuffer().EnqueueFill(f.second, 0, e)).Wait())
	},
	"Status": func(_ *hazardFixture, e *ccl.Event) {
		for must(e.Status()) != ccl.Complete {
			runtime.Gosched()
		}
	},
	"OnComplete": func(_ *hazardFixture, e *ccl.Event) {
		result := make(chan error)
		check(e.OnComplete(func(err error) { result <- err }))
		check(<-result)
	},
	"Mapping.Data": func(f *hazardFixture, _ *ccl.Event) {
		mapping, _, err := f.newBuffer().EnqueueMap(f.first, ccl.MapRead)
		require.NotEmpty(f.t, must(mapping, err).Data())
		must(mapping.EnqueueUnmap())
	},
	"queue handle": func(f *hazardFixture, _ *ccl.Event) { check(cl.Finish(f.first.Handle())) },
	"event handle": func(f *hazardFixture, e *ccl.Event) {
		defer e.Ref().Destroy()
		check(f.first.Flush())
		if handle := e.Handle(); handle != 0 {
			check(cl.WaitForEvents([]cl.Handle{handle}))
		}
	},
}

func TestObservedCompletionOrdersCommands(t *testing.T) {
	cases := map[string]hazardCase{}
	for name, waitForCompletion := range completionSignals {
		cases[name] = func(f *hazardFixture, isCorrect bool) {
			filled := must(f.x.EnqueueFill(f.first, 1))
			if isCorrect {
				waitForCompletion(f, filled)
			}
			check(f.x.Read(f.second, f.data))
			waitForCompletion(f, filled)
		}
	}
	runHazardCases(t, "race on buffer", cases)
}

func TestUnorderedCommandsAreReported(t *testing.T) {
	runHazardCases(t, "race on buffer", map[string]hazardCase{
		"wait list": func(f *hazardFixture, isCorrect bool) {
			filled := must(f.x.EnqueueFill(f.first, 1))
			must(f.x.EnqueueRead(f.second, f.data, choose(isCorrect, filled, nil)))
		},
		"read and write": func(f *hazardFixture, isCorrect bool) {
			y := f.newBuffer()
			check(f.x.CopyTo(f.first, f.newBuffer()))
			check(choose(isCorrect, f.x, y).CopyTo(f.second, choose(isCorrect, y, f.x)))
		},
		"out-of-order queue": func(f *hazardFixture, isCorrect bool) {
			q := f.addOrSkip(ccl.NewQueue(f.ctx, ccl.OutOfOrder()))
			must(f.x.EnqueueFill(q, 1))
			must(choose(isCorrect, q.EnqueueBarrier, q.EnqueueMarker)())
			must(f.x.EnqueueFill(q, 2))
		},
		"user event completed after a wait": func(f *hazardFixture, isCorrect bool) {
			start := f.newUserEvent()
			must(f.x.EnqueueRead(f.second, f.data, start.Event()))
			check(f.x.Fill(f.first, 1))
			check(choose(isCorrect, f.first.Finish, f.first.Flush)())
			check(start.Complete())
		},
		"dropped command": func(f *hazardFixture, isCorrect bool) {
			start := f.newUserEvent()
			must(f.x.EnqueueFill(f.second, 2, start.Event()))
			check(f.x.Fill(f.first, 1))
			check(choose(isCorrect, start.Fail, start.Complete)())
		},
		"imported event": func(f *hazardFixture, isCorrect bool) {
			handle := must(cl.CreateUserEvent(f.ctx.Handle()))
			read := must(f.x.EnqueueRead(f.second, f.data, f.Add(ccl.NewEventFromHandle(handle))))
			check(f.x.Fill(f.first, 1))
			check(choose(isCorrect, f.first.Finish, f.first.Flush)())
			check(errors.Join(cl.SetUserEventStatus(handle, cl.Complete), read.Wait(), cl.Events.Release(handle)))
		},
		"the library's own waits": func(f *hazardFixture, isCorrect bool) {
			y := f.newBuffer().Slice(0, 1)
			check(f.x.Fill(f.first, 1))
			for range 5200 { // more than a queue keeps in flight
				check(y.Fill(f.first, 0))
			}
			check(f.x.Read(choose(isCorrect, f.first, f.second), f.data))
		},
		"Disable": func(f *hazardFixture, isCorrect bool) {
			memcheck.Disable(f.ctx, choose(isCorrect, memcheck.Hazards, memcheck.Bounds))
			check(f.x.Fill(f.first, 1))
			check(f.x.Fill(f.second, 1))
		},
	})
}

func TestAccessesAreComparedByteByByte(t *testing.T) {
	runHazardCases(t, "race on ", map[string]hazardCase{
		"views": func(f *hazardFixture, isCorrect bool) {
			check(f.x.Slice(0, 100).Fill(f.first, 1))
			check(f.x.Slice(choose(isCorrect, 100, 99), 200).Fill(f.second, 2))
		},
		"fill that runs as a kernel": func(f *hazardFixture, isCorrect bool) {
			triples := f.Add(ccl.NewBuffer[[3]int32](f.ctx, 3000))
			check(triples.Slice(1000, 2000).Fill(f.first, [3]int32{1, 2, 3}))
			check(triples.Slice(0, 1000).Fill(f.second, [3]int32{4, 5, 6}))
			must(triples.Slice(choose(isCorrect, 2000, 1999), 3000).ReadAll(f.second))
		},
		"sub-buffer": func(f *hazardFixture, isCorrect bool) {
			check(f.Add(ccl.NewSubBuffer(f.x, 2048, 4096)).Fill(f.first, 1))
			check(f.x.Slice(0, choose(isCorrect, 2048, 2049)).Fill(f.second, 2))
		},
		"columns of a buffer": func(f *hazardFixture, isCorrect bool) {
			box := ccl.Rect(4, 8)
			must(f.x.EnqueueWriteRect(f.first, box.In(16), f.data, box))
			check(f.x.CopyRectTo(f.second, box.At(choose(isCorrect, 4, 3), 0).In(16), f.newBuffer(), box))
		},
		"columns of an image": func(f *hazardFixture, isCorrect bool) {
			img, box := f.addOrSkip(ccl.NewImage[int32](f.ctx, rgba8, ccl.Image2D.Of(16, 8))), ccl.Rect(4, 8)
			check(img.Crop(box).Fill(f.first, 1))
			check(img.Crop(box.At(4, 0)).CopyToBuffer(f.second, f.x))
			check(img.Crop(box.At(choose(isCorrect, 4, 3), 0)).Read(f.second, f.data[:32]))
		},
		"image of a buffer": func(f *hazardFixture, isCorrect bool) {
			buffer := f.Add(ccl.NewBufferUsing(f.ctx, must(ccl.AlignedSlice[int32](64))))
			check(f.addOrSkip(ccl.NewImageOfBuffer(buffer, rgba8)).Crop(ccl.Rect(8).At(8)).Fill(f.first, 1))
			check(buffer.Slice(0, choose(isCorrect, 8, 9)).Fill(f.second, 2))
		},
		"next owner of pooled memory": func(f *hazardFixture, isCorrect bool) {
			pool := f.Add(ccl.NewPool(f.first))
			x := must(ccl.NewPooledBuffer[int32](pool, 64))
			check(x.Fill(f.first, 1))
			if isCorrect {
				x.Destroy()
				x = must(ccl.NewPooledBuffer[int32](pool, 64))
				require.Equal(f.t, 1, pool.Stats().Hits)
			}
			defer x.Destroy()
			check(x.Fill(f.second, 2))
		},
	})
}

func TestStoredCommandsAreReportedAtTheirOwnLines(t *testing.T) {
	t.Parallel()
	var fillLine, readLine string
	report := getHazardReport(t, func(f *hazardFixture) {
		start := f.newUserEvent()
		fillLine = locateNextLine()
		must(f.x.EnqueueFill(f.first, 1, start.Event()))
		readLine = locateNextLine()
		must(f.x.EnqueueRead(f.second, f.data, start.Event()))
		check(start.Complete())
	})
	assert.Contains(t, report, readLine+": race on buffer")
	assert.Contains(t, report, "unordered with the write by FILL_BUFFER at "+fillLine)
}

func TestMappingConflictsAreReported(t *testing.T) {
	runHazardCases(t, "access to mapped buffer", map[string]hazardCase{
		"read": func(f *hazardFixture, isCorrect bool) {
			mapping := must(f.x.Map(f.first, choose(isCorrect, ccl.MapRead, ccl.MapWrite)))
			check(f.x.Read(f.first, f.data))
			check(mapping.Unmap())
		},
		"write": func(f *hazardFixture, isCorrect bool) {
			mapping := must(f.x.Map(f.first, ccl.MapRead))
			check(choose(isCorrect, f.newBuffer(), f.x).Write(f.first, f.data))
			check(mapping.Unmap())
		},
		"unordered with the unmap": func(f *hazardFixture, isCorrect bool) {
			unmapped := must(must(f.x.Map(f.first, ccl.MapDiscard)).EnqueueUnmap())
			must(f.x.EnqueueRead(f.second, f.data, choose(isCorrect, unmapped, nil)))
		},
		"unmap waiting for a user event": func(f *hazardFixture, isCorrect bool) {
			start := f.newUserEvent()
			must(must(f.x.Map(f.first, ccl.MapWrite)).EnqueueUnmap(start.Event()))
			if isCorrect {
				check(start.Fail()) // which still ends the mapping
				require.Error(f.t, f.first.Finish())
			}
			check(f.x.Read(f.second, f.data))
			if !isCorrect {
				check(start.Complete())
			}
		},
	})
}
