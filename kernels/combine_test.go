package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/kernels"
)

// An operator is an Op, with the same in Go and a source of elements for it.
type operator[T kernels.Number] struct {
	op       kernels.Op
	identity T
	combine  func(a, b T) T
	draw     func(*rand.Rand) T
}

func add[T kernels.Number]() operator[T] {
	return operator[T]{kernels.Add, 0, func(a, b T) T { return a + b }, drawSummable[T]}
}

// compose chains functions x → m*x + c, each with m in its high half and c in
// its low one. It is not commutative, and with odd m forgets no element.
var compose = operator[uint64]{
	kernels.Custom("upsample((uint)(a >> 32) * (uint)(b >> 32), (uint)a * (uint)(b >> 32) + (uint)b)", "1UL << 32"),
	1 << 32,
	func(a, b uint64) uint64 { return (a>>32)*(b>>32)<<32 | uint64(uint32(a*(b>>32)+b)) },
	func(r *rand.Rand) uint64 { return r.Uint64() | 1<<32 },
}

// sums returns the identity, and then the inclusive scan.
func (o operator[T]) sums(data []T) []T {
	sums := append(make([]T, 0, len(data)+1), o.identity)
	for i, x := range data {
		sums = append(sums, o.combine(sums[i], x))
	}
	return sums
}

func (o operator[T]) checkReduce(t require.TestingT, q *ccl.Queue, s sample) {
	data := generate(s, o.draw)
	expected := o.sums(data)[s.N:]
	src, dst := uploadPadded(t, q, data, s.Offset), uploadPadded(t, q, make([]T, 2), s.DstOffset)
	defer src.expect(t, q, data, s)
	defer dst.expect(t, q, expected, s)
	require.NoError(t, kernels.ReduceInto(q, dst.View, src.View, o.op))
	got, err := kernels.Reduce(q, src.View, o.op)
	require.NoError(t, err)
	require.Equal(t, expected[0], got, "%+v", s)
}

func (o operator[T]) checkScans(t require.TestingT, q *ccl.Queue, s sample) {
	data := generate(s, o.draw)
	sums := o.sums(data)
	checkTransform(t, q, s, data, sums[1:], func(dst, src ccl.Region[T]) error { return kernels.InclusiveScan(q, dst, src, o.op) })
	checkTransform(t, q, s, data, sums[:s.N], func(dst, src ccl.Region[T]) error { return kernels.ExclusiveScan(q, dst, src, o.op) })
}

func (o operator[T]) test(t *testing.T, q *ccl.Queue) {
	requireType[T](t, q)
	for _, s := range listSamplesFor[T](q, kernels.Reducing) {
		o.checkReduce(t, q, s)
	}
	for _, s := range listSamplesFor[T](q, kernels.Scanning) {
		o.checkScans(t, q, s)
	}
}

func TestSumsAgreeWithGo(t *testing.T) { onEachPath(t, add[uint32]().test) }

func TestOperatorNeedNotBeCommutative(t *testing.T) { onEachPath(t, compose.test) }

// The totals of tiles form further levels: at 1024 tiles on NVIDIA's path, and at a tile of them on the portable one.
func TestOrderHoldsAcrossLevelsOfTiles(t *testing.T) {
	onEachPath(t, func(t *testing.T, q *ccl.Queue) {
		tile := kernels.GetTileLength(q, kernels.Scanning, 8, 0)
		s := sample{N: cltest.Size(3*tile, min(tile*tile, 5<<20), 9<<20) + 5, Offset: 2, InPlace: true, Order: "random"}
		compose.checkReduce(t, q, s)
		compose.checkScans(t, q, s)
	})
}

func TestFloatSumsAreAccurateAndRepeatable(t *testing.T) {
	onEachPath(t, func(t *testing.T, q *ccl.Queue) {
		// Added one by one, a million of these are off by 1000 times as much as is allowed.
		data := generate(sample{N: cltest.Size(9000, 1<<20, 1<<24) + 11}, func(r *rand.Rand) float32 { return 0.1 + r.Float32()/1000 })
		const tolerance = 2e-6
		src, dst := upload(t, q, data), upload(t, q, data)
		var totals []float32
		var scans [][]float32
		for range cltest.Size(2, 4, 8) {
			total, err := kernels.Reduce(q, src, kernels.Add)
			require.NoError(t, err)
			require.NoError(t, kernels.InclusiveScan(q, dst, src, kernels.Add))
			totals, scans = append(totals, total), append(scans, cltest.Read(t, q, dst))
		}
		assert.Len(t, slices.Compact(totals), 1)
		assert.Equal(t, 1, len(slices.CompactFunc(scans, slices.Equal))) //nolint:testifylint // Len would print every element.

		exact, worst := measureScanError(data, scans[0])
		assert.InEpsilon(t, exact, totals[0], tolerance/4)
		assert.Less(t, worst, tolerance)
	})
}

// Equal elements round the same way at each addition, so a long chain of them shows.
func TestCustomFloatScanHasNoLongChain(t *testing.T) {
	onEachPath(t, func(t *testing.T, q *ccl.Queue) {
		data := slices.Repeat([]float32{0.1}, 2*kernels.GetTileLength(q, kernels.Scanning, 4, 0)+100)
		b := upload(t, q, data)
		require.NoError(t, kernels.InclusiveScan(q, b, b, kernels.Custom("a + b", "0")))
		_, worst := measureScanError(data, cltest.Read(t, q, b))
		assert.Less(t, worst, 2e-6)
	})
}

// measureScanError returns the sum of data, and the largest relative error in its inclusive scan.
func measureScanError(data, scan []float32) (exact, worst float64) {
	for i, x := range data {
		exact += float64(x)
		worst = max(worst, math.Abs(float64(scan[i])/exact-1))
	}
	return exact, worst
}

func TestMinAndMaxTreatFloatsAsGoDoes(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	nan, inf, minusZero := float32(math.NaN()), float32(math.Inf(1)), float32(math.Copysign(0, -1))
	for _, data := range [][]float32{{}, {0, minusZero}, {minusZero, 0}, {nan, 1}, {1, nan, -inf}, {-inf, 3, inf}, {2, -7, 5}} {
		src := upload(t, q, data)
		for op, expected := range map[kernels.Op]float32{
			kernels.Min: slices.Min(append(data, inf)),
			kernels.Max: slices.Max(append(data, -inf)),
		} {
			got, err := kernels.Reduce(q, src, op)
			require.NoError(t, err)
			if math.IsNaN(float64(expected)) {
				assert.True(t, math.IsNaN(float64(got)), "%v of %v is %v", op, data, got)
			} else {
				assert.Equal(t, math.Float32bits(expected), math.Float32bits(got), "%v of %v", op, data)
			}
		}
	}
}

func TestMapReduceMixesTypes(t *testing.T) {
	onEachPath(t, func(t *testing.T, q *ccl.Queue) {
		for _, s := range listSamplesFor[int64](q, kernels.Reducing) {
			a, b := generate(s, drawAnyBits[int8]), generate(s, drawAnyBits[uint32])
			var expected int64
			for i := range a {
				expected += int64(a[i])*int64(b[i]) + int64(i)*-3
			}
			onA, onB := uploadPadded(t, q, a, s.Offset), uploadPadded(t, q, b, s.DstOffset)
			got, err := kernels.MapReduce[int64](q, "(T)a*b + i*c", kernels.Add, onA.View, onB.View, -3)
			require.NoError(t, err)
			require.Equal(t, expected, got, "%+v", s)
			onA.expect(t, q, a, s)
			onB.expect(t, q, b, s)
		}
	})
}
