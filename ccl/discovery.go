package ccl

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/registry"
)

// discoveryCache is final after the first enumeration in which no driver call fails, so that a
// transient failure does not hide a device for the life of the process.
var discoveryCache struct {
	sync.Mutex
	isComplete  bool
	platforms   []*Platform
	platformErr error // why a platform was skipped
}

// Platforms returns the installed platforms, including those without a device, or ErrNoDevice if
// there is none. The first call loads the drivers.
func Platforms() ([]*Platform, error) {
	platforms, platformErr := discoverPlatforms()
	if len(platforms) == 0 {
		return nil, newNoDeviceError("no OpenCL platform is installed", platformErr)
	}
	return slices.Clone(platforms), nil
}

func discoverPlatforms() (platforms []*Platform, platformErr error) {
	discoveryCache.Lock()
	defer discoveryCache.Unlock()
	if !discoveryCache.isComplete {
		discoveryCache.platforms, discoveryCache.platformErr = enumeratePlatforms()
		discoveryCache.isComplete = discoveryCache.platformErr == nil
	}
	return discoveryCache.platforms, discoveryCache.platformErr
}

func enumeratePlatforms() (platforms []*Platform, platformErr error) {
	if err := cl.Load(); err != nil {
		return nil, fmt.Errorf("the OpenCL loader cannot be opened: %w", err)
	}
	handles, err := cl.GetPlatformIDs()
	if err != nil && !errors.Is(err, clerr.PlatformNotFoundKHR) {
		return nil, err
	}
	for _, h := range handles {
		if p, err := wrapPlatform(h); err != nil {
			platformErr = fmt.Errorf("query platform: %w", err)
		} else if !slices.Contains(platforms, p) {
			platforms = append(platforms, p)
		}
	}
	return platforms, platformErr
}

// wrapPlatform returns the wrapper of the platform h, registering it and its devices if it is new.
// The caller holds the lock of discoveryCache.
func wrapPlatform(h cl.Handle) (*Platform, error) {
	if e := registry.Lookup(h); e != nil {
		return e.Wrapper().(*Platform), nil
	}
	p, err := queryPlatform(h)
	if err != nil {
		return nil, err
	}
	handles, err := cl.GetDeviceIDs(h)
	if err != nil && !errors.Is(err, clerr.DeviceNotFound) {
		return nil, err
	}
	p.devices = make([]*Device, len(handles))
	for i := range handles {
		if p.devices[i], err = queryDevice(p, handles[i]); err != nil {
			return nil, err
		}
	}
	for i, d := range p.devices {
		registerPermanent(d, deviceClass, handles[i], d.name)
	}
	registerPermanent(p, platformClass, h, p.name)
	return p, nil
}

func registerPermanent(w wrapper, class *registry.Class, h cl.Handle, name string) {
	// It holds nothing and has no scope, so this cannot fail.
	_ = w.tableEntry().Register(registry.Spec{Class: class, Wrapper: w, Handle: h, Permanent: true})
	w.tableEntry().SetName(name)
}

// listRankedDevices returns every device of every platform, best first.
func listRankedDevices() ([]*Device, error) {
	platforms, platformErr := discoverPlatforms()
	var devices []*Device
	for _, p := range platforms {
		devices = append(devices, p.devices...)
	}
	switch {
	case len(platforms) == 0:
		return nil, newNoDeviceError("no OpenCL platform is installed", platformErr)
	case len(devices) == 0:
		return nil, newNoDeviceError("no OpenCL platform has a device", platformErr)
	}
	slices.SortStableFunc(devices, func(a, b *Device) int {
		if a.kind == b.kind && a.isIntegrated != b.isIntegrated {
			if a.isIntegrated {
				return 1
			}
			return -1
		}
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(b.computeUnits, a.computeUnits))
	})
	return devices, nil
}

func newNoDeviceError(reason string, platformErr error) error {
	hint := "install your GPU's driver or, to run on the CPU, PoCL " +
		"(Debian and Ubuntu: apt install ocl-icd-libopencl1 pocl-opencl-icd; Fedora: dnf install ocl-icd pocl)"
	switch runtime.GOOS {
	case "windows":
		hint = "install your GPU's driver, or Intel's CPU Runtime for OpenCL"
	case "darwin":
		hint = "install a version of macOS that has OpenCL.framework"
	}
	if platformErr != nil {
		return fmt.Errorf("%w: %w; %s", clerr.ErrNoDevice, platformErr, hint)
	}
	return fmt.Errorf("%w: %s; %s", clerr.ErrNoDevice, reason, hint)
}
