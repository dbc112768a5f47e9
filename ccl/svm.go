package ccl

import (
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
)

// Sharing is a level of shared virtual memory (SVM). Each level includes the lower ones.
type Sharing int

// The SVM levels.
const (
	// NotShared is the level of an ordinary buffer.
	NotShared Sharing = iota
	// CoarseGrain memory is accessible to the host through mappings and transfers.
	CoarseGrain
	// FineGrain memory is also a plain slice: see [Buffer.SharedData].
	FineGrain
	// FineGrainAtomics lets the host and running kernels exchange values by atomic operations.
	FineGrainAtomics
)

var sharingLevels = [...]struct {
	name              string
	capability, flags uint64
}{
	NotShared:        {name: "not shared"},
	CoarseGrain:      {"coarse-grained", cl.DeviceSVMCoarseGrainBuffer, 0},
	FineGrain:        {"fine-grained", cl.DeviceSVMFineGrainBuffer, cl.MemSVMFineGrainBuffer},
	FineGrainAtomics: {"fine-grained with atomics", cl.DeviceSVMAtomics, cl.MemSVMFineGrainBuffer | cl.MemSVMAtomics},
}

// String returns the level's name, such as "coarse-grained".
func (s Sharing) String() string {
	if s < NotShared || s > FineGrainAtomics {
		return fmt.Sprintf("Sharing(%d)", int(s))
	}
	return sharingLevels[s].name
}

// Sharing returns the highest level of shared virtual memory that the device supports.
func (d *Device) Sharing() Sharing {
	if !d.Supports(2, 0) {
		return NotShared
	}
	maxLevel := NotShared
	for maxLevel < FineGrainAtomics && d.svmCapabilities&sharingLevels[maxLevel+1].capability != 0 {
		maxLevel++
	}
	return maxLevel
}

var (
	coarseSVMClass = &registry.Class{Name: "SVM buffer", Dispose: disposeWrapper}
	fineSVMClass   = &registry.Class{Name: "fine-grained SVM buffer", Dispose: disposeWrapper, ExemptFromFreeAll: true}
)

// NewSVMBuffer is [NewBuffer] in shared virtual memory, where an element has the same address on
// the host and on all devices of ctx. Elements may therefore point to each other: see
// [Buffer.PointerTo]. It returns InvalidValue if sharing is NotShared or invalid, and
// ErrNotSupported if a device lacks that level.
//
// The memory is freed after the last Destroy, once every command submitted to the context by then
// has completed.
func NewSVMBuffer[T any](ctx *Context, n int, sharing Sharing, flags ...MemFlag) (*Buffer[T], error) {
	return createInContext("SVM buffer", ctx, func() (*Buffer[T], error) {
		b, err := beginBufferAllocation[T](ctx, n, flags)
		if err != nil {
			return nil, err
		}
		if err := ctx.requireSharing(sharing); err != nil {
			return nil, err
		}
		h, err := b.mem.AllocateSVM(sharingLevels[sharing].flags)
		if err != nil {
			return nil, err
		}
		return b, b.mem.Entry.Register(b.newSpec(h))
	})
}

func (c *Context) requireSharing(s Sharing) error {
	if s < CoarseGrain || s > FineGrainAtomics {
		return fmt.Errorf("invalid sharing %d, expected CoarseGrain, FineGrain or FineGrainAtomics (%w)", int(s), clerr.InvalidValue)
	}
	for _, d := range c.devices {
		if err := d.requireVersion("shared virtual memory", 2, 0); err != nil {
			return err
		}
		switch maxLevel := d.Sharing(); {
		case maxLevel == NotShared:
			return fmt.Errorf("%s does not support shared virtual memory, which requires OpenCL 2.0 and is optional from 3.0 (%w)",
				d.name, clerr.ErrNotSupported)
		case maxLevel < s:
			return fmt.Errorf("sharing is %s, but %s supports at most %s (%w)", s, d.name, maxLevel, clerr.ErrNotSupported)
		}
	}
	return nil
}

func getSharing(m *mem.Object) Sharing {
	start, flags := m.SVM()
	for s := FineGrainAtomics; s > NotShared && start != 0; s-- {
		if sharingLevels[s].flags == flags {
			return s
		}
	}
	return NotShared
}

// getBufferClass returns the kind of a buffer in errors and reports.
func getBufferClass(s Sharing) *registry.Class {
	switch s {
	case NotShared:
		return bufferClass
	case CoarseGrain:
		return coarseSVMClass
	default:
		return fineSVMClass
	}
}

// Sharing returns the level that was passed to [NewSVMBuffer], also for a sub-buffer, or NotShared.
func (b *Buffer[T]) Sharing() Sharing { return getSharing(b.memObject()) }

// SharedData returns the elements of a fine-grained SVM buffer, without blocking, or ErrArgument
// for any other buffer. A kernel sees the host's writes from before its launch, and the host sees a
// kernel's writes after waiting for it.
//
// The driver owns the memory, so accessing it after the last Destroy can crash the program. For
// that reason [Context.DestroyAll] does not free such a buffer.
func (b *Buffer[T]) SharedData() ([]T, error) {
	return withWrapper("get the data of", b, func() ([]T, error) {
		if b.Sharing() < FineGrain {
			return nil, fmt.Errorf("buffer is %s, expected fine-grained shared virtual memory; use Map (%w)", b.Sharing(), clerr.ErrArgument)
		}
		return memview.Slice[T](memview.At(b.mem.Address, b.mem.Size)), nil
	})
}
