package ccl_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
)

// Methods are found by reflection, so a new one is covered too. All other arguments are valid.
func TestEveryMethodNamesANilOrZeroQueue(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	skipWithoutImages(t, f.ctx)
	pixels := make([]color.RGBA, 1)
	buffer, img := cltest.Buffer(t, f.ctx, pixels), createImage(t, f.ctx, rgbaUNorm8, ccl.Image2D.Of(1, 1), pixels)
	validArguments := []any{
		pixels, ccl.Rect(1), ccl.MapRead, ccl.Range(1), "store", context.Background(), image.NewRGBA(image.Rect(0, 0, 1, 1)),
		cltest.Buffer(t, f.ctx, pixels), createImage(t, f.ctx, rgbaUNorm8, img.Shape(), pixels),
	}
	for expected, q := range map[string]*ccl.Queue{": queue is nil": nil, ": queue is a zero value": {}} {
		for _, c := range []struct {
			receiver       any
			minMethodCount int
		}{
			{buffer, 17}, {buffer.View(), 17}, {img, 17}, {img.View(), 17}, {getKernel(t, f.program, "store"), 4}, {f.program, 2}, {q, 8},
		} {
			methodCount := 0
			for method, call := range reflect.ValueOf(c.receiver).Methods() {
				hasQueue := c.receiver == any(q) || slices.Contains(slices.Collect(call.Type().Ins()), reflect.TypeOf(q))
				if !hasQueue || !slices.Contains(slices.Collect(call.Type().Outs()), reflect.TypeFor[error]()) {
					continue
				}
				methodCount++
				results := call.Call(selectArguments(call.Type(), append(validArguments, q)))
				err, _ := reflect.TypeAssert[error](results[len(results)-1])
				label := fmt.Sprintf("%T.%s", c.receiver, method.Name)
				assert.ErrorIs(t, err, clerr.ErrDestroyed, label)
				assert.ErrorContains(t, err, expected, label)
			}
			require.GreaterOrEqual(t, methodCount, c.minMethodCount, "%T", c.receiver)
		}
	}
}

// selectArguments returns, for each non-variadic parameter, the first candidate of its type or else a zero value.
func selectArguments(function reflect.Type, candidates []any) (arguments []reflect.Value) {
	for parameter := range function.Ins() {
		argument := reflect.Zero(parameter)
		if i := slices.IndexFunc(candidates, func(c any) bool { return reflect.TypeOf(c).AssignableTo(parameter) }); i >= 0 {
			argument = reflect.ValueOf(candidates[i])
		}
		arguments = append(arguments, argument)
	}
	if function.IsVariadic() {
		return arguments[:len(arguments)-1]
	}
	return arguments
}

//cclvet:ignore every constructor fails
func TestErrorsNameTheNilParameter(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, k := cltest.Buffer(t, f.ctx, []int32{0}), getKernel(t, f.program, "store")
	for expected, err := range map[string]error{
		"fill buffer: queue is nil":                        x.Fill(nil, 0),
		"fill buffer: buffer is nil":                       (*ccl.Buffer[int32])(nil).Fill(f.q, 0),
		"copy buffer: destination: buffer is nil":          x.CopyTo(f.q, nil),
		"launch kernel: kernel is nil":                     (*ccl.Kernel)(nil).Launch(f.q, ccl.Range(1)),
		"launch store: program is nil":                     (*ccl.Program)(nil).Launch("store", f.q, ccl.Range(1)),
		"argument 0 (out): buffer is a zero value":         k.SetArg(0, new(ccl.Buffer[int32])),
		"migrate memory on queue: mems[0] is nil":          f.q.Migrate(ccl.ToHost, nil),
		"of store: buffers[1] is nil":                      k.SetIndirect(x, nil),
		"wait for event: event is nil":                     (*ccl.Event)(nil).Wait(),
		"complete user event: user event is nil":           (*ccl.UserEvent)(nil).Complete(),
		"create queue: context is nil":                     getError(ccl.NewQueue(nil)),
		"create queue: device is nil":                      getError(ccl.NewQueue(f.ctx, ccl.OnDevice(nil))),
		"create context: device is nil":                    getError(ccl.NewContextFromDevices(nil)),
		"create a pool on queue: queue is nil":             getError(ccl.NewPool(nil)),
		"create kernel store: program is nil":              getError(ccl.NewKernel(nil, "store")),
		"create linked program: inputs[0]: program is nil": getError(ccl.NewLinkedProgram(f.ctx, []*ccl.Program{nil})),
		"suggest work sizes for store: device is nil":      getError(k.SuggestWorksizes(nil, 1)),
	} {
		assert.ErrorIs(t, err, clerr.ErrDestroyed, expected)
		assert.ErrorContains(t, err, expected)
	}
}
