package staging

import (
	"runtime"
	"runtime/metrics"
)

// Policy selects the transfers of a context that are staged, and limits their memory. The zero
// value disables staging.
type Policy struct {
	MinSize      int // bytes of the smallest transfer that is staged
	MinIdleCores int // with fewer, the driver's own transfer is faster
	RingSize     int // in bytes
	MaxRings     int
	// AllocationThreshold is the total savings, in bytes times SavingsFactor, that unstaged transfers
	// must have missed before a ring is allocated. Page-locking costs more than a few transfers save.
	AllocationThreshold int
}

// SavingsFactor is the time that staging saves per byte, relative to that of a read.
type SavingsFactor int

// The savings with NVIDIA's driver.
const (
	ReadSavings  SavingsFactor = 1
	WriteSavings SavingsFactor = 2
	// FirstTouchSavings is for a destination whose pages have never been touched, which
	// the driver faults in one by one.
	FirstTouchSavings SavingsFactor = 8
)

// DefaultPolicy is tuned for NVIDIA's driver. The ring exceeds the combined private caches of the
// copying cores, since DMA from those caches is slow.
var DefaultPolicy = Policy{MinSize: 2 << 20, MinIdleCores: 4, RingSize: 32 << 20, MaxRings: 2, AllocationThreshold: 320 << 20}

// AppliesTo reports whether a transfer of size bytes is worth staging.
func (p Policy) AppliesTo(size int) bool { return p.MaxRings > 0 && size >= p.MinSize }

// MaxSegmentSize returns the maximum segment size in bytes.
func (p Policy) MaxSegmentSize() int { return p.RingSize / 8 }

// NewPlan returns the parameters for a transfer of size bytes on coreCount idle cores. The segment
// size is a multiple of granularity, which must not exceed MaxSegmentSize.
func (p Policy) NewPlan(size, granularity, coreCount int) Plan {
	const pageSize, minSegmentCount, maxGoroutineCount = 4 << 10, 4, 12
	segmentSize := min(divideRoundingUp(size, minSegmentCount*pageSize)*pageSize, p.MaxSegmentSize())
	segmentSize = min(divideRoundingUp(segmentSize, granularity), p.MaxSegmentSize()/granularity) * granularity
	// Small chunks balance the load of a short transfer, but cause contention in a long one.
	chunkSize := min(max(size/2048&^(pageSize-1), 16<<10), 64<<10)
	return Plan{SegmentSize: segmentSize, ChunkSize: chunkSize, MaxInFlight: 3, GoroutineCount: min(coreCount, maxGoroutineCount)}
}

// CountIdleCores returns GOMAXPROCS minus the other running or runnable goroutines, and at least
// 1.
func CountIdleCores() int { return countIdleCores(0) }

// countIdleCores counts spinningCount running goroutines as idle.
func countIdleCores(spinningCount int) int {
	busy := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(busy)
	others := max(int(busy[0].Value.Uint64()+busy[1].Value.Uint64())-1-spinningCount, 0)
	return max(runtime.GOMAXPROCS(0)-others, 1)
}
