package ccl_test

import (
	"context"
	"fmt"
	"log"

	"github.com/goccl/goccl/ccl"
)

func ExampleQueuePool() {
	devices, err := ccl.Devices() // of all platforms
	if err != nil {
		log.Fatal(err)
	}
	pool, err := ccl.NewQueuePool(devices, func(q *ccl.Queue) (*ccl.Program, error) {
		prg, err := ccl.NewProgram(q.Context(), "kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }")
		if err != nil {
			return nil, err
		}
		defer prg.Destroy()
		if err := prg.Build(); err != nil {
			return nil, err
		}
		return prg.Ref(), nil // this reference is the pool's
	})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Destroy()

	rows := [][]int32{{1, 2}, {3, 4, 5}, {6}}
	_, err = pool.Run(context.Background(), len(rows), func(_ context.Context, q *ccl.Queue, prg *ccl.Program, i int) error {
		x, err := ccl.NewBufferFrom(q.Context(), rows[i])
		if err != nil {
			return err
		}
		defer x.Destroy()
		if err := prg.Launch("twice", q, ccl.Range(x.Len()), x); err != nil {
			return err
		}
		return x.Read(q, rows[i])
	})
	fmt.Println(rows, err)
	// Output: [[2 4] [6 8 10] [12]] <nil>
}
