package ccl

import (
	"errors"
	"fmt"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/reclaim"
	"github.com/goccl/goccl/internal/registry"
)

// Partition is a scheme for [NewSubDevices]: see [Equally], [ByCounts] and [ByAffinity].
type Partition struct {
	scheme     uintptr
	name       string
	unitCounts []int
	domain     Affinity
}

// Equally partitions a device into as many sub-devices of units compute units as fit.
func Equally(units int) Partition {
	return Partition{scheme: cl.DevicePartitionEqually, name: "equally", unitCounts: []int{units}}
}

// ByCounts partitions a device into one sub-device for each count of compute units in units.
func ByCounts(units ...int) Partition {
	return Partition{scheme: cl.DevicePartitionByCounts, name: "by counts", unitCounts: slices.Clone(units)}
}

// ByAffinity partitions a device into one sub-device for each NUMA node or cache of domain.
func ByAffinity(domain Affinity) Partition {
	return Partition{scheme: cl.DevicePartitionByAffinityDomain, name: fmt.Sprintf("by affinity domain %#x", uint64(domain)), domain: domain}
}

// Affinity is an affinity domain: a level of memory that compute units share.
type Affinity uint64

// The affinity domains. AffinityNext is the outermost that partitions the device.
const (
	AffinityNUMA Affinity = cl.DeviceAffinityDomainNuma
	AffinityL4   Affinity = cl.DeviceAffinityDomainL4Cache
	AffinityL3   Affinity = cl.DeviceAffinityDomainL3Cache
	AffinityL2   Affinity = cl.DeviceAffinityDomainL2Cache
	AffinityL1   Affinity = cl.DeviceAffinityDomainL1Cache
	AffinityNext Affinity = cl.DeviceAffinityDomainNextPartitionable
)

// Dispose reads the quirks of the platform's root devices, since a freed entry has no attachments.
var subDeviceClass = &registry.Class{Name: "sub-device", Dispose: func(e *registry.Entry) {
	needsDelay := slices.ContainsFunc(e.Wrapper().(*Device).platform.devices, func(d *Device) bool {
		return d.hasQuirk(quirks.DeviceAccessedAfterCompletion)
	})
	new(reclaim.Queue).Add(reclaim.DelayIf(needsDelay), func() { e.FinishDisposal(cl.Devices.Release(e.RawHandle())) })
}}

// NewSubDevices partitions the compute units of parent according to p. The caller must Destroy each
// sub-device, which keeps parent alive. It returns ErrNotSupported if the device lacks the scheme,
// and ErrArgument for a zero p or for counts that are not positive or exceed parent's.
func NewSubDevices(parent *Device, p Partition) ([]*Device, error) {
	return withWrapper("partition", parent, func() ([]*Device, error) {
		properties, err := p.buildProperties(parent)
		if err != nil {
			return nil, err
		}
		handles, err := cl.CreateSubDevices(parent.entry.RawHandle(), properties)
		devices := make([]*Device, len(handles))
		for i, h := range handles {
			var wrapErr error
			devices[i], wrapErr = parent.wrapSubDevice(h)
			err = errors.Join(err, wrapErr)
		}
		if err != nil {
			for _, d := range devices {
				d.Destroy()
			}
			return nil, err
		}
		return devices, nil
	})
}

func (p Partition) buildProperties(d *Device) ([]uintptr, error) {
	if p.scheme == 0 {
		return nil, fmt.Errorf("partition is a zero value; use Equally, ByCounts or ByAffinity (%w)", clerr.ErrArgument)
	}
	if err := p.checkSupport(d); err != nil {
		return nil, err
	}
	if p.scheme == cl.DevicePartitionByAffinityDomain {
		return []uintptr{p.scheme, uintptr(p.domain), 0}, nil
	}
	properties, remaining := []uintptr{p.scheme}, d.computeUnits
	for _, n := range p.unitCounts {
		if n < 1 || n > remaining {
			break
		}
		properties, remaining = append(properties, uintptr(n)), remaining-n
	}
	if len(p.unitCounts) == 0 || len(properties) <= len(p.unitCounts) {
		return nil, fmt.Errorf("compute unit counts %v must be positive and sum to at most %d (%w)", p.unitCounts, d.computeUnits, clerr.InvalidValue)
	}
	// A list of counts has its own terminator, before that of the properties.
	return append(properties, cl.DevicePartitionByCountsListEnd, 0), nil
}

func (p Partition) checkSupport(d *Device) error {
	if err := d.requireVersion("a sub-device", 1, 2); err != nil {
		return err
	}
	info := cl.Devices.Info(d.entry.RawHandle())
	schemes, err := cl.QueryList[uintptr](info, cl.DevicePartitionProperties)
	supported := slices.Contains(schemes, p.scheme)
	if supported && p.scheme == cl.DevicePartitionByAffinityDomain {
		var domains Affinity
		domains, err = cl.QueryValue[Affinity](info, cl.DevicePartitionAffinityDomain)
		supported = domains&p.domain != 0
	}
	if err == nil && !supported {
		err = fmt.Errorf("device does not support partitioning %s (%w)", p.name, clerr.ErrNotSupported)
	}
	return err
}

// wrapSubDevice takes ownership of one driver reference to h, also when it fails. d is in use.
func (d *Device) wrapSubDevice(h cl.Handle) (*Device, error) {
	sub, err := queryDevice(d.platform, h)
	if err != nil {
		return nil, errors.Join(err, cl.Devices.Release(h))
	}
	sub.entry.SetName(sub.name)
	spec := registry.Spec{Class: subDeviceClass, Wrapper: sub, Handle: h, Holds: []*registry.Entry{&d.entry}}
	if err := sub.entry.Register(spec); err != nil {
		return nil, err
	}
	return sub, nil
}
