package ccl_test

import (
	"context"
	"fmt"
	"image/color"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
)

// callEveryMethod calls each method of w, with live for the parameters of those
// types and zero values for the rest. Every error must be ErrDestroyed.
func callEveryMethod(t *testing.T, w reflect.Value, live ...reflect.Value) {
	t.Helper()
	for method := range w.Type().Methods() {
		if method.Name == "Ref" || method.Name == "Destroy" {
			if !w.IsNil() && !w.Elem().IsZero() {
				continue // faults, on a freed wrapper
			}
		}
		f := w.Method(method.Index)
		var args []reflect.Value
		for in := range f.Type().Ins() {
			if i := slices.IndexFunc(live, func(v reflect.Value) bool { return v.Type().AssignableTo(in) }); i >= 0 {
				args = append(args, live[i])
			} else {
				args = append(args, reflect.Zero(in))
			}
		}
		call, label := f.Call, fmt.Sprint(w.Type(), ".", method.Name)
		if f.Type().IsVariadic() {
			call = f.CallSlice
		}
		assert.NotPanics(t, func() {
			for _, result := range call(args) {
				if result.Type() == reflect.TypeFor[error]() {
					err, _ := reflect.TypeAssert[error](result)
					assert.ErrorIs(t, err, clerr.ErrDestroyed, label)
				}
			}
		}, label)
	}
}

func newNilAndZero[W any]() []reflect.Value {
	return []reflect.Value{reflect.ValueOf((*W)(nil)), reflect.ValueOf(new(W))}
}

// createFreedMemory returns an unmapped mapping and, if the device has them, a freed image and sampler.
func createFreedMemory(t *testing.T, f wrapperSet) []reflect.Value {
	t.Helper()
	m := mapRegion(t, f.q, f.x, ccl.MapRead)
	require.NoError(t, m.Unmap())
	if !f.q.Device().HasImages() {
		return []reflect.Value{reflect.ValueOf(m)}
	}
	img, err := ccl.NewImage[color.RGBA](f.ctx, rgbaUNorm8, ccl.Image2D.Of(2, 2))
	require.NoError(t, err)
	defer img.Destroy()
	s, err := ccl.NewSampler(f.ctx, ccl.Sampling{})
	require.NoError(t, err)
	defer s.Destroy()
	return []reflect.Value{reflect.ValueOf(m), reflect.ValueOf(img), reflect.ValueOf(s)}
}

func TestNoMethodOfANilZeroOrFreedWrapperReachesTheDriver(t *testing.T) {
	q := cltest.Queue(t, cltest.NewUncheckedContext(t))
	f := newWrapperSet(t)
	u, err := ccl.NewUserEvent(f.ctx)
	require.NoError(t, err)
	require.NoError(t, u.Complete())
	u.Destroy()
	memory := createFreedMemory(t, f)
	for _, destroy := range f.listDestroyMethods() {
		destroy()
	}
	invalid := slices.Concat(
		memory, newNilAndZero[ccl.Image[color.RGBA]](), newNilAndZero[ccl.Sampler](), newNilAndZero[ccl.Mapping[uint32]](),
		[]reflect.Value{
			reflect.ValueOf(f.ctx), reflect.ValueOf(f.q), reflect.ValueOf(f.program),
			reflect.ValueOf(f.kernel), reflect.ValueOf(f.x), reflect.ValueOf(u),
		},
		newNilAndZero[ccl.Platform](), newNilAndZero[ccl.Device](), newNilAndZero[ccl.Context](), newNilAndZero[ccl.Queue](),
		newNilAndZero[ccl.QueueBarrier](), newNilAndZero[ccl.Event](), newNilAndZero[ccl.UserEvent](),
		newNilAndZero[ccl.Program](), newNilAndZero[ccl.Kernel](), newNilAndZero[ccl.Buffer[uint32]](),
		newNilAndZero[ccl.QueuePool[*ccl.Program]](),
	)
	defer cl.Intercept(func(c *cl.Call) { t.Errorf("%s was called", c.Func.Name) })()
	for _, w := range invalid {
		callEveryMethod(t, w, reflect.ValueOf(q), reflect.ValueOf(q.Device()), reflect.ValueOf(context.Background()))
	}

	for _, ctx := range []*ccl.Context{nil, new(ccl.Context), f.ctx} {
		_, err1 := ccl.NewQueue(ctx)
		_, err2 := ccl.NewBuffer[byte](ctx, 1)
		_, err3 := ccl.NewProgram(ctx, coreSource)
		_, err4 := ccl.NewUserEvent(ctx)
		_, err5 := ccl.NewBufferUsing(ctx, []byte{1})
		_, err6 := ccl.NewImage[uint32](ctx, rgbaUNorm8, ccl.Image1D.Of(1))
		_, err7 := ccl.NewSampler(ctx, ccl.Sampling{})
		for _, err := range []error{err1, err2, err3, err4, err5, err6, err7} {
			assert.ErrorIs(t, err, clerr.ErrDestroyed)
		}
	}
	for _, b := range []*ccl.Buffer[uint32]{nil, new(ccl.Buffer[uint32]), f.x} {
		_, err1 := ccl.NewSubBuffer(b, 0, 0)
		_, err2 := ccl.NewBufferAs[byte](b)
		_, err3 := ccl.NewImageOfBuffer(b, rgbaUNorm8)
		for _, err := range []error{err1, err2, err3} {
			assert.ErrorIs(t, err, clerr.ErrDestroyed)
		}
	}
}
