//go:build linux || darwin

package cl

import (
	"runtime"

	"github.com/ebitengine/purego"
)

func openLoader() (lookup func(string) uintptr, err error) {
	path := "libOpenCL.so.1"
	if runtime.GOOS == "darwin" {
		path = "/System/Library/Frameworks/OpenCL.framework/OpenCL"
	}
	_, err = purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	return lookupSymbol, err
}

// lookupSymbol searches the process's default scope, so that a preloaded library,
// such as Oclgrind's, comes before the loader. A missing symbol is 0.
func lookupSymbol(name string) uintptr {
	addr, _ := purego.Dlsym(purego.RTLD_DEFAULT, name)
	return addr
}
