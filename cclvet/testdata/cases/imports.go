package cases

import (
	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/cclvet/testdata/generic"
	"github.com/goccl/goccl/cclvet/testdata/helpers"
)

func leakImportedResults(q *ccl.Queue) error {
	program := generic.Must(helpers.Compile(q.Context(), "")) // want `program \(from Compile.* not destroyed`
	k := generic.Must(helpers.NewKernels(program.Context()))  // want `^k \(from NewKernels.* not destroyed`
	x := allocate(q.Context())                                // want `x .* not destroyed`
	return k.LaunchScale(q, helpers.ScaleArgs{X: x, By: int32(helpers.Inspect(x))})
}

func callImportedConsumers(ctx *ccl.Context) {
	generic.Release(allocate(ctx))
	x := allocate(ctx)
	helpers.Consume(x)
	helpers.Inspect(x) // want `x .* used after Destroy`
}

func launchAfterDestroy(q *ccl.Queue, x *buffer) error {
	k, err := helpers.NewKernels(q.Context())
	if err != nil {
		return err
	}
	k.Destroy()
	return k.LaunchScale(q, helpers.ScaleArgs{X: x}) // want `^k .* used after Destroy`
}

func destroyKernelsOfScope(ctx *ccl.Context) {
	scope := ccl.NewScope()
	defer scope.Destroy()
	k := scope.Add(helpers.NewKernels(ctx))
	k.Destroy() // want `extra Destroy: k .* is transferred to another owner`
}

func detachKernels(ctx *ccl.Context, shouldDetach bool) *helpers.Kernels {
	scope := ccl.NewScope()
	defer scope.Destroy()
	k := scope.Add(helpers.NewKernels(ctx))
	if shouldDetach {
		return scope.Detach(k)
	}
	return k // want `^k .* returned after Destroy`
}

func relyOnImportedDestroyAll() {
	ctx := must(ccl.NewContext())
	defer helpers.Shutdown(ctx)
	must(ccl.NewQueue(ctx))
}
