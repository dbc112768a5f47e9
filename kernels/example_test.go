package kernels_test

import (
	"fmt"
	"log"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/kernels"
)

// The examples leave error handling to these.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func ExampleMap() {
	ctx := must(ccl.NewContext())
	defer ctx.DestroyAll()
	q := must(ccl.NewQueue(ctx))
	x := must(ccl.NewBufferFrom(ctx, []float32{1, 2, 3}))
	y := must(ccl.NewBufferFrom(ctx, []float32{10, 20, 30}))

	check(kernels.Map(q, y, "a*b + c", 2.5, x, y))
	fmt.Println(must(y.ReadAll(q)))
	// Output: [12.5 25 37.5]
}

func ExampleReduce() {
	ctx := must(ccl.NewContext())
	defer ctx.DestroyAll()
	q := must(ccl.NewQueue(ctx))
	x := must(ccl.NewBufferFrom(ctx, []uint32{3, 1, 4, 1, 5}))

	fmt.Println(must(kernels.Reduce(q, x, kernels.Add)))
	fmt.Println(must(kernels.Reduce(q, x.Slice(1, 3), kernels.Add)))
	// Output:
	// 14
	// 5
}

func ExampleMapReduce() {
	ctx := must(ccl.NewContext())
	defer ctx.DestroyAll()
	q := must(ccl.NewQueue(ctx))
	x := must(ccl.NewBufferFrom(ctx, []float32{1, 2, 3}))
	y := must(ccl.NewBufferFrom(ctx, []float32{4, 5, 6}))

	dot := must(kernels.MapReduce[float32](q, "a*b", kernels.Add, x, y))
	fmt.Println(dot)
	// Output: 32
}

func ExampleExclusiveScan() {
	ctx := must(ccl.NewContext())
	defer ctx.DestroyAll()
	q := must(ccl.NewQueue(ctx))
	sizes := must(ccl.NewBufferFrom(ctx, []uint32{3, 1, 4, 1}))

	check(kernels.ExclusiveScan(q, sizes, sizes, kernels.Add))
	fmt.Println("offsets:", must(sizes.ReadAll(q)))
	// Output: offsets: [0 3 4 8]
}

// Each gap gets the last reading before it.
func ExampleCustom() {
	ctx := must(ccl.NewContext())
	defer ctx.DestroyAll()
	q := must(ccl.NewQueue(ctx))
	readings := must(ccl.NewBufferFrom(ctx, []int32{7, 0, 0, 2, 0, 9}))

	latest := kernels.Custom("b != 0 ? b : a", "0")
	check(kernels.InclusiveScan(q, readings, readings, latest))
	fmt.Println(must(readings.ReadAll(q)))
	// Output: [7 7 7 2 2 9]
}

func ExampleFilter() {
	ctx := must(ccl.NewContext())
	defer ctx.DestroyAll()
	q := must(ccl.NewQueue(ctx))
	x := must(ccl.NewBufferFrom(ctx, []int32{8, 1, 6, 3, 9}))
	kept := must(ccl.NewBuffer[int32](ctx, x.Len()))

	n := must(kernels.Filter(q, kept, x, "a > 5"))
	fmt.Println(must(kept.Slice(0, n).ReadAll(q)))
	// Output: [8 6 9]
}

func ExampleSortByKey() {
	ctx := must(ccl.NewContext())
	defer ctx.DestroyAll()
	q := must(ccl.NewQueue(ctx))
	distances := must(ccl.NewBufferFrom(ctx, []float32{2.5, -1, 2.5, 0}))
	ids := must(ccl.NewBufferFrom(ctx, []uint64{100, 101, 102, 103}))

	check(kernels.SortByKey(q, distances, ids))
	fmt.Println(must(distances.ReadAll(q)), must(ids.ReadAll(q)))
	// Output: [-1 0 2.5 2.5] [101 103 100 102]
}
