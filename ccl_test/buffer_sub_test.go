package ccl_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/info"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
)

func createSubBuffer[T any](t *testing.T, parent *ccl.Buffer[T], lo, hi int, flags ...ccl.MemFlag) *ccl.Buffer[T] {
	t.Helper()
	b, err := ccl.NewSubBuffer(parent, lo, hi, flags...)
	return cltest.DestroyOnCleanup(t, b, err)
}

// With memcheck's red zones the parent is itself a sub-buffer, so this runs without them too.
func TestSubBufferCommandsAccessParentElements(t *testing.T) {
	for name, newFixture := range map[string]func(*testing.T, ...ccl.QueueOption) *fixture{"red zones": newFixture, "plain": newPlainFixture} {
		for storage, newBuffer := range bufferConstructors {
			t.Run(name+", "+storage, func(t *testing.T) {
				f := newFixture(t)
				step := cltest.Buffer(t, f.ctx, []uint32{}).SubBufferAlignment()
				expected := newScrambledWords(4 * step)
				data, err := ccl.AlignedSlice[uint32](len(expected))
				require.NoError(t, err)
				copy(data, expected)
				parent, err := newBuffer(f.ctx, data)
				outer := createSubBuffer(t, cltest.DestroyOnCleanup(t, parent, err), step, 4*step)
				inner, at := createSubBuffer(t, outer, step, step+16), expected[2*step:]
				assert.Equal(t, at[:16], cltest.Read(t, f.q, inner))

				require.NoError(t, inner.Write(f.q, []uint32{1, 2}))
				f.launch("chain", inner, 4)
				require.NoError(t, inner.Slice(2, 4).Fill(f.q, 7))
				require.NoError(t, inner.Slice(0, 2).CopyTo(f.q, outer))
				column := ccl.Rect(1, 2)
				require.NoError(t, inner.WriteRect(f.q, column.At(1, 1).In(3), []uint32{8, 9}, column))
				require.NoError(t, inner.CopyRectTo(f.q, column.At(1, 1).In(3), outer, column.At(2, 0).In(3)))
				m := mapRegion(t, f.q, inner.Slice(15, 16), ccl.MapWrite)
				m.Data()[0] = 6
				require.NoError(t, m.Unmap())

				copy(at, []uint32{35, 2, 7, 7, 8})
				copy(expected[step:], []uint32{35, 2, 8})
				at[7], expected[step+5], at[15] = 9, 9, 6
				assert.Equal(t, expected, cltest.Read(t, f.q, parent))
				assert.ErrorIs(t, inner.CopyTo(f.q, parent.Slice(2*step+15, 4*step)), clerr.MemCopyOverlap)
				assert.ErrorIs(t, inner.CopyRectTo(f.q, column, outer, column.At(0, step+1)), clerr.MemCopyOverlap)
			})
		}
	}
}

func TestSubBufferOriginIsExplainedInElements(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	bytes := int(queryParam(t, info.DeviceMemBaseAddrAlign, q.Device())) / 8
	x := cltest.Buffer(t, ctx, make([]float64, bytes))
	_, err := ccl.NewSubBuffer(x, bytes/8+1, bytes)
	assert.ErrorIs(t, err, clerr.MisalignedSubBufferOffset)
	assertRejected(t, err, fmt.Sprintf("a multiple of %d elements (%d bytes), such as %[1]d", bytes/8, bytes))
	for _, bounds := range [][2]int{{-1, 1}, {2, 1}, {0, bytes + 1}, {math.MinInt, math.MaxInt}} {
		_, err = ccl.NewSubBuffer(x, bounds[0], bounds[1])
		assertRejected(t, err, fmt.Sprintf("out of range for length %d", bytes))
	}
	assert.Empty(t, cltest.Read(t, q, createSubBuffer(t, x, 3, 3)))
	assert.Empty(t, cltest.Read(t, q, createSubBuffer(t, x, bytes, bytes)))

	expected := newTriples(bytes, 1)
	odd := cltest.Buffer(t, ctx, expected)
	require.Equal(t, bytes/2, odd.SubBufferAlignment(), "elements of 6 bytes")
	assert.Equal(t, expected[bytes/2:], cltest.Read(t, q, createSubBuffer(t, odd, bytes/2, bytes)))
}

func TestSubBufferHoldsItsParentAndMayOnlyNarrowItsAccess(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	parent, err := ccl.NewBufferFrom(ctx, []int32{1, 2, 3}, ccl.ReadOnly, ccl.HostReadOnly)
	require.NoError(t, err)
	for _, flag := range []ccl.MemFlag{ccl.ReadWrite, ccl.WriteOnly, ccl.HostWriteOnly} {
		_, err = ccl.NewSubBuffer(parent, 0, 2, flag)
		assertRejected(t, err, "allow more access")
	}
	subBuffer, err := ccl.NewSubBuffer(parent, 0, 2)
	require.NoError(t, err)
	assert.Equal(t, ccl.ReadOnly|ccl.HostReadOnly, subBuffer.Flags())
	noAccess, err := ccl.NewSubBuffer(subBuffer, 0, 1, ccl.HostNoAccess)
	require.NoError(t, err)
	assertRejected(t, noAccess.Read(q, []int32{0}), "forbids a host read")
	noAccess.Destroy()

	parent.Destroy()
	assert.Equal(t, 1, parent.RefCount())
	assert.Equal(t, []int32{1, 2}, cltest.Read(t, q, subBuffer))
	subBuffer.Destroy()
	assert.Zero(t, parent.RefCount())
}

