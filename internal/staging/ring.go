package staging

import (
	"errors"
	"sync"
)

// Ring is page-locked memory, for one transfer at a time.
type Ring struct {
	Memory  []byte
	Release func() error
	workers workerPool
}

// RingPool holds the rings of a context, and allocates them according to a Policy. The zero value
// is empty.
type RingPool struct {
	mu              sync.Mutex
	free            []*Ring
	count           int
	unstagedSavings int // since the last ring was allocated
}

// ShouldStage reports whether a transfer with the given savings is likely to get a ring and enough
// idle cores.
func (p *RingPool) ShouldStage(policy Policy, savings int) bool {
	if p.countIdleCores() < policy.MinIdleCores {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.count > 0 || p.addUnstagedSavings(policy, savings)
}

func (p *RingPool) addUnstagedSavings(policy Policy, savings int) (shouldAllocate bool) {
	p.unstagedSavings = min(p.unstagedSavings+savings, policy.AllocationThreshold)
	return p.count < policy.MaxRings && p.unstagedSavings == policy.AllocationThreshold
}

// countIdleCores includes the cores on which the workers of the next ring spin.
func (p *RingPool) countIdleCores() int {
	spinningCount := 0
	p.mu.Lock()
	if len(p.free) > 0 {
		spinningCount = int(p.free[len(p.free)-1].workers.count.Load())
	}
	p.mu.Unlock()
	return countIdleCores(spinningCount)
}

// Acquire returns a ring and the number of idle cores, or nil if the transfer must run unstaged.
// It never waits for another transfer.
func (p *RingPool) Acquire(policy Policy, savings int, allocate func(size int) (*Ring, error)) (ring *Ring, coreCount int) {
	if coreCount = p.countIdleCores(); coreCount < policy.MinIdleCores {
		return nil, 0
	}
	p.mu.Lock()
	if last := len(p.free) - 1; last >= 0 {
		ring, p.free = p.free[last], p.free[:last]
	}
	if ring != nil || !p.addUnstagedSavings(policy, savings) {
		p.mu.Unlock()
		return ring, coreCount
	}
	p.count, p.unstagedSavings = p.count+1, 0
	p.mu.Unlock()

	ring, err := allocate(policy.RingSize)
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.count--
		return nil, 0
	}
	return ring, coreCount
}

// Put returns a ring to the pool.
func (p *RingPool) Put(ring *Ring) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, ring)
}

// Release frees the rings. None may be in use.
func (p *RingPool) Release() (err error) {
	for _, ring := range p.free {
		err = errors.Join(err, ring.Release())
	}
	p.free, p.count = nil, 0
	return err
}
