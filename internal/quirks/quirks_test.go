package quirks_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/quirks"
)

func TestFlagsFollowVersionRanges(t *testing.T) {
	pocl := func(version, device string) quirks.Identity {
		return quirks.Identity{
			PlatformName: "Portable Computing Language", PlatformVersion: "OpenCL 3.0 PoCL " + version + "  Linux, LLVM 15.0.6",
			DeviceName: device, DriverVersion: "580.1",
		}
	}
	mesa := func(version string) quirks.Identity {
		return quirks.Identity{PlatformName: "rusticl", PlatformVersion: "OpenCL 3.0 ", DriverVersion: version}
	}
	intelCPU := quirks.Identity{PlatformName: "Intel(R) OpenCL", DeviceVersion: "OpenCL 3.1 (Build 0)"}
	intelGPU := quirks.Identity{PlatformName: "Intel(R) OpenCL HD Graphics", DeviceVersion: "OpenCL 3.0 NEO "}
	for _, c := range []struct {
		id              quirks.Identity
		present, absent quirks.Set
	}{
		{pocl("3.1+debian", "pthread-x"), quirks.SoleBufferImageCrashes, quirks.QueueAccessedAfterFinish | quirks.ExecutesInEnqueue},
		{pocl("4.0", "basic-x"), quirks.QueueAccessedAfterFinish | quirks.ExecutesInEnqueue, quirks.LocalArraysNotCounted},
		{pocl("6.0", "cpu-x"), quirks.LocalArraysNotCounted, quirks.EnqueueWalksSubBuffers},
		{pocl("10.0", "cpu-x"), quirks.EnqueueWalksSubBuffers, quirks.LocalArraysNotCounted | quirks.SoleBufferImageCrashes},
		{pocl("main", "cpu-x"), quirks.UnmapEndsOldestMapping, quirks.NotThreadSafe},
		{mesa("22.3.6"), quirks.LocalMemoryCountedTwice, quirks.UnmapEndsOldestMapping},
		{mesa("24.2.8"), quirks.FinishSkipsFlushedCommands, quirks.LocalMemoryCountedTwice},
		{mesa(""), quirks.FinishSkipsFlushedCommands, quirks.LocalMemoryCountedTwice},
		{intelCPU, quirks.SPIRVLacksArgInfo, quirks.FlexibleArrayEndsProcess},
		{intelGPU, quirks.FlexibleArrayEndsProcess, quirks.SPIRVLacksArgInfo},
		{quirks.Identity{PlatformName: "Apple", DeviceName: "Apple M1 Max"}, quirks.TimestampsInMachTicks, 0},
		{quirks.Identity{PlatformName: "Apple", DriverVersion: "1.2 1.0"}, 0, ^quirks.Set(0)},
	} {
		flags := quirks.Detect(c.id)
		assert.Equal(t, c.present, flags&(c.present|c.absent), "%+v", c.id)
	}
}

func TestForceOverridesFlagsUntilRestored(t *testing.T) {
	devices, err := ccl.Devices()
	require.NoError(t, err)
	const all = ^quirks.Set(0)
	detected := quirks.Of(devices[0])
	restoreDetected := quirks.Force(all, false)
	assert.Zero(t, quirks.Of(devices[0]))
	restoreDisabled := quirks.Force(quirks.MigrationCrashes, true)
	assert.Equal(t, quirks.MigrationCrashes, quirks.Of(devices[0]))
	restoreDisabled()
	assert.Zero(t, quirks.Of(devices[0]))
	restoreDetected()
	assert.Equal(t, detected, quirks.Of(devices[0]))
}

func TestNamesAreTheSortedIdentifiers(t *testing.T) {
	assert.Equal(t, []string{"MigrationCrashes", "NotThreadSafe"}, (quirks.NotThreadSafe | quirks.MigrationCrashes).Names())
}
