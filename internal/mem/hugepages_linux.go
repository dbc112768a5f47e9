package mem

import (
	"os"
	"syscall"

	"github.com/goccl/goccl/internal/memview"
)

// Many systems provide huge pages only on request. If madvise fails, normal pages are used.
func requestHugePages(memory []byte) {
	page := os.Getpagesize()
	if skip := int(-memview.Address(memory) % uintptr(page)); skip < len(memory) {
		_ = syscall.Madvise(memory[skip:][:(len(memory)-skip)/page*page], syscall.MADV_HUGEPAGE)
	}
}
