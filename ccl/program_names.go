package ccl

import (
	"errors"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/compiler"
	"github.com/goccl/goccl/internal/quirks"
)

// renamedPrefix is what quirks.RenamesBuiltInNames puts before a kernel's name.
const renamedPrefix = "_cl_"

// restoreKernelName returns the source's name for a kernel that the driver calls driverName.
func (p *Program) restoreKernelName(driverName string) string {
	if name, isRenamed := strings.CutPrefix(driverName, renamedPrefix); isRenamed && p.hasQuirk(quirks.RenamesBuiltInNames) {
		return name
	}
	return driverName
}

func (p *Program) restoreKernelNames(signatures compiler.Signatures) compiler.Signatures {
	restored := make(compiler.Signatures, len(signatures))
	for driverName, params := range signatures {
		restored[p.restoreKernelName(driverName)] = params
	}
	return restored
}

func (p *Program) createKernelHandle(name string) (cl.Handle, error) {
	return p.createKernelHandleIn(p.entry.RawHandle(), name)
}

// createKernelHandleIn is clCreateKernel for the source's name of a kernel. program is
// the handle of p or of a variant.
func (p *Program) createKernelHandleIn(program cl.Handle, name string) (cl.Handle, error) {
	h, err := cl.CreateKernel(program, name)
	if errors.Is(err, clerr.InvalidKernelName) && p.hasQuirk(quirks.RenamesBuiltInNames) {
		return cl.CreateKernel(program, renamedPrefix+name)
	}
	return h, err
}
