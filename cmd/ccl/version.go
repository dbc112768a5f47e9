package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// formatVersion returns the output of --version.
func formatVersion() string {
	return fmt.Sprintf("ccl %s %s %s/%s", getBuildVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// getBuildVersion returns the module's version as the go command recorded it. In a
// checkout, that is a pseudo-version with the commit's hash.
func getBuildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}
