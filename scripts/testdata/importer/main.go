// Importer is a user's first program, built outside the checkout by scripts/check-install.
package main

import (
	"fmt"
	"log"

	"github.com/goccl/goccl/ccl"
)

const source = `kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }`

func main() {
	ctx, err := ccl.NewContext()
	check(err)
	defer ctx.Destroy()
	q, err := ccl.NewQueue(ctx)
	check(err)
	defer q.Destroy()
	prg, err := ccl.NewProgram(ctx, source)
	check(err)
	defer prg.Destroy()
	check(prg.Build())
	x, err := ccl.NewBufferFrom(ctx, []float32{1, 2, 3})
	check(err)
	defer x.Destroy()

	check(prg.Launch("scale", q, ccl.Range(x.Len()), x, 2.5))
	out, err := x.ReadAll(q)
	check(err)
	fmt.Println(out)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
