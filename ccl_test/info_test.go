package ccl_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/info"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
)

func queryParam[O, T any](t *testing.T, p info.Param[O, T], object O) T {
	t.Helper()
	value, err := p.Of(object)
	require.NoError(t, err)
	return value
}

// assertMinParamCount queries every parameter of set, and expects at least minimum values.
func assertMinParamCount[O any](t *testing.T, minimum int, set *info.Set[O], object O) {
	t.Helper()
	values, err := set.Of(object)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, len(values), minimum, "%v", object)
}

func TestInfoAgreesWithTheDevicesMethods(t *testing.T) {
	t.Parallel()
	_, q := cltest.Setup(t)
	d := q.Device()
	assertMinParamCount(t, 5, info.PlatformParams, d.Platform())
	assertMinParamCount(t, 70, info.DeviceParams, d)

	assert.Equal(t, d.Platform().Name(), strings.TrimSpace(queryParam(t, info.PlatformName, d.Platform())))
	assert.EqualValues(t, d.Platform().Handle(), queryParam(t, info.DevicePlatform, d))
	assert.EqualValues(t, d.ComputeUnits(), queryParam(t, info.DeviceMaxComputeUnits, d))
	assert.EqualValues(t, d.GlobalMemSize(), queryParam(t, info.DeviceGlobalMemSize, d))
	assert.EqualValues(t, d.ClockMHz(), queryParam(t, info.DeviceMaxClockFrequency, d))
	assert.EqualValues(t, d.MaxConstantSize(), queryParam(t, info.DeviceMaxConstantBufferSize, d))
	assert.EqualValues(t, d.MaxWorkItemSizes()[2], queryParam(t, info.DeviceMaxWorkItemSizes, d)[2])
	assert.Equal(t, d.Extensions(), strings.Fields(queryParam(t, info.DeviceExtensions, d)))
	assert.Equal(t, d.DriverVersion(), strings.TrimSpace(queryParam(t, info.DriverVersion, d)))
	assert.Regexp(t, `^OpenCL C \d\.\d`, d.CVersion())
	assert.Equal(t, d.HasImages(), queryParam(t, info.DeviceImageSupport, d))
	assert.Equal(t, d.IsIntegrated(), queryParam(t, info.DeviceHostUnifiedMemory, d))
	assert.Equal(t, d.HasDouble(), queryParam(t, info.DevicePreferredVectorWidthDouble, d) > 0)

	unordered, err := ccl.NewQueue(q.Context(), ccl.OutOfOrder())
	unordered.Destroy()
	assert.Equal(t, err == nil, d.HasOutOfOrder())
}

