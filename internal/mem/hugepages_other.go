//go:build !linux

package mem

func requestHugePages([]byte) {}
