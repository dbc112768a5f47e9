package mem

import (
	"errors"
	"sync"
	"sync/atomic"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
)

// Pool keeps the storage of destroyed buffers for new ones of a similar size.
//
// The uses of a block on other queues have completed before it is reused. Those on the
// pool's own in-order queue need not have: the next owner's commands follow them there,
// and the scheduler makes them wait anywhere else.
type Pool struct {
	Entry         registry.Entry
	ctx           *Context
	queue         *sched.Queue // nil if it is out of order
	hadSubBuffers atomic.Bool

	mu    sync.Mutex
	idle  freeList[*poolBlock]
	stats PoolStats // except Idle
}

// PoolStats is ccl.PoolStats.
type PoolStats struct{ InUse, Idle, Peak, Limit, Hits, Misses int }

type poolBlock struct {
	allocation command.Allocation
	pool       *Pool
	sizeClass  int
	handle     cl.Handle // 0 where buffers have red zones
}

// Init prepares p, before its entry is registered. limit bounds the idle bytes.
func (p *Pool) Init(c *Context, q *sched.Queue, limit int) {
	if p.ctx, p.stats.Limit = c, limit; !q.OutOfOrder {
		p.queue = q
		c.Sched.EnableInheritedUses()
	}
	c.pools.Store(p, nil)
}

// Allocate assigns a block to m, and returns the handle of its storage.
func (p *Pool) Allocate(m *Object) (h cl.Handle, err error) {
	sizeClass := roundToSizeClass(m.Size, p.ctx.MaxAllocationSize)
	if p.Entry.Scope().HasRedZones.Load() {
		// Red zones depend on the exact size, so blocks have no storage and only maintain the statistics.
		if h, err = m.Allocate(nil); err != nil {
			return 0, err
		}
	}
	block, pendingTimeline := p.takeBlock(sizeClass)
	if block == nil && pendingTimeline != nil {
		if q := p.ctx.Sched.FindQueue(pendingTimeline); q != nil {
			q.Poll()
		}
		block, _ = p.takeBlock(sizeClass)
	}
	if block == nil {
		block = &poolBlock{pool: p, sizeClass: sizeClass}
		if h == 0 {
			if block.handle, err = p.ctx.createBuffer(0, sizeClass, nil); err != nil {
				return 0, err
			}
		}
		p.mu.Lock()
		p.stats.Misses++
		p.stats.InUse += sizeClass
		p.stats.Peak = max(p.stats.Peak, p.stats.InUse+p.idle.Bytes())
		p.mu.Unlock()
	}
	block.allocation.ObserverState, block.allocation.TracerState = m.Allocation.ObserverState, nil
	m.block, m.Allocation = block, &block.allocation
	return max(h, block.handle), nil
}

// takeBlock removes and returns an idle block that is known to be reusable. If there is none,
// pendingTimeline is the queue that the oldest block of sizeClass is waiting for.
func (p *Pool) takeBlock(sizeClass int) (block *poolBlock, pendingTimeline *command.Timeline) {
	var ownTimeline *command.Timeline
	if p.queue != nil {
		ownTimeline = p.queue.Timeline()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	block, ok := p.idle.Take(sizeClass, func(b *poolBlock) bool {
		var array [4]*command.Timeline
		for _, pendingTimeline = range b.allocation.AppendTimelines(array[:0]) {
			if pendingTimeline != ownTimeline && !b.allocation.LastUse(pendingTimeline).IsComplete() {
				return false
			}
		}
		return true
	})
	if ok {
		if ownTimeline != nil {
			block.allocation.Inherited = block.allocation.LastUse(ownTimeline)
		}
		p.stats.Hits++
		p.stats.InUse += sizeClass
	}
	return block, pendingTimeline
}

// returnBlock returns m's block to the pool, and reports whether the pool has kept m's handle. It
// never keeps one with a destructor callback, which only the driver's release can run.
func (p *Pool) returnBlock(m *Object) (isKept bool) {
	block := m.block
	// Other queues must execute the last owner's commands, and have an event to poll.
	for _, e := range p.ctx.Sched.EventsUsing(&block.allocation, p.queue) {
		_ = e.Flush() // after an error, the block waits for that queue's next Finish
	}
	if m.hasSubBuffers.Load() {
		p.hadSubBuffers.Store(true)
	}
	p.mu.Lock()
	p.stats.InUse -= block.sizeClass
	if isKept = block.sizeClass <= p.stats.Limit && !m.hasDestructor.Load(); isKept {
		p.idle.Put(block.sizeClass, block)
	}
	p.evictAndUnlock(p.stats.Limit)
	return isKept && block.handle != 0
}

// evictAndUnlock releases idle blocks until at most limit bytes are left. The driver
// keeps them until their commands complete. The caller has p pinned.
func (p *Pool) evictAndUnlock(limit int) (hasEvicted bool) {
	evicted := p.idle.Shrink(limit)
	p.mu.Unlock()
	if len(evicted) == 0 {
		return false
	}
	p.Entry.Pin()
	p.releaseBlocks(evicted, func(err error) {
		if err != nil {
			p.Entry.Report(registry.ReleaseFailed, err.Error())
		}
		p.Entry.Unpin()
	})
	return true
}

func (p *Pool) releaseBlocks(blocks []*poolBlock, done func(error)) {
	p.ctx.Reclaim.Add(p.ctx.newReleaseCondition(p.hadSubBuffers.Load()), func() {
		var err error
		for _, block := range blocks {
			if block.handle != 0 {
				err = errors.Join(err, cl.Mems.Release(block.handle))
			}
		}
		done(err)
	})
}

// Dispose releases the idle blocks and then p's entry. It is called once all blocks have been returned.
func (p *Pool) Dispose() {
	p.ctx.pools.Delete(p)
	p.releaseBlocks(p.idle.Shrink(0), p.Entry.FinishDisposal)
}

// Trim releases all idle blocks, and reports whether there were any. The caller has p pinned.
func (p *Pool) Trim() bool {
	p.mu.Lock()
	return p.evictAndUnlock(0)
}

// SetLimit bounds the idle bytes. The caller has p pinned.
func (p *Pool) SetLimit(limit int) {
	p.mu.Lock()
	p.stats.Limit = limit
	p.evictAndUnlock(limit)
}

// Stats returns p's current statistics.
func (p *Pool) Stats() PoolStats {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := p.stats
	stats.Idle = p.idle.Bytes()
	return stats
}

// TrimPools trims the context's pools if err is the driver's status for exhausted memory, and
// reports whether a retry may succeed. The scheduler calls it for commands too, since NVIDIA's
// driver allocates a buffer on first use.
func (c *Context) TrimPools(err error) (hasTrimmed bool) {
	// A wrapped status is that of an earlier command, which a retry would hide.
	if code, ok := err.(clerr.Code); !ok || !cl.IsResourceExhausted(code) { //nolint:errorlint // see above
		return false
	}
	for key := range c.pools.Range {
		if p := key.(*Pool); p.Entry.Pin() { // a pool that is being disposed of trims itself
			hasTrimmed = p.Trim() || hasTrimmed
			p.Entry.Unpin()
		}
	}
	if hasTrimmed {
		c.Sched.WaitForSubmitted() // released memory is free only when its commands have completed
	}
	return hasTrimmed
}

// RetryAfterTrim calls allocate, and calls it again if it failed and trimming c's pools released
// memory.
func RetryAfterTrim[T any](c *Context, allocate func() (T, error)) (T, error) {
	result, err := allocate()
	if c.TrimPools(err) {
		return allocate()
	}
	return result, err
}
