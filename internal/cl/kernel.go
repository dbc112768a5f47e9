package cl

import "unsafe"

var (
	createKernel = declare("clCreateKernel")
	cloneKernel  = declare("clCloneKernel")
	setKernelArg = declare("clSetKernelArg")
)

// CreateKernel is clCreateKernel.
func CreateKernel(program Handle, name string) (Handle, error) {
	f := newFrame()
	return f.callForResult(createKernel, program, f.passString(name), f.passStatusOut())
}

// CloneKernel is clCloneKernel, which requires OpenCL 2.1.
func CloneKernel(kernel Handle) (Handle, error) {
	f := newFrame()
	return f.callForResult(cloneKernel, kernel, f.passStatusOut())
}

// Arguments sets the arguments of one kernel, for one goroutine at a time.
type Arguments struct {
	Kernel Handle
	frame
}

// Set is clSetKernelArg for a value.
func (a *Arguments) Set(index int, value []byte) error {
	return a.set(index, len(value), passSlice(&a.frame, value))
}

// SetHandle is clSetKernelArg for a memory object or a sampler.
func (a *Arguments) SetHandle(index int, h Handle) error {
	a.scratch[0] = h
	return a.set(index, handleSize, uintptr(unsafe.Pointer(&a.scratch[0])))
}

// SetLocal is clSetKernelArg for local memory.
func (a *Arguments) SetLocal(index, size int) error { return a.set(index, size, 0) }

func (a *Arguments) set(index, size int, value uintptr) error {
	a.args[0], a.args[1], a.args[2], a.args[3] = a.Kernel, uintptr(index), uintptr(size), value
	err := a.run(setKernelArg, returnsStatus, 4)
	a.reset()
	return err
}
