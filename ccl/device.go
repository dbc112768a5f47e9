package ccl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/version"
)

// Device is a GPU, a CPU or an accelerator (cl_device_id). A root device lives as long as the
// process, and ignores Ref and Destroy. For a nil device, the accessors return zero values.
//
//ccl:wrapper entry
type Device struct {
	entry registry.Entry
	deviceInfo
}

// deviceInfo caches the immutable device parameters that the library uses.
type deviceInfo struct {
	platform                         *Platform
	name, vendor, versionText        string
	version                          version.Number
	extensions                       []string
	kind                             DeviceType
	isIntegrated, hasImages          bool
	computeUnits, maxWorkGroupSize   int
	maxWorkItemSizes                 [3]int
	globalMemSize, localMemSize      int
	maxAllocSize                     int
	baseAlignment                    int // of a sub-buffer's origin, in bytes
	queueProperties, svmCapabilities uint64
}

var deviceClass = &registry.Class{Name: "device"}

// queryDevice queries a device, without registering it.
func queryDevice(p *Platform, h cl.Handle) (*Device, error) {
	d, info := &Device{platform: p}, cl.Devices.Info(h)
	var extensions, driverVersion string
	var kind, alignBits, properties, unified, imageSupport, svm int
	workItemSizes, workItemSizesErr := cl.QueryList[int](info, cl.DeviceMaxWorkItemSizes)
	err := errors.Join(
		workItemSizesErr,
		queryText(&d.name, info, cl.DeviceName),
		queryText(&d.vendor, info, cl.DeviceVendor),
		queryText(&d.versionText, info, cl.DeviceVersion),
		queryText(&driverVersion, info, cl.DriverVersion),
		queryText(&extensions, info, cl.DeviceExtensions),
		queryInt[uint64](&kind, info, cl.DeviceType),
		queryInt[uint32](&d.computeUnits, info, cl.DeviceMaxComputeUnits),
		queryInt[uintptr](&d.maxWorkGroupSize, info, cl.DeviceMaxWorkGroupSize),
		queryInt[uint64](&d.globalMemSize, info, cl.DeviceGlobalMemSize),
		queryInt[uint64](&d.localMemSize, info, cl.DeviceLocalMemSize),
		queryInt[uint64](&d.maxAllocSize, info, cl.DeviceMaxMemAllocSize),
		queryInt[uint32](&alignBits, info, cl.DeviceMemBaseAddrAlign),
		queryInt[uint64](&properties, info, cl.DeviceQueueProperties),
		queryInt[uint32](&imageSupport, info, cl.DeviceImageSupport),
	)
	// A driver may reject these: one is deprecated since OpenCL 2.0, the other new in it.
	for _, optionalErr := range []error{
		queryInt[uint32](&unified, info, cl.DeviceHostUnifiedMemory),
		queryInt[uint64](&svm, info, cl.DeviceSVMCapabilities),
	} {
		if cl.IsResourceExhausted(optionalErr) {
			err = errors.Join(err, optionalErr)
		}
	}
	d.version, d.extensions = version.Parse(d.versionText), strings.Fields(extensions)
	d.kind, d.isIntegrated, d.hasImages = decodeDeviceType(kind), unified != 0, imageSupport != 0
	d.baseAlignment, d.queueProperties, d.svmCapabilities = max(alignBits/8, 1), uint64(properties), uint64(svm)
	d.maxWorkItemSizes = [3]int{1, 1, 1}
	copy(d.maxWorkItemSizes[:], workItemSizes)
	quirks.Attach(&d.entry, quirks.Identity{
		PlatformName: p.name, PlatformVersion: p.versionText, DeviceName: d.name, DeviceVersion: d.versionText, DriverVersion: driverVersion,
	})
	return d, err
}

func queryInt[T uint32 | uint64 | uintptr](dst *int, s cl.Source, param uint32) error {
	value, err := cl.QueryValue[T](s, param)
	*dst = int(value)
	return err
}

