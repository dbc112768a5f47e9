// Groupby finds the customers with the highest total in a table of orders, as this query would:
//
//	SELECT customer, SUM(price * quantity) AS total FROM orders
//	GROUP BY customer ORDER BY total DESC, customer LIMIT top
//
// It shows package kernels on columns, with no kernel of its own.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/kernels"
	"github.com/goccl/goccl/memcheck"
)

const maxRowCount = 1 << 27

var (
	rowCount = flag.Int("rows", 1_000_000, "the `number` of orders")
	topCount = flag.Int("top", 5, "the `number` of customers to print")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("groupby: ")
	flag.Parse()
	switch {
	case flag.NArg() > 0:
		log.Fatalf("unexpected argument %q; -h lists the flags", flag.Arg(0))
	case *rowCount < 1 || *rowCount > maxRowCount:
		log.Fatalf("-rows %d is not from 1 to %d", *rowCount, maxRowCount)
	case *topCount < 1:
		log.Fatalf("-top %d is not at least 1", *topCount)
	}
	if err := errors.Join(printTopCustomers(generateOrders(*rowCount)), memcheck.Check()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Every wrapper was freed.")
}

// orders is a table, as its columns.
type orders struct {
	customers  []uint64
	prices     []uint32 // in cents
	quantities []uint8
}

func generateOrders(rowCount int) (table orders) {
	random := rand.New(rand.NewPCG(1, 2))
	for range rowCount {
		table.customers = append(table.customers, 7_000_000_000+13*uint64(1000*random.ExpFloat64()))
		table.prices = append(table.prices, 99+random.Uint32N(20_000))
		table.quantities = append(table.quantities, uint8(1+random.IntN(9)))
	}
	return table
}

func printTopCustomers(table orders) error {
	scope := ccl.NewScope()
	defer scope.Destroy()
	ctx := scope.Add(ccl.NewContext())
	q := scope.Add(ccl.NewQueue(ctx))
	customers := scope.Add(ccl.NewBufferFrom(ctx, table.customers))
	prices := scope.Add(ccl.NewBufferFrom(ctx, table.prices))
	quantities := scope.Add(ccl.NewBufferFrom(ctx, table.quantities))
	totals := scope.Add(ccl.NewBuffer[uint64](ctx, len(table.customers)))

	// Sorting makes each customer's rows a run, and each run becomes one row, in place.
	scope.Check(kernels.Map(q, totals, "(T)a * b", prices, quantities))
	scope.Check(kernels.SortByKey(q, customers, totals))
	if err := scope.Err(); err != nil {
		return err
	}
	groupCount, err := kernels.ReduceByKey(q, customers, totals, customers, totals, kernels.Add)
	if err != nil {
		return err
	}

	k := min(*topCount, groupCount)
	topGroups := scope.Add(ccl.NewBuffer[uint32](ctx, k))
	scope.Check(kernels.TopK(q, totals.Slice(0, k), topGroups, totals.Slice(0, groupCount)))
	scope.Check(kernels.Gather(q, customers.Slice(0, k), customers.Slice(0, groupCount), topGroups))
	topCustomers, topTotals := make([]uint64, k), make([]uint64, k)
	scope.Check(customers.Read(q, topCustomers))
	scope.Check(totals.Read(q, topTotals))
	if err := scope.Err(); err != nil {
		return err
	}

	fmt.Printf("%d orders from %d customers\n", len(table.customers), groupCount)
	for i, customer := range topCustomers {
		fmt.Printf("customer %d: %d cents\n", customer, topTotals[i])
	}
	return nil
}
