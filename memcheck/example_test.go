package memcheck_test

import (
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

func ExampleCheck() {
	before := memcheck.IgnoreCurrent()
	ctx, err := ccl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("leaks before Destroy:", memcheck.Check(before) != nil)
	ctx.Destroy()
	fmt.Println("leaks after Destroy:", memcheck.Check(before) != nil)
	// Output:
	// leaks before Destroy: true
	// leaks after Destroy: false
}

func ExampleContext() {
	// This is the body of a test function.
	_ = func(t *testing.T) {
		t.Parallel()
		ctx := memcheck.Context(t) // borrowed: no Destroy
		x, err := ccl.NewBuffer[float32](ctx, 1024)
		if err != nil {
			t.Fatal(err)
		}
		defer x.Destroy() // without this line, the test fails and reports the NewBuffer call
	}
}

func ExampleLive() {
	for _, u := range memcheck.Live() {
		fmt.Printf("%s: %d alive (peak %d), %d bytes (peak %d)\n", u.Kind, u.Count, u.PeakCount, u.Bytes, u.PeakBytes)
	}
}

func ExampleProfile() {
	profile := memcheck.Profile() // early in main

	// Later, for "go tool pprof":
	if err := profile.WriteTo(os.Stdout, 0); err != nil {
		log.Fatal(err)
	}
}
