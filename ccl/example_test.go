package ccl_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
)

func Example() {
	ctx, err := ccl.NewContext() // the best device on this machine
	if err != nil {
		log.Fatal(err)
	}
	defer ctx.Destroy()
	q, err := ccl.NewQueue(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer q.Destroy()
	program, err := ccl.NewProgram(ctx, `kernel void scale(global float* x, float by) { x[get_global_id(0)] *= by; }`)
	if err != nil {
		log.Fatal(err)
	}
	defer program.Destroy()
	if err := program.Build(); err != nil {
		log.Fatal(err)
	}
	x, err := ccl.NewBufferFrom(ctx, []float32{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	defer x.Destroy()

	if err := program.Launch("scale", q, ccl.Range(x.Len()), x, 2.5); err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.ReadAll(q))
	// Output: [2.5 5 7.5] <nil>
}

//cclvet:ignore shows use after release
func ExampleContext_DestroyAll() {
	ctx, err := ccl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	for range 3 {
		if _, err := ccl.NewBuffer[float32](ctx, 100); err != nil {
			log.Fatal(err)
		}
	}
	buffers := ctx.MemObjects()
	ctx.DestroyAll()

	_, err = ccl.NewQueue(ctx)
	fmt.Println(len(buffers), buffers[0].RefCount(), errors.Is(err, clerr.ErrDestroyed))
	// Output: 3 0 true
}

func ExampleUserEvent() {
	ctx, err := ccl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer ctx.DestroyAll()
	q, err := ccl.NewQueue(ctx)
	if err != nil {
		log.Fatal(err)
	}
	start, err := ccl.NewUserEvent(ctx)
	if err != nil {
		log.Fatal(err)
	}
	marker, err := q.EnqueueMarker(start.Event())
	if err != nil {
		log.Fatal(err)
	}

	timeout, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	fmt.Println("blocked:", errors.Is(marker.WaitContext(timeout), context.DeadlineExceeded))
	if err := start.Complete(); err != nil {
		log.Fatal(err)
	}
	<-marker.Done()
	fmt.Println(marker.Status())
	// Output:
	// blocked: true
	// complete <nil>
}
