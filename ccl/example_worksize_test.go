package ccl_test

import (
	"fmt"
	"log"

	"github.com/goccl/goccl/ccl"
)

// A kernel that checks its bounds can be launched over a range that is rounded up.
const timesTable = `
kernel void table(global int *out, int w, int h) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x < w && y < h) out[y * w + x] = (x + 1) * (y + 1);
}`

// withTimesTable calls run with the kernel above and a buffer for n results, and prints the last.
func withTimesTable(n int, run func(k *ccl.Kernel, q *ccl.Queue, out *ccl.Buffer[int32]) error) {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx, err := ccl.NewContext()
	check(err)
	defer ctx.DestroyAll()
	q, err := ccl.NewQueue(ctx)
	check(err)
	prg, err := ccl.NewProgram(ctx, timesTable)
	check(err)
	check(prg.Build())
	k, err := prg.Kernel("table")
	check(err)
	out, err := ccl.NewBuffer[int32](ctx, n)
	check(err)
	check(run(k, q, out))
	last, err := out.Slice(n-1, n).ReadAll(q)
	check(err)
	fmt.Println(last[0])
}

func ExampleKernel_SuggestWorksizes() {
	const w, h = 101, 7
	withTimesTable(w*h, func(k *ccl.Kernel, q *ccl.Queue, out *ccl.Buffer[int32]) error {
		r, err := k.SuggestWorksizes(q.Device(), w, h)
		if err != nil {
			return err
		}
		return k.Launch(q, r, out, w, h)
	})
	// Output: 707
}

func ExampleKernel_TuneWorksizes() {
	const w, h = 9, 3
	withTimesTable(w*h, func(k *ccl.Kernel, q *ccl.Queue, out *ccl.Buffer[int32]) error {
		launch := func(r ccl.NDRange) error { return k.Launch(q, r, out, w, h) }
		fastest, err := k.TuneWorksizes(q, launch, w, h)
		if err != nil {
			return err
		}
		return launch(fastest) // Keep the range for all later launches of this size.
	})
	// Output: 27
}
