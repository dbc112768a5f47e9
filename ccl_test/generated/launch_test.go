package generated

import (
	"encoding/binary"
	"fmt"
	"image/color"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

func TestMain(m *testing.M) { memcheck.VerifyTestMain(m) }

// A fixture shares one build among the subtests.
type fixture struct {
	ctx *ccl.Context
	q   *ccl.Queue
	k   *Kernels
}

func newFixture(t testing.TB, ctx *ccl.Context) fixture {
	t.Helper()
	k, err := NewKernels(ctx)
	return fixture{ctx, cltest.Queue(t, ctx), cltest.DestroyOnCleanup(t, k, err)}
}

func TestEveryParameterKindReachesTheKernel(t *testing.T) {
	f := newFixture(t, memcheck.Context(t))
	t.Run("buffers", f.testBuffers)
	t.Run("scalars", f.testScalars)
	t.Run("address spaces", f.testAddressSpaces)
	t.Run("structs", f.testStructs)
	t.Run("shared virtual memory", f.testSharedMemory)
	t.Run("images", f.testImages)
	t.Run("unset arguments", f.testUnsetArguments)
}

func (f fixture) testBuffers(t *testing.T) {
	x, y := cltest.Buffer(t, f.ctx, []float32{1, 2, 3}), cltest.Buffer(t, f.ctx, []float32{10, 20, 30})
	start, err := ccl.NewUserEvent(f.ctx)
	cltest.DestroyOnCleanup(t, start, err)
	event, err := f.k.EnqueueAddScaled(f.q, ccl.Range(3), ccl.Events{start.Event()}, AddScaledArgs{X: x, Y: y, Scale: 2, ItemCount: 2})
	require.NoError(t, err)
	require.NoError(t, start.Fail())
	require.Error(t, event.Wait(), "the wait list has an effect")
	require.Error(t, f.q.Finish())

	require.NoError(t, f.k.LaunchAddScaled(f.q, ccl.Range(3), AddScaledArgs{X: x, Y: y, Scale: 2, ItemCount: 2}))
	require.NoError(t, f.k.LaunchEmpty(f.q, ccl.Range(1), EmptyArgs{}))
	assert.Equal(t, []float32{12, 24, 30}, cltest.Read(t, f.q, y))
}

func (f fixture) testScalars(t *testing.T) {
	out := cltest.Buffer(t, f.ctx, make([]int64, 13))
	require.NoError(t, f.k.LaunchRange(f.q, ccl.Range(1), RangeArgs{
		Out: out, Type: -128, Func: 255, Map: -32768, Chan: 65535, Args: math.MinInt32, K: math.MaxUint32,
		Step: math.MinInt64, Check: math.MaxInt64, Q: 2.5, R: -1, Wait: ccl.Int3{4, 5, 6},
	}))
	expected := []int64{-128, 255, -32768, 65535, math.MinInt32, math.MaxUint32, math.MinInt64, math.MaxInt64, 2, -1, 4, 5, 6}
	assert.Equal(t, expected, cltest.Read(t, f.q, out))
}

func (f fixture) newReverseSumsArgs(t testing.TB) ReverseSumsArgs {
	return ReverseSumsArgs{
		Out:     cltest.Buffer(t, f.ctx, make([]float32, 2)),
		Pairs:   cltest.Buffer(t, f.ctx, []ccl.Float2{{0, 1}, {0, 2}}),
		Halves:  cltest.Buffer(t, f.ctx, []ccl.Half{ccl.NewHalf(10), ccl.NewHalf(20)}),
		Untyped: cltest.Buffer(t, f.ctx, []int32{100, 200}),
		Rows:    cltest.Buffer(t, f.ctx, [][3]float32{{0, 0, 1000}, {0, 0, 2000}}),
		Tile:    2, Scratch: 2,
	}
}

func (f fixture) testAddressSpaces(t *testing.T) {
	args := f.newReverseSumsArgs(t)
	require.NoError(t, f.k.LaunchReverseSums(f.q, ccl.Range(2).Local(2), args))
	assert.Equal(t, []float32{2222, 1111}, cltest.Read(t, f.q, args.Out))
}

func encodeWord(bits uint32) (word [4]byte) {
	binary.NativeEndian.PutUint32(word[:], bits)
	return word
}

func (f fixture) testStructs(t *testing.T) {
	args := EditClusterArgs{
		Clusters: cltest.Buffer(t, f.ctx, make([]Cluster, 2)), Headers: cltest.Buffer(t, f.ctx, make([]PackedHeader, 2)),
		Member: Particle{Flags: 9, Position: ccl.Float3{1, 2, 3}, Mass: 4}, Word: encodeWord(77),
	}
	require.NoError(t, f.k.LaunchEditCluster(f.q, ccl.Range(1), args))
	expected := []Cluster{1: {
		IsActive: true, Members: [2]Particle{1: args.Member}, Grid: [2][3]int16{1: {2: -7}}, Bounds: ClusterBounds{Low: 1, High: 1 << 40},
		Word: args.Word, IntegerOrFraction: encodeWord(math.Float32bits(0.5)), Heading: -1,
	}}
	actual := cltest.Read(t, f.q, args.Clusters)
	actual[1].Members[1].Position[3] = 0                                                          // a copy of a float3 need not preserve its padding
	assert.True(t, [2]Cluster(expected) == [2]Cluster(actual), "== ignores padding: %+v", actual) //nolint:testifylint // Equal would compare the padding
	expectedHeaders := []PackedHeader{1: {Tag: 3, Length: encodeWord(0x01020304), Color: [4]float32{1, 2, 3, 4}}}
	assert.Equal(t, expectedHeaders, cltest.Read(t, f.q, args.Headers))
}

func (f fixture) testSharedMemory(t *testing.T) {
	cltest.RequireSVM(t, f.ctx, ccl.CoarseGrain)
	scope := ccl.NewScope()
	defer scope.Destroy()
	nodes := scope.Add(ccl.NewSVMBuffer[Node](f.ctx, 2, ccl.CoarseGrain))
	total := scope.Add(ccl.NewSVMBuffer[int32](f.ctx, 1, ccl.CoarseGrain))
	second, err := nodes.PointerTo(1)
	scope.Check(err)
	scope.Check(nodes.Write(f.q, []Node{{Next: second, Value: 3}, {Value: 4}}))
	scope.Check(total.Fill(f.q, 0))
	scope.Check(f.k.LaunchSumList(f.q, ccl.Range(1), SumListArgs{Head: nodes, Total: total}))
	require.NoError(t, scope.Err())
	assert.Equal(t, []int32{7}, cltest.Read(t, f.q, total))
}

func (f fixture) testImages(t *testing.T) {
	if !f.q.Device().HasImages() {
		t.Skip("the device has no images")
	}
	scope := ccl.NewScope()
	defer scope.Destroy()
	format, pixels := ccl.ImageFormat{Order: ccl.OrderRGBA, Type: ccl.ChannelUNorm8}, []color.RGBA{{1, 2, 3, 4}, {5, 6, 7, 8}}
	src := scope.Add(ccl.NewImageFrom(f.ctx, format, ccl.Image2D.Of(2, 1), pixels))
	dst := scope.Add(ccl.NewImage[color.RGBA](f.ctx, format, ccl.Image2D.Of(1, 1)))
	sampler := scope.Add(ccl.NewSampler(f.ctx, ccl.Sampling{Edge: ccl.EdgeClamp}))
	scope.Check(f.k.LaunchCopyPixel(f.q, ccl.Range(1), CopyPixelArgs{Dst: dst, Src: src, Sampler: sampler}))
	require.NoError(t, scope.Err())
	actual, err := dst.ReadAll(f.q)
	require.NoError(t, err)
	assert.Equal(t, pixels[1:], actual)
}

func (f fixture) testUnsetArguments(t *testing.T) {
	args := f.newReverseSumsArgs(t)
	for _, k := range []*Kernels{nil, {}} {
		assert.ErrorIs(t, k.LaunchReverseSums(f.q, ccl.Range(2), args), clerr.ErrDestroyed)
		assert.Nil(t, k.Program())
		k.Destroy()
	}
	args.Tile = 0
	assert.ErrorContains(t, f.k.LaunchReverseSums(f.q, ccl.Range(2), args), "launch reverse_sums: argument Tile is 0")
	args.Untyped = nil
	_, err := f.k.EnqueueReverseSums(f.q, ccl.Range(2), nil, args)
	assert.ErrorContains(t, err, "launch reverse_sums: argument Untyped is nil; for a NULL pointer, pass nil to ccl.Kernel.Launch")
	assert.ErrorIs(t, err, clerr.ErrArgument)
	assert.NoError(t, f.k.AddScaledKernel().Launch(f.q, ccl.Range(1), nil, nil, 1.0, 0))
}

func TestOptionsThatChangeASignatureFail(t *testing.T) {
	ctx := memcheck.Context(t)
	for option, expected := range map[string]string{
		"-DUSE_WIDE_COUNT": "ushort chan, long args,", // from a header that the generator's build skipped
		"-DEXTRA_FIELD":    "kernel edit_cluster has the parameters (global struct(160 bytes",
		"-DROW_LENGTH=4":   "global float[4]* rows",
		"-DOMIT_EMPTY":     "kernel empty is missing",
	} {
		k, err := NewKernels(ctx, "-Werror", option)
		assert.Nil(t, k)
		assert.ErrorIs(t, err, clerr.ErrArgument)
		assert.ErrorContains(t, err, expected)
		assert.ErrorContains(t, err, "regenerate")
	}
}

func getNextLine() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", file, line+1)
}

