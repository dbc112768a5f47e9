package ccl

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	clerr "github.com/goccl/goccl/errors"
)

// Filter selects from or reorders a list of devices.
type Filter func([]*Device) ([]*Device, error)

// Devices applies filters in order to the list of all devices, which is ranked: GPUs, accelerators,
// then CPUs; within a type, discrete before integrated, then by compute units. It returns
// ErrNoDevice if the result is empty, and ErrArgument for a nil filter.
//
// The environment variable CCL_DEVICE restricts the list before any filter. It is a comma-separated
// list of indexes, or case-insensitive substrings of a device, vendor or platform name; the devices
// are returned in that order. A number of three or more digits, such as 4090, is a substring.
func Devices(filters ...Filter) ([]*Device, error) {
	devices, err := listRankedDevices()
	if err != nil {
		return nil, err
	}
	if devices, err = applyDeviceVariable(devices, os.Getenv("CCL_DEVICE")); err != nil {
		return nil, err
	}
	available := slices.Clone(devices)
	for i, filter := range filters {
		if filter == nil {
			return nil, fmt.Errorf("filters[%d] is nil (%w)", i, clerr.ErrArgument)
		}
		if devices, err = filter(devices); err != nil {
			return nil, err
		}
		if len(devices) == 0 {
			return nil, newNoMatchError("none passes the filters", available)
		}
	}
	return devices, nil
}

func applyDeviceVariable(devices []*Device, variable string) ([]*Device, error) {
	if strings.Trim(variable, " \t,") == "" {
		return devices, nil
	}
	var selected []*Device
	for term := range strings.SplitSeq(variable, ",") {
		term = strings.TrimSpace(term)
		index, err := strconv.Atoi(term)
		isIndex := err == nil && index < 100
		for i, d := range devices {
			matches := isIndex && i == index || !isIndex && term != "" && d.matchesName(term)
			if matches && !slices.Contains(selected, d) {
				selected = append(selected, d)
			}
		}
	}
	if selected == nil {
		return nil, newNoMatchError(fmt.Sprintf("none matches CCL_DEVICE=%q", variable), devices)
	}
	return selected, nil
}

func (d *Device) matchesName(substring string) bool {
	names := []string{d.Name(), d.Vendor(), d.Platform().Name(), d.Platform().Vendor()}
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(strings.ToLower(name), strings.ToLower(substring))
	})
}

func newNoMatchError(reason string, devices []*Device) error {
	labels := make([]string, len(devices))
	for i, d := range devices {
		labels[i] = d.formatLabel(i)
	}
	return fmt.Errorf("%w: %s; the devices are %s", clerr.ErrNoDevice, reason, strings.Join(labels, ", "))
}

func (d *Device) formatLabel(index int) string {
	return fmt.Sprintf("[%d] %s (%s, %s)", index, d.Name(), d.Type(), d.Platform().Name())
}

// Where returns a filter that keeps the devices for which keep is true.
func Where(keep func(*Device) bool) Filter {
	if keep == nil {
		return nil
	}
	return func(devices []*Device) ([]*Device, error) {
		return slices.DeleteFunc(slices.Clone(devices), func(d *Device) bool { return !keep(d) }), nil
	}
}

func filterByType(t DeviceType, devices []*Device) ([]*Device, error) {
	return Where(func(d *Device) bool { return d.Type() == t })(devices)
}

// GPU is the filter that keeps GPUs.
func GPU(devices []*Device) ([]*Device, error) { return filterByType(TypeGPU, devices) }

// CPU is the filter that keeps CPUs.
func CPU(devices []*Device) ([]*Device, error) { return filterByType(TypeCPU, devices) }

// Accelerator is the filter that keeps accelerators.
func Accelerator(devices []*Device) ([]*Device, error) { return filterByType(TypeAccelerator, devices) }

// SamePlatform is the filter that keeps the devices on the first one's
// platform, which can share a context.
func SamePlatform(devices []*Device) ([]*Device, error) {
	return Where(func(d *Device) bool { return d.Platform() == devices[0].Platform() })(devices)
}

// Named returns a filter that keeps the devices whose name, vendor or platform name contains substring,
// ignoring case.
func Named(substring string) Filter {
	return func(devices []*Device) ([]*Device, error) {
		named, err := Where(func(d *Device) bool { return d.matchesName(substring) })(devices)
		if len(named) == 0 {
			err = newNoMatchError(fmt.Sprintf("none has %q in its name", substring), devices)
		}
		return named, err
	}
}

// Index returns a filter that keeps the device at the zero-based index i of the list.
func Index(i int) Filter {
	return func(devices []*Device) ([]*Device, error) {
		if i < 0 || i >= len(devices) {
			return nil, newNoMatchError(fmt.Sprintf("index %d is out of range for %d devices", i, len(devices)), devices)
		}
		return []*Device{devices[i]}, nil
	}
}
