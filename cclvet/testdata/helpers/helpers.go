// Package helpers has the constructors and consumers that package cases imports.
package helpers

import (
	"testing"

	"github.com/goccl/goccl/ccl"
)

func Compile(ctx *ccl.Context, source string) (*ccl.Program, error) { // want Compile:"Owned:true"
	program, err := ccl.NewProgram(ctx, source)
	if err != nil {
		return nil, err
	}
	if err := program.Build(); err != nil {
		program.Destroy()
		return nil, err
	}
	return program, nil
}

func Consume(x *ccl.Buffer[int32]) { x.Destroy() } // want Consume:"References:-1"

func Inspect(x *ccl.Buffer[int32]) int { return x.Len() } // want Inspect:"Uses:true"

// Kernels has the shape of a generated launcher.
type Kernels struct{ program *ccl.Program }

type ScaleArgs struct {
	X  *ccl.Buffer[int32]
	By int32
}

func NewKernels(ctx *ccl.Context) (*Kernels, error) { // want NewKernels:"Owned:true"
	program, err := Compile(ctx, "")
	if err != nil {
		return nil, err
	}
	return &Kernels{program}, nil
}

func (k *Kernels) Destroy() { k.program.Destroy() } // want Destroy:"References:-1"

func (k *Kernels) LaunchScale(q *ccl.Queue, args ScaleArgs) error { // want LaunchScale:"Uses:true"
	return k.program.Launch("scale", q, ccl.Range(1), args.X, args.By)
}

func OpenQueue(t testing.TB, ctx *ccl.Context) *ccl.Queue { // want OpenQueue:"Owned:false"
	q, err := ccl.NewQueue(ctx)
	if err != nil {
		Abort(t, err)
		return nil
	}
	t.Cleanup(q.Destroy)
	return q
}

func OpenContext(t testing.TB) *ccl.Context { // want OpenContext:"ReturnsDestroyAll:true"
	ctx, err := ccl.NewContext()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(ctx.DestroyAll)
	return ctx
}

func Shutdown(ctx *ccl.Context) { ctx.DestroyAll() } // want Shutdown:"DestroysAll:true"

func Abort(t testing.TB, err error) { t.Fatal(err) } // want Abort:"NeverReturns:true"
