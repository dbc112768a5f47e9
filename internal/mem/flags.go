package mem

import (
	"cmp"
	"strings"

	"github.com/goccl/goccl/internal/cl"
)

// Masks of cl_mem_flags.
const (
	KernelAccessFlags = cl.MemReadWrite | cl.MemReadOnly | cl.MemWriteOnly
	HostAccessFlags   = cl.MemHostReadOnly | cl.MemHostWriteOnly | cl.MemHostNoAccess
)

var flagNames = []struct {
	flag uint64
	name string
}{
	{cl.MemReadWrite, "ReadWrite"}, {cl.MemWriteOnly, "WriteOnly"}, {cl.MemReadOnly, "ReadOnly"}, {cl.MemAllocHostPtr, "AllocHostPtr"},
	{cl.MemHostWriteOnly, "HostWriteOnly"}, {cl.MemHostReadOnly, "HostReadOnly"}, {cl.MemHostNoAccess, "HostNoAccess"},
}

// FormatFlags returns cl_mem_flags by their names in package ccl, such as
// "ReadOnly|HostNoAccess". For 0 it returns the default, "ReadWrite".
func FormatFlags(flags uint64) string {
	var names []string
	for _, f := range flagNames {
		if flags&f.flag != 0 {
			names = append(names, f.name)
		}
	}
	return cmp.Or(strings.Join(names, "|"), "ReadWrite")
}
