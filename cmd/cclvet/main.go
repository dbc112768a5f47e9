// Cclvet reports goccl wrappers that are leaked, destroyed too often, destroyed
// although borrowed, or used after Destroy. It needs no OpenCL driver.
//
// Usage:
//
//	go tool cclvet [-fix] [-diff] [-json] packages
//	go vet -vettool="$(go tool -n cclvet)" packages
//
// docs/cclvet.md describes the findings.
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/goccl/goccl/cclvet"
)

func main() { singlechecker.Main(cclvet.Analyzer) }
