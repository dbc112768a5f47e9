package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

func TestMain(m *testing.M) { cltest.Main(m, main) }

func TestListsDevicesAndComputesSquares(t *testing.T) {
	devices, err := ccl.Devices()
	require.NoError(t, err)
	types := map[ccl.DeviceType]int{}
	for _, d := range devices {
		types[d.Type()]++
	}
	squares := cltest.Make(8, func(i int) int { return i * i })

	stdout, stderr, status := cltest.Run(t, cltest.Command(t))
	require.Zero(t, status, stderr)
	assert.Contains(t, stdout, fmt.Sprintf("GPUs: %d\n", types[ccl.TypeGPU]))
	assert.Contains(t, stdout, fmt.Sprintf("CPUs: %d\n", types[ccl.TypeCPU]))
	assert.Contains(t, stdout, fmt.Sprintf("By memory: %d\n", len(devices)))
	assert.Contains(t, stdout, fmt.Sprintf(": %v\nEvery wrapper was freed.\n", squares))
	if types[ccl.TypeGPU] > 0 {
		assert.Contains(t, stdout, "Squares on "+devices[0].Name())
	}

	lastName := devices[len(devices)-1].Name()
	stdout, stderr, status = cltest.Run(t, cltest.Command(t, strings.ToUpper(lastName)))
	require.Zero(t, status, stderr)
	assert.Contains(t, stdout, fmt.Sprintf("Squares on %s: %v\n", lastName, squares))
}

func TestUnknownNameErrorListsTheDevices(t *testing.T) {
	_, stderr, status := cltest.Run(t, cltest.Command(t, "no such device"))
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "the devices are [0] ")
}
