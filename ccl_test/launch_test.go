package ccl_test

import (
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
)

func TestARangeLaunchesExactlyItsWorkItems(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	out := cltest.Buffer(t, f.ctx, make([]int32, 5*4*3))
	require.NoError(t, f.program.Launch("ids", f.q, ccl.Range(4, 2, 2).Local(2, 1, 2).Offset(1, 2, 0), out, 5, 4))
	expected := cltest.Make(5*4*3, func(i int) int32 {
		if x, y, z := i%5, i/5%4, i/20; x >= 1 && y >= 2 && z < 2 {
			return int32(1 + x + 100*y + 10000*z)
		}
		return 0
	})
	assert.Equal(t, expected, cltest.Read(t, f.q, out))
}

func TestInvalidRangeReportsValueAndLimit(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, huge := cltest.Buffer(t, f.ctx, []int32{0}), 2*f.q.Device().MaxWorkGroupSize()
	for expected, grid := range map[string]ccl.NDRange{
		"0 dimensions, expected 1 to 3":                      {},
		"4 dimensions, expected 1 to 3":                      ccl.Range(1, 1, 1, 1),
		"global size -1 is negative":                         ccl.Range(-1),
		"limit of 9223372036854775806 work-items":            ccl.Range(math.MaxInt/2, 4),
		"local size has 1 dimensions, but global size has 2": ccl.Range(4, 4).Local(2),
		"offset has 2 dimensions, but global size has 1":     ccl.Range(4).Offset(1, 1),
		"offset -2 is out of range":                          ccl.Range(4).Offset(-2),
		"local size 0 is not positive":                       ccl.Range(4).Local(0),
		"exceeds the kernel's limit of":                      ccl.Range(huge).Local(huge),
		"local size 4 does not divide global size 10":        ccl.Range(10).Local(4),
	} {
		err := f.program.Launch("store", f.q, grid, x, 0, 1)
		assert.ErrorIs(t, err, clerr.ErrArgument, expected)
		assert.ErrorContains(t, err, expected)
		assert.ErrorContains(t, err, "launch store: ")
	}
	assert.Equal(t, []int32{0}, cltest.Read(t, f.q, x))
}

func TestTheRequiredGroupSizeIsUsedWhenNoneIsGiven(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	out := cltest.Buffer(t, f.ctx, make([]int32, 32))
	require.NoError(t, f.program.Launch("group_of_eight", f.q, ccl.Range(32), out))
	assert.Equal(t, cltest.Make(32, func(int) int32 { return 8 }), cltest.Read(t, f.q, out))
	assert.ErrorContains(t, f.program.Launch("group_of_eight", f.q, ccl.Range(32).Local(4), out), "reqd_work_group_size")
	assert.ErrorContains(t, f.program.Launch("group_of_eight", f.q, ccl.Range(12), out), "does not divide")
}

func TestLocalMemoryIsSizedAndBounded(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, grid := cltest.Buffer(t, f.ctx, []int32{1, 2, 3, 4, 5, 6}), ccl.Range(6).Local(3)
	require.NoError(t, f.program.Launch("reverse_group", f.q, grid, x, ccl.Local[int32](3)))
	err := f.program.Launch("reverse_group", f.q, grid, x, ccl.Local[int32](f.q.Device().LocalMemSize()/4+1))
	assert.ErrorContains(t, err, "bytes of local memory")
	assert.Equal(t, []int32{3, 2, 1, 6, 5, 4}, cltest.Read(t, f.q, x))
}

func TestLaunchArgumentsAreNotBound(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	x, one := cltest.Buffer(t, f.ctx, make([]int32, 3)), ccl.Range(1)
	store, err := ccl.NewKernel(f.program, "store")
	require.NoError(t, cltest.DestroyOnCleanup(t, store, err).Launch(f.q, one, x, 0, 10))
	assert.ErrorContains(t, store.Launch(f.q, one), "argument 0 (out): argument is unset")
	assert.ErrorIs(t, store.Launch(f.q, one, x, 0, ccl.Skip()), clerr.ErrArgument)

	require.NoError(t, store.SetArgs(x, 1, 20))
	assert.ErrorIs(t, store.SetArgs(x, 0, 1.5), clerr.ErrArgument)
	assert.ErrorIs(t, store.SetArg(3, 0), clerr.ErrArgument)
	require.NoError(t, store.Launch(f.q, one, ccl.Skip(), 2, 30))
	require.NoError(t, store.Launch(f.q, one))
	assert.Equal(t, []int32{10, 20, 30}, cltest.Read(t, f.q, x))
}

//cclvet:ignore tests use after release
func TestADestroyedArgumentIsRejectedEvenIfItsAddressIsReused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	store, err := ccl.NewKernel(f.program, "store")
	cltest.DestroyOnCleanup(t, store, err)
	for i := range int32(20) {
		x, err := ccl.NewBufferFrom(f.ctx, []int32{-1})
		require.NoError(t, err)
		if i > 0 {
			assert.ErrorIs(t, store.Launch(f.q, ccl.Range(1)), clerr.ErrDestroyed)
		}
		require.NoError(t, store.SetArgs(x, 0, i))
		require.NoError(t, store.Launch(f.q, ccl.Range(1)))
		assert.Equal(t, []int32{i}, cltest.Read(t, f.q, x))
		x.Destroy()
		assert.ErrorIs(t, store.Launch(f.q, ccl.Range(1), x, 0, 0), clerr.ErrDestroyed)
	}
}

func TestGoroutinesThatShareAKernelKeepTheirOwnArguments(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	n := cltest.Size(20, 300, 3000)
	var workers sync.WaitGroup
	for w := range 16 {
		q, out := f.q, cltest.Buffer(t, f.ctx, make([]int32, n))
		if w%2 == 0 {
			q = cltest.Queue(t, f.ctx)
		}
		expected := cltest.Make(n, func(i int) int32 { return int32(w*n + i) })
		workers.Go(func() {
			for i, value := range expected {
				assert.NoError(t, f.program.Launch("store", q, ccl.Range(1), out, i, value))
			}
			actual, err := out.ReadAll(q)
			assert.NoError(t, err)
			assert.Equal(t, expected, actual)
		})
	}
	workers.Wait()
}

func TestAnUnchangedArgumentIsNotSetAgain(t *testing.T) {
	f := newPlainFixture(t)
	x := cltest.Buffer(t, f.ctx, make([]int32, 2))
	f.launch("store", x, 0, 7)
	sets := countDriverCalls(t, "clSetKernelArg")
	f.launch("store", x, uint8(1), int64(7))
	assert.EqualValues(t, 1, sets.Load())
	assert.Equal(t, []int32{7, 7}, cltest.Read(t, f.q, x))
}

func TestUnknownKernelErrorListsExistingKernels(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	err := f.program.Launch("stor", f.q, ccl.Range(1))
	assert.ErrorIs(t, err, clerr.InvalidKernelName)
	assert.ErrorContains(t, err, `"store"`)
}

func TestNilBufferIsAnErrorThatSaysHowToPassNull(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var optional *ccl.Buffer[int32]
	err := f.program.Launch("store", f.q, ccl.Range(0), optional, 0, 0)
	assert.ErrorIs(t, err, clerr.ErrArgument)
	assert.ErrorContains(t, err, "argument 0 (out): got a nil wrapper; pass untyped nil for the NULL pointer")
	assert.NoError(t, f.program.Launch("store", f.q, ccl.Range(0), nil, 0, 0))
}