func TestInfoOfEveryKindOfObject(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	q := cltest.Queue(t, ctx, ccl.Profiling())
	d := q.Device()
	assertMinParamCount(t, 4, info.ContextParams, ctx)
	assert.Equal(t, []info.Address{info.Address(d.Handle())}, queryParam(t, info.ContextDevices, ctx))
	assertMinParamCount(t, 4, info.QueueParams, q)
	assert.Equal(t, info.QueueProfilingEnable, queryParam(t, info.QueueProperties, q))

	b := cltest.Buffer(t, ctx, make([]int16, 24))
	assertMinParamCount(t, 9, info.MemParams, ccl.Mem(b))
	assert.Equal(t, uint64(48), queryParam(t, info.MemSize, ccl.Mem(b)))

	program := cltest.Program(t, ctx, `__attribute__((reqd_work_group_size(4, 2, 1)))
		kernel void mark(global short* out, constant short* in) { out[0] = in[0]; }`)
	assertMinParamCount(t, 8, info.ProgramParams, program)
	assert.Equal(t, "mark", queryParam(t, info.ProgramKernelNames, program))
	assertMinParamCount(t, 4, info.BuildParams, info.Build{Program: program, Device: d})
	assert.Equal(t, info.BuildSuccess, queryParam(t, info.ProgramBuildStatus, info.Build{Program: program, Device: d}))

	k, err := program.Kernel("mark")
	require.NoError(t, err)
	assertMinParamCount(t, 6, info.KernelParams, k)
	assert.Equal(t, uint32(2), queryParam(t, info.KernelNumArgs, k))
	second, group := info.Arg{Kernel: k, Index: 1}, info.WorkGroup{Kernel: k, Device: d}
	assertMinParamCount(t, 5, info.ArgParams, second)
	assert.Equal(t, info.KernelArgAddressConstant, queryParam(t, info.KernelArgAddressQualifier, second))
	assertMinParamCount(t, 5, info.WorkGroupParams, group)
	assert.Equal(t, []uint64{4, 2, 1}, queryParam(t, info.KernelCompileWorkGroupSize, group))
	_, err = info.KernelArgName.Of(info.Arg{Kernel: k, Index: 2})
	assert.ErrorIs(t, err, clerr.InvalidArgIndex)

	count, err := info.KernelSubGroupCountForNDRange.Of(info.SubGroups{Kernel: k, Device: d, Input: []int{4, 2, 1}})
	if maxCount, _ := info.DeviceMaxNumSubGroups.Of(d); maxCount > 0 {
		require.NoError(t, err)
		assert.Contains(t, []uint64{1, 2, 4, 8}, count)
	} else {
		assert.ErrorIs(t, err, clerr.ErrNotSupported)
	}

	event, err := b.EnqueueWrite(q, make([]int16, 24))
	require.NoError(t, err)
	defer event.Ref().Destroy()
	require.NoError(t, event.Wait())
	assertMinParamCount(t, 5, info.EventParams, event)
	assert.Equal(t, info.CommandWriteBuffer, queryParam(t, info.EventCommandType, event))
	assertMinParamCount(t, 4, info.ProfilingParams, event)
	times, err := event.Times()
	require.NoError(t, err)
	assert.EqualValues(t, times.End, queryParam(t, info.ProfilingCommandEnd, event))
}

func TestInfoNamesTheExtensionThatAParameterRequires(t *testing.T) {
	t.Parallel()
	_, q := cltest.Setup(t)
	d := q.Device()
	missing, extension := info.DeviceWarpSizeNV, "cl_nv_device_attribute_query"
	if d.HasExtension(extension) {
		missing, extension = info.DeviceNumSlicesIntel, "cl_intel_device_attribute_query"
	}
	_, err := missing.Of(d)
	assert.ErrorIs(t, err, clerr.ErrNotSupported)
	assert.NotErrorIs(t, err, clerr.ErrArgument)
	assert.ErrorContains(t, err, extension)

	values, err := info.DeviceParams.Of(d)
	require.NoError(t, err)
	assert.Contains(t, info.DeviceParams.Names(), missing.String())
	assert.False(t, slices.ContainsFunc(values, func(v info.Value) bool { return v.Name == missing.String() }))
}

//cclvet:ignore tests use after release
func TestInfoRejectsFreedAndNilWrappers(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	b, err := ccl.NewBuffer[byte](ctx, 1)
	require.NoError(t, err)
	b.Destroy()
	failure := func(_ []info.Value, err error) error { return err }
	for i, err := range []error{
		failure(info.MemParams.Of(b)), failure(info.MemParams.Of(nil)), failure(info.DeviceParams.Of(nil)),
		failure(info.QueueParams.Of(new(ccl.Queue))), failure(info.ArgParams.Of(info.Arg{})),
		failure(info.BuildParams.Of(info.Build{})), failure(info.SubGroupParams.Of(info.SubGroups{Device: q.Device()})),
	} {
		assert.ErrorIs(t, err, clerr.ErrDestroyed, "case %d", i)
	}
	_, err = info.Param[*ccl.Queue, int]{}.Of(q)
	assert.ErrorIs(t, err, clerr.ErrArgument)
	assert.Empty(t, (*ccl.Device)(nil).DriverVersion())
}
