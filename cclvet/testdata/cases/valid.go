package cases

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/goccl/goccl/ccl"
)

// Every function in this file is correct.

func deferBeforeErrorCheck(ctx *ccl.Context) error {
	a, firstErr := ccl.NewQueue(ctx)
	defer a.Destroy()
	b, secondErr := ccl.NewQueue(ctx)
	defer b.Destroy()
	return errors.Join(firstErr, secondErr)
}

func deferOnSuccessBranch(ctx *ccl.Context) error {
	a, err := ccl.NewQueue(ctx)
	if err == nil {
		defer a.Destroy()
		err = a.Finish()
	}
	return err
}

func clearNamedResult(ctx *ccl.Context) (q *ccl.Queue, err error) {
	q, err = ccl.NewQueue(ctx)
	if err != nil {
		return
	}
	if err = q.Finish(); err != nil {
		q.Destroy()
		q = nil
	}
	return
}

func accumulateError(ctx *ccl.Context) (*ccl.Queue, error) {
	q, err := ccl.NewQueue(ctx)
	if err == nil {
		err = q.Finish()
	}
	if err != nil {
		q.Destroy()
		return nil, err
	}
	return q, nil
}

func sendOrDestroy(ctx *ccl.Context, ch chan *buffer, done chan struct{}) {
	x := allocate(ctx)
	select {
	case ch <- x:
	case <-done:
		x.Destroy()
	}
}

func destroyInCallbacks(ctx *ccl.Context, event *ccl.Event) {
	x := allocate(ctx)
	if err := event.OnComplete(func(error) { x.Destroy() }); err != nil {
		x.Destroy()
	}
	y := allocate(ctx)
	time.AfterFunc(1, y.Destroy)
	z := allocate(ctx)
	once := sync.OnceFunc(z.Destroy)
	defer once()
	once()
	w := allocate(ctx)
	runtime.AddCleanup(event, (*buffer).Destroy, w)
}

type closer struct{ x *buffer }

func (c *closer) Close() error             { c.x.Destroy(); return nil } // want Close:"References:-1"
func newCloser(ctx *ccl.Context) io.Closer { return &closer{allocate(ctx)} }
func closeThroughInterface(ctx *ccl.Context) {
	c := newCloser(ctx)
	defer c.Close()
}

type embeddedQueue struct{ *ccl.Queue }

func destroyEmbeddedWrapper(ctx *ccl.Context) {
	e := embeddedQueue{must(ccl.NewQueue(ctx))}
	defer e.Destroy()
	var d ccl.Destroyer = embeddedQueue{must(ccl.NewQueue(ctx))}
	d.Destroy()
	f := embeddedQueue{must(ccl.NewQueue(ctx))}
	g := f.Destroy
	g()
}

func reassignCapturedVariable(ctx *ccl.Context) {
	x := allocate(ctx)
	defer func() { x.Destroy() }()
	for decide() {
		x.Destroy()
		x = allocate(ctx)
	}
}

func clearCleanupVariable(ctx *ccl.Context) (*buffer, error) {
	x := allocate(ctx)
	pending := x
	defer func() { pending.Destroy() }()
	if err := work(); err != nil {
		return nil, err
	}
	pending = nil
	return x, nil
}

func collectCleanups(ctx *ccl.Context) error {
	var cleanups []func()
	defer func() {
		for _, c := range cleanups {
			c()
		}
	}()
	x := allocate(ctx)
	cleanups = append(cleanups, x.Destroy)
	y := allocate(ctx)
	cleanups = append(cleanups, func() { y.Destroy() })
	return work()
}

type growingBuffer struct{ x *buffer }

func (g *growingBuffer) ensureLength(ctx *ccl.Context, n int) error {
	if g.x != nil && g.x.Len() >= n {
		return nil
	}
	g.x.Destroy()
	var err error
	g.x, err = ccl.NewBuffer[int32](ctx, n)
	if err != nil {
		return err
	}
	g.x.SetName("x")
	return nil
}

func replaceField(ctx *ccl.Context) {
	g := &growingBuffer{allocate(ctx)}
	check(g.ensureLength(ctx, 2))
	g.x.SetName("a")
	g.x.Destroy()
}