// DeviceType is the class of a device (CL_DEVICE_TYPE).
type DeviceType int

// The device types, in the order in which [Devices] ranks them.
const (
	TypeGPU DeviceType = iota + 1
	TypeAccelerator
	TypeCPU
	TypeCustom
)

// decodeDeviceType selects one type from a cl_device_type; a simulator may set all bits.
func decodeDeviceType(bits int) DeviceType {
	switch {
	case bits&cl.DeviceTypeCpu != 0:
		return TypeCPU
	case bits&cl.DeviceTypeGpu != 0:
		return TypeGPU
	case bits&cl.DeviceTypeAccelerator != 0:
		return TypeAccelerator
	default:
		return TypeCustom
	}
}

// String returns "GPU", "accelerator", "CPU" or "custom".
func (t DeviceType) String() string {
	if t < TypeGPU || t > TypeCPU {
		return "custom"
	}
	return [...]string{"GPU", "accelerator", "CPU"}[t-TypeGPU]
}

func (d *Device) cachedInfo() *deviceInfo {
	if d == nil {
		return new(deviceInfo)
	}
	return &d.deviceInfo
}

// Platform returns the platform that the device belongs to.
func (d *Device) Platform() *Platform { return d.cachedInfo().platform }

// Name returns the device's name.
func (d *Device) Name() string { return d.cachedInfo().name }

// Vendor returns the name of the device's vendor.
func (d *Device) Vendor() string { return d.cachedInfo().vendor }

// Type returns the class of the device.
func (d *Device) Type() DeviceType { return d.cachedInfo().kind }

// Version returns the device's version string, such as "OpenCL 3.0 CUDA".
func (d *Device) Version() string { return d.cachedInfo().versionText }

// Supports reports whether the device, its platform and the ICD loader all support OpenCL
// major.minor.
func (d *Device) Supports(major, minor int) bool {
	return d.cachedInfo().version.AtLeast(major, minor) && d.Platform().cachedInfo().version.AtLeast(major, minor) && cl.LoaderSupports(major, minor)
}

// HasExtension reports whether the device has the extension called name, such as "cl_khr_fp64".
func (d *Device) HasExtension(name string) bool {
	return slices.Contains(d.cachedInfo().extensions, name)
}

// ComputeUnits returns the number of cores or multiprocessors.
func (d *Device) ComputeUnits() int { return d.cachedInfo().computeUnits }

// GlobalMemSize returns the size of the device's memory in bytes.
func (d *Device) GlobalMemSize() int { return d.cachedInfo().globalMemSize }

// LocalMemSize returns the bytes of local memory that a work-group may use.
func (d *Device) LocalMemSize() int { return d.cachedInfo().localMemSize }

// MaxAllocSize returns the size of the largest buffer in bytes.
func (d *Device) MaxAllocSize() int { return d.cachedInfo().maxAllocSize }

// MaxWorkGroupSize returns the maximum number of work-items in a work-group. A kernel's limit may
// be lower.
func (d *Device) MaxWorkGroupSize() int { return d.cachedInfo().maxWorkGroupSize }

// requireVersion returns ErrNotSupported, naming feature, unless d supports OpenCL major.minor.
func (d *Device) requireVersion(feature string, major, minor int) error {
	if d.Supports(major, minor) {
		return nil
	}
	if !cl.LoaderSupports(major, minor) {
		return fmt.Errorf("%s requires OpenCL %d.%d, which the system's OpenCL loader lacks (%w)", feature, major, minor, clerr.ErrNotSupported)
	}
	return fmt.Errorf("%s requires OpenCL %d.%d, but %s reports %q and its platform %q (%w)",
		feature, major, minor, d.name, d.versionText, d.platform.versionText, clerr.ErrNotSupported)
}

// hasQuirk acquires a lock; prefer Context.hasQuirk.
func (d *Device) hasQuirk(flag quirks.Set) bool { return quirks.Of(d).Has(flag) }
