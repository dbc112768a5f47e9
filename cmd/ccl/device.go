package main

import (
	"strconv"

	"github.com/goccl/goccl/ccl"
)

// newDeviceFilter parses device like CCL_DEVICE: an index below 100, or else a substring of
// a name, such as 4090. The empty string matches all devices.
func newDeviceFilter(device string) ccl.Filter {
	if index, err := strconv.Atoi(device); err == nil && index < 100 {
		return ccl.Index(index)
	}
	return ccl.Named(device)
}
