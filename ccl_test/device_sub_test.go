package ccl_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/info"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

func TestSubDevicesHaveRequestedComputeUnits(t *testing.T) {
	cltest.Serial(t)
	devices, err := ccl.Devices()
	require.NoError(t, err)
	parent, units := devices[0], devices[0].ComputeUnits()
	schemes, err := info.DevicePartitionProperties.Of(parent)
	require.NoError(t, err)

	subDevices, err := ccl.NewSubDevices(parent, ccl.ByCounts(1, units-1))
	if !slices.Contains(schemes, cl.DevicePartitionByCounts) {
		assert.ErrorIs(t, err, clerr.ErrNotSupported)
		return
	}
	require.NoError(t, err)
	require.Len(t, subDevices, 2)
	assert.Equal(t, []int{1, units - 1}, []int{subDevices[0].ComputeUnits(), subDevices[1].ComputeUnits()})
	subDevices[0].Destroy()
	assert.ErrorContains(t, memcheck.Check(), "sub-device")
	subDevices[1].Destroy()

	for _, p := range []ccl.Partition{ccl.ByCounts(), ccl.ByCounts(0), ccl.ByCounts(units, 1), ccl.Equally(-1), ccl.Equally(units + 1)} {
		_, err := ccl.NewSubDevices(parent, p)
		assert.ErrorIs(t, err, clerr.InvalidValue, p)
	}
	_, err = ccl.NewSubDevices(parent, ccl.Partition{})
	assert.ErrorIs(t, err, clerr.ErrArgument)

	// The compute units of the NUMA sub-devices sum to the device's.
	subDevices, err = ccl.NewSubDevices(parent, ccl.ByAffinity(ccl.AffinityNUMA))
	if !errors.Is(err, clerr.ErrNotSupported) {
		require.NoError(t, err)
		for _, d := range subDevices {
			units -= d.ComputeUnits()
			d.Destroy()
		}
		assert.Zero(t, units)
	}
}

func TestSubDeviceMayBeDestroyedRightAfterItsLastCommand(t *testing.T) {
	cltest.Serial(t)
	devices, err := ccl.Devices()
	require.NoError(t, err)
	for i := range uint32(5000) {
		subDevices, err := ccl.NewSubDevices(devices[0], ccl.ByCounts(1))
		if errors.Is(err, clerr.ErrNotSupported) {
			t.Skip(err)
		}
		require.NoError(t, err)
		ctx, err := ccl.NewContextFromDevices(subDevices...)
		require.NoError(t, err)
		q, errQueue := ccl.NewQueue(ctx)
		x, err := ccl.NewBuffer[uint32](ctx, 1)
		require.NoError(t, errors.Join(errQueue, err, x.Fill(q, i)))
		require.Equal(t, []uint32{i}, cltest.Read(t, q, x))
		x.Destroy()
		q.Destroy()
		ctx.Destroy()
		subDevices[0].Destroy()
	}
}

func TestNestedSubDeviceReportsBuildErrors(t *testing.T) {
	cltest.Serial(t)
	devices, err := ccl.Devices()
	require.NoError(t, err)
	for _, units := range []int{2, 1} {
		if devices[0].ComputeUnits() < units {
			t.Skip("the device has one compute unit")
		}
		if devices, err = ccl.NewSubDevices(devices[0], ccl.ByCounts(units)); errors.Is(err, clerr.ErrNotSupported) {
			t.Skip(err)
		}
		require.NoError(t, err)
		t.Cleanup(devices[0].Destroy)
	}
	ctx, err := ccl.NewContextFromDevices(devices[0])
	p, err := ccl.NewProgram(cltest.DestroyOnCleanup(t, ctx, err), "kernel void k() { oops; }")
	_, err = info.ProgramParams.Of(cltest.DestroyOnCleanup(t, p, err))
	assert.NoError(t, err, "before the build")
	assert.Contains(t, getBuildLog(t, p.Build()), "oops")
}
