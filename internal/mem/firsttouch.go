package mem

import "sync"

// MinFirstTouchSize is the smallest allocation whose pages are guaranteed to be untouched:
// glibc recycles smaller blocks.
const MinFirstTouchSize = 32 << 20

// A chunk of this size amortizes a goroutine, and seldom shares a huge page with another.
const minFirstTouchChunkSize = 8 << 20

// copyToUntouched is the built-in copy on up to coreCount cores. Most of its time goes
// to page faults, which are fewer with huge pages and can be taken in parallel.
func copyToUntouched(dst, src []byte, coreCount int) {
	requestHugePages(dst)
	var copiers sync.WaitGroup
	chunkSize := max(len(src)/coreCount+1, minFirstTouchChunkSize)
	for start := 0; start < len(src); start += chunkSize {
		copiers.Go(func() { copy(dst[start:], src[start:min(start+chunkSize, len(src))]) })
	}
	copiers.Wait()
}
