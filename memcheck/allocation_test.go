package memcheck_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

// useThreeBuffers leaks the second buffer if the third cannot be allocated.
//
//cclvet:ignore tests a leak
func useThreeBuffers(ctx *ccl.Context) error {
	first, err := ccl.NewBuffer[int32](ctx, 8)
	if err != nil {
		return err
	}
	defer first.Destroy()
	second, err := ccl.NewBuffer[int32](ctx, 8)
	if err != nil {
		return err
	}
	third, err := ccl.NewBuffer[int32](ctx, 8)
	if err != nil {
		return err
	}
	second.Destroy()
	third.Destroy()
	return nil
}

func TestFailAllocationFindsTheLeakOfAnErrorPath(t *testing.T) {
	t.Parallel()
	var hasLeaked []bool
	for n, hasFailed := 1, true; hasFailed; n++ {
		report := getContextReport(t, func(ctx *ccl.Context) {
			stop := memcheck.FailAllocation(ctx, n)
			err := useThreeBuffers(ctx)
			hasFailed = stop()
			require.Equal(t, hasFailed, errors.Is(err, clerr.ErrOutOfMemory), "%v", err)
		})
		hasLeaked = append(hasLeaked, report != "")
	}
	assert.Equal(t, []bool{false, false, true, false}, hasLeaked)
}

func TestEachKindOfAllocationCountsOnce(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	pool := must(ccl.NewPool(q))
	defer pool.Destroy()
	for name, allocate := range map[string]func() (ccl.Destroyer, error){
		"buffer":        func() (ccl.Destroyer, error) { return ccl.NewBuffer[int32](ctx, 8) },
		"copied slice":  func() (ccl.Destroyer, error) { return ccl.NewBufferFrom(ctx, []int32{1}) },
		"host storage":  func() (ccl.Destroyer, error) { return ccl.NewBufferUsing(ctx, must(ccl.AlignedSlice[int32](8))) },
		"pooled buffer": func() (ccl.Destroyer, error) { return ccl.NewPooledBuffer[int32](pool, 8) },
		"pinned slice":  func() (ccl.Destroyer, error) { return ccl.NewPinned[int32](ctx, 8) },
		"SVM buffer":    func() (ccl.Destroyer, error) { return ccl.NewSVMBuffer[int32](ctx, 8, ccl.CoarseGrain) },
		"image":         func() (ccl.Destroyer, error) { return ccl.NewImage[uint32](ctx, rgba8, ccl.Image2D.Of(4, 4)) },
	} {
		t.Run(name, func(t *testing.T) {
			must(ccl.NewPooledBuffer[int32](pool, 8)).Destroy() // so that a trim would free memory
			stop := memcheck.FailAllocation(ctx, 2)
			defer stop()
			first, err := allocate()
			if errors.Is(err, clerr.ErrNotSupported) {
				t.Skip(err)
			}
			cltest.DestroyOnCleanup(t, first, err)
			_, err = allocate()
			assert.ErrorIs(t, err, clerr.MemObjectAllocationFailure)
			third, err := allocate()
			cltest.DestroyOnCleanup(t, third, err)
			assert.True(t, stop())
		})
	}
}

func TestAliasesAndOtherContextsDoNotCountAsAllocations(t *testing.T) {
	t.Parallel()
	ctx := memcheck.Context(t)
	x := cltest.Buffer(t, ctx, make([]int32, 8))
	stop := memcheck.FailAllocation(ctx, 1)
	must(ccl.NewSubBuffer(x, 0, 4)).Destroy()
	must(ccl.NewBufferAs[byte](x)).Destroy()
	must(ccl.NewBuffer[byte](memcheck.Context(t), 1)).Destroy()
	assert.False(t, stop())
	_, err := ccl.NewBuffer[byte](ctx, -1)
	assert.ErrorIs(t, err, clerr.InvalidBufferSize)
	must(ccl.NewBuffer[byte](ctx, 1)).Destroy()
	assert.False(t, stop(), "stop cancels the failure")
}

func TestFailAllocationIgnoresANilOrZeroContext(t *testing.T) {
	assert.False(t, memcheck.FailAllocation(nil, 1)())
	assert.False(t, memcheck.FailAllocation(new(ccl.Context), 1)())
}
