package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
)

func listDevices(t *testing.T) []*ccl.Device {
	devices, err := ccl.Devices()
	require.NoError(t, err)
	return devices
}

func (r *commandRunner) runDevinfoJSON(args ...string) (devices []deviceParams) {
	require.NoError(r.t, json.Unmarshal([]byte(r.requireSuccess(append([]string{"devinfo", "--json"}, args...)...)), &devices))
	return devices
}

func TestDevinfoListsDevicesInTheLibrarysOrder(t *testing.T) {
	runner, devices := newCommandRunner(t), listDevices(t)
	rows := strings.Split(strings.TrimSpace(runner.requireSuccess("devinfo")), "\n")[1:]
	require.Len(t, rows, len(devices))
	for i, d := range devices {
		assert.Regexp(t, fmt.Sprintf(`^ *%d  %s +%s .* %d$`, i, regexp.QuoteMeta(d.Name()), d.Type(), d.MaxWorkGroupSize()), rows[i])
	}
}

func TestDevinfoDescribesOneDevice(t *testing.T) {
	runner, devices := newCommandRunner(t), listDevices(t)
	last := len(devices) - 1
	text := runner.requireSuccess("devinfo", strconv.Itoa(last), "--all")
	assert.Regexp(t, fmt.Sprintf(`^Device %d: `, last), text)
	assert.Equal(t, 1, strings.Count(text, "CL_DEVICE_NAME "))
	assert.Regexp(t, fmt.Sprintf(`CL_DEVICE_LOCAL_MEM_SIZE +%d bytes \([\d.]+ [KM]iB\)\n`, devices[last].LocalMemSize()), text)
	assert.Regexp(t, `CL_DEVICE_MAX_CLOCK_FREQUENCY +\d+ MHz\n`, text)
	assert.Contains(t, text, " CL_FP_ROUND_TO_NEAREST")

	byName := runner.runDevinfoJSON(strings.ToUpper(devices[0].Name()))[0]
	assert.Len(t, byName.Parameters, len(defaultParams))
	assert.JSONEq(t, strconv.Itoa(devices[0].LocalMemSize()), string(byName.Parameters["CL_DEVICE_LOCAL_MEM_SIZE"]))
	assert.Equal(t, "bytes", byName.Units["CL_DEVICE_LOCAL_MEM_SIZE"])
}

func TestDevinfoShowsSelectedParameters(t *testing.T) {
	runner := newCommandRunner(t)
	text := runner.requireSuccess("devinfo", "0", "-p", "name,image2d", "-p", "CL_DEVICE_NAME", "-p", "job-slots")
	assert.Equal(t, []string{"CL_DEVICE_NAME", "CL_DEVICE_IMAGE2D_MAX_WIDTH", "CL_DEVICE_IMAGE2D_MAX_HEIGHT", "CL_DEVICE_JOB_SLOTS_ARM"},
		regexp.MustCompile(`CL_\w+`).FindAllString(text, -1))
	assert.Regexp(t, `CL_DEVICE_JOB_SLOTS_ARM +not supported\n`, text)
}

func TestDevinfoExplainsAMissingDevice(t *testing.T) {
	runner, devices := newCommandRunner(t), listDevices(t)
	assert.Contains(t, runner.requireFailure(exitFailure, "devinfo", "99"), devices[0].Name())
	assert.Contains(t, runner.requireFailure(exitFailure, "devinfo", "no such device"), devices[0].Name())
	runner.env = []string{"OCL_ICD_VENDORS=" + runner.dir, "OCL_ICD_FILENAMES="}
	assert.Contains(t, runner.requireFailure(exitFailure, "devinfo"), "install")
}