func TestSubBufferAsAnotherTypeSharesItsBytes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	floats := cltest.Buffer(t, f.ctx, []float32{1, -2})
	bits, err := ccl.NewBufferAs[uint32](floats)
	assert.Equal(t, []uint32{0x3f800000, 0xc0000000}, cltest.Read(t, f.q, cltest.DestroyOnCleanup(t, bits, err)))
	signed, err := ccl.NewBufferAs[int32](bits)
	f.launch("store", cltest.DestroyOnCleanup(t, signed, err), 1, 0x40400000)
	assertRejected(t, f.program.Launch("store", f.q, ccl.Range(1), floats, 1, 0), "float32")
	pairs, err := ccl.NewBufferAs[ccl.Float2](floats)
	assert.Equal(t, []ccl.Float2{{1, 3}}, cltest.Read(t, f.q, cltest.DestroyOnCleanup(t, pairs, err)))
	assert.Equal(t, []float32{1, 3}, cltest.Read(t, f.q, floats))

	_, err = ccl.NewBufferAs[ccl.Float4](floats)
	assertRejected(t, err, "buffer size 8 bytes is not a multiple of", "16")
	empty, err := ccl.NewBufferAs[ccl.Float4](cltest.Buffer(t, f.ctx, []byte{}))
	assert.Empty(t, cltest.Read(t, f.q, cltest.DestroyOnCleanup(t, empty, err)))
}

func TestSubBufferMayBeDestroyedWhileItsParentIsInUse(t *testing.T) {
	f := newPlainFixture(t)
	rounds := cltest.Size(50, 2000, 2000)
	parent := cltest.Buffer(t, f.ctx, make([]uint32, 4096))
	step := parent.SubBufferAlignment()
	var expected []uint32
	for i := range rounds {
		expected = slices.Repeat([]uint32{1}, parent.Len())
		require.NoError(t, parent.Fill(f.q, 1))
		lo := i * step % parent.Len()
		subBuffer, err := ccl.NewSubBuffer(parent, lo, lo+step)
		require.NoError(t, err)
		require.NoError(t, subBuffer.Fill(f.q, uint32(i)))
		subBuffer.Destroy()
		copy(expected[lo:], slices.Repeat([]uint32{uint32(i)}, step))
	}
	assert.Equal(t, expected, cltest.Read(t, f.q, parent))
}

// On a busy machine, the driver's thread is still releasing objects after the read when both are destroyed.
func TestSubBufferAndParentMayBeDestroyedRightAfterACommand(t *testing.T) {
	for name, newFixture := range map[string]func(*testing.T, ...ccl.QueueOption) *fixture{"plain": newPlainFixture, "red zones": newFixture} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for i := range cltest.Size[int32](20, 2000, 2000) {
				parent, err := ccl.NewBuffer[int32](f.ctx, 100)
				require.NoError(t, err)
				subBuffer, err := ccl.NewSubBuffer(parent, 0, 1)
				require.NoError(t, err)
				f.launch("store", parent, 0, i)
				require.Equal(t, i, cltest.Read(t, f.q, parent)[0])
				subBuffer.Destroy()
				parent.Destroy()
			}
		})
	}
}

func TestSubBufferWithCallbackMayBeDestroyedWhileParentIsInUse(t *testing.T) {
	f := newPlainFixture(t)
	parent := cltest.Buffer(t, f.ctx, make([]uint32, 4096))
	step, rounds := parent.SubBufferAlignment(), cltest.Size(50, 20_000, 20_000)
	var callbacks sync.WaitGroup
	for i := range rounds {
		subBuffer, err := ccl.NewSubBuffer(parent, step, 2*step)
		require.NoError(t, err)
		callbacks.Add(1)
		require.NoError(t, subBuffer.OnRelease(callbacks.Done))
		subBuffer.Destroy()
		require.NoError(t, errors.Join(parent.Fill(f.q, uint32(i+1)), f.q.Finish()))
	}
	callbacks.Wait()
	assert.EqualValues(t, rounds, cltest.Read(t, f.q, parent)[step])
}

func TestSubBufferRetainedByAnotherBindingIsStillReleased(t *testing.T) {
	f := newPlainFixture(t)
	subBuffer, err := ccl.NewBufferAs[int32](cltest.Buffer(t, f.ctx, []uint32{1}))
	require.NoError(t, err)
	foreign := subBuffer.Handle()
	require.NoError(t, cl.Mems.Retain(foreign))
	subBuffer.Destroy()
	f.ctx.DestroyAll()
	referenceCount, err := cl.QueryValue[uint32](cl.Mems.Info(foreign), cl.MemReferenceCount)
	assert.NoError(t, errors.Join(err, cl.Mems.Release(foreign)))
	assert.EqualValues(t, 1, referenceCount)
}