func destroyInFailureClosure(ctx *ccl.Context) (*buffer, error) {
	x := allocate(ctx)
	fail := func(err error) (*buffer, error) { x.Destroy(); return nil, fmt.Errorf("%w", err) }
	if err := work(); err != nil {
		return fail(err)
	}
	return x, nil
}

func inspectError(ctx *ccl.Context) error {
	q, err := ccl.NewQueue(ctx)
	if e, ok := errors.AsType[*time.ParseError](err); ok {
		return e
	}
	if err = cmp.Or(err, nil); err != nil {
		return err
	}
	q.Destroy()
	return nil
}

func destroyInBenchmarkLoop(b *testing.B, ctx *ccl.Context) {
	for b.Loop() {
		x, err := ccl.NewBuffer[int32](ctx, 1)
		if err != nil {
			b.Fatal(err)
		}
		x.Destroy()
	}
}

func storeBuffer(ctx *ccl.Context, out **buffer) { *out = allocate(ctx) }
func destroyAndClear(p **buffer)                 { (*p).Destroy(); *p = nil }
func destroyThroughPointer(ctx *ccl.Context) {
	x := allocate(ctx)
	defer destroyAndClear(&x)
	destroyAndClear(&x)
	storeBuffer(ctx, &x)
}

func refForEachGoroutine(ctx *ccl.Context) {
	x := allocate(ctx)
	defer x.Destroy()
	var group sync.WaitGroup
	for range 3 {
		x.Ref()
		group.Go(func() { defer x.Destroy() })
	}
	group.Wait()
}

func returnScopeAndMember(ctx *ccl.Context) (*ccl.Scope, *buffer, error) {
	s := ccl.NewScope()
	x := s.Add(ccl.NewBuffer[int32](ctx, 1))
	if err := s.Err(); err != nil {
		s.Destroy()
		return nil, nil, err
	}
	return s, x, nil
}

func useScopeAndMember(ctx *ccl.Context) {
	s, x, err := returnScopeAndMember(ctx)
	check(err)
	defer s.Destroy()
	x.SetName("")
}

func destroyContainerElements(ctx *ccl.Context) {
	m := map[string]*buffer{"a": allocate(ctx)}
	for _, x := range m {
		x.Destroy()
	}
	buffers := make([]*buffer, 3)
	for i := range buffers {
		buffers[i] = allocate(ctx)
		defer buffers[i].Destroy()
	}
	p := [2]*buffer{allocate(ctx), allocate(ctx)}
	p[0].Destroy()
	p[1].Destroy()
}

func refAndDestroyInLoops(ctx *ccl.Context) {
	x := allocate(ctx)
	defer x.Destroy()
	for range 3 {
		x.Ref()
	}
	for range 3 {
		x.Destroy()
	}
}

func destroyOnce(ctx *ccl.Context) {
	x := allocate(ctx)
	var once sync.Once
	release := func() { once.Do(x.Destroy) }
	defer release()
	release()
	y, done := allocate(ctx), false
	r := func() {
		if !done {
			done = true
			y.Destroy()
		}
	}
	defer r()
	if decide() {
		r()
	}
}

type idempotentContainer struct {
	x      *buffer
	closed bool
}

func (i *idempotentContainer) Destroy() { // want Destroy:"Escapes:true"
	if i.closed {
		return
	}
	i.closed = true
	i.x.Destroy()
}

func destroyIdempotently(ctx *ccl.Context) {
	i := &idempotentContainer{x: allocate(ctx)}
	defer i.Destroy()
	i.Destroy()
}

func keepFirstError(ctx *ccl.Context) error {
	var first error
	for range 3 {
		q, err := ccl.NewQueue(ctx)
		if first == nil {
			first = err
		}
		if first != nil {
			q.Destroy()
			break
		}
		q.Destroy()
	}
	return first
}

func returnDependentWrapper() *ccl.Queue {
	ctx := must(ccl.NewContext())
	defer ctx.Destroy()
	return must(ccl.NewQueue(ctx))
}

func checkErrorIndirectly(ctx *ccl.Context) {
	q, err := ccl.NewQueue(ctx)
	if nil != err {
		return
	}
	defer q.Destroy()
	x, err := ccl.NewBuffer[int32](ctx, 1)
	failed := err != nil
	if failed {
		return
	}
	(*buffer).Destroy(x)
}

var globalContext = must(ccl.NewContext())
