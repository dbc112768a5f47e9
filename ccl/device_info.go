package ccl

import (
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/cl"
)

// queryDeviceParam returns the zero value if the query fails. Package info reports the errors.
func queryDeviceParam[T any](d *Device, read func(cl.Source, uint32) (T, error), param uint32) T {
	value, _ := withWrapper("query", d, func() (T, error) { return read(cl.Devices.Info(d.entry.RawHandle()), param) })
	return value
}

// DriverVersion returns the version of the device's driver, in its vendor's format.
func (d *Device) DriverVersion() string {
	return strings.TrimSpace(queryDeviceParam(d, cl.QueryString, cl.DriverVersion))
}

// CVersion returns the highest OpenCL C version of a build without -cl-std, such as "OpenCL C 1.2".
func (d *Device) CVersion() string {
	return strings.TrimSpace(queryDeviceParam(d, cl.QueryString, cl.DeviceOpenclCVersion))
}

// Extensions returns the names of the device's extensions.
func (d *Device) Extensions() []string { return slices.Clone(d.cachedInfo().extensions) }

// ClockMHz returns the device's maximum clock frequency in MHz.
func (d *Device) ClockMHz() int {
	return int(queryDeviceParam(d, cl.QueryValue[uint32], cl.DeviceMaxClockFrequency))
}

// MaxWorkItemSizes returns the maximum local size in each dimension, in work-items.
func (d *Device) MaxWorkItemSizes() [3]int { return d.cachedInfo().maxWorkItemSizes }

// MaxConstantSize returns the size in bytes of the largest buffer for a constant parameter.
func (d *Device) MaxConstantSize() int {
	return int(queryDeviceParam(d, cl.QueryValue[uint64], cl.DeviceMaxConstantBufferSize))
}

// HasDouble reports whether kernels can use double.
func (d *Device) HasDouble() bool { return d.HasExtension("cl_khr_fp64") }

// HasImages reports whether the device supports images and samplers.
func (d *Device) HasImages() bool { return d.cachedInfo().hasImages }

// HasOutOfOrder reports whether the device supports out-of-order queues.
func (d *Device) HasOutOfOrder() bool {
	return d.cachedInfo().queueProperties&cl.QueueOutOfOrderExecModeEnable != 0
}

// IsIntegrated reports whether the device shares its memory with the host.
func (d *Device) IsIntegrated() bool { return d.cachedInfo().isIntegrated }
