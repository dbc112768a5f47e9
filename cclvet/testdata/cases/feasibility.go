package cases

import (
	"fmt"

	"github.com/goccl/goccl/ccl"
)

func destroyInEveryCase(ctx *ccl.Context, mode int, value any) {
	x := allocate(ctx)
	switch mode {
	case 0:
		x.Destroy()
	case 1, 2:
		x.Destroy()
	}
	y := allocate(ctx)
	switch value.(type) {
	case int:
		y.Destroy()
	case string:
		accept(y)
	}
	z := allocate(ctx)
	switch {
	case mode < 10:
		z.Destroy()
	case mode > 9 && decide():
		z.Destroy()
	}
}

func destroyAndReturnInEveryCase(ctx *ccl.Context, mode int) int {
	x := allocate(ctx)
	switch mode {
	case 0:
		x.Destroy()
		return 1
	case 1:
		x.Destroy()
		return 2
	}
	return 0
}

func leakInOneCase(ctx *ccl.Context, first, last int) {
	x := allocate(ctx) // want `x .* not destroyed`
	switch first {
	case 0:
		check(work())
	case 1:
		x.Destroy()
	}
	y := allocate(ctx) // want `y .* not destroyed`
	switch last {
	case 0:
		y.Destroy()
	case 1:
	}
}

func leakInDefaultCase(ctx *ccl.Context, mode int) {
	x := allocate(ctx) // want `x .* not destroyed`
	switch mode {
	default:
		return
	case 0:
		x.Destroy()
	case 1:
		x.Destroy()
	}
}

func leakForUnknownMode(ctx *ccl.Context, mode int) error {
	x := allocate(ctx) // want `x .* not destroyed`
	switch mode {
	case 0:
		x.Destroy()
		return nil
	case 1:
		x.Destroy()
		return work()
	}
	return fmt.Errorf("unknown mode %d", mode)
}

func destroyInLoopsThatAlwaysRun(ctx *ccl.Context, sizes [2]int) {
	a, b, c, d, e, f := allocate(ctx), allocate(ctx), allocate(ctx), allocate(ctx), allocate(ctx), allocate(ctx)
	for range 3 {
		a.Destroy()
		break
	}
	for i := 0; i < 3; i++ {
		b.Destroy()
		break
	}
	for range []int{1, 2} {
		c.Destroy()
		break
	}
	for range sizes {
		d.Destroy()
		break
	}
	for range map[string]int{"a": 1} {
		e.Destroy()
		break
	}
	for range "ab" {
		f.Destroy()
		break
	}
}

func transferInLoopThatAlwaysRuns(ctx *ccl.Context) *buffer {
	x := allocate(ctx)
	for range 1 {
		return x
	}
	return nil
}

func destroyInLoopsThatMayNotRun(ctx *ccl.Context, sizes []int, count int) {
	a := allocate(ctx) // want `a .* not destroyed`
	for range count {
		a.Destroy()
		break
	}
	b := allocate(ctx) // want `b .* not destroyed`
	for range sizes {
		b.Destroy()
		break
	}
	c := allocate(ctx) // want `c .* not destroyed`
	for range make(map[string]int, 1) {
		c.Destroy()
		break
	}
}

func leakAfterLastAttempt(ctx *ccl.Context) {
	x := allocate(ctx) // want `x .* not destroyed`
	for range []int{1, 2} {
		if decide() {
			x.Destroy()
			return
		}
	}
}
