package kernels_test

import (
	"bytes"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/kernels"
	"github.com/goccl/goccl/memcheck"
)

// sharedContext is the context of most tests, so that each program is built once.
var sharedContext *ccl.Context

// A suite is the owner of sharedContext. memcheck's findings in that context fail the whole run.
type suite struct {
	testing.TB // nil; memcheck calls only the methods below
	tests      *testing.M
	cleanup    func()
	hasFailed  bool
}

func (s *suite) Helper()                         {}
func (s *suite) FailNow()                        { os.Exit(1) }
func (s *suite) Cleanup(cleanup func())          { s.cleanup = cleanup }
func (s *suite) Logf(format string, args ...any) { log.Printf(format, args...) }

func (s *suite) Errorf(format string, args ...any) {
	s.hasFailed = true
	s.Logf(format, args...)
}

func (s *suite) Run() int {
	sharedContext = cltest.Context(s)
	status := s.tests.Run()
	if s.cleanup(); s.hasFailed {
		return 1
	}
	return status
}

func TestMain(m *testing.M) {
	*kernels.MaxPrograms = cltest.Size(1000, 1000, *kernels.MaxPrograms)
	// A simulator would take minutes over each real tile.
	*kernels.SerialTile = cltest.Size(1500, *kernels.SerialTile, *kernels.SerialTile)
	*kernels.MinQueriesPerNode = 1 // so that short arrays of queries use subtrees too
	*kernels.MaxShortSortKeys = 50 // so that the samples use both sizes of tile
	memcheck.VerifyTestMain(&suite{tests: m})
}

// testNonTemporalThreshold is low enough that the samples use both kinds of store.
const testNonTemporalThreshold = 1 << 10

// newCheckedQueue returns a new queue in sharedContext, whose buffers have red zones.
func newCheckedQueue(t *testing.T, options ...ccl.QueueOption) *ccl.Queue {
	q := cltest.Queue(t, sharedContext, options...)
	kernels.SetNonTemporalThreshold(q, testNonTemporalThreshold)
	return q
}

// onEachPath runs a test on the device's own path and, except in a small run, on the portable one.
func onEachPath(t *testing.T, test func(t *testing.T, q *ccl.Queue)) {
	onPaths(t, test, cltest.Size(false, true, true))
}

// onSelectedPaths is onEachPath, but leaves the portable path on a CPU to the full run, since
// compiling it there takes most of a test's time.
func onSelectedPaths(t *testing.T, test func(t *testing.T, q *ccl.Queue)) {
	onPaths(t, test, cltest.Size(false, false, true))
}

// onPaths always includes the portable path on GPUs, on rusticl and on Oclgrind.
func onPaths(t *testing.T, test func(t *testing.T, q *ccl.Queue), isPortableOnCPUs bool) {
	t.Parallel()
	q := newCheckedQueue(t)
	paths := []kernels.Path{kernels.GetPath(q)}
	if isPortableOnCPUs || paths[0] != kernels.SerialPath || quirks.Of(q.Device()).Has(quirks.ChecksMemoryAccesses) {
		paths = append(paths, kernels.PortablePath)
	}
	for _, path := range slices.Compact(paths) {
		t.Run(path.String(), func(t *testing.T) {
			t.Parallel()
			q := newCheckedQueue(t)
			kernels.SetPath(q, path)
			test(t, q)
		})
	}
}

// requireType skips a test of float64 on a device without it.
func requireType[T any](t *testing.T, q *ccl.Queue) {
	if _, ok := any(*new(T)).(float64); ok && !q.Device().HasDouble() {
		t.Skip("the device has no doubles")
	}
}

// A paddedView is data in a view, with margins in the buffer that nothing may change.
type paddedView[T any] struct {
	View   ccl.View[T]
	buffer *ccl.Buffer[T]
	whole  []T
	offset int
}

// uploadPadded puts data at an offset. At 0 there are no margins, so the red zones touch it.
func uploadPadded[T any](t require.TestingT, q *ccl.Queue, data []T, offset int) paddedView[T] {
	whole := make([]T, len(data)+2*offset)
	for i := range memview.Bytes(whole) {
		memview.Bytes(whole)[i] = 0xA5
	}
	copy(whole[offset:], data)
	b, err := ccl.NewBufferFrom(q.Context(), whole)
	require.NoError(t, err)
	return paddedView[T]{b.Slice(offset, offset+len(data)), b, whole, offset}
}

