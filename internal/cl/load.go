package cl

import (
	"slices"
	"sync"
)

// Load finds the OpenCL loader and fills the function table. It must succeed
// before any other function of this package is used.
var Load = sync.OnceValue(func() error {
	lookup, err := openLoader()
	if err != nil {
		return err
	}
	for _, f := range table {
		f.addr = lookup(f.Name)
	}
	return nil
})

// LoaderSupports reports whether the loader has the functions that this package needs of
// a version of OpenCL. The loader may be older than the platforms that it dispatches to.
func LoaderSupports(major, minor int) bool {
	switch {
	case major < 2:
		return true
	case major == 2 && minor == 0:
		return createCommandQueueWithProperties.addr != 0
	}
	return cloneKernel.addr != 0
}

// HideFunctions makes the loader lack the named functions until restore is called. It is
// for tests, and no driver call may be in progress.
func HideFunctions(names ...string) (restore func()) {
	addresses := map[*Func]uintptr{}
	for _, f := range table {
		if slices.Contains(names, f.Name) {
			addresses[f], f.addr = f.addr, 0
		}
	}
	return func() {
		for f, address := range addresses {
			f.addr = address
		}
	}
}
