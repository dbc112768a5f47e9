//go:build !linux

package cl

// enlargeThreadStacks does nothing: only Linux's C libraries have a default
// thread stack size that a process can set.
func enlargeThreadStacks() (restore func()) { return func() {} }
