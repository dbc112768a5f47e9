package cases

import (
	"sync"

	"github.com/goccl/goccl/ccl"
)

func destroyInClosures(ctx *ccl.Context) func() {
	a, b, c, d := allocate(ctx), allocate(ctx), allocate(ctx), allocate(ctx)
	defer func() { a.Destroy() }()
	release := b.Destroy
	defer release()
	run(func() { c.Destroy() })
	return d.Destroy
}

func onlyUseInClosures(ctx *ccl.Context) {
	a := allocate(ctx) // want `a .* not destroyed`
	b := allocate(ctx) // want `b .* not destroyed`
	c := allocate(ctx) // want `c .* not destroyed`
	defer func() { a.SetName("a") }()
	run(func() { b.SetName("b") })
	go func() { c.SetName("c") }()
}

func destroyInGoroutines(ctx *ccl.Context) {
	var group sync.WaitGroup
	x, y := allocate(ctx), allocate(ctx)
	for range 4 {
		go func(x *buffer) { defer x.Destroy() }(x.Ref())
	}
	x.Destroy()
	group.Go(func() { defer y.Destroy() })
	group.Wait()
}

func destroyInGoroutineWithoutRef(ctx *ccl.Context) {
	x := allocate(ctx)
	go func(x *buffer) { defer x.Destroy() }(x)
	x.Destroy() // want `extra Destroy: x .* is transferred to another owner`
}

func assignAfterCapture(ctx *ccl.Context) {
	var x, y *buffer
	defer func() { x.Destroy() }()
	run(func() { y.Destroy() })
	x, y = allocate(ctx), allocate(ctx)
}

func assignCapturedVariables(ctx *ccl.Context) (x *buffer, err error) {
	run(func() {
		var q *ccl.Queue
		if q, err = ccl.NewQueue(ctx); err != nil {
			return
		}
		defer q.Destroy()
		x = allocate(ctx)
	})
	return x, err
}

func destroyUnlessCommitted(ctx *ccl.Context) (*buffer, error) {
	x, isCommitted := allocate(ctx), false
	defer func() {
		if !isCommitted {
			x.Destroy()
		}
	}()
	if err := work(); err != nil {
		return nil, err
	}
	isCommitted = true
	return x, nil
}

func leakCommittedResult(ctx *ccl.Context) {
	must(destroyUnlessCommitted(ctx)).SetName("leaked") // want `result of destroyUnlessCommitted .* not destroyed`
}

func leakResultOfLiteral(ctx *ccl.Context) {
	create := func() *buffer { return allocate(ctx) }
	run(func() {
		x := create() // want `x \(from create.* not destroyed`
		x.SetName("leaked")
	})
}

func allocateWithCleanup(ctx *ccl.Context) (*buffer, func()) {
	x := allocate(ctx)
	return x, func() { x.Destroy() }
}

func callCleanup(ctx *ccl.Context) {
	x, cleanup := allocateWithCleanup(ctx)
	defer cleanup()
	x.SetName("released by cleanup")
}
