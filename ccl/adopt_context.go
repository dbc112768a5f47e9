package ccl

import (
	"cmp"
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
)

// NewContextFromHandle returns the wrapper of handle, a cl_context from another binding.
//
// All New…FromHandle functions follow the same rules. The wrapper retains handle, so the other
// binding must still release it, and the caller must Destroy the result. If handle already has a
// wrapper, the result is a new reference to that one. A null handle, or one whose wrapper has
// another type, returns ErrArgument. Any other handle must be a live object of the right type,
// which only some drivers check.
func NewContextFromHandle(handle uintptr) (*Context, error) {
	return adoptHandle("context", handle, func() (*Context, error) {
		handles, err := cl.QueryList[cl.Handle](cl.Contexts.Info(handle), cl.ContextDevices)
		if err != nil || len(handles) == 0 {
			return nil, cmp.Or(err, error(clerr.InvalidContext))
		}
		devices := make([]*Device, len(handles))
		for i, h := range handles {
			if devices[i], err = NewDeviceFromHandle(h); err != nil {
				return nil, err
			}
			defer devices[i].Destroy()
			if err := devices[i].requireVersion("goccl", 1, 2); err != nil {
				return nil, err
			}
		}
		serializeIfNeeded(devices[0])
		if err := cl.Contexts.Retain(handle); err != nil {
			return nil, err
		}
		return wrapContext(handle, devices)
	})
}

// NewPlatformFromHandle returns the wrapper of handle, a cl_platform_id, or InvalidPlatform if it
// is not installed. See [NewContextFromHandle].
func NewPlatformFromHandle(handle uintptr) (*Platform, error) {
	return adoptHandle("platform", handle, func() (*Platform, error) {
		return nil, fmt.Errorf("handle is not an installed platform (%w, %w)", clerr.InvalidPlatform, clerr.ErrArgument)
	})
}

// NewDeviceFromHandle returns the wrapper of handle, a cl_device_id of a device or sub-device, or
// InvalidDevice if no installed platform has it. See [NewContextFromHandle].
func NewDeviceFromHandle(handle uintptr) (*Device, error) {
	return adoptHandle("device", handle, func() (*Device, error) {
		h, err := cl.QueryValue[cl.Handle](cl.Devices.Info(handle), cl.DeviceParentDevice)
		if err != nil {
			return nil, err
		}
		if h == 0 {
			return nil, fmt.Errorf("handle is neither a device of an installed platform nor a sub-device (%w)", clerr.InvalidDevice)
		}
		parent, err := NewDeviceFromHandle(h)
		if err != nil {
			return nil, err
		}
		defer parent.Destroy()
		if err := cl.Devices.Retain(handle); err != nil {
			return nil, err
		}
		return parent.wrapSubDevice(handle)
	})
}

// NewQueueFromHandle returns the wrapper of handle, a cl_command_queue, or ErrNotSupported for an
// on-device queue. Finish and other blocking calls then also wait for the other binding's commands.
// See [NewContextFromHandle].
func NewQueueFromHandle(handle uintptr) (*Queue, error) {
	q, err := adoptContextChild("queue", cl.Queues, handle, cl.QueueContext, func(ctx *Context) (*Queue, error) {
		info := cl.Queues.Info(handle)
		properties, err := cl.QueryValue[uint64](info, cl.QueueProperties)
		if err != nil {
			return nil, err
		}
		if properties&cl.QueueOnDevice != 0 {
			return nil, fmt.Errorf("handle is an on-device queue, expected a host queue (%w)", clerr.ErrNotSupported)
		}
		h, err := cl.QueryValue[cl.Handle](info, cl.QueueDevice)
		if err != nil {
			return nil, err
		}
		d, err := NewDeviceFromHandle(h)
		if err != nil {
			return nil, err
		}
		defer d.Destroy()
		index, err := ctx.findDeviceIndex(d)
		if err != nil {
			return nil, err
		}
		if err := cl.Queues.Retain(handle); err != nil {
			return nil, err
		}
		return wrapQueue(ctx, handle, index, properties)
	})
	if err == nil {
		q.sched.Share()
	}
	return q, err
}
