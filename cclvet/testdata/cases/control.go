package cases

import (
	"errors"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/kernels"
)

func deferAfterEachCheck(ctx *ccl.Context) error {
	q, err := ccl.NewQueue(ctx)
	if err != nil {
		return fmt.Errorf("queue: %w", err)
	}
	defer q.Destroy()
	x, err := ccl.NewBuffer[int32](ctx, 1)
	switch {
	case errors.Is(err, clerr.ErrDestroyed):
		return nil
	case err != nil:
		return err
	}
	defer x.Destroy()
	return kernels.Sort(q, x)
}

func deferTooLate(ctx *ccl.Context) error {
	q, err := ccl.NewQueue(ctx) // want `q .* not destroyed`
	if err != nil {
		return err
	}
	x, err := ccl.NewBuffer[int32](ctx, 1)
	if err != nil {
		return err
	}
	defer q.Destroy()
	defer x.Destroy()
	return nil
}

func passArgumentsWithoutTransfer(p *ccl.Program, q *ccl.Queue) error {
	x := allocate(q.Context()) // want `x .* not destroyed`
	profiler := prof.New()     // want `profiler .* not destroyed`
	fmt.Println(x, profiler)
	check(kernels.Map(q, x, "a", x.Slice(0, 1)))
	return p.Launch("k", q, ccl.Range(1), x, 2, x.Slice(0, 1))
}

func retryAfterFailure() error {
	ctx, err := ccl.NewContext(ccl.GPU)
	if errors.Is(err, clerr.ErrNoDevice) {
		ctx, err = ccl.NewContext()
	}
	if err != nil {
		return err
	}
	ctx.Destroy()
	return nil
}

func branchOnOpaqueErrorTest(ctx *ccl.Context) {
	q, err := ccl.NewQueue(ctx)
	if classify(err) {
		return
	}
	q.Destroy()
}

func neverDestroyAfterOpaqueErrorTest(ctx *ccl.Context) {
	q, err := ccl.NewQueue(ctx) // want `q .* not destroyed`
	if classify(err) {
		return
	}
	check(q.Finish())
}

func checkForNil(ctx *ccl.Context) {
	var x *buffer
	if decide() {
		x = allocate(ctx)
	}
	if x != nil {
		x.Destroy()
	}
}

func exitWithoutDestroy(ctx *ccl.Context) {
	x := allocate(ctx)
	switch {
	case decide():
		log.Fatal("failed")
	case decide():
		os.Exit(1)
	case decide():
		panic("failed")
	default:
		x.Destroy()
	}
}

type options struct {
	isScratch bool
	count     int
}

func repeatCondition(ctx *ccl.Context, x *buffer, o *options) {
	if o.isScratch && o.count > 0 {
		x = allocate(ctx)
	}
	check(work())
	if o.count <= 0 || !o.isScratch {
		return
	}
	x.Destroy()
}

func destroyUnderEquivalentCondition(ctx *ccl.Context, x *buffer, count int) {
	if count > 0 {
		x = allocate(ctx)
	}
	check(work())
	if count < 1 {
		return
	}
	x.Destroy()
}

func leakConditionalWrapperOnError(ctx *ccl.Context, x *buffer, count int) error {
	if count > 0 {
		x = allocate(ctx) // want `x .* not destroyed`
	}
	if err := work(); err != nil {
		return err
	}
	if count >= 1 {
		x.Destroy()
	}
	return nil
}

func leakUnconditionalWrapper(ctx *ccl.Context, count int) {
	x := allocate(ctx) // want `x .* not destroyed`
	if count > 0 {
		x.Destroy()
	}
}

func destroyUnderComplementaryConditions(ctx *ccl.Context, count int) {
	x := allocate(ctx)
	if count > 0 {
		x.Destroy()
	}
	check(work())
	if count < 1 {
		x.Destroy()
	}
}

func deferUnderComplementaryCondition(ctx *ccl.Context, count int) *buffer {
	x := allocate(ctx)
	defer func() {
		if count < 1 {
			x.Destroy()
		}
	}()
	if count > 0 {
		return x
	}
	return nil
}

