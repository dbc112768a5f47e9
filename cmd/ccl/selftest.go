package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/display"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/selftest"
)

type selftestCommand struct {
	Checks  []string      `arg:"" optional:"" name:"check" help:"The checks to run. Default: all."`
	Device  string        `short:"d" help:"An index, or part of a name. Default: the best device."`
	Timeout time.Duration `default:"30s" help:"The time limit of each check."`
	Length  int           `default:"200003" help:"The number of elements in each array."` // a prime, and several tiles of each algorithm
	Child   string        `hidden:""`                                                     // the check, or describeDeviceTask, that this child process runs
}

// describeDeviceTask runs in a child process too, since a driver can crash in discovery.
const describeDeviceTask = "device"

func (*selftestCommand) Help() string {
	return `Each check compares the device's results with the host's. It runs in a child process, so a
driver's crash or hang fails that check only. Paste the output into a bug report.

Checks: ` + strings.Join(listCheckNames(), ", ") + `.

Examples:

	ccl selftest
	ccl selftest -d nvidia
	ccl selftest sort events --timeout 2m`
}

func listCheckNames() (names []string) {
	for _, check := range selftest.Checks {
		names = append(names, check.Name)
	}
	return names
}

// Validate rejects invalid flags, and selects all checks if none is named.
func (c *selftestCommand) Validate() error {
	names := listCheckNames()
	for _, name := range c.Checks {
		if !slices.Contains(names, name) {
			return fmt.Errorf("unknown check %q; the checks are %s", name, strings.Join(names, ", "))
		}
	}
	if len(c.Checks) == 0 {
		c.Checks = names
	}
	if c.Length < selftest.MinLength || c.Length > selftest.MaxLength {
		return fmt.Errorf("--length %d is outside %d to %d", c.Length, selftest.MinLength, selftest.MaxLength)
	}
	if c.Timeout <= 0 {
		return fmt.Errorf("--timeout %v is not positive", c.Timeout)
	}
	return nil
}

func (c *selftestCommand) Run(s streams) error {
	if c.Child != "" {
		return writeChildResult(s.out, c.runTask())
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	runInChild := func(task string) childResult {
		return runChild(c.Timeout, executable, "selftest", "--child="+task, "--device="+c.Device, fmt.Sprint("--length=", c.Length))
	}

	start := time.Now()
	fmt.Fprintf(s.out, "goccl:       %s\nSystem:      %s/%s, %s\n", getBuildVersion(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	device := runInChild(describeDeviceTask)
	if device.Status != statusPassed {
		return fmt.Errorf("select a device: %s", device.Message)
	}
	fmt.Fprintln(s.out, device.Message)

	counts := map[checkStatus]int{}
	for _, name := range c.Checks {
		checkStart := time.Now()
		result := runInChild(name)
		counts[result.Status]++
		fmt.Fprintf(s.out, "%-7s  %-16s %6.2f s\n", result.Status, name, time.Since(checkStart).Seconds())
		for line := range strings.Lines(result.Message) {
			fmt.Fprintf(s.out, "    %s\n", display.EscapeControls(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
		}
	}
	failedCount := len(c.Checks) - counts[statusPassed] - counts[statusSkipped]
	fmt.Fprintf(s.out, "\n%d passed, %d skipped, %d failed in %.1f s\n", counts[statusPassed], counts[statusSkipped], failedCount, time.Since(start).Seconds())
	if failedCount > 0 {
		return fmt.Errorf("%s failed", display.FormatCount(failedCount, "check"))
	}
	return nil
}

// runTask runs c.Child in this process.
func (c *selftestCommand) runTask() childResult {
	filter := newDeviceFilter(c.Device)
	if index := slices.Index(listCheckNames(), c.Child); index >= 0 {
		return newChildResult("", selftest.Checks[index].Run(filter, c.Length))
	}
	devices, err := ccl.Devices(filter)
	if err != nil {
		return newChildResult("", err)
	}
	return newChildResult(formatDeviceSummary(devices[0]), nil)
}

func formatDeviceSummary(d *ccl.Device) string {
	var summary strings.Builder
	addLine := func(label, format string, args ...any) {
		fmt.Fprintf(&summary, "%-12s %s\n", label+":", display.EscapeControls(fmt.Sprintf(format, args...)))
	}
	addLine("Platform", "%s, %s", d.Platform().Name(), d.Platform().Version())
	addLine("Device", "%s (%s), %s", d.Name(), d.Type(), d.Version())
	addLine("Driver", "%s, %s", d.DriverVersion(), d.CVersion())
	addLine("Limits", "%s, %s global, %s local, work-group size %d", display.FormatCount(d.ComputeUnits(), "compute unit"),
		display.FormatBytes(uint64(d.GlobalMemSize())), display.FormatBytes(uint64(d.LocalMemSize())), d.MaxWorkGroupSize())
	addLine("Workarounds", "%s", cmp.Or(strings.Join(quirks.Of(d).Names(), ", "), "none"))
	return summary.String()
}
