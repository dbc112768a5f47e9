package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/info"
	"github.com/goccl/goccl/internal/display"
)

type devinfoCommand struct {
	Device string   `arg:"" optional:"" help:"An index, or a substring of a device, vendor or platform name."`
	All    bool     `short:"a" xor:"selection" help:"Show every parameter that the device and its platform support."`
	Params []string `name:"param" short:"p" xor:"selection" placeholder:"NAME" help:"Show these parameters, each selected by its name or a substring."`
	JSON   bool     `help:"Write JSON."`

	selectedNames []string // the parameter names that Params match
}

func (*devinfoCommand) Help() string {
	return `Devices are listed best first, as the library ranks them. CCL_DEVICE filters the list.

Examples:

	ccl devinfo
	ccl devinfo 0
	ccl devinfo nvidia --all
	ccl devinfo -p CL_DEVICE_LOCAL_MEM_SIZE -p image2d
	ccl devinfo --all --json`
}

// defaultParams are shown for one device, and in JSON, without --all or --param.
var defaultParams = []string{
	"CL_PLATFORM_NAME", "CL_DEVICE_NAME", "CL_DEVICE_VENDOR", "CL_DEVICE_TYPE", "CL_DEVICE_VERSION",
	"CL_DEVICE_OPENCL_C_VERSION", "CL_DRIVER_VERSION", "CL_DEVICE_MAX_COMPUTE_UNITS", "CL_DEVICE_MAX_CLOCK_FREQUENCY",
	"CL_DEVICE_MAX_WORK_GROUP_SIZE", "CL_DEVICE_MAX_WORK_ITEM_SIZES", "CL_DEVICE_GLOBAL_MEM_SIZE",
	"CL_DEVICE_MAX_MEM_ALLOC_SIZE", "CL_DEVICE_LOCAL_MEM_SIZE", "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE",
	"CL_DEVICE_IMAGE_SUPPORT", "CL_DEVICE_QUEUE_PROPERTIES", "CL_DEVICE_EXTENSIONS",
}

// Validate resolves --param and --all to parameter names.
func (c *devinfoCommand) Validate() error {
	knownNames := slices.Concat(info.PlatformParams.Names(), info.DeviceParams.Names())
	for _, param := range c.Params {
		query := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToUpper(strings.TrimSpace(param)))
		matches := filterNames(knownNames, func(name string) bool { return name == query || name == "CL_"+query || name == "CL_DEVICE_"+query })
		if len(matches) == 0 {
			matches = filterNames(knownNames, func(name string) bool { return strings.Contains(name, query) })
		}
		if len(matches) == 0 {
			return fmt.Errorf("--param %q matches no parameter name; --all lists them", param)
		}
		c.selectedNames = append(c.selectedNames, filterNames(matches, func(name string) bool { return !slices.Contains(c.selectedNames, name) })...)
	}
	switch {
	case c.All:
		c.selectedNames = knownNames
	case c.selectedNames == nil:
		c.selectedNames = defaultParams
	}
	return nil
}

func filterNames(names []string, predicate func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !predicate(name) })
}

// deviceParams are the selected parameters of a device.
type deviceParams struct {
	Index      int                        `json:"index"`
	Name       string                     `json:"name"`
	Parameters map[string]json.RawMessage `json:"parameters"` // null if selected by --param and not supported
	Units      map[string]string          `json:"units"`

	rows [][]string
}

func (c *devinfoCommand) Run(s streams) error {
	all, err := ccl.Devices()
	if err != nil {
		return err
	}
	if c.Device == "" && !c.All && c.Params == nil && !c.JSON {
		_, err := io.WriteString(s.out, formatDeviceTable(all))
		return err
	}
	devices, err := ccl.Devices(newDeviceFilter(c.Device))
	if err != nil {
		return err
	}
	results, sections := make([]deviceParams, len(devices)), make([]string, len(devices))
	for i, d := range devices {
		if results[i], err = c.queryParams(d, slices.Index(all, d)); err != nil {
			return err
		}
		sections[i] = fmt.Sprintf("Device %d: %s\n%s",
			results[i].Index, display.EscapeControls(d.Name()), display.FormatTable("lll", results[i].rows))
	}
	if c.JSON {
		encoder := json.NewEncoder(s.out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(results)
	}
	_, err = io.WriteString(s.out, strings.Join(sections, "\n"))
	return err
}

func formatDeviceTable(devices []*ccl.Device) string {
	rows := [][]string{{"#", "Name", "Type", "Platform", "OpenCL", "Units", "Memory", "Local", "Group"}}
	for i, d := range devices {
		version, _, _ := strings.Cut(strings.TrimPrefix(d.Version(), "OpenCL "), " ")
		rows = append(rows, []string{
			strconv.Itoa(i), d.Name(), d.Type().String(), d.Platform().Name(), version, strconv.Itoa(d.ComputeUnits()),
			display.FormatBytes(uint64(d.GlobalMemSize())), display.FormatBytes(uint64(d.LocalMemSize())), strconv.Itoa(d.MaxWorkGroupSize()),
		})
	}
	return display.FormatTable("rllllrrrr", rows)
}

func (c *devinfoCommand) queryParams(d *ccl.Device, index int) (deviceParams, error) {
	out := deviceParams{Index: index, Name: d.Name(), Parameters: map[string]json.RawMessage{}, Units: map[string]string{}}
	platformValues, err := info.PlatformParams.Of(d.Platform())
	if err != nil {
		return out, err
	}
	deviceValues, err := info.DeviceParams.Of(d)
	if err != nil {
		return out, err
	}
	values := slices.Concat(platformValues, deviceValues)
	for _, name := range c.selectedNames {
		v := info.Value{Text: "not supported"}
		if i := slices.IndexFunc(values, func(v info.Value) bool { return v.Name == name }); i >= 0 {
			v = values[i]
		} else if c.Params == nil {
			continue
		}
		out.Parameters[name] = v.JSON
		if v.Unit != "" {
			out.Units[name] = v.Unit
		}
		for _, line := range splitValue(v) {
			out.rows, name = append(out.rows, []string{"", name, line}), ""
		}
	}
	return out, nil
}

// splitValue returns one line for each item of a long list.
func splitValue(v info.Value) []string {
	const maxLineLength = 60
	switch {
	case len(v.Text) <= maxLineLength:
	case strings.HasSuffix(v.Name, "_EXTENSIONS"):
		return strings.Fields(v.Text)
	case strings.HasSuffix(v.Name, "_BUILT_IN_KERNELS"):
		return strings.Split(v.Text, ";")
	case v.JSON[0] == '[':
		return strings.Split(strings.ReplaceAll(v.Text, " | ", ", "), ", ")
	}
	return []string{v.Text}
}
