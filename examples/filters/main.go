// Command filters lists the devices that several filters select. It then computes on
// the best GPU or, without one, on the device with the most memory.
//
// Usage:
//
//	filters [name-substring]
package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/memcheck"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("filters: ")
	nameFilter := ccl.Named(strings.Join(os.Args[1:], " ")) // every name contains ""
	if err := errors.Join(listDevices(nameFilter), computeSquares(nameFilter), memcheck.Check()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Every wrapper was freed.")
}

// sortByMemory is a custom ccl.Filter. A filter may reorder devices as well as remove them.
func sortByMemory(devices []*ccl.Device) ([]*ccl.Device, error) {
	return slices.SortedStableFunc(slices.Values(devices), func(a, b *ccl.Device) int {
		return cmp.Compare(b.GlobalMemSize(), a.GlobalMemSize())
	}), nil
}

func listDevices(nameFilter ccl.Filter) error {
	for _, selection := range []struct {
		title  string
		filter ccl.Filter
	}{
		{"GPUs", ccl.GPU},
		{"CPUs", ccl.CPU},
		{"With double precision", ccl.Where((*ccl.Device).HasDouble)},
		{"On the best device's platform", ccl.SamePlatform},
		{"The second best", ccl.Index(1)},
		{"By memory", sortByMemory},
	} {
		// Filters apply in order, to a list that starts with the best device.
		devices, err := ccl.Devices(nameFilter, selection.filter)
		if err != nil && !errors.Is(err, clerr.ErrNoDevice) {
			return err
		}
		fmt.Printf("%s: %d\n", selection.title, len(devices))
		for _, d := range devices {
			fmt.Printf("  %s (%s, %d MiB)\n", d.Name(), d.Platform().Name(), d.GlobalMemSize()>>20)
		}
	}
	return nil
}

func computeSquares(nameFilter ccl.Filter) error {
	ctx, err := ccl.NewContext(nameFilter, ccl.GPU)
	if errors.Is(err, clerr.ErrNoDevice) {
		ctx, err = ccl.NewContext(nameFilter, sortByMemory)
	}
	if err != nil {
		return err
	}
	defer ctx.Destroy()
	scope := ccl.NewScope()
	defer scope.Destroy()
	q := scope.Add(ccl.NewQueue(ctx))
	x := scope.Add(ccl.NewBuffer[int32](ctx, 8))
	program := scope.Add(ccl.NewProgram(ctx, "kernel void square(global int* x) { int i = get_global_id(0); x[i] = i * i; }"))
	scope.Check(program.Build())
	scope.Check(program.Launch("square", q, ccl.Range(x.Len()), x))
	if err := scope.Err(); err != nil {
		return err
	}
	squares, err := x.ReadAll(q)
	if err != nil {
		return err
	}
	fmt.Printf("Squares on %s: %v\n", q.Device().Name(), squares)
	return nil
}
