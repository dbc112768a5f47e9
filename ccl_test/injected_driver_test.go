package ccl_test

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/version"
	"github.com/goccl/goccl/internal/worksize"
)

// An injectedDriver makes the real driver report the limits of a profile, and rejects the
// calls that exceed them. A real limit that is stricter stays. So do the real names, and
// with them the workarounds that the real driver needs.
type injectedDriver struct {
	deviceProfile

	mu         sync.Mutex
	violations []string // a fallback in the library could hide the error of a rejected call
	// localSizes has the bytes of each local argument by kernel and index, since some drivers'
	// CL_KERNEL_LOCAL_MEM_SIZE omits them. Index -1 is the kernel's own arrays.
	localSizes map[cl.Handle]map[int]int
}

// injectProfile returns the driver and the best device. The process must not have listed its devices yet.
func injectProfile(t *testing.T, profile deviceProfile) (*injectedDriver, *ccl.Device) {
	driver := &injectedDriver{deviceProfile: profile, localSizes: map[cl.Handle]map[int]int{}}
	t.Cleanup(cl.Intercept(driver.handleCall))
	t.Cleanup(quirks.Force(quirks.AcceptsInlinePTX, false))
	t.Cleanup(quirks.Force(quirks.TimestampsInMachTicks, profile.hasMachTicks))
	devices, err := ccl.Devices()
	require.NoError(t, err)
	require.LessOrEqual(t, devices[0].MaxWorkGroupSize(), profile.deviceGroupSize)
	return driver, devices[0]
}

func (d *injectedDriver) takeViolations() (violations []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	violations, d.violations = d.violations, nil
	return violations
}

func (d *injectedDriver) reject(c *cl.Call, status clerr.Code) {
	d.mu.Lock()
	defer d.mu.Unlock()
	c.Status, d.violations = status, append(d.violations, fmt.Sprintf("%s: %v", c.Func.Name, status))
}

func (d *injectedDriver) handleCall(c *cl.Call) {
	if status := d.validateCall(c); status != clerr.Success {
		d.reject(c, status)
		return
	}
	if c.Func.Name == "clCreateProgramWithSource" && !d.hasDouble {
		createProgramWithoutDouble(c)
		return
	}
	if c.Do(); c.Status != clerr.Success {
		return
	}
	switch c.Func.Name {
	case "clGetPlatformInfo", "clGetDeviceInfo", "clGetEventProfilingInfo":
		d.editInfo(c.Args[1], c.Args[2], c.Args[3])
	case "clGetKernelWorkGroupInfo":
		d.editInfo(c.Args[2], c.Args[3], c.Args[4])
	case "clCreateKernel", "clCloneKernel", "clSetKernelArg":
		d.recordLocalSizes(c)
	case "clBuildProgram":
		if d.requiresOversizedGroup(c.Args[0]) {
			d.reject(c, clerr.BuildProgramFailure)
		}
	}
}

// getPointee returns the T at a C address.
func getPointee[T any](address uintptr) *T {
	return &memview.Slice[T](memview.At(address, memview.SizeOf[T]()))[0]
}

// editInfo modifies the value that a query has stored at address.
func (d *injectedDriver) editInfo(param, size, address uintptr) {
	if address == 0 {
		return
	}
	limitSize := func(index, limit int) {
		value := getPointee[int](address + 8*uintptr(index))
		*value = min(*value, limit)
	}
	switch text := memview.At(address, int(size)); param {
	case cl.PlatformVersion, cl.DeviceVersion:
		if version.Parse(string(text)).AtLeast(d.version.Major, d.version.Minor) {
			copy(text, fmt.Sprintf("OpenCL %d.%d", d.version.Major, d.version.Minor))
		}
	case cl.DeviceExtensions:
		if !d.hasDouble {
			copy(text, strings.Replace(string(text), "cl_khr_fp64", "           ", 1))
		}
	case cl.DeviceType:
		*getPointee[uint64](address) = d.deviceType
	case cl.DeviceQueueProperties:
		if !d.hasOutOfOrder {
			*getPointee[uint64](address) &^= cl.QueueOutOfOrderExecModeEnable
		}
	case cl.DeviceMemBaseAddrAlign:
		*getPointee[uint32](address) = max(*getPointee[uint32](address), uint32(8*d.alignmentBytes))
	case cl.DeviceLocalMemSize:
		limitSize(0, d.localBytes)
	case cl.DeviceMaxWorkGroupSize:
		limitSize(0, d.deviceGroupSize)
	case cl.DeviceMaxWorkItemSizes:
		for dimension, limit := range d.itemSizes {
			limitSize(dimension, limit)
		}
	case cl.KernelWorkGroupSize:
		limitSize(0, d.kernelGroupSize)
	case cl.KernelPreferredWorkGroupSizeMultiple:
		*getPointee[int](address) = d.subGroupWidth
	case cl.ProfilingCommandQueued, cl.ProfilingCommandSubmit, cl.ProfilingCommandStart, cl.ProfilingCommandEnd:
		if d.hasMachTicks {
			*getPointee[int](address) = *getPointee[int](address) / 125 * 3
		}
	}
}

