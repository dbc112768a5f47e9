package ccl

import (
	_ "embed"
	"strconv"
	"sync"

	"github.com/goccl/goccl/internal/launch"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
)

//go:embed view_fill.cl
var fillSource string

const (
	fillWordSize = 4 // bytes
	// A fill that requires more driver commands than this runs as a kernel instead.
	maxFillSteps = 8
)

// fillKernelCache is a context's kernels for patterns that clEnqueueFillBuffer rejects, indexed by
// the pattern's size in words.
type fillKernelCache [len(UInt16{}) + 1]struct {
	once   sync.Once
	kernel *Kernel // nil if it cannot be built, as on a device without a compiler
}

// getFillKernel returns the kernel that fills x on q with elements of size bytes, or nil if none
// applies. The first call for a size builds it.
func (q *Queue) getFillKernel(x extent, size int) *Kernel {
	m := x.mem
	if size%fillWordSize != 0 || size > memview.SizeOf[UInt16]() || m.Address%fillWordSize != 0 || MemFlag(m.Flags)&ReadOnly != 0 ||
		!m.Entry.IsAlive() || !q.tableEntry().IsAlive() || getContext(m) != q.ctx {
		return nil
	}
	cached := &registry.GetAttachment[fillKernelCache](&q.ctx.entry)[size/fillWordSize]
	cached.once.Do(func() { cached.kernel, _ = q.ctx.buildFillKernel(size / fillWordSize) }) // on failure, the caller uses driver commands
	return cached.kernel
}

func (c *Context) buildFillKernel(wordCount int) (*Kernel, error) {
	p, err := NewProgram(c, fillSource)
	if err != nil {
		return nil, err
	}
	if err := p.Build("-DWORDS=" + strconv.Itoa(wordCount)); err != nil {
		p.Destroy()
		return nil, err
	}
	if err := c.entry.AddChild(&p.entry); err != nil {
		return nil, err
	}
	return p.Kernel("fill")
}

// launchFill runs request, which fills x of buffer with value, as a launch of the fill kernel.
func (k *Kernel) launchFill(q *Queue, request *launch.Request, buffer Mem, x extent, value []byte, wait Events) (*Event, error) {
	var pattern UInt16
	copy(memview.BytesOf(&pattern), value)
	count := x.size / len(value)
	// All fills use one local size, since PoCL recompiles a kernel for each.
	local := min(256, k.launcher.Limits[q.deviceIndex].MaxGroupSize)
	r := Range((count + local - 1) / local * local).Local(local)
	return k.submit(q, request, &r, new(waitListBuffer).convert(wait), []any{Unchecked(buffer), x.offset / fillWordSize, count, pattern})
}
