package cases

import (
	"log"

	"github.com/goccl/goccl/ccl"
)

type buffer = ccl.Buffer[int32]

func allocate(ctx *ccl.Context) *buffer { return must(ccl.NewBuffer[int32](ctx, 1)) }

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Calls of these are opaque to the analyzer.
var (
	work     func() error
	decide   func() bool
	classify func(error) bool
	accept   func(any)
	run      func(func())
)
