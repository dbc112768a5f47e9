package selftest

import (
	"cmp"
	"slices"

	"github.com/goccl/goccl/kernels"
)

func checkMapReduce(f *fixture) {
	a, b := generateRandom(f.length, 1), generateRandom(f.length, 2)
	expected, result := generateSlice(f.length, func(i int) uint32 { return a[i]*3 + b[i] }), f.allocate[uint32](f.length)
	abortOnError(kernels.Map(f.queue, result, "a*3 + b", f.upload(a), f.upload(b)))
	f.requireContents("Map", expected, result)
	requireEqual("Reduce", computePrefixSums(expected)[f.length-1], must(kernels.Reduce(f.queue, result, kernels.Add)))
}

func computePrefixSums[T kernels.Number](data []T) []T {
	var sum T
	return generateSlice(len(data), func(i int) T { sum += data[i]; return sum })
}

func checkScanFilter(f *fixture) {
	data := generateRandom(f.length, 1)
	input, result := f.upload(data), f.allocate[uint32](f.length)
	abortOnError(kernels.InclusiveScan(f.queue, result, input, kernels.Add))
	f.requireContents("InclusiveScan", computePrefixSums(data), result)

	count := must(kernels.Filter(f.queue, result, input, "a % 3 == 0"))
	f.requireContents("Filter", slices.DeleteFunc(data, func(x uint32) bool { return x%3 != 0 }), result.Slice(0, count))
}

func checkSort(f *fixture) {
	random := generateRandom(f.length, 1)
	// Keys of both signs with duplicates, so that the values show whether the sort is stable.
	keys := generateSlice(f.length, func(i int) int32 { return int32(random[i] % 50_000 * 85_899) })
	indexes := generateSlice(f.length, func(i int) uint32 { return uint32(i) })
	keyBuffer, indexBuffer := f.upload(keys), f.upload(indexes)
	abortOnError(kernels.SortByKey(f.queue, keyBuffer, indexBuffer))
	slices.SortStableFunc(indexes, func(a, b uint32) int { return cmp.Compare(keys[a], keys[b]) })
	slices.Sort(keys)
	f.requireContents("keys of SortByKey", keys, keyBuffer)
	f.requireContents("values of SortByKey", indexes, indexBuffer)
}

// Histogram computes the bins of floats in double precision only if the device has it.
func checkHistogram(f *fixture) {
	const binCount = 256
	random, expected := generateRandom(f.length, 1), make([]uint32, binCount)
	for _, value := range random {
		expected[value>>16]++
	}
	counts := f.allocate[uint32](binCount)
	abortOnError(kernels.Histogram(f.queue, counts, f.upload(generateSlice(f.length, func(i int) float32 { return float32(random[i]) })), 0, 1<<24))
	f.requireContents("Histogram", expected, counts)
}

func checkDoubles(f *fixture) {
	skipUnless(f.device.HasDouble(), "the device has no double precision")
	// The sum is exact in float64 in any order, and not in float32.
	random := generateRandom(f.length, 1)
	data := generateSlice(f.length, func(i int) float64 { return float64(random[i]) + 0.5 })
	requireEqual("Reduce", computePrefixSums(data)[f.length-1], must(kernels.Reduce(f.queue, f.upload(data), kernels.Add)))
}
