// Package staging transfers pageable host memory through a small page-locked ring buffer, for
// devices whose DMA is fast only for page-locked memory. A transfer is split into segments.
// Several goroutines copy segments to or from the ring's slots while the device transfers others.
// The package makes no OpenCL call.
package staging

// SegmentTransport transfers segments between the ring and the device. Only the goroutine that called
// [Ring.Run] uses it.
type SegmentTransport interface {
	// Start begins an asynchronous transfer of slot, the segment at byte offset.
	Start(offset int, slot []byte) error
	// Wait blocks until the oldest in-flight segment has completed. Its slot is then free, even after
	// an error.
	Wait() error
}

// Transfer describes the data to transfer. Size and offsets count bytes without row or slice
// padding.
type Transfer struct {
	Size   int
	ToHost bool
	// CopyRange copies len(packed) bytes at offset between the caller's memory and packed. It is
	// called concurrently, for disjoint ranges.
	CopyRange func(offset int, packed []byte)
}

// Plan holds the pipeline parameters of one transfer.
type Plan struct {
	SegmentSize    int // bytes per device transfer; the ring holds more than MaxInFlight segments
	ChunkSize      int // bytes per host copy
	MaxInFlight    int // concurrent device transfers
	GoroutineCount int // goroutines that copy, including the caller's
}

// Run executes transfer through the ring, and blocks until no host copy or device transfer is in
// progress, even after an error.
func (r *Ring) Run(plan Plan, transport SegmentTransport, transfer Transfer) (err error) {
	segmentCount := divideRoundingUp(transfer.Size, plan.SegmentSize)
	slotCount := min(len(r.Memory)/plan.SegmentSize, segmentCount)
	getSlot := func(segment int) []byte {
		return r.Memory[segment%slotCount*plan.SegmentSize:][:min(plan.SegmentSize, transfer.Size-segment*plan.SegmentSize)]
	}
	job := &copyJob{chunkSize: plan.ChunkSize, chunksPerSegment: divideRoundingUp(plan.SegmentSize, plan.ChunkSize), remaining: make([]paddedCounter, slotCount)}
	job.copyRange = func(segment, start, end int) {
		if slot := getSlot(segment); start < len(slot) {
			transfer.CopyRange(segment*plan.SegmentSize+start, slot[start:min(end, len(slot))])
		}
	}
	r.workers.job.Store(job)
	defer r.workers.job.Store(nil)

	started, completed := 0, 0 // the segments between them are in flight
	for err == nil && completed < segmentCount {
		if !transfer.ToHost {
			job.publishSegments(min(completed+slotCount, segmentCount))
		}
		r.workers.startWorkers(plan.GoroutineCount - 1)
		if started < segmentCount && started-completed < min(plan.MaxInFlight, slotCount) {
			job.waitForSlot(started % slotCount)
			if err = transport.Start(started*plan.SegmentSize, getSlot(started)); err == nil {
				started++
			}
			continue
		}
		err = transport.Wait()
		if completed++; err == nil && transfer.ToHost {
			job.publishSegments(completed)
		}
	}
	for ; completed < started; completed++ {
		_ = transport.Wait() // segments remain only after an error, which takes precedence
	}
	if err == nil && transfer.ToHost {
		r.workers.startWorkers(plan.GoroutineCount - 1)
	}
	for slot := range slotCount {
		job.waitForSlot(slot)
	}
	return err
}

func divideRoundingUp(n, divisor int) int { return (n + divisor - 1) / divisor }
