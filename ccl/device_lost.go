package ccl

import (
	"errors"
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/quirks"
)

// checkAvailable returns DeviceNotAvailable once d may have stopped responding. PoCL-Remote's
// servers connect to each other: when one fails, the others silently drop the session, yet their
// devices still report CL_DEVICE_AVAILABLE.
func (d *Device) checkAvailable() error {
	if d.isUnavailable() {
		return fmt.Errorf("%s is no longer available (%w)", d, clerr.DeviceNotAvailable)
	}
	if d.hasQuirk(quirks.RemoteFailureSpreads) {
		for _, peer := range d.platform.devices {
			if peer.hasQuirk(quirks.RemoteFailureSpreads) && peer.isUnavailable() {
				return fmt.Errorf("lost the connection to the PoCL-Remote server of %s (%w)", peer, clerr.DeviceNotAvailable)
			}
		}
	}
	return nil
}

func (d *Device) isUnavailable() bool {
	if !d.entry.Pin() {
		return false
	}
	defer d.entry.Unpin()
	available, err := cl.QueryValue[uint32](cl.Devices.Info(d.entry.RawHandle()), cl.DeviceAvailable)
	return err == nil && available == 0 || errors.Is(err, clerr.DeviceNotAvailable)
}
