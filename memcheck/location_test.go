package memcheck_test

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"reflect"
	"regexp"
	"runtime"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

// locateFunction returns the file and line of a function that is written on one line.
func locateFunction(f constructor) string {
	entry := reflect.ValueOf(f).Pointer()
	file, line := runtime.FuncForPC(entry).FileLine(entry)
	return fmt.Sprintf("%s:%d", file, line)
}

type constructor func() (fmt.Stringer, error)

type handleOwner interface {
	Handle() uintptr
	Destroy()
}

// exportHandle retains the handle of w, as another binding would, then destroys w and returns the
// handle.
func exportHandle(t *testing.T, kind cl.Kind, w handleOwner) uintptr {
	h := w.Handle()
	check(kind.Retain(h))
	w.Destroy()
	t.Cleanup(func() { check(kind.Release(h)) })
	return h
}

func releaseWrapper(w fmt.Stringer) {
	switch w := w.(type) {
	case interface{ Unmap() error }:
		check(w.Unmap())
	case *ccl.UserEvent:
		check(w.Complete())
		w.Destroy()
	default:
		w.(ccl.Destroyer).Destroy()
	}
}

// Creation stacks are truncated, so each constructor's call chain must leave room for the user's
// frames.
func TestEveryConstructorLeaksAtItsCallersLine(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	q, p, x := cltest.Queue(t, ctx), cltest.Program(t, ctx, outOfBoundsSource), cltest.Buffer(t, ctx, make([]float32, 4))
	pool := cltest.DestroyOnCleanup(t, must(ccl.NewPool(q)), nil)
	binaries, saved, files := must(p.Binaries()), must(p.MarshalBinary()), fstest.MapFS{"a.cl": {Data: []byte(outOfBoundsSource)}}
	compiled := cltest.DestroyOnCleanup(t, must(ccl.NewProgram(ctx, outOfBoundsSource)), nil)
	check(compiled.Compile())
	picture := image.NewRGBA(image.Rect(0, 0, 2, 2))
	var img *ccl.Image[color.RGBA]
	newImage := func() (fmt.Stringer, error) { return ccl.NewImageFromPicture[color.RGBA](ctx, picture) }
	noState := func(*ccl.Queue) (*ccl.Program, error) { return nil, nil }

	hQueue := exportHandle(t, cl.Queues, must(ccl.NewQueue(ctx)))
	hBuffer := exportHandle(t, cl.Mems, must(ccl.NewBuffer[byte](ctx, 1)))
	hProgram := exportHandle(t, cl.Programs, must(ccl.NewProgramFromSaved(ctx, saved)))
	hKernel := must(cl.CreateKernel(p.Handle(), "store"))
	t.Cleanup(func() { check(cl.Kernels.Release(hKernel)) })
	hContext := exportHandle(t, cl.Contexts, must(ccl.NewContext()))

	constructors := []constructor{
		func() (fmt.Stringer, error) { return ccl.NewContext() },
		func() (fmt.Stringer, error) { return ccl.NewContextFromHandle(hContext) },
		func() (fmt.Stringer, error) { return ccl.NewQueue(ctx) },
		func() (fmt.Stringer, error) { return ccl.NewQueueFromHandle(hQueue) },
		func() (fmt.Stringer, error) { return ccl.NewQueueBarrier(1) },
		func() (fmt.Stringer, error) { return ccl.NewQueuePool(ctx.Devices(), noState) },
		func() (fmt.Stringer, error) { return ccl.NewBuffer[byte](ctx, 1) },
		func() (fmt.Stringer, error) { return ccl.NewBufferUsing(ctx, make([]byte, 64)) },
		func() (fmt.Stringer, error) { return ccl.NewBufferFromHandle[byte](hBuffer) },
		func() (fmt.Stringer, error) { return ccl.NewSVMBuffer[byte](ctx, 1, ccl.CoarseGrain) },
		func() (fmt.Stringer, error) { return ccl.NewSubBuffer(x, 0, 1) },
		func() (fmt.Stringer, error) { return ccl.NewBufferAs[byte](x) },
		func() (fmt.Stringer, error) { return ccl.NewPool(q) },
		func() (fmt.Stringer, error) { return ccl.NewPooledBuffer[byte](pool, 1) },
		func() (fmt.Stringer, error) { return ccl.NewPinned[byte](ctx, 1) },
		func() (fmt.Stringer, error) { return x.Map(q, ccl.MapRead) },
		func() (fmt.Stringer, error) { return ccl.NewProgramFromFS(ctx, files, "a.cl") },
		func() (fmt.Stringer, error) { return ccl.NewProgramFromBinaries(ctx, binaries) },
		func() (fmt.Stringer, error) { return ccl.NewProgramFromSaved(ctx, saved) },
		func() (fmt.Stringer, error) { return ccl.NewProgramFromHandle(hProgram) },
		func() (fmt.Stringer, error) { return ccl.NewLinkedProgram(ctx, []*ccl.Program{compiled}) },
		func() (fmt.Stringer, error) { return ccl.NewKernel(p, "store") },
		func() (fmt.Stringer, error) { return ccl.NewKernelFromHandle(hKernel) },
		func() (fmt.Stringer, error) { return ccl.NewUserEvent(ctx) },
		func() (fmt.Stringer, error) { return prof.New(), nil },
	}
	if first, err := newImage(); !errors.Is(err, clerr.ErrNotSupported) {
		img = cltest.DestroyOnCleanup(t, first.(*ccl.Image[color.RGBA]), err)
		hImage := exportHandle(t, cl.Mems, must(newImage()).(ccl.Mem))
		hSampler := exportHandle(t, cl.Samplers, must(ccl.NewSampler(ctx, ccl.Sampling{})))
		constructors = append(constructors, newImage,
			func() (fmt.Stringer, error) { return ccl.NewImageFromHandle[color.RGBA](hImage) },
			func() (fmt.Stringer, error) { return img.Map(q, ccl.MapRead) },
			func() (fmt.Stringer, error) { return ccl.NewSampler(ctx, ccl.Sampling{}) },
			func() (fmt.Stringer, error) { return ccl.NewSamplerFromHandle(hSampler) },
		)
	}

	before := memcheck.IgnoreCurrent()
	var caller string
	var leaked []constructor
	for _, construct := range constructors {
		caller = locateNextLine()
		w, err := construct()
		if errors.Is(err, clerr.ErrNotSupported) {
			t.Log(err)
			continue
		}
		require.NoError(t, err, locateFunction(construct))
		t.Cleanup(func() { releaseWrapper(w) })
		leaked = append(leaked, construct)
	}
	report := getProcessReport(before)
	assert.Len(t, listHeadlines(report), len(leaked))
	for _, construct := range leaked {
		problem := regexp.MustCompile(`(?m)^\Q` + locateFunction(construct) + `\E: leaked .*\n.*`).FindString(report)
		assert.Contains(t, problem, "called from "+caller, locateFunction(construct))
	}
}

func TestUseAfterDestroyReportsTheLineOfDirectAndIndirectCalls(t *testing.T) {
	t.Parallel()
	ctx := memcheck.Context(t)
	for name, destroy := range map[string]func(q *ccl.Queue) (location string){
		"directly": func(q *ccl.Queue) string {
			location := locateNextLine()
			q.Destroy()
			return location
		},
		"through an interface": func(q *ccl.Queue) string {
			all := []ccl.Destroyer{struct{ *ccl.Queue }{q}}
			location := locateNextLine()
			all[0].Destroy()
			return location
		},
		"deferred": func(q *ccl.Queue) string {
			location := locateNextLine()
			func() { defer q.Destroy() }()
			return location
		},
		"once": func(q *ccl.Queue) string {
			location := locateNextLine()
			new(sync.Once).Do(func() { q.Destroy() })
			return location
		},
	} {
		q := must(ccl.NewQueue(ctx))
		location := destroy(q)
		assert.ErrorContains(t, q.Finish(), "destroyed at "+location+" ", name)
	}
}
