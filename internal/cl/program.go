package cl

import "github.com/goccl/goccl/internal/memview"

var (
	createProgramWithBinary         = declareCompiling("clCreateProgramWithBinary")
	createProgramWithIL             = declareCompiling("clCreateProgramWithIL")
	createProgramWithBuiltInKernels = declareCompiling("clCreateProgramWithBuiltInKernels")
	compileProgram                  = declareCompiling("clCompileProgram")
	linkProgram                     = declareCompiling("clLinkProgram")
	createProgramWithSource         = declare("clCreateProgramWithSource")
	buildProgram                    = declareCompiling("clBuildProgram")
)

// CreateProgramWithSource is clCreateProgramWithSource for one source.
func CreateProgramWithSource(context Handle, source string) (Handle, error) {
	f := newFrame()
	return f.callForResult(createProgramWithSource, context, 1, passSlice(f, []uintptr{f.passString(source)}), 0, f.passStatusOut())
}

// BuildProgram is clBuildProgram for all of the program's devices.
func BuildProgram(program Handle, options string) error {
	f := newFrame()
	return f.callForStatus(buildProgram, program, 0, 0, f.passString(options), 0, 0)
}

// CreateProgramWithBinary is clCreateProgramWithBinary, with one binary for each device.
func CreateProgramWithBinary(context Handle, devices []Handle, binaries [][]byte) (Handle, error) {
	f := newFrame()
	lengths, addresses := f.passSlices(binaries)
	return f.callForResult(createProgramWithBinary, context, uintptr(len(devices)), passSlice(f, devices),
		passSlice(f, lengths), passSlice(f, addresses), 0, f.passStatusOut())
}

// passSlices passes several slices, and returns their lengths and addresses.
func (f *frame) passSlices(blocks [][]byte) (lengths, addresses []uintptr) {
	for _, b := range blocks {
		lengths, addresses = append(lengths, uintptr(len(b))), append(addresses, passSlice(f, b))
	}
	return lengths, addresses
}

// CreateProgramWithIL is the function of OpenCL 2.1 and later.
func CreateProgramWithIL(context Handle, il []byte) (Handle, error) {
	f := newFrame()
	return f.callForResult(createProgramWithIL, context, passSlice(f, il), uintptr(len(il)), f.passStatusOut())
}

// CreateProgramWithBuiltInKernels is clCreateProgramWithBuiltInKernels. Semicolons separate the names.
func CreateProgramWithBuiltInKernels(context Handle, devices []Handle, names string) (Handle, error) {
	f := newFrame()
	return f.callForResult(createProgramWithBuiltInKernels, context, uintptr(len(devices)), passSlice(f, devices), f.passString(names), f.passStatusOut())
}

// CompileProgram is clCompileProgram for all of the program's devices, with no headers.
func CompileProgram(program Handle, options string) error {
	f := newFrame()
	return f.callForStatus(compileProgram, program, 0, 0, f.passString(options), 0, 0, 0, 0, 0)
}

// LinkProgram is clLinkProgram for all of the context's devices. A link that
// fails may still return a program, which has the log and must be released.
func LinkProgram(context Handle, inputs []Handle, options string) (Handle, error) {
	f := newFrame()
	var text uintptr // PoCL keeps argument info for NULL, but not for ""
	if options != "" {
		text = f.passString(options)
	}
	return f.callForResult(linkProgram, context, 0, 0, text, uintptr(len(inputs)), passSlice(f, inputs), 0, 0, f.passStatusOut())
}

// GetProgramBinaries returns CL_PROGRAM_BINARIES, in the order of CL_PROGRAM_DEVICES.
func GetProgramBinaries(program Handle) ([][]byte, error) {
	info := Programs.Info(program)
	sizes, err := QueryList[uintptr](info, ProgramBinarySizes)
	if err != nil {
		return nil, err
	}
	binaries := make([][]byte, len(sizes))
	for i, size := range sizes {
		binaries[i] = make([]byte, size)
	}
	f := newFrame()
	defer f.free()
	_, addresses := f.passSlices(binaries)
	return binaries, info.get(f, ProgramBinaries, uintptr(len(memview.Bytes(addresses))), passSlice(f, addresses), 0)
}