func createInFirstIteration(ctx *ccl.Context, sizes []int) {
	var x *buffer
	for i := range sizes {
		if i == 0 {
			x = allocate(ctx)
		}
	}
	x.Destroy()
}

func destroyFromSecondIteration(ctx *ccl.Context, input *buffer, count int) {
	current := input
	for level := range count {
		next := allocate(ctx)
		if level > 0 {
			current.Destroy()
		}
		current = next
	}
	if current != input {
		current.Destroy()
	}
}

func overwriteInEachIteration(ctx *ccl.Context, sizes []int) {
	var x, y *buffer
	for range sizes {
		x = allocate(ctx) // want `x .* not destroyed before the next iteration`
	}
	x.Destroy()
	for decide() {
		y = allocate(ctx) // want `y .* not destroyed before the next iteration`
	}
	y.Destroy()
}

func repeatSwitch(ctx *ccl.Context, x *buffer, mode int) {
	if mode == 1 {
		x = allocate(ctx)
	}
	switch mode {
	case 0:
	case 1:
		x.Destroy()
	}
}

func repeatConditionOnEachElement(ctx *ccl.Context, errs []error) {
	var x *buffer
	for _, err := range errs {
		if err == clerr.ErrNoDevice && x == nil {
			x = allocate(ctx) // want `x .* not destroyed`
		}
		if err != clerr.ErrNoDevice {
			return
		}
	}
	x.Destroy()
}

func rememberOwnershipInFlag(p *ccl.Program) {
	k, isOwned := must(p.Kernel("k")), false
	if decide() {
		k, isOwned = must(ccl.NewKernel(p, "k")), true
	}
	if isOwned {
		k.Destroy()
	}
}

func overwriteVariable(ctx *ccl.Context) {
	x := allocate(ctx) // want `x .* not destroyed`
	x.SetName("first")
	x = allocate(ctx)
	x.Destroy()
}

func continueWithoutDestroy(ctx *ccl.Context) {
	for {
		x := allocate(ctx) // want `x .* not destroyed before the next iteration`
		if decide() {
			continue
		}
		x.Destroy()
	}
}

func deferInLoop(ctx *ccl.Context, count int) {
	for range count {
		x := allocate(ctx)
		defer x.Destroy()
		y := allocate(ctx)
		defer func() { y.Destroy() }()
	}
}

func replaceInLoop(ctx *ccl.Context) {
	current := allocate(ctx)
	for decide() {
		next := allocate(ctx)
		current.Destroy()
		current = next
	}
	current.Destroy()
}

func swapInLoop(ctx *ccl.Context) {
	a, b := allocate(ctx), allocate(ctx)
	for decide() {
		a, b = b, a
	}
	a.Destroy()
	b.Destroy()
}

func destroyInLastIteration(ctx *ccl.Context, count int) {
	x := allocate(ctx)
	for i := range count {
		x.SetName("used")
		if i == count-1 {
			x.Destroy()
		}
	}
}

func rangeOverFunction(ctx *ccl.Context, sizes []int) error {
	x := allocate(ctx)
	defer x.Destroy()
	leaked := allocate(ctx) // want `leaked .* not destroyed`
	for size := range slices.Values(sizes) {
		y, err := ccl.NewBuffer[int32](ctx, size+x.Len()+leaked.Len())
		if err != nil {
			return err
		}
		defer y.Destroy()
	}
	return nil
}

// There are 2^24 paths from the constructor to the last return.
func branchManyTimes(ctx *ccl.Context, f [24]bool) int {
	x := allocate(ctx) // want `x .* not destroyed`
	_ = []bool{
		f[0] && decide(), f[1] && decide(), f[2] && decide(), f[3] && decide(), f[4] && decide(), f[5] && decide(),
		f[6] && decide(), f[7] && decide(), f[8] && decide(), f[9] && decide(), f[10] && decide(), f[11] && decide(),
		f[12] && decide(), f[13] && decide(), f[14] && decide(), f[15] && decide(), f[16] && decide(), f[17] && decide(),
		f[18] && decide(), f[19] && decide(), f[20] && decide(), f[21] && decide(), f[22] && decide(), f[23] && decide(),
	}
	return x.Len()
}
