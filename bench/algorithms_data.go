package main

import (
	"math/bits"
	"slices"
	"sync"
)

func getBitCount[T unsigned]() int { return bits.Len64(uint64(^T(0))) }

// makeElements returns n elements of the memory of a pattern, in little-endian order.
func makeElements[T unsigned](n int) []T {
	size := getBitCount[T]()
	words := makePattern((n*size + 31) / 32)
	if data, ok := any(words).([]T); ok {
		return data
	}
	data := make([]T, n)
	for i := range data {
		if size == 8 {
			data[i] = T(words[i/4] >> (i % 4 * 8))
		} else {
			data[i] = T(uint64(words[2*i]) | uint64(words[2*i+1])<<32)
		}
	}
	return data
}

// computeElementChecksum is checksum for any type. An element of 64 bits counts as the sum of its halves.
func computeElementChecksum[T unsigned](data []T) uint32 {
	var sum uint32
	for i, x := range data {
		sum += (uint32(x) + uint32(uint64(x)>>32)) * uint32(2*i+1)
	}
	return sum
}

// sortOnHost is a stable sort that ignores that many low bits. It computes the
// expected result of sizes for which slices.Sort would take half a minute.
func sortOnHost[T unsigned](data []T, ignored int) {
	top := getBitCount[T]() - 8
	spare := make([]T, len(data))
	starts := sortByByte(spare, data, top)
	var wg sync.WaitGroup
	for digit := range 256 {
		wg.Go(func() {
			lo, hi := starts[digit], starts[digit+1]
			src, dst := spare[lo:hi], data[lo:hi]
			for shift := ignored; shift < top; shift += 8 {
				sortByByte(dst, src, shift)
				src, dst = dst, src
			}
			copy(data[lo:hi], src)
		})
	}
	wg.Wait()
}

// sortByByte is a counting sort. It returns where each byte's elements start, and the last end.
func sortByByte[T unsigned](dst, src []T, shift int) []int {
	starts := make([]int, 257)
	for _, x := range src {
		starts[int(uint8(x>>shift))+1]++
	}
	for digit := range 256 {
		starts[digit+1] += starts[digit]
	}
	next := slices.Clone(starts)
	for _, x := range src {
		dst[next[uint8(x>>shift)]] = x
		next[uint8(x>>shift)]++
	}
	return starts
}
