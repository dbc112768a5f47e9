package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/display"
)

// describeProgram returns the type of the build result, and each kernel's signature and resource usage.
func (c *buildCommand) describeProgram(program *ccl.Program) (string, error) {
	d := program.Context().Devices()[0]
	device := display.EscapeControls(d.Name())
	switch {
	case c.Compile:
		return "Compiled an object for " + device + ".\n", nil
	case c.Library:
		return "Linked a library for " + device + ".\n", nil
	}
	names, err := program.KernelNames()
	if err != nil {
		return "", err
	}
	sections := []string{fmt.Sprintf("Built %s for %s.\n", display.FormatCount(len(names), "kernel"), device)}
	for _, name := range names {
		k, err := program.Kernel(name)
		if err != nil {
			return "", err
		}
		rows, err := c.formatKernelRows(k, d)
		if err != nil {
			return "", err
		}
		sections = append(sections, display.EscapeControls(k.Signature())+"\n"+display.FormatTable("lll", rows))
	}
	return strings.Join(sections, "\n"), nil
}

func (c *buildCommand) formatKernelRows(k *ccl.Kernel, d *ccl.Device) ([][]string, error) {
	groupInfo, err := k.WorkGroupInfo(d)
	if err != nil {
		return nil, err
	}
	groupSize := fmt.Sprintf("up to %d, best a multiple of %d", groupInfo.MaxSize, groupInfo.PreferredMultiple)
	size := []int{1 << 20}
	if required := groupInfo.RequiredSize; required != nil {
		groupSize = formatDimensions(required) + ", required"
		if required[2] > 1 {
			size = []int{128, 128, 64}
		} else if required[1] > 1 {
			size = []int{1024, 1024}
		}
	}
	if c.globalSize != nil {
		size = c.globalSize
	}
	// An error for one kernel must not suppress the description of the others.
	suggested, err := k.SuggestWorksizes(d, size...)
	suggestion := fmt.Sprintf("global %s, local %s for %s items", formatDimensions(suggested.GlobalSize()), formatDimensions(suggested.LocalSize()), formatDimensions(size))
	if err != nil {
		suggestion = "none: " + err.Error()
	}
	return [][]string{
		{"", "Group size", groupSize},
		{"", "Local memory", display.FormatBytes(uint64(groupInfo.LocalMemSize))},
		{"", "Private memory", display.FormatBytes(uint64(groupInfo.PrivateMemSize))},
		{"", "Suggested sizes", suggestion},
	}, nil
}

func formatDimensions(size []int) string {
	parts := make([]string, len(size))
	for i, n := range size {
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, "x")
}