//cclvet:ignore tests use after release
func TestReportsNameTheUsersLines(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	q := cltest.Queue(t, ctx)
	before := memcheck.IgnoreCurrent()
	location := getNextLine()
	k, err := NewKernels(ctx)
	require.NoError(t, err)
	assert.ErrorContains(t, memcheck.Check(before), "1 problem:\n"+location+": leaked program")

	location = getNextLine()
	scope := ccl.NewScope()
	scope.Add(k, nil)
	assert.ErrorContains(t, memcheck.Check(before), "1 problem:\n"+location+": leaked scope")

	location = getNextLine()
	scope.Destroy()
	assert.ErrorContains(t, k.LaunchEmpty(q, ccl.Range(1), EmptyArgs{}), "destroyed at "+location+" ")
}

// BenchmarkLaunch compares a generated launch with the variadic ones.
func BenchmarkLaunch(b *testing.B) {
	f := newFixture(b, cltest.NewUncheckedContext(b))
	x, y := cltest.Buffer(b, f.ctx, []float32{1}), cltest.Buffer(b, f.ctx, []float32{2})
	program, kernel, r := f.k.Program(), f.k.AddScaledKernel(), ccl.Range(1)
	for _, variant := range []struct {
		name   string
		launch func() error
	}{
		{"generated", func() error { return f.k.LaunchAddScaled(f.q, r, AddScaledArgs{X: x, Y: y, Scale: 2, ItemCount: 1}) }},
		{"Kernel.Launch", func() error { return kernel.Launch(f.q, r, x, y, 2.0, 1) }},
		{"Program.Launch", func() error { return program.Launch("add_scaled", f.q, r, x, y, 2.0, 1) }},
	} {
		b.Run(variant.name, func(b *testing.B) {
			b.ReportAllocs()
			require.NoError(b, variant.launch())
			require.NoError(b, f.q.Finish())
			for b.Loop() {
				if err := variant.launch(); err != nil {
					b.Fatal(err)
				}
			}
			require.NoError(b, f.q.Finish())
		})
	}
}
