package staging

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Waking a thread takes about as long as copying a segment, so workers spin. A worker exits after
// spinTimeout without a chunk, and startWorkers replaces it.
const (
	spinTimeout = 300 * time.Microsecond
	// maxSpinCount ends a spin in a testing/synctest bubble, whose clock does not advance meanwhile.
	maxSpinCount = 50_000
)

// workerPool is the goroutines that copy for one ring. They spin for spinTimeout after
// a transfer, so that consecutive transfers reuse them.
type workerPool struct {
	job   atomic.Pointer[copyJob]
	count atomic.Int64
}

func (p *workerPool) startWorkers(count int) {
	for range count - int(p.count.Load()) {
		p.count.Add(1)
		go p.runWorker()
	}
}

func (p *workerPool) runWorker() {
	defer p.count.Add(-1)
	for lastChunk, spinCount := time.Now(), 0; spinCount < maxSpinCount && time.Since(lastChunk) < spinTimeout; spinCount++ {
		for job := p.job.Load(); job != nil && job.copyChunk(); {
			spinCount = -1
		}
		if spinCount < 0 {
			lastChunk = time.Now()
		}
	}
}

// A copyJob copies the segments of one transfer between the caller's memory and the slots of a
// ring, one chunk at a time. Chunks are numbered across all segments, and claimed in order.
type copyJob struct {
	chunkSize        int
	chunksPerSegment int // the last segment may have empty chunks
	copyRange        func(segment, start, end int)
	remaining        []paddedCounter // unfinished chunks of each slot

	claimed, published paddedCounter // chunks
}

// paddedCounter fills a cache line, to prevent false sharing.
type paddedCounter struct {
	atomic.Int64
	_ [56]byte
}

// publishSegments makes the segments below end available to workers. The job owns their slots
// until waitForSlot returns.
func (j *copyJob) publishSegments(end int) {
	for segment := int(j.published.Load()) / j.chunksPerSegment; segment < end; segment++ {
		j.remaining[segment%len(j.remaining)].Store(int64(j.chunksPerSegment))
		j.published.Store(int64((segment + 1) * j.chunksPerSegment))
	}
}

// copyChunk claims and copies one chunk, and reports whether one was available.
func (j *copyJob) copyChunk() bool {
	next := j.claimed.Load()
	if next >= j.published.Load() || !j.claimed.CompareAndSwap(next, next+1) {
		return false
	}
	segment, start := int(next)/j.chunksPerSegment, int(next)%j.chunksPerSegment*j.chunkSize
	j.copyRange(segment, start, start+j.chunkSize)
	j.remaining[segment%len(j.remaining)].Add(-1)
	return true
}

// waitForSlot copies chunks until all chunks of slot are complete.
func (j *copyJob) waitForSlot(slot int) {
	for spinCount := 0; j.remaining[slot].Load() > 0; {
		if j.copyChunk() {
			continue
		}
		if spinCount++; spinCount > maxSpinCount {
			runtime.Gosched() // the worker with the last chunk may need this thread
		}
	}
}