// functionVersions has the OpenCL version of each function after 1.2 that the library calls.
var functionVersions = map[string]version.Number{
	"clCreateCommandQueueWithProperties": {Major: 2}, "clSVMAlloc": {Major: 2}, "clSVMFree": {Major: 2}, "clSetKernelExecInfo": {Major: 2},
	"clCloneKernel": {Major: 2, Minor: 1}, "clCreateProgramWithIL": {Major: 2, Minor: 1}, "clGetKernelSubGroupInfo": {Major: 2, Minor: 1},
}

func (d *injectedDriver) validateCall(c *cl.Call) clerr.Code {
	if required := functionVersions[c.Func.Name]; !d.version.AtLeast(required.Major, required.Minor) {
		return clerr.InvalidOperation
	}
	switch c.Func.Name {
	case "clCreateSubBuffer":
		if origin := *getPointee[int](c.Args[3]); origin%d.alignmentBytes != 0 {
			return clerr.MisalignedSubBufferOffset
		}
	case "clCreateCommandQueue":
		return d.validateQueueProperties(c.Args[2])
	case "clCreateCommandQueueWithProperties":
		return d.validateQueueProperties(getPointee[[2]uintptr](c.Args[2])[1])
	case "clEnqueueNDRangeKernel":
		return d.validateLaunch(c.Args[1], int(c.Args[2]), c.Args[5])
	}
	return clerr.Success
}

func (d *injectedDriver) validateQueueProperties(properties uintptr) clerr.Code {
	if properties&cl.QueueOutOfOrderExecModeEnable != 0 && !d.hasOutOfOrder {
		return clerr.InvalidQueueProperties
	}
	return clerr.Success
}

func (d *injectedDriver) validateLaunch(kernel cl.Handle, dimensionCount int, localSizeAddress uintptr) clerr.Code {
	localSize := worksize.Size{1, 1, 1}
	if localSizeAddress != 0 {
		copy(localSize[:], memview.Slice[int](memview.At(localSizeAddress, 8*dimensionCount)))
	}
	for dimension, size := range localSize {
		if size > d.itemSizes[dimension] {
			return clerr.InvalidWorkItemSize
		}
	}
	if localSize.CountItems() > d.kernelGroupSize {
		return clerr.InvalidWorkGroupSize
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	localBytes := 0
	for _, size := range d.localSizes[kernel] {
		localBytes += size
	}
	if localBytes > d.localBytes {
		return clerr.OutOfResources
	}
	return clerr.Success
}

func (d *injectedDriver) recordLocalSizes(c *cl.Call) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch c.Func.Name {
	case "clCreateKernel":
		device := getDefaultDevice()
		arrayBytes, _ := cl.QueryValue[int](cl.WorkGroupInfo(c.Result, device.Handle()), cl.KernelLocalMemSize)
		if quirks.Of(device).Has(quirks.LocalMemoryCountedTwice) {
			arrayBytes /= 2
		}
		d.localSizes[c.Result] = map[int]int{-1: arrayBytes}
	case "clCloneKernel":
		d.localSizes[c.Result] = maps.Clone(d.localSizes[c.Args[0]])
	case "clSetKernelArg":
		if c.Args[3] == 0 {
			d.localSizes[c.Args[0]][int(c.Args[1])] = int(c.Args[2])
		}
	}
}

var getDefaultDevice = sync.OnceValue(func() *ccl.Device {
	devices, _ := ccl.Devices() // injectProfile has checked the error
	return devices[0]
})

// requiresOversizedGroup reports whether a kernel's reqd_work_group_size exceeds the hardware's
// limit, which some compilers reject even for a kernel that is never launched.
func (d *injectedDriver) requiresOversizedGroup(program cl.Handle) bool {
	names, _ := cl.QueryString(cl.Programs.Info(program), cl.ProgramKernelNames)
	return slices.ContainsFunc(strings.Split(names, ";"), func(name string) bool {
		kernel, err := cl.CreateKernel(program, name)
		if err != nil {
			return false
		}
		required, _ := cl.QueryValue[worksize.Size](cl.WorkGroupInfo(kernel, getDefaultDevice().Handle()), cl.KernelCompileWorkGroupSize)
		return cl.Kernels.Release(kernel) != nil || required.CountItems() > max(d.deviceGroupSize, d.kernelGroupSize)
	})
}

// createProgramWithoutDouble executes c, a clCreateProgramWithSource, so that any use of double fails to compile.
func createProgramWithoutDouble(c *cl.Call) {
	prefix := "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n"
	for _, width := range []string{"", "2", "3", "4", "8", "16"} {
		prefix += "#define double" + width + " double_is_not_supported\n"
	}
	// The library passes one null-terminated string.
	sourceAddress := getPointee[uintptr](c.Args[2])
	length := 0
	for *getPointee[byte](*sourceAddress + uintptr(length)) != 0 {
		length++
	}
	// A signature probe undefines the keywords that it uses.
	source := strings.ReplaceAll(string(memview.At(*sourceAddress, length)), "#undef double\n", "\n")
	edited := []byte(prefix + "#line 1\n" + source + "\x00")
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&edited[0])
	*sourceAddress = memview.Address(edited)
	c.Do()
}
