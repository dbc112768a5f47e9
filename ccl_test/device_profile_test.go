package ccl_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/selftest"
	"github.com/goccl/goccl/internal/version"
)

// A deviceProfile is the limits that a driver reports. None of these drivers is run: an
// injectedDriver imposes the limits on the device under test.
type deviceProfile struct {
	name       string
	deviceType uint64
	version    version.Number

	deviceGroupSize, kernelGroupSize int // CL_DEVICE_MAX_WORK_GROUP_SIZE, CL_KERNEL_WORK_GROUP_SIZE
	itemSizes                        [3]int
	subGroupWidth                    int
	localBytes, alignmentBytes       int

	hasDouble, hasOutOfOrder, hasMachTicks bool
}

var deviceProfiles = []deviceProfile{
	{ // ROCm's clr: rocdevice.cpp and cl_device.cpp. The device reports its preferred group size as its limit.
		name: "AMD", deviceType: cl.DeviceTypeGpu, version: version.Number{Major: 2},
		deviceGroupSize: 256, kernelGroupSize: 1024, itemSizes: [3]int{1024, 1024, 1024}, subGroupWidth: 64,
		localBytes: 64 << 10, alignmentBytes: 256, hasDouble: true,
	},
	{ // Published clinfo output of an M1 Max.
		name: "AppleSilicon", deviceType: cl.DeviceTypeGpu, version: version.Number{Major: 1, Minor: 2},
		deviceGroupSize: 256, kernelGroupSize: 256, itemSizes: [3]int{256, 256, 256}, subGroupWidth: 32,
		localBytes: 32 << 10, alignmentBytes: 4096, hasMachTicks: true,
	},
	{ // Published device info of Intel Macs: work-groups have one dimension.
		name: "AppleCPU", deviceType: cl.DeviceTypeCpu, version: version.Number{Major: 1, Minor: 2},
		deviceGroupSize: 1024, kernelGroupSize: 128, itemSizes: [3]int{1024, 1, 1}, subGroupWidth: 1,
		localBytes: 32 << 10, alignmentBytes: 128, hasDouble: true,
	},
	{ // Published clinfo output of a G71, whose group size is not a power of two.
		name: "MaliBifrost", deviceType: cl.DeviceTypeGpu, version: version.Number{Major: 2},
		deviceGroupSize: 384, kernelGroupSize: 384, itemSizes: [3]int{256, 256, 256}, subGroupWidth: 4,
		localBytes: 32 << 10, alignmentBytes: 128, hasOutOfOrder: true,
	},
	{ // A T860. By Arm's developer guide, a complex kernel's limit can be below 128.
		name: "MaliMidgard", deviceType: cl.DeviceTypeGpu, version: version.Number{Major: 1, Minor: 2},
		deviceGroupSize: 256, kernelGroupSize: 64, itemSizes: [3]int{256, 256, 256}, subGroupWidth: 4,
		localBytes: 32 << 10, alignmentBytes: 128, hasDouble: true, hasOutOfOrder: true,
	},
	{ // Mesa's main branch after 26 with radeonsi: rusticl's core/device.rs, and si_gfx_screen.c.
		name: "Rusticl", deviceType: cl.DeviceTypeGpu, version: version.Number{Major: 3},
		deviceGroupSize: 1024, kernelGroupSize: 1024, itemSizes: [3]int{1024, 1024, 1024}, subGroupWidth: 64,
		localBytes: 64 << 10, alignmentBytes: 128, hasOutOfOrder: true,
	},
}

// quickChecks share one small program. The other checks run in the full test size and on
// a simulator, which compiles in a fraction of the time.
var quickChecks = []string{"sub-buffers", "svm", "launches", "work-groups", "profiling"}