// expect checks that the view now starts with expected and nothing else has changed, and destroys the buffer.
func (p paddedView[T]) expect(t require.TestingT, q *ccl.Queue, expected []T, what any) {
	defer p.buffer.Destroy()
	got, err := p.buffer.ReadAll(q)
	require.NoError(t, err)
	copy(p.whole[p.offset:], expected)
	if bytes.Equal(memview.Bytes(got), memview.Bytes(p.whole)) {
		return
	}
	for i := range got {
		if !bytes.Equal(memview.BytesOf(&got[i]), memview.BytesOf(&p.whole[i])) {
			require.Fail(t, fmt.Sprintf("%+v: element %d of %T is %v, expected %v", what, i-p.offset, got, got[i], p.whole[i]))
		}
	}
}

func upload[T any](t *testing.T, q *ccl.Queue, data []T, flags ...ccl.MemFlag) *ccl.Buffer[T] {
	b, err := ccl.NewBufferFrom(q.Context(), data, flags...)
	return cltest.DestroyOnCleanup(t, b, err)
}

// A sample says what input to make, and where to put it and the output.
type sample struct {
	N, Offset, DstOffset int
	InPlace              bool
	Order                string
	Seed                 uint64
}

var orders = []string{"random", "sorted", "reversed", "constant", "skewed"}

// listSamples has lengths around the edges of packs, warps, groups and tiles. The
// other choices cycle with different periods.
func listSamples(tile int) (all []sample) {
	lengths := cltest.Size(
		[]int{0, 1, 33, tile, 2*tile + 1},
		[]int{0, 1, 2, 15, 16, 17, 31, 32, 33, 255, 256, 257, 1023, 1024, 1025, tile - 1, tile, tile + 1, 2*tile - 1, 2 * tile, 2*tile + 1, 5*tile + 77},
		[]int{0, 1, 2, 15, 16, 17, 31, 32, 33, 255, 256, 257, 1023, 1024, 1025, tile - 1, tile, tile + 1, 2*tile - 1, 2 * tile, 2*tile + 1, 5*tile + 77,
			31 * tile, 32*tile - 1, 32 * tile, 32*tile + 1, 33*tile + 1, 65*tile + 3})
	for i, n := range lengths {
		all = append(all, sample{n, []int{0, 1, 16, 0, 7, 0, 3}[i%7], []int{0, 5, 0, 32}[i%4], i%3 == 1, orders[i%len(orders)], uint64(i)})
	}
	// Whole tiles take other code when they are aligned than when they are not.
	return append(all, sample{N: tile + 3, Order: "random"}, sample{N: tile + 3, Offset: 1, DstOffset: 2, Order: "random"})
}

func listSamplesFor[T any](q *ccl.Queue, a kernels.Algorithm) []sample {
	return listSamples(kernels.GetTileLength(q, a, memview.SizeOf[T](), 0))
}

// drawRepeated returns a source of elements among which many are equal.
func drawRepeated[T kernels.Number](r *rand.Rand) T {
	return drawAnyBits[T](rand.New(rand.NewPCG(0, r.Uint64N(300))))
}

func isFloat[T kernels.Number]() bool { return T(1)/2 != 0 }

// drawAnyBits returns integers from the whole range, and floats of every kind.
func drawAnyBits[T kernels.Number](r *rand.Rand) (x T) {
	bits := r.Uint64()
	if specials := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1)}; isFloat[T]() && bits%16 == 0 {
		return T(specials[r.IntN(len(specials))])
	}
	copy(memview.BytesOf(&x), memview.BytesOf(&bits))
	return x
}

// drawSummable returns numbers whose sum is the same in any order.
func drawSummable[T kernels.Number](r *rand.Rand) T {
	if isFloat[T]() {
		return T(r.IntN(7) - 3)
	}
	return drawAnyBits[T](r)
}

func generate[T kernels.Number](s sample, draw func(*rand.Rand) T) []T {
	r := rand.New(rand.NewPCG(s.Seed, uint64(s.N)))
	data, common := make([]T, s.N), draw(r)
	for i := range data {
		if data[i] = common; s.Order != "constant" && (s.Order != "skewed" || r.IntN(10) == 0) {
			data[i] = draw(r)
		}
	}
	if s.Order == "sorted" || s.Order == "reversed" {
		slices.Sort(data)
	}
	if s.Order == "reversed" {
		slices.Reverse(data)
	}
	return data
}

// checkTransform uploads data and an output as the sample says, runs an algorithm, and checks both.
func checkTransform[T any](t require.TestingT, q *ccl.Queue, s sample, data, expected []T, run func(dst, src ccl.Region[T]) error) {
	src := uploadPadded(t, q, data, s.Offset)
	dst := src
	if !s.InPlace {
		dst = uploadPadded(t, q, make([]T, len(data)), s.DstOffset)
		defer src.expect(t, q, data, s)
	}
	require.NoError(t, run(dst.View, src.View), "%+v", s)
	dst.expect(t, q, expected, s)
}
