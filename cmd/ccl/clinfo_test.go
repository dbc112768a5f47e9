//go:build clinfo

package main

import (
	"encoding/json"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
)

func TestDevinfoAgreesWithClinfo(t *testing.T) {
	runner := newCommandRunner(t)
	platforms, err := ccl.Platforms()
	require.NoError(t, err)
	// PoCL sizes its memory by the free memory, which changes between two processes.
	runner.env = []string{"POCL_MEMORY_LIMIT=1"}
	actual := runner.runDevinfoJSON("--all")
	for i, d := range listDevices(t) {
		position := strconv.Itoa(slices.Index(platforms, d.Platform())) + ":" + strconv.Itoa(slices.Index(d.Platform().Devices(), d))
		clinfo := exec.CommandContext(t.Context(), "clinfo", "--raw", "-d", position)
		clinfo.Env = append(clinfo.Environ(), runner.env...)
		raw, err := clinfo.Output()
		require.NoError(t, err)

		expected := map[string]string{}
		for _, m := range regexp.MustCompile(`(?m)^(?:\[[^/]*/[\d*]+\])? +(CL_\w+) *(.*)$`).FindAllStringSubmatch(string(raw), -1) {
			if !strings.HasPrefix(m[1], "CL_ICDL_") { // the loader's parameters
				expected[m[1]] = strings.TrimSpace(m[2])
			}
		}
		var missing []string
		for name, text := range expected {
			if value, ok := actual[i].Parameters[name]; ok {
				assertSameValue(t, name, text, value)
			} else {
				missing = append(missing, name)
			}
		}
		t.Logf("%s: %d of clinfo's %d parameters, and %d in all; missing %v",
			d.Name(), len(expected)-len(missing), len(expected), len(actual[i].Parameters), missing)
		assert.Greater(t, len(expected), 60)
		assert.LessOrEqual(t, 20*len(missing), len(expected), "more than 5% are missing")
	}
}

// assertSameValue compares numbers, booleans and the names of flags.
func assertSameValue(t *testing.T, name, expected string, actual json.RawMessage) {
	constants := regexp.MustCompile(`CL_\w+`)
	switch text := string(actual); {
	case text == "true" || text == "false":
		assert.Equal(t, expected, "CL_"+strings.ToUpper(text), name)
	case regexp.MustCompile(`^\d+$`).MatchString(text):
		number, err := strconv.ParseUint(expected, 0, 64)
		require.NoError(t, err, name)
		assert.Equal(t, strconv.FormatUint(number, 10), text, name)
	default:
		switch name {
		case "CL_DEVICE_PARTITION_PROPERTIES": // clinfo's value for an empty list
			expected = strings.TrimPrefix(expected, "CL_NONE")
		case "CL_DEVICE_DOUBLE_FP_CONFIG", "CL_DEVICE_HALF_FP_CONFIG": // clinfo decodes this bit only for float
			text = strings.ReplaceAll(text, "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT", "")
		}
		assert.ElementsMatch(t, constants.FindAllString(expected, -1), constants.FindAllString(text, -1), name)
	}
}
