package command

import "sync"

// Bitmap is the part of an allocation that a kernel accessed in one way.
type Bitmap struct {
	Allocation *Allocation
	Mode       AccessMode // Read, Write or Atomic
	// Bit i%32 of Words[i/32] stands for the UnitSize bytes at Offset+i*UnitSize in Allocation.
	Offset, UnitSize int
	Words            []uint32
}

// Footprint is the memory that one instrumented launch really accessed, which is known
// only after the launch has completed. It may omit accesses, but contains no others.
type Footprint struct {
	mu         sync.Mutex
	isResolved bool
	bitmaps    []Bitmap
	callback   func([]Bitmap)
}

// Resolve sets the result. It is called once, with no bitmaps if the kernel did not run.
func (f *Footprint) Resolve(bitmaps []Bitmap) {
	f.mu.Lock()
	callback := f.callback
	f.isResolved, f.bitmaps = true, bitmaps
	f.mu.Unlock()
	if callback != nil {
		callback(bitmaps)
	}
}

// OnResolved registers the one callback that receives the result: within this call if
// the result is set already, and otherwise within Resolve.
func (f *Footprint) OnResolved(callback func([]Bitmap)) {
	f.mu.Lock()
	isResolved := f.isResolved
	f.callback = callback
	f.mu.Unlock()
	if isResolved {
		callback(f.bitmaps)
	}
}
