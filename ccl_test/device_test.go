package ccl_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/quirks"
)

func TestConcurrentFirstDiscoveryReturnsSameDevices(t *testing.T) {
	if !runInChildProcess(t) {
		return
	}
	var lists [32][]*ccl.Device
	var callers sync.WaitGroup
	for i := range lists {
		callers.Go(func() {
			var err error
			lists[i], err = ccl.Devices()
			assert.NoError(t, err)
		})
	}
	callers.Wait()
	require.NotEmpty(t, lists[0])
	for _, list := range lists {
		require.Len(t, list, len(lists[0]))
		for i, d := range list {
			assert.Same(t, lists[0][i], d)
		}
	}
}

func TestFiltersAndEnvironmentRestrictRankedDevices(t *testing.T) {
	cltest.Serial(t)
	t.Setenv("CCL_DEVICE", "")
	all, err := ccl.Devices()
	require.NoError(t, err)
	assert.IsNonDecreasing(t, cltest.Make(len(all), func(i int) int { return int(all[i].Type()) }))
	best, last := all[0], len(all)-1

	filtersByType := map[ccl.DeviceType]ccl.Filter{ccl.TypeGPU: ccl.GPU, ccl.TypeCPU: ccl.CPU, ccl.TypeAccelerator: ccl.Accelerator}
	for kind, filter := range filtersByType {
		found, _ := ccl.Devices(filter)
		assert.Equal(t, kind == best.Type(), len(found) > 0 && found[0] == best, kind)
	}
	found, err := ccl.Devices(ccl.SamePlatform, ccl.Named(strings.ToUpper(best.Platform().Name())), ccl.Index(0))
	require.NoError(t, err)
	assert.True(t, len(found) == 1 && found[0] == best)

	for _, filter := range []ccl.Filter{ccl.Named("no such"), ccl.Index(len(all)), ccl.Where(func(*ccl.Device) bool { return false })} {
		_, err = ccl.NewContext(filter)
		assert.ErrorIs(t, err, clerr.ErrNoDevice)
		assert.ErrorContains(t, err, best.Name())
	}

	t.Setenv("CCL_DEVICE", " no such , "+string(rune('0'+last))+","+strings.ToLower(best.Vendor()))
	found, err = ccl.Devices()
	require.NoError(t, err)
	assert.Same(t, all[last], found[0])
	assert.True(t, slices.Contains(found, best))
	t.Setenv("CCL_DEVICE", "77")
	_, err = ccl.Devices()
	assert.ErrorContains(t, err, `CCL_DEVICE="77"`)
}

func TestMenuPromptsAgainAndFailsAtEndOfInput(t *testing.T) {
	cltest.Serial(t)
	devices := []*ccl.Device{new(ccl.Device), new(ccl.Device), new(ccl.Device)}
	for input, expected := range map[string]int{"2\n": 2, "1": 1, "\n": 0, "x\n7\n-1\n 1 \r\n": 1, "": -1, "9\n": -1} {
		var out strings.Builder
		chosen, err := ccl.Menu(strings.NewReader(input), &out)(devices)
		assert.Contains(t, out.String(), "[2]")
		if expected < 0 {
			assert.ErrorIs(t, err, clerr.ErrNoDevice, "%q", input)
		} else if assert.NoError(t, err, "%q", input) {
			assert.True(t, len(chosen) == 1 && chosen[0] == devices[expected], "%q", input)
		}
	}
}

func TestFailingPlatformIsSkippedUntilItRecovers(t *testing.T) {
	if !runInChildProcess(t, "CCL_DEVICE=") {
		return
	}
	for _, status := range []clerr.Code{clerr.OutOfHostMemory, clerr.InvalidPlatform} {
		restore := cl.Intercept(func(c *cl.Call) {
			if c.Func.Name == "clGetDeviceIDs" {
				c.Status = status
			} else {
				c.Do()
			}
		})
		_, err := ccl.Devices()
		restore()
		assert.ErrorIs(t, err, clerr.ErrNoDevice)
		assert.ErrorIs(t, err, status)
	}
	_, err := ccl.Devices()
	assert.NoError(t, err)
}

func TestNoDeviceErrorHasInstallationHint(t *testing.T) {
	if !runInChildProcess(t) {
		return
	}
	defer cl.Intercept(func(c *cl.Call) {
		if c.Do(); c.Func.Name == "clGetDeviceIDs" {
			c.Status = clerr.DeviceNotFound
		}
	})()
	platforms, err := ccl.Platforms()
	require.NoError(t, err)
	assert.Empty(t, platforms[0].Devices())
	_, err = ccl.NewContext()
	assert.ErrorContains(t, err, "no OpenCL platform has a device; install")
}

// injectPlatformVersion makes every platform report version, which has the length of "3.0".
func injectPlatformVersion(t *testing.T, version string) {
	t.Cleanup(cl.Intercept(func(c *cl.Call) {
		if c.Do(); c.Func.Name == "clGetPlatformInfo" && c.Args[1] == cl.PlatformVersion && c.Args[3] != 0 {
			copy(memview.At(c.Args[3], int(c.Args[2])), "OpenCL "+version)
		}
	}))
	_, err := ccl.Devices()
	require.NoError(t, err)
}

func TestPoCLsBasicDeviceSharesNoContextWithAThreadedOne(t *testing.T) {
	t.Parallel()
	if _, q := cltest.Setup(t); !quirks.Of(q.Device()).Has(quirks.DevicesFromEnvironment) {
		t.Skip("only PoCL has such a device")
	}
	if !runInChildProcess(t, "POCL_DEVICES=pthread basic", "CCL_DEVICE=portable") {
		return
	}
	devices, err := ccl.Devices()
	require.NoError(t, err)
	require.Len(t, devices, 2)
	_, err = ccl.NewContextFromDevices(devices...)
	assert.ErrorIs(t, err, clerr.ErrNotSupported)
}

func TestOpenCL12PlatformUsesOpenCL12EntryPoints(t *testing.T) {
	if !runInChildProcess(t) {
		return
	}
	injectPlatformVersion(t, "1.2")
	calls := countDriverCalls(t, "clCreateCommandQueue")
	q := cltest.Queue(t, cltest.NewUncheckedContext(t))
	assert.EqualValues(t, 1, calls.Load())
	assert.False(t, q.Device().Supports(2, 0))
}

func TestAPlatformBeforeOpenCL12IsNotSupported(t *testing.T) {
	if !runInChildProcess(t) {
		return
	}
	injectPlatformVersion(t, "1.1")
	_, err := ccl.NewContext()
	assert.ErrorIs(t, err, clerr.ErrNotSupported)
	assert.ErrorContains(t, err, "requires OpenCL 1.2")
}
