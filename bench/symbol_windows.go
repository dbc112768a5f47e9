package main

import "golang.org/x/sys/windows"

// findSymbol returns the address of a function of the OpenCL loader that goccl has loaded.
func findSymbol(name string) (uintptr, error) {
	function := windows.NewLazySystemDLL("OpenCL.dll").NewProc(name)
	if err := function.Find(); err != nil {
		return 0, err
	}
	return function.Addr(), nil
}
