package cl

var getKernelSubGroupInfo = declare("clGetKernelSubGroupInfo")

// SubGroupInfo fills value with a parameter of a kernel's sub-groups. The
// platform must have OpenCL 2.1.
func SubGroupInfo(kernel, device Handle, param uint32, input, value []int) error {
	f := newFrame()
	return f.callForStatus(getKernelSubGroupInfo, kernel, device, uintptr(param),
		uintptr(8*len(input)), passSlice(f, input), uintptr(8*len(value)), passSlice(f, value), 0)
}
