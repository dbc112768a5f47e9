package ccl_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
)

// getKernel returns the cached kernel of p called name.
func getKernel(t *testing.T, p *ccl.Program, name string) *ccl.Kernel {
	t.Helper()
	k, err := p.Kernel(name)
	require.NoError(t, err)
	return k
}

// assertRejected checks that err matches ErrArgument and contains all substrings.
func assertRejected(t *testing.T, err error, substrings ...string) {
	t.Helper()
	assert.ErrorIs(t, err, clerr.ErrArgument)
	for _, substring := range substrings {
		assert.ErrorContains(t, err, substring)
	}
}

// An argCase is an invalid value for one parameter, and a substring of the expected error.
type argCase struct {
	index     int
	value     any
	substring string
}

// assertLaunchesRejected launches k with each invalid value in place of a valid one.
func assertLaunchesRejected(t *testing.T, q *ccl.Queue, k *ccl.Kernel, valid []any, cases []argCase) {
	t.Helper()
	for _, c := range cases {
		args := append([]any(nil), valid...)
		args[c.index] = c.value
		assertRejected(t, k.Launch(q, ccl.Range(1), args...), k.Name(), "("+k.Params()[c.index].Name+")", c.substring)
	}
}

func TestArgsScalarsAreConvertedOrRejected(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	k := getKernel(t, cltest.Program(t, ctx, `
		kernel void echo(global long* out, char c, uchar uc, short s, ushort us, int i, unsigned int ui, long l, ulong ul, const float f) {
			out[0] = c; out[1] = uc; out[2] = s; out[3] = us; out[4] = i; out[5] = ui; out[6] = l; out[7] = ul; out[8] = f * 2;
		}`), "echo")
	out := cltest.Buffer(t, ctx, make([]int64, 9))
	type count uint16

	lowest := []any{out, -128, 0, -32768, 0, math.MinInt32, 0, math.MinInt64, 0, -3}
	require.NoError(t, k.Launch(q, ccl.Range(1), lowest...))
	cltest.AssertContents(t, q, out, []int64{-128, 0, -32768, 0, math.MinInt32, 0, math.MinInt64, 0, -6})

	require.NoError(t, k.Launch(q, ccl.Range(1), out, uint64(127), int16(255), count(32767), 65535,
		uint(math.MaxInt32), math.MaxUint32, math.MaxInt64, uint64(math.MaxUint64), 1.5))
	expected := []int64{127, 255, 32767, 65535, math.MaxInt32, math.MaxUint32, math.MaxInt64, -1, 3}
	cltest.AssertContents(t, q, out, expected)

	assertLaunchesRejected(t, q, k, lowest, []argCase{
		{1, 128, "got int 128 for char, expected -128 to 127"},
		{2, 256, "0 to 255"},
		{3, -32769, "short"},
		{4, 65536, "65535"},
		{5, 2.0, "got float64 2 for int"},
		{5, "1", "got string"},
		{5, nil, "got nil"},
		{5, out, "expected an integer"},
		{5, ccl.Local[int32](1), "local memory"},
		{6, -1, "got int -1"},
		{7, uint64(1 << 63), "long"},
		{8, int8(-1), "int8 -1"},
		{9, 1<<24 + 1, "cannot represent it exactly"},
		{9, 1e39, "overflows"},
		{9, ccl.Float2{}, "ccl.Float2"},
	})
	assertRejected(t, k.Launch(q, ccl.Range(1), lowest[:9]...), "9 arguments for the 10 parameters")
	assertRejected(t, k.Launch(q, ccl.Range(1), append(lowest, 1)...), "11 arguments")
	cltest.AssertContents(t, q, out, expected, "a rejected launch must not run")
}

// requireFloatExtension skips a test without the extension. Oclgrind does not list
// cl_khr_fp16, but can load and store half values.
func requireFloatExtension(t *testing.T, d *ccl.Device, extension string) {
	t.Helper()
	if !d.HasExtension(extension) && !quirks.Of(d).Has(quirks.UnlistedHalfSupport) {
		t.Skip("the device has no " + extension)
	}
}

func TestArgsDoublesKeepEveryBit(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	requireFloatExtension(t, q.Device(), "cl_khr_fp64")
	k := getKernel(t, cltest.Program(t, ctx, `
		#pragma OPENCL EXTENSION cl_khr_fp64 : enable
		kernel void echo(global double* out, double a, double b, double c) { out[0] = a; out[1] = b; out[2] = c; }`), "echo")
	out := cltest.Buffer(t, ctx, make([]float64, 3))
	args := []any{out, math.Pi, float32(0.5), 1 << 53}
	require.NoError(t, k.Launch(q, ccl.Range(1), args...))
	cltest.AssertContents(t, q, out, []float64{math.Pi, 0.5, 1 << 53})
	assertLaunchesRejected(t, q, k, args, []argCase{{3, 1<<53 + 1, "exactly"}})
}

func TestArgsHalfBuffersWorkOnEveryDevice(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	k := getKernel(t, cltest.Program(t, ctx, `
		typedef half stored;
		kernel void twice(global stored* dst, global const half* src) { vstore_half(2 * vload_half(0, src), 0, dst); }`), "twice")
	dst, src := cltest.Buffer(t, ctx, []ccl.Half{0}), cltest.Buffer(t, ctx, []ccl.Half{ccl.NewHalf(-1.25)})
	require.NoError(t, k.Launch(q, ccl.Range(1), dst, src))
	cltest.AssertContents(t, q, dst.Slice(0, 1), []ccl.Half{0xC100}) // -2.5

	shorts := cltest.Buffer(t, ctx, []uint16{0})
	assertLaunchesRejected(t, q, k, []any{dst, src}, []argCase{{0, shorts, "stored is half"}, {1, shorts, "ccl.Half"}})
}

func TestArgsHalfValuesAreConverted(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	requireFloatExtension(t, q.Device(), "cl_khr_fp16")
	k := getKernel(t, cltest.Program(t, ctx, `
		#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		kernel void echo(global half* out, half a, half b, half c) { out[0] = a; out[1] = b; out[2] = c; }`), "echo")
	out := cltest.Buffer(t, ctx, make([]ccl.Half, 3))
	args := []any{out, 1.5, ccl.NewHalf(-2), 2048}
	require.NoError(t, k.Launch(q, ccl.Range(1), args...))
	cltest.AssertContents(t, q, out, []ccl.Half{0x3E00, 0xC000, 0x6800})
	assertLaunchesRejected(t, q, k, args, []argCase{{1, 65520.0, "overflows"}, {3, 2049, "exactly"}})
}
