package ccl_test

import (
	"errors"
	"image"
	"image/color"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
)

type destroyFunc func()

func (f destroyFunc) Destroy() { f() }

func TestScopeKeepsTheFirstErrorAndFreesTheRest(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	scope := ccl.NewScope()
	earlier := scope.Add(ccl.NewBuffer[byte](ctx, 1))
	require.NoError(t, scope.Err())
	failed := scope.Add(ccl.NewBuffer[byte](ctx, -1))
	first := scope.Err()
	require.Error(t, first)
	assert.Nil(t, scope.Add(ccl.NewSubBuffer(failed, 0, 1)))
	scope.Check(failed.Fill(q, 0))
	later := scope.Add(ccl.NewBuffer[byte](ctx, 1))
	assert.Equal(t, []int{1, 1}, []int{earlier.RefCount(), later.RefCount()})

	scope.Destroy()
	assert.Equal(t, []int{0, 0}, []int{earlier.RefCount(), later.RefCount()})
	assert.Same(t, first, scope.Err())
}

func TestEveryConstructorRejectsTheResultOfAFailedOne(t *testing.T) {
	cltest.Serial(t)
	scope := ccl.NewScope()
	defer scope.Destroy()
	errFirst := errors.New("no context")
	ctx := scope.Add((*ccl.Context)(nil), errFirst)
	q := scope.Add(ccl.NewQueue(ctx))
	x := scope.Add(ccl.NewBuffer[byte](ctx, 4))
	pool := scope.Add(ccl.NewPool(q))
	program := scope.Add(ccl.NewProgram(ctx, coreSource))
	img := scope.Add(ccl.NewImage[color.RGBA](ctx, rgbaUNorm8, ccl.Image1D.Of(1)))
	scope.Check(program.Build())
	for i, result := range []any{
		q, x, pool, program, img,
		scope.Add(ccl.NewContextFromDevices(q.Device())),
		scope.Add(ccl.NewQueue(q.Context(), ccl.OnDevice(q.Device()))),
		scope.AddAll(ccl.NewSubDevices(q.Device(), ccl.Equally(1))),
		scope.Add(ccl.NewQueuePool(ctx.Devices(), func(*ccl.Queue) (*ccl.Program, error) { return nil, nil })),
		scope.Add(ccl.NewBufferFrom(ctx, []byte{1})),
		scope.Add(ccl.NewBufferUsing(ctx, []byte{1})),
		scope.Add(ccl.NewSVMBuffer[byte](ctx, 1, ccl.CoarseGrain)),
		scope.Add(ccl.NewPinned[byte](ctx, 1)),
		scope.Add(ccl.NewPooledBuffer[byte](pool, x.Len())),
		scope.Add(ccl.NewSubBuffer(x, 0, 1)),
		scope.Add(ccl.NewBufferAs[uint32](x)),
		scope.Add(x.Map(q, ccl.MapRead)),
		scope.Add(img.Map(q, ccl.MapRead)),
		scope.Add(ccl.NewImageFrom(ctx, img.Format(), img.Shape(), []color.RGBA{{}})),
		scope.Add(ccl.NewImageFromPicture[color.RGBA](ctx, image.NewRGBA(image.Rect(0, 0, 1, 1)))),
		scope.Add(ccl.NewImageOfBuffer(x, rgbaUNorm8)),
		scope.Add(ccl.NewSampler(ctx, ccl.Sampling{})),
		scope.Add(ccl.NewUserEvent(ctx)),
		scope.Add(ccl.NewProgramFromFS(ctx, fstest.MapFS{}, "a.cl")),
		scope.Add(ccl.NewProgramFromFiles(ctx, "a.cl")),
		scope.Add(ccl.NewProgramFromBinaries(ctx, nil)),
		scope.Add(ccl.NewProgramFromBuiltIns(ctx, "name")),
		scope.Add(ccl.NewProgramFromIL(ctx, nil)),
		scope.Add(ccl.NewProgramFromSaved(ctx, nil)),
		scope.Add(ccl.NewLinkedProgram(ctx, []*ccl.Program{program})),
		scope.Add(ccl.NewKernel(program, "name")),
	} {
		assert.Nil(t, result, "result %d", i)
	}
	assert.Same(t, errFirst, scope.Err())
}

func TestScopeDestroysInReverseOrderEvenAfterAPanic(t *testing.T) {
	cltest.Serial(t)
	var order []int
	scope := ccl.NewScope()
	scope.AddAll(cltest.Make(3, func(i int) destroyFunc {
		return func() {
			if order = append(order, i); i == 1 {
				panic("member 1")
			}
		}
	}), nil)
	scope.Add(destroyFunc(nil), nil)
	scope.Add(ccl.Destroyer(nil), nil)
	scope.Ref().Destroy()
	assert.Empty(t, order)
	assert.PanicsWithValue(t, "member 1", scope.Destroy)
	assert.Equal(t, []int{2, 1, 0}, order)
	assert.NoError(t, scope.Err())
}

//cclvet:ignore tests a leak
func TestDetachReturnsOneReference(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	scope := ccl.NewScope()
	x := scope.Add(ccl.NewBuffer[byte](ctx, 1))
	scope.Add(x.Ref(), nil)
	member := scope.Add(destroyFunc(func() {}), nil)
	defer scope.Detach(x).Destroy()
	assert.Nil(t, scope.Detach((*ccl.Queue)(nil)))
	require.NoError(t, scope.Err())
	scope.Detach(member) // not comparable
	scope.Detach(ctx)
	scope.Destroy()
	assert.Equal(t, 1, x.RefCount())
	assert.ErrorIs(t, scope.Err(), clerr.ErrArgument)
}

//cclvet:ignore tests use after release
func TestScopeUnmapsItsMappings(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	x := cltest.Buffer(t, ctx, []int32{0, 0})
	scope := ccl.NewScope()
	require.NoError(t, scope.Add(x.Map(q, ccl.MapRead)).Unmap())
	mapping := scope.Add(x.Map(q, ccl.MapWrite))
	copy(mapping.Data(), []int32{3, 4})
	scope.Destroy()
	assert.Nil(t, mapping.Data())
	assert.Equal(t, []int32{3, 4}, cltest.Read(t, q, x))
}

func TestAddToDestroyedScopeDestroysTheWrapper(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	destroyed := ccl.NewScope()
	destroyed.Destroy()
	for _, scope := range []*ccl.Scope{nil, new(ccl.Scope), destroyed} {
		assert.Zero(t, scope.Add(ccl.NewBuffer[byte](ctx, 1)).RefCount())
		assert.ErrorIs(t, scope.Err(), clerr.ErrDestroyed)
	}
}

func TestConcurrentAddAndDestroyFreeEachMemberOnce(t *testing.T) {
	cltest.Serial(t)
	const goroutineCount, addCount = 4, 200
	var destroyCount atomic.Int64
	var group sync.WaitGroup
	scope := ccl.NewScope()
	for goroutine := range goroutineCount {
		group.Go(func() {
			for i := range addCount {
				scope.Add(destroyFunc(func() { destroyCount.Add(1) }), nil)
				if goroutine == 0 && i == addCount/2 {
					scope.Destroy()
				}
			}
		})
	}
	group.Wait()
	assert.EqualValues(t, goroutineCount*addCount, destroyCount.Load())
	assert.ErrorIs(t, scope.Err(), clerr.ErrDestroyed)
}
