package info

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/memcheck"
)

func TestMain(m *testing.M) { memcheck.VerifyTestMain(m) }

func TestValuesOfOtherDriversAreDecoded(t *testing.T) {
	assert.Equal(t, "00010203-0405-0607-0809-0a0b0c0d0e0f",
		DeviceUUIDKHR.decode([]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}))
	assert.Equal(t, "0001:c3:1f.2", DevicePCIBusInfoKHR.decode([]byte{1, 0, 0, 0, 0xc3, 0, 0, 0, 0x1f, 0, 0, 0, 2, 0, 0, 0}))
	assert.Equal(t, BuildError, ProgramBuildStatus.decode([]byte{0xfe, 0xff, 0xff, 0xff}))
	assert.Equal(t, uint64(0x201), DeviceMaxWorkGroupSize.decode([]byte{1, 2, 0, 0}), "narrower than specified")
	assert.Equal(t, []uint64{7}, DeviceMaxWorkItemSizes.decode([]byte{7, 0, 0, 0, 0, 0, 0, 0, 1}), "a partial element")
	assert.Empty(t, DevicePartitionType.decode(make([]byte, 8)))
	assert.Equal(t, "0000:00:00.0", DevicePCIBusInfoKHR.decode(nil))

	raw := append([]byte{0x05, 0x20, 0xc0, 0x00, 'c', 'l'}, make([]byte, 62)...)
	assert.Equal(t, "[cl 3.2.5]", fmt.Sprint(DeviceExtensionsWithVersion.decode(raw)))
}

func TestUnknownValuesAreFormattedAsNumbers(t *testing.T) {
	for value, expected := range map[fmt.Stringer][2]string{
		FPDenorm | FPFMA | 1<<40: {"CL_FP_DENORM | CL_FP_FMA | 0x10000000000", `["CL_FP_DENORM","CL_FP_FMA","0x10000000000"]`},
		DeviceTypeGPU:            {"CL_DEVICE_TYPE_GPU", `["CL_DEVICE_TYPE_GPU"]`},
		SVMFlags(0):              {"none", `[]`},
		Running:                  {"CL_RUNNING", `"CL_RUNNING"`},
		ExecutionStatus(-5):      {"-5", `"-5"`},
	} {
		encoded, err := json.Marshal(value)
		require.NoError(t, err)
		assert.Equal(t, expected, [2]string{value.String(), string(encoded)})
	}
}
