// Clblast multiplies two matrices with CLBlast, between two commands of goccl.
//
// It shows how to share buffers and a queue with another OpenCL library, through their
// Handle methods. It is a separate module because it requires cgo and CLBlast.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/kernels"
	"github.com/goccl/goccl/memcheck"
)

// The product has rowCount × columnCount elements, each a sum of termCount terms.
const rowCount, columnCount, termCount = 150, 130, 70

func main() {
	log.SetFlags(0)
	log.SetPrefix("clblast: ")
	if err := errors.Join(runExample(), memcheck.Check()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Every wrapper was freed.")
}

func runExample() error {
	// Small integers, so that float32 sums are exact in any order.
	left, right := make([]float32, rowCount*termCount), make([]float32, termCount*columnCount)
	for i := range left {
		left[i] = float32(i%11 - 5)
	}
	for i := range right {
		right[i] = float32(i%13 - 6)
	}

	product, err := computeLayer(left, right)
	if err != nil {
		return err
	}
	for i, actual := range product {
		row, column, sum := i/columnCount, i%columnCount, float32(0)
		for term := range termCount {
			sum += 2 * left[row*termCount+term] * right[term*columnCount+column]
		}
		if expected := max(sum, 0); actual != expected {
			return fmt.Errorf("row %d, column %d is %g, expected %g", row, column, actual, expected)
		}
	}
	fmt.Printf("All %d elements of the product equal those computed in Go.\n", len(product))
	return nil
}

// computeLayer returns max(2 × left × right, 0). The queue is in order, so the commands
// of the two libraries need no events between them.
func computeLayer(left, right []float32) ([]float32, error) {
	scope := ccl.NewScope()
	defer scope.Destroy()
	ctx := scope.Add(ccl.NewContext())
	q := scope.Add(ccl.NewQueue(ctx))
	a, b := scope.Add(ccl.NewBufferFrom(ctx, left)), scope.Add(ccl.NewBufferFrom(ctx, right))
	c := scope.Add(ccl.NewBufferFrom(ctx, make([]float32, rowCount*columnCount)))
	if err := scope.Err(); err != nil {
		return nil, err
	}
	defer clearProgramCache()

	scope.Check(kernels.Map(q, a, "2 * a", a))
	scope.Check(enqueueProduct(q, rowCount, columnCount, termCount, a, b, c))
	scope.Check(kernels.Map(q, c, "max(a, 0)", c))
	product, err := c.ReadAll(q)
	return product, errors.Join(scope.Err(), err)
}
