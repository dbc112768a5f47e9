package cases

import (
	"sync/atomic"

	"github.com/goccl/goccl/ccl"
)

type pair struct{ first, second *buffer }

func (p *pair) destroy() {
	p.first.Destroy()
	p.second.Destroy()
}

func (p *pair) clear() {
	p.first.Destroy()
	p.second.Destroy()
	p.first, p.second = nil, nil
}

func transferOwnership(ctx *ccl.Context, p *pair, list []*buffer, byName map[string]*buffer, results chan *buffer, pointer *atomic.Pointer[buffer]) []*buffer {
	p.first = allocate(ctx)
	list[0] = allocate(ctx)
	byName["x"] = allocate(ctx)
	results <- allocate(ctx)
	pointer.Store(allocate(ctx))
	sharedBuffer = allocate(ctx)
	accept(allocate(ctx))
	return append(list, allocate(ctx))
}

func returnView(ctx *ccl.Context) ccl.View[int32] { return allocate(ctx).Slice(0, 1) }

func transferOnlyTheRef(ctx *ccl.Context, p *pair) {
	x := allocate(ctx) // want `x .* not destroyed`
	p.first = x.Ref()
}

func newPairWithLeak(ctx *ccl.Context) (*pair, error) {
	p := new(pair)
	var err error
	if p.first, err = ccl.NewBuffer[int32](ctx, 1); err != nil { // want `p.first .* not destroyed`
		return nil, err
	}
	if p.second, err = ccl.NewBuffer[int32](ctx, 1); err != nil {
		return nil, err
	}
	return p, nil
}

func newPair(ctx *ccl.Context) (_ *pair, err error) {
	p := new(pair)
	defer func() {
		if err != nil {
			p.destroy()
		}
	}()
	if p.first, err = ccl.NewBuffer[int32](ctx, 1); err != nil {
		return nil, err
	}
	if p.second, err = ccl.NewBuffer[int32](ctx, 1); err != nil {
		return nil, err
	}
	return p, nil
}

func usePairs(ctx *ccl.Context) {
	destroyed := must(newPair(ctx))
	defer destroyed.destroy()
	partial := must(newPair(ctx)) // want `partial.second \(from newPair.* not destroyed`
	partial.first.Destroy()
	cleared := must(newPair(ctx))
	defer cleared.clear()
	cleared.clear()
}

func storeInRegisteredContainer(ctx *ccl.Context) {
	p := new(pair)
	accept(p)
	p.first = allocate(ctx)
}

func destroyElements(ctx *ccl.Context, d *ccl.Device) {
	var buffers [3]*buffer
	for i := range buffers {
		buffers[i] = allocate(ctx)
	}
	for _, x := range buffers {
		x.Destroy()
	}
	for _, w := range []ccl.Destroyer{allocate(ctx), must(ccl.NewQueue(ctx))} {
		w.Destroy()
	}
	for _, part := range must(ccl.NewSubDevices(d, ccl.Equally(1))) {
		defer part.Destroy()
	}
}

func leakElements(d *ccl.Device) {
	parts := must(ccl.NewSubDevices(d, ccl.Equally(1))) // want `parts\[i\] .* not destroyed`
	for _, part := range parts {
		part.SetName("leaked")
	}
}

func appendAndDestroy(ctx *ccl.Context, count int) {
	var buffers []*buffer
	defer func() {
		for _, x := range buffers {
			x.Destroy()
		}
	}()
	for range count {
		buffers = append(buffers, allocate(ctx))
	}
}

func allocateMany(ctx *ccl.Context, count int) (buffers []*buffer) {
	for range count {
		buffers = append(buffers, allocate(ctx))
	}
	return buffers
}

func appendAndLeak(ctx *ccl.Context, sources []string) (*ccl.Program, error) {
	allocateMany(ctx, 2) // want `result of allocateMany .* not destroyed`
	var objects []*ccl.Program
	for _, source := range sources {
		objects = append(objects, must(ccl.NewProgram(ctx, source))) // want `result of NewProgram .* not destroyed`
	}
	return ccl.NewLinkedProgram(ctx, objects)
}

// newSharedPair adds its own reference, on success only.
func newSharedPair(x *buffer) (*pair, error) {
	if err := work(); err != nil {
		return nil, err
	}
	return &pair{first: x.Ref()}, nil
}

func shareWithContainer(ctx *ccl.Context) error {
	x := allocate(ctx)
	defer x.Destroy()
	p, err := newSharedPair(x)
	if err != nil {
		return err
	}
	defer p.destroy()
	return nil
}

func leakAfterSharingWithContainer(ctx *ccl.Context) {
	x := allocate(ctx) // want `x .* not destroyed`
	must(newSharedPair(x)).destroy()
}

var cachedBuffer *buffer

func getCachedBuffer(ctx *ccl.Context) *buffer {
	if cachedBuffer == nil {
		cachedBuffer = allocate(ctx)
	}
	return cachedBuffer
}

func getOrAllocate(ctx *ccl.Context) *buffer {
	x := cachedBuffer
	if x == nil {
		x = allocate(ctx)
	}
	return x
}

func allocateEither(ctx *ccl.Context) *buffer {
	if decide() {
		return allocate(ctx)
	}
	return must(ccl.NewBufferFrom(ctx, []int32{1}))
}

func destroyConditionally(x *buffer, shouldDestroy bool) {
	if shouldDestroy {
		x.Destroy()
	}
}

func destroyRecursively(x *buffer, depth int) {
	if depth == 0 {
		x.Destroy()
	} else {
		destroyRecursively(x, depth-1)
	}
}

func allocateRecursively(ctx *ccl.Context) *buffer {
	if decide() {
		return allocateRecursively(ctx)
	}
	return allocate(ctx)
}

func callAmbiguousFunctions(ctx *ccl.Context) {
	allocateRecursively(ctx) // want `result of allocateRecursively .* not destroyed`
	getCachedBuffer(ctx).SetName("not owned")
	getOrAllocate(ctx).SetName("perhaps owned")
	allocateEither(ctx).SetName("owned") // want `result of allocateEither .* not destroyed`
	destroyConditionally(allocate(ctx), true)
	destroyRecursively(allocate(ctx), 2)
}
