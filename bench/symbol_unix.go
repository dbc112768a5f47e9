//go:build unix

package main

import "github.com/ebitengine/purego"

// findSymbol returns the address of a function of the OpenCL loader that goccl has loaded.
func findSymbol(name string) (uintptr, error) { return purego.Dlsym(purego.RTLD_DEFAULT, name) }