func TestSelftestPassesWithinInjectedLimits(t *testing.T) {
	for _, profile := range deviceProfiles {
		t.Run(profile.name, func(t *testing.T) {
			if !runInChildProcess(t) { // a process queries its devices once
				return
			}
			driver, device := injectProfile(t, profile)
			runsAllChecks := cltest.Size(false, false, true) || quirks.Of(device).Has(quirks.ChecksMemoryAccesses)
			for _, check := range selftest.Checks {
				if !runsAllChecks && !slices.Contains(quickChecks, check.Name) {
					continue
				}
				// The length is a prime, and long enough for a range to be split.
				if err := check.Run(ccl.Index(0), 8209); !errors.Is(err, selftest.ErrSkipped) {
					assert.NoError(t, err, check.Name)
				}
				assert.Empty(t, driver.takeViolations(), check.Name)
			}
		})
	}
}

// This test bypasses the library's validation, to show that the test above can fail.
func TestInjectedDriverRejectsCallsBeyondItsLimits(t *testing.T) {
	if !runInChildProcess(t) {
		return
	}
	driver, device := injectProfile(t, deviceProfile{
		deviceType: cl.DeviceTypeGpu, version: version.Number{Major: 1, Minor: 2},
		deviceGroupSize: 64, kernelGroupSize: 32, itemSizes: [3]int{64, 4, 4}, subGroupWidth: 8, localBytes: 4096, alignmentBytes: 4096,
	})
	assert.Equal(t, []any{ccl.TypeGPU, 64, 4096, false, false, false},
		[]any{device.Type(), device.MaxWorkGroupSize(), device.LocalMemSize(), device.HasDouble(), device.HasOutOfOrder(), device.Supports(2, 0)})
	ctx := cltest.NewUncheckedContext(t)
	q, buffer := cltest.Queue(t, ctx), cltest.Buffer(t, ctx, make([]int32, 2048))
	program := cltest.Program(t, ctx, `kernel void store(local int *x) { x[0] = 1; }`)
	kernel, err := cl.CreateKernel(program.Handle(), "store")
	require.NoError(t, err)
	defer func() { assert.NoError(t, cl.Kernels.Release(kernel)) }()
	launch := func(localBytes int, groupSize [3]int) error {
		require.NoError(t, (&cl.Arguments{Kernel: kernel}).SetLocal(0, localBytes))
		return errors.Join(cl.NewCommand(q.Handle()).NDRangeKernel(kernel, 3, [3]int{}, groupSize, groupSize), cl.Finish(q.Handle()))
	}
	build := func(source string) error {
		program, err := ccl.NewProgram(ctx, source)
		return cltest.DestroyOnCleanup(t, program, err).Build()
	}
	require.NoError(t, launch(4000, [3]int{1, 1, 1})) // NVIDIA adds a few bytes of its own
	require.Empty(t, driver.takeViolations())

	assert.ErrorIs(t, launch(4, [3]int{64, 1, 1}), clerr.InvalidWorkGroupSize)
	assert.ErrorIs(t, launch(4, [3]int{1, 8, 1}), clerr.InvalidWorkItemSize)
	assert.ErrorIs(t, launch(8192, [3]int{1, 1, 1}), clerr.OutOfResources)
	_, err = cl.CreateSubBuffer(buffer.Handle(), 0, 2048, 4)
	assert.ErrorIs(t, err, clerr.MisalignedSubBufferOffset)
	_, err = cl.CreateCommandQueueWithProperties(ctx.Handle(), device.Handle(), 0)
	assert.ErrorIs(t, err, clerr.InvalidOperation)
	_, err = cl.CreateCommandQueue(ctx.Handle(), device.Handle(), cl.QueueOutOfOrderExecModeEnable)
	assert.ErrorIs(t, err, clerr.InvalidQueueProperties)
	assert.Len(t, driver.takeViolations(), 6)

	assert.ErrorIs(t, build(`kernel void k(global double *x) { *x = 1; }`), clerr.BuildProgramFailure)
	assert.ErrorIs(t, build(`kernel __attribute__((reqd_work_group_size(16, 4, 4))) void k(int x) {}`), clerr.BuildProgramFailure)
}
