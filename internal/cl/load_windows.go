package cl

import "golang.org/x/sys/windows"

func openLoader() (lookup func(string) uintptr, err error) {
	// Drivers install the loader in System32; no other directory is searched.
	dll, err := windows.LoadLibraryEx("OpenCL.dll", 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return func(name string) uintptr {
		addr, _ := windows.GetProcAddress(dll, name) // a missing symbol is 0
		return addr
	}, err
}

// saveSignalHandlers does nothing: Go uses no signal handlers on Windows.
func saveSignalHandlers() (restore func()) { return func() {} }
