package sanitize

import (
	"errors"
	"fmt"
	"math/bits"
	"sync"

	"github.com/goccl/goccl/internal/cl"
)

const (
	wordSize = 4
	// maxBytesInUse is the scratch memory of uncollected launches above which the next one waits.
	maxBytesInUse = 256 << 20
	// hardLimitBytes applies to launches that cannot wait, since a user event has released them.
	hardLimitBytes = 4 * maxBytesInUse
)

var errScratchExhausted = fmt.Errorf("the scratch buffers of pending launches have reached the limit of %d MiB", hardLimitBytes>>20)

// A scratch is a driver's buffer. It holds only zeros while it is in the pool.
type scratch struct {
	handle    cl.Handle
	sizeClass int // log2 of its bytes
}

// scratchPool keeps the scratch buffers of a context. The zero value is empty.
type scratchPool struct {
	mu         sync.Mutex
	idle       map[int][]cl.Handle // by size class
	bytesInUse int
	// belowLimit is not nil while bytesInUse exceeds maxBytesInUse, and is closed when it no longer does.
	belowLimit chan struct{}
}

// acquire returns a buffer of at least wordCount words. It does not wait for the device.
func (p *scratchPool) acquire(context cl.Handle, wordCount int) (s scratch, err error) {
	s.sizeClass = bits.Len(uint(wordCount*wordSize - 1))
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bytesInUse >= hardLimitBytes {
		return scratch{}, errScratchExhausted
	}
	if idle := p.idle[s.sizeClass]; len(idle) > 0 {
		s.handle, p.idle[s.sizeClass] = idle[len(idle)-1], idle[:len(idle)-1]
	} else if s.handle, err = cl.CreateBuffer(context, cl.MemCopyHostPtr, 1<<s.sizeClass, make([]byte, 1<<s.sizeClass)); err != nil {
		return scratch{}, err
	}
	if p.bytesInUse += 1 << s.sizeClass; p.bytesInUse > maxBytesInUse && p.belowLimit == nil {
		p.belowLimit = make(chan struct{})
	}
	return s, nil
}

// release returns s to the pool if isCleared is set, and otherwise frees it.
func (p *scratchPool) release(s scratch, isCleared bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bytesInUse -= 1 << s.sizeClass; p.bytesInUse <= maxBytesInUse && p.belowLimit != nil {
		close(p.belowLimit)
		p.belowLimit = nil
	}
	if !isCleared {
		return cl.Mems.Release(s.handle)
	}
	if p.idle == nil {
		p.idle = map[int][]cl.Handle{}
	}
	p.idle[s.sizeClass] = append(p.idle[s.sizeClass], s.handle)
	return nil
}

// applyBackpressure blocks while bytesInUse exceeds maxBytesInUse. Only launches that have reached the
// driver use any, and those do not depend on the caller.
func (p *scratchPool) applyBackpressure() {
	p.mu.Lock()
	belowLimit := p.belowLimit
	p.mu.Unlock()
	if belowLimit != nil {
		<-belowLimit
	}
}

// close frees the buffers. None may be in use.
func (p *scratchPool) close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, handles := range p.idle {
		for _, h := range handles {
			err = errors.Join(err, cl.Mems.Release(h))
		}
	}
	p.idle = nil
	return err
}
