package cases

import "github.com/goccl/goccl/ccl"

func balanceRef(ctx *ccl.Context) {
	x := allocate(ctx)
	y := x.Ref()
	x.Destroy()
	y.SetName("alive")
	x.Destroy()
}

func leakRef(ctx *ccl.Context) {
	x := allocate(ctx)
	defer x.Destroy()
	y := x.Ref() // want `y \(from Ref.* not destroyed`
	y.SetName("leaked")
}

func leakRefOfParameter(x *buffer) {
	x.Ref() // want `result of Ref .* not destroyed`
	if decide() {
		return
	}
	x.Destroy()
}

var sharedBuffer *buffer

func leakRefOfGlobal() {
	x := sharedBuffer.Ref() // want `x \(from Ref.* not destroyed`
	x.SetName("leaked")
}

func keepBorrowedKernel(p *ccl.Program) {
	k := must(p.Kernel("k")).Ref()
	defer k.Destroy()
}

func destroyBorrowed(p *ccl.Program, q *ccl.Queue) {
	k, err := p.Kernel("k")
	if err != nil {
		return
	}
	defer k.Destroy()                 // want `k .* is borrowed`
	must(q.EnqueueMarker()).Destroy() // want `result of EnqueueMarker .* is borrowed`
	for _, m := range q.Context().MemObjects() {
		m.Destroy() // want `result of MemObjects .* is borrowed`
	}
}

func destroyOnErrorPathAndDefer(ctx *ccl.Context) error {
	x := allocate(ctx)
	defer x.Destroy()
	if err := work(); err != nil {
		x.Destroy() // want `extra Destroy: x`
		return err
	}
	return nil
}

func forgetReturnAfterDestroy(q *ccl.Queue) error {
	x := allocate(q.Context()) // want `x .* not destroyed`
	if decide() {
		x.Destroy()
	}
	return x.Fill(q, 0) // want `x .* used after Destroy`
}

func launchWithDestroyedArgument(p *ccl.Program, q *ccl.Queue) error {
	x := allocate(q.Context())
	x.Destroy()
	if err := work(); err != nil {
		return err
	}
	return p.Launch("k", q, ccl.Range(1), x) // want `x .* used after Destroy`
}

func returnAfterDeferredDestroy(ctx *ccl.Context) (*buffer, error) {
	x := allocate(ctx)
	defer x.Destroy()
	return x, nil // want `x .* returned after Destroy`
}

func useWrappersThatRemainValid(q *ccl.Queue) {
	ctx := must(ccl.NewContext())
	x := allocate(ctx)
	ctx.Destroy()
	ctx.SetName("held by x")
	x.Destroy()
	_ = x.RefCount()
	event := must(ccl.NewEventFromHandle(1))
	event.Destroy()
	check(event.Wait())
}

func unmapAndDeferUnmap(q *ccl.Queue, x *buffer) error {
	m := must(x.Map(q, ccl.MapWrite))
	defer m.Unmap()
	if err := work(); err != nil {
		return err
	}
	return m.Unmap()
}

func unmapAsynchronously(q *ccl.Queue, x *buffer) error {
	m, mapped, err := x.EnqueueMap(q, ccl.MapRead)
	if err != nil {
		return err
	}
	if _, err := m.EnqueueUnmap(mapped); err != nil {
		return m.Unmap()
	}
	return nil
}

func useAfterUnmap(q *ccl.Queue, x *buffer) {
	m := must(x.Slice(0, 1).Map(q, ccl.MapRead))
	check(m.Unmap())
	_ = m.Data()     // want `m .* used after Unmap`
	check(m.Unmap()) // want `extra Unmap: m`
}

//cclvet:ignore the whole function is a test of misuse
func ignoreFunction(ctx *ccl.Context) {
	allocate(ctx)
}

func ignoreStatements(ctx *ccl.Context) {
	allocate(ctx) //cclvet:ignore this line only
	allocate(ctx) // want `not destroyed`
	//cclvet:ignore the next statement only
	if decide() {
		allocate(ctx)
	}
	//cclvet:ignore
	allocate(ctx) // want `not destroyed`
}
