package kernels_test

import (
	"hash/crc32"
	"math"
	"math/bits"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/kernels"
)

// computePhilox is Philox4x32-10 in Go.
func computePhilox(counter [4]uint32, key [2]uint32) [4]uint32 {
	for range 10 {
		high0, low0 := bits.Mul32(0xD2511F53, counter[0])
		high1, low1 := bits.Mul32(0xCD9E8D57, counter[2])
		counter = [4]uint32{high1 ^ counter[1] ^ key[0], low1, high0 ^ counter[3] ^ key[1], low0}
		key = [2]uint32{key[0] + 0x9E3779B9, key[1] + 0xBB67AE85}
	}
	return counter
}

// getRandomBits returns the word of a sequence at offset or, for a T of 64 bits, two words.
func getRandomBits[T any](seed, offset uint64) uint64 {
	block := computePhilox([4]uint32{uint32(offset / 4), uint32(offset / 4 >> 32)}, [2]uint32{uint32(seed), uint32(seed >> 32)})
	if memview.SizeOf[T]() == 8 {
		return uint64(block[offset%4]) | uint64(block[offset%4+1])<<32
	}
	return uint64(block[offset%4])
}

// The known-answer vectors of the Random123 library, as counter, key and result.
func TestPhiloxSourceGivesThePublishedAnswers(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	const ones = math.MaxUint32
	counters := []ccl.UInt4{{}, {ones, ones, ones, ones}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}
	keys := []ccl.UInt2{{}, {ones, ones}, {0xa4093822, 0x299f31d0}}
	expected := []ccl.UInt4{
		{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
		{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
		{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
	}
	x := upload(t, q, counters)
	require.NoError(t, kernels.Map(q, x, kernels.WithHelpers(kernels.PhiloxSource, "philox4x32_10(a, b)"), x, upload(t, q, keys)))
	assert.Equal(t, expected, cltest.Read(t, q, x))

	words := upload(t, q, make([]uint32, 4))
	require.NoError(t, kernels.FillUniform(q, words, &kernels.Philox{}))
	assert.Equal(t, expected[0][:], cltest.Read(t, q, words))
}

// fillInParts fills a view for each sample with two calls, and passes it on with the offset of each element.
func fillInParts[T kernels.Number](t *testing.T, q *ccl.Queue, fill func(*ccl.Queue, ccl.Region[T], *kernels.Philox) error, check func(dst paddedView[T], seed uint64, offsets []uint64)) {
	requireType[T](t, q)
	wordCount := uint64(max(memview.SizeOf[T]()/4, 1))
	for i, s := range listSamples(4 * kernels.GetTileLength(q, kernels.Generating, 4, 0) / cltest.Size(1, 2, 1)) {
		generator := kernels.Philox{Seed: s.Seed * 0x9e3779b97f4a7c15, Offset: []uint64{0, 1, 1<<34 - 6, 3, math.MaxUint64 - 9}[i%5]}
		start := (generator.Offset + wordCount - 1) / wordCount * wordCount
		dst := uploadPadded(t, q, make([]T, s.N), s.Offset)
		require.NoError(t, fill(q, dst.View.Slice(0, s.N/7), &generator))
		require.NoError(t, fill(q, dst.View.Slice(s.N/7, s.N), &generator))
		if s.N > 0 {
			require.Equal(t, start+uint64(s.N)*wordCount, generator.Offset)
		}
		check(dst, generator.Seed, cltest.Make(s.N, func(i int) uint64 { return start + uint64(i)*wordCount }))
	}
}

func testUniform[T kernels.Number](t *testing.T, q *ccl.Queue) {
	fillInParts(t, q, kernels.FillUniform[T], func(dst paddedView[T], seed uint64, offsets []uint64) {
		dst.expect(t, q, cltest.Make(len(offsets), func(i int) T {
			switch word := getRandomBits[T](seed, offsets[i]); {
			case !isFloat[T]():
				return T(word)
			case memview.SizeOf[T]() == 4:
				return T(float64(word>>8) / (1 << 24))
			default:
				return T(float64(word>>11) / (1 << 53))
			}
		}), len(offsets))
	})
}

func TestUniformNumbersAgreeWithGoHoweverAFillIsDivided(t *testing.T) {
	onSelectedPaths(t, testUniform[float32])
}

// testNormal compares with the Box-Muller transform in Go. expectedChecksum is that of the
// first numbers of one seed, as every device must give them.
func testNormal[T kernels.Float](tolerance float64, expectedChecksum uint32) func(*testing.T, *ccl.Queue) {
	return func(t *testing.T, q *ccl.Queue) {
		wordCount, unit := uint64(memview.SizeOf[T]()/4), math.Ldexp(1, -8*memview.SizeOf[T]())
		fillInParts(t, q, kernels.FillNormal[T], func(dst paddedView[T], seed uint64, offsets []uint64) {
			got := cltest.Read(t, q, dst.View)
			for i, offset := range offsets {
				first := offset - offset%(2*wordCount)
				radius := math.Sqrt(-2 * math.Log(float64(T((float64(T(getRandomBits[T](seed, first)))+0.5)*unit))))
				sine, cosine := math.Sincos(2 * math.Pi * float64(getRandomBits[T](seed, first+wordCount)) * unit)
				if offset != first {
					cosine = sine
				}
				if expected := radius * cosine; !(math.Abs(float64(got[i])-expected) <= tolerance*radius) {
					require.Failf(t, "inaccurate", "element %d is %v, expected %v", i, got[i], expected)
				}
			}
			dst.expect(t, q, got, len(offsets))
		})
		x := upload(t, q, make([]T, 5000))
		require.NoError(t, kernels.FillNormal(q, x, &kernels.Philox{Seed: 7}))
		assert.Equal(t, expectedChecksum, crc32.ChecksumIEEE(memview.Bytes(cltest.Read(t, q, x))))
	}
}

func TestNormalNumbersAreAccurateAndTheSameOnEveryDevice(t *testing.T) {
	t.Run("float32", func(t *testing.T) { onSelectedPaths(t, testNormal[float32](5e-7, 0x1eb88798)) })
	t.Run("float64", func(t *testing.T) {
		t.Parallel()
		testNormal[float64](2e-15, 0x31cdedc3)(t, newCheckedQueue(t))
	})
}

func TestGoroutinesThatShareAGeneratorGetDisjointNumbers(t *testing.T) {
	t.Parallel()
	q := newCheckedQueue(t)
	const partCount, partLength = 8, 5
	x, generator := upload(t, q, make([]uint32, partCount*partLength)), &kernels.Philox{}
	var wg sync.WaitGroup
	for part := range partCount {
		wg.Go(func() {
			assert.NoError(t, kernels.FillUniform(q, x.Slice(part*partLength, (part+1)*partLength), generator))
		})
	}
	wg.Wait()
	assert.ElementsMatch(t, cltest.Make(x.Len(), func(i int) uint32 { return uint32(getRandomBits[uint32](0, uint64(i))) }), cltest.Read(t, q, x))
}
