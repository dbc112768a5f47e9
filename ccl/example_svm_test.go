package ccl_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/goccl/goccl/ccl"
)

// A kernel follows a list that the host has linked, and prints 60.
func ExampleNewSVMBuffer() {
	const source = `
		typedef struct Node { global struct Node* next; long value; } Node;
		kernel void total(global Node* head) {
			for (global Node* n = head->next; n; n = n->next) head->value += n->value;
		}`
	type Node struct {
		Next  ccl.Pointer
		Value int64
	}
	ctx, err := ccl.NewContext(ccl.Where(func(d *ccl.Device) bool { return d.Sharing() >= ccl.CoarseGrain }))
	if err != nil {
		log.Fatal(err)
	}
	defer ctx.DestroyAll()
	q, err1 := ccl.NewQueue(ctx)
	prg, err2 := ccl.NewProgram(ctx, source)
	nodes, err3 := ccl.NewSVMBuffer[Node](ctx, 3, ccl.CoarseGrain)
	second, err4 := nodes.PointerTo(1)
	third, err5 := nodes.PointerTo(2)
	if err := errors.Join(err1, err2, err3, err4, err5, prg.Build()); err != nil {
		log.Fatal(err)
	}

	list := []Node{{third, 10}, {0, 20}, {second, 30}}
	if err := errors.Join(nodes.Write(q, list), prg.Launch("total", q, ccl.Range(1), nodes), nodes.Read(q, list)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(list[0].Value)
}
