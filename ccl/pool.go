package ccl

import (
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/registry"
)

// Pool caches the memory of destroyed buffers for new ones of a similar size. Its buffers work on
// every queue of its context, and are recycled soonest when they are used on the pool's queue.
//
//ccl:wrapper pool.Entry -Handle
type Pool struct {
	pool        mem.Pool
	queue       *Queue
	bufferHolds []*registry.Entry // Spec.Holds of each of its buffers
}

// PoolStats describes a pool. Sizes are in bytes, rounded up to size classes.
type PoolStats struct {
	InUse int // by buffers that are alive
	Idle  int // kept for later buffers
	Peak  int // the maximum of InUse + Idle so far
	Limit int // on Idle

	Hits   int // allocations from idle memory
	Misses int // allocations from the driver
}

var poolClass = &registry.Class{Name: "pool", Dispose: disposeWrapper}

// NewPool creates an empty pool on q, and keeps q alive. Its idle limit is a quarter of the global
// memory of q's device.
func NewPool(q *Queue) (*Pool, error) {
	return withWrapper("create a pool on", q, func() (*Pool, error) {
		p := &Pool{queue: q}
		p.pool.Init(&q.ctx.mem, &q.sched, q.device.globalMemSize/4)
		p.bufferHolds = []*registry.Entry{&q.ctx.entry, &p.pool.Entry}
		spec := q.ctx.newSpec(poolClass, p, 0)
		spec.Holds = []*registry.Entry{&q.ctx.entry, &q.entry}
		if err := p.pool.Entry.Register(spec); err != nil {
			return nil, err
		}
		return p, nil
	})
}

// NewPooledBuffer is [NewBuffer] for n elements from p. Destroy returns the memory to the pool, and
// may immediately follow an enqueue: the next owner's commands are ordered after this one's. The
// pool cannot see commands that another binding enqueues through Handle; wait for those first.
func NewPooledBuffer[T any](p *Pool, n int) (*Buffer[T], error) {
	return withWrapper("create a buffer in", p, func() (*Buffer[T], error) {
		b, err := beginBufferAllocation[T](p.queue.ctx, n, nil)
		if err != nil {
			return nil, err
		}
		h, err := p.pool.Allocate(&b.mem)
		if err != nil {
			return nil, err
		}
		spec := b.newSpec(h)
		spec.Holds = p.bufferHolds
		if err := b.mem.Entry.Register(spec); err != nil {
			return nil, err
		}
		return b, nil
	})
}

// Handle returns 0, since a pool has no OpenCL object.
func (*Pool) Handle() uintptr { return 0 }

func (p *Pool) dispose() { p.pool.Dispose() }

// Trim releases all idle memory to the driver, without blocking. The library also trims
// automatically when an allocation in the pool's context fails for lack of memory.
func (p *Pool) Trim() error {
	_, err := withWrapper("trim", p, func() (bool, error) { return p.pool.Trim(), nil })
	return err
}

// SetLimit limits the idle memory to bytes, and evicts the least recently used. It does not limit
// live buffers, does not block, and returns ErrArgument if bytes is negative.
func (p *Pool) SetLimit(bytes int) error {
	_, err := withWrapper("set the limit of", p, func() (none struct{}, err error) {
		if bytes < 0 {
			return none, fmt.Errorf("limit %d bytes is negative (%w)", bytes, clerr.ErrArgument)
		}
		p.pool.SetLimit(bytes)
		return none, nil
	})
	return err
}

// Stats returns the pool's current statistics.
func (p *Pool) Stats() PoolStats {
	if p == nil {
		return PoolStats{}
	}
	return PoolStats(p.pool.Stats())
}

// Queue returns the pool's queue, borrowed.
func (p *Pool) Queue() *Queue {
	if p == nil {
		return nil
	}
	return p.queue
}
