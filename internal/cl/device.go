package cl

var createSubDevices = declare("clCreateSubDevices")

// CreateSubDevices is clCreateSubDevices. The properties end with 0.
func CreateSubDevices(parent Handle, properties []uintptr) ([]Handle, error) {
	// This frame only keeps properties alive across the two calls.
	f := newFrame()
	defer f.free()
	return queryList[Handle](createSubDevices, parent, passSlice(f, properties))
}
