// Devices exits with an error if the library finds no device. scripts/need-device runs it.
package main

import (
	"log"

	"github.com/goccl/goccl/ccl"
)

func main() {
	log.SetFlags(0)
	ctx, err := ccl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	ctx.Destroy()
}
