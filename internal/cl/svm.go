package cl

import clerr "github.com/goccl/goccl/errors"

var (
	svmAlloc          = declare("clSVMAlloc")
	svmFree           = declare("clSVMFree")
	setKernelExecInfo = declare("clSetKernelExecInfo")
)

// SVMAlloc is clSVMAlloc, aligned for the largest type. That function returns no
// status, so NULL becomes MemObjectAllocationFailure.
func SVMAlloc(context Handle, flags uint64, size int) (address uintptr, err error) {
	address, err = newFrame().callForResult(svmAlloc, context, uintptr(flags), uintptr(size), 0)
	if address == 0 && err == nil {
		err = clerr.MemObjectAllocationFailure
	}
	return address, err
}

// SVMFree is clSVMFree, which does not wait for the commands that use the memory.
func SVMFree(context Handle, address uintptr) error {
	_, err := newFrame().callForResult(svmFree, context, address)
	return err
}

// SetKernelSVMPointers is clSetKernelExecInfo for CL_KERNEL_EXEC_INFO_SVM_PTRS.
func SetKernelSVMPointers(kernel Handle, addresses []uintptr) error {
	f := newFrame()
	return f.callForStatus(setKernelExecInfo, kernel, KernelExecInfoSVMPtrs, uintptr(len(addresses))*handleSize, passSlice(f, addresses))
}
