package ccl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
)

func TestBuffersOverOneSliceOverlapWhereTheirStorageDoes(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	// step satisfies the alignment of any sub-buffer.
	const step = 1024
	storage, err := ccl.AlignedSlice[uint32](3 * step)
	require.NoError(t, err)
	keep := func(b *ccl.Buffer[uint32], err error) *ccl.Buffer[uint32] { return cltest.DestroyOnCleanup(t, b, err) }
	early, late := keep(ccl.NewBufferUsing(ctx, storage[:2*step])), keep(ccl.NewBufferUsing(ctx, storage[step:]))

	assert.True(t, ccl.Overlap(early, late))
	assert.True(t, ccl.Overlap(late, early.Slice(0, step+1)))
	assert.False(t, ccl.Overlap(late, early.Slice(0, step)))
	assert.False(t, ccl.Overlap(late, early.Slice(step+1, step+1)))
	assert.True(t, ccl.Overlap(late, keep(ccl.NewSubBuffer(early, step, 2*step))))
	assert.False(t, ccl.Overlap(early, keep(ccl.NewSubBuffer(late, step, 2*step))))
	assert.ErrorIs(t, early.CopyTo(q, late), clerr.MemCopyOverlap)
	assert.ErrorIs(t, early.CopyRectTo(q, ccl.Rect(8, 2).At(0, 1).In(step/2), late, ccl.Rect(8, 2)), clerr.MemCopyOverlap)
}
