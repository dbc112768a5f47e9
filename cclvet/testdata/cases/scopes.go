package cases

import "github.com/goccl/goccl/ccl"

func addToScope(ctx *ccl.Context, d *ccl.Device) error {
	scope := ccl.NewScope()
	defer scope.Destroy()
	q := scope.Add(ccl.NewQueue(ctx))
	x := scope.Add(ccl.NewBuffer[int32](ctx, 1))
	p := scope.Add(newDestroyablePair(ctx))
	scope.AddAll(ccl.NewSubDevices(d, ccl.Equally(1)))
	m := scope.Add(x.Map(q, ccl.MapRead))
	if err := scope.Err(); err != nil {
		return err
	}
	check(m.Unmap())
	return x.CopyTo(q, p.x)
}

type destroyablePair struct{ x, y *buffer }

func newDestroyablePair(ctx *ccl.Context) (*destroyablePair, error) {
	return &destroyablePair{allocate(ctx), allocate(ctx)}, nil
}

func (p *destroyablePair) Destroy() { // want Destroy:"References:-1"
	p.x.Destroy()
	p.y.Destroy()
}

func leakScope(ctx *ccl.Context) error {
	scope := ccl.NewScope() // want `scope .* not destroyed`
	scope.Add(ccl.NewQueue(ctx))
	return scope.Err()
}

func destroyMember(ctx *ccl.Context) {
	scope := ccl.NewScope()
	defer scope.Destroy()
	q := scope.Add(ccl.NewQueue(ctx))
	defer q.Destroy() // want `extra Destroy: q .* is transferred to another owner`
}

func addBorrowed(scope *ccl.Scope, p *ccl.Program) {
	scope.Add(p.Kernel("k")) // want `result of Kernel .* is borrowed`
}

func detachResult(ctx *ccl.Context) (*buffer, error) {
	scope := ccl.NewScope()
	defer scope.Destroy()
	x := scope.Add(ccl.NewBuffer[int32](ctx, 1))
	if err := scope.Err(); err != nil {
		return nil, err
	}
	return scope.Detach(x), nil
}

func leakDetachedResult(ctx *ccl.Context) {
	x := must(detachResult(ctx)) // want `x \(from detachResult.* not destroyed`
	x.SetName("leaked")
}

func leakDetached(scope *ccl.Scope, ctx *ccl.Context) {
	x := scope.Detach(scope.Add(ccl.NewBuffer[int32](ctx, 1))) // want `x \(from Detach.* not destroyed`
	x.SetName("leaked")
}

func returnMemberWithoutDetach(ctx *ccl.Context) *buffer {
	scope := ccl.NewScope()
	defer scope.Destroy()
	return scope.Add(ccl.NewBuffer[int32](ctx, 1)) // want `returned after Destroy`
}

func returnMemberWithScopeError(ctx *ccl.Context) (*buffer, error) {
	scope := ccl.NewScope()
	defer scope.Destroy()
	x := scope.Add(ccl.NewBuffer[int32](ctx, 1))
	return x, scope.Err() // want `x .* returned after Destroy`
}

func returnDestroyedWrapperOnlyWithError(ctx *ccl.Context) (*buffer, error) {
	x := allocate(ctx)
	if decide() {
		x.Destroy()
		return x, work()
	}
	return x, nil
}

func useMemberAfterScope(ctx *ccl.Context) error {
	scope := ccl.NewScope()
	q := scope.Add(ccl.NewQueue(ctx))
	scope.Destroy()
	check(scope.Err())
	return q.Finish() // want `q .* used after Destroy`
}

type model struct {
	scope   *ccl.Scope
	weights *buffer
}

func newModel(ctx *ccl.Context) (*model, error) {
	m := &model{scope: ccl.NewScope()}
	m.weights = m.scope.Add(ccl.NewBuffer[int32](ctx, 1))
	if err := m.scope.Err(); err != nil {
		m.scope.Destroy()
		return nil, err
	}
	return m, nil
}

func useModels(ctx *ccl.Context) {
	destroyed := must(newModel(ctx))
	defer destroyed.scope.Destroy()
	leaked := must(newModel(ctx)) // want `leaked.scope .* not destroyed`
	leaked.weights.SetName("weights")
}

func relyOnDestroyAll() {
	ctx := must(ccl.NewContext())
	defer ctx.DestroyAll()
	q := must(ccl.NewQueue(ctx))
	x := must(ccl.NewBuffer[int32](q.Context(), 1))
	createWithoutDestroy(ctx)
	must(x.Map(q, ccl.MapRead)) // want `result of Map .* not unmapped`

	other := must(ccl.NewContext())
	defer other.Destroy()
	must(ccl.NewQueue(other)) // want `result of NewQueue .* not destroyed`
}

func shareDevicesBetweenContexts(devices []*ccl.Device) {
	ctx := must(ccl.NewContextFromDevices(devices...))
	defer ctx.DestroyAll()
	must(ccl.NewContextFromDevices(devices...)) // want `result of NewContextFromDevices .* not destroyed`
}

func createWithoutDestroy(ctx *ccl.Context) { must(ccl.NewQueue(ctx)) }

func useAfterDestroyAll() {
	ctx := must(ccl.NewContext())
	defer ctx.Destroy()
	ctx.DestroyAll()
	ctx.SetName("freed") // want `ctx .* used after DestroyAll`
}
