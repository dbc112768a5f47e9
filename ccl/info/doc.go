// Package info wraps the clGet*Info functions for every parameter up to OpenCL 3.0, and for
// those of the common device extensions.
//
// Each [Param] is named after its C constant, and is typed by its object and its value:
//
//	units, err := info.DeviceMaxComputeUnits.Of(device) // a uint32
//
// A [Set] lists all parameters of one kind of object as text or JSON:
//
//	values, err := info.DeviceParams.Of(device)
//
// Each query calls the driver, and waits for no command. Common parameters are also methods
// of the wrappers of package ccl. CL_PROGRAM_BINARIES is available only there.
package info
