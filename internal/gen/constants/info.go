package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	versionGuard  = regexp.MustCompile(`^#ifdef CL_VERSION_(\d)_(\d)`)
	extensionName = regexp.MustCompile(`\bcl_(khr|ext|nv|amd|arm|intel|qcom|img)_\w+`)
	extensionInfo = regexp.MustCompile(`^CL_(PLATFORM|DEVICE|DRIVER)_`)

	// paramTrait is how the C++ bindings state the type of a parameter.
	paramTrait = regexp.MustCompile(`(?m)(?:F|TRAITS_)\(cl_\w+, *(CL_\w+) *, *(.*?) *\)`)
	vectorOf   = regexp.MustCompile(`^vector<(.+)>$`)
	initialism = regexp.MustCompile(`(Fp|Fma|Cpu|Gpu|Numa|Uuid|Luid|Pci|Pcie|Icd|Spir|Simd|Nv|Amd|Arm|Ext|Ip|Lod|Yuv)([A-Z]|$)`)
)

// formatPublicName is formatGoName with more uppercase words.
func formatPublicName(c string) string {
	name := strings.NewReplacer("Opencl", "OpenCL", "Ndrange", "NDRange", "Memobject", "MemObject", "Ils", "ILs",
		"1d", "1D", "2d", "2D", "3d", "3D").Replace(formatGoName(c))
	for initialism.MatchString(name) {
		name = initialism.ReplaceAllStringFunc(name, strings.ToUpper)
	}
	return name
}

// writeInfo writes the parameters and the named types of package info.
func writeInfo(headers string, groups []*group) {
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(headers, name))
		if err != nil {
			log.Fatal(err)
		}
		return string(text)
	}
	h := infoHeaders{groups: groups, requirements: map[string]string{}, types: map[string]string{}}
	h.readVersions(read("cl.h"))
	h.readExtensions(read("cl_ext.h") + additionalDefines)
	for _, m := range paramTrait.FindAllStringSubmatch(read("opencl.hpp"), -1) {
		h.types[m[1]] = strings.ReplaceAll(m[2], "cl::", "")
	}
	writeSource("../../ccl/info/params_gen.go", "info", h.formatParams())
	writeSource("../../ccl/info/names_gen.go", "info", h.formatNames())
}

type infoHeaders struct {
	groups       []*group
	extensions   []constant
	requirements map[string]string // the version or extension that introduced each constant
	types        map[string]string // of parameters, in C++
}

func (h *infoHeaders) readVersions(header string) {
	version := ""
	for line := range strings.Lines(header) {
		if m := versionGuard.FindStringSubmatch(line); m != nil {
			version = "OpenCL " + m[1] + "." + m[2]
		} else if strings.HasPrefix(line, "#endif") {
			version = ""
		} else if m := define.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			h.requirements[m[1]] = version
		}
	}
}

func (h *infoHeaders) readExtensions(header string) {
	extension := ""
	for line := range strings.Lines(header) {
		extension = cmp.Or(extensionName.FindString(line), extension)
		if m := define.FindStringSubmatch(strings.TrimSpace(line)); m != nil && !excludedName.MatchString(extension) {
			h.extensions = append(h.extensions, constant{m[1], m[2]})
			h.requirements[m[1]] = cmp.Or(h.requirements[m[1]], extension)
		}
	}
}

func (h *infoHeaders) formatParams() string {
	var b strings.Builder
	for _, g := range h.groups {
		if sets[g.name] == "" {
			continue
		}
		fmt.Fprintf(&b, "// The parameters of [%s].\nvar (\n", sets[g.name])
		for _, c := range slices.Concat(g.constants, h.listExtensionParams(g)) {
			if !excludedName.MatchString(c.name) {
				fmt.Fprintf(&b, "%s = defineParam(%s, %q, %s, %s, %q, %q)\n", formatPublicName(c.name), sets[g.name],
					c.name, c.value, selectDecoder(c.name, h.getParamType(c.name)), lookupByPattern(units, c.name), h.requirements[c.name])
			}
		}
		b.WriteString(")\n\n")
	}
	return b.String()
}

// listExtensionParams returns what extensions add to g, without aliases of its constants.
func (h *infoHeaders) listExtensionParams(g *group) (params []constant) {
	for _, c := range h.extensions {
		kind := strings.Replace(extensionInfo.FindString(c.name), "DRIVER", "DEVICE", 1)
		known := slices.ContainsFunc(g.constants, func(core constant) bool { return core.value == c.value })
		if strings.ToLower(kind)+"info" == g.name && h.getParamType(c.name) != "" && !known {
			params = append(params, c)
		}
	}
	return params
}

func (h *infoHeaders) getParamType(param string) string {
	return cmp.Or(lookupByPattern(additionalTypes, param), h.types[param])
}

// lookupByPattern returns the value of the first pattern that matches name after "CL_".
func lookupByPattern(table [][2]string, name string) string {
	for _, row := range table {
		if regexp.MustCompile(`^CL_(` + row[0] + `)$`).MatchString(name) {
			return row[1]
		}
	}
	return ""
}

func selectDecoder(param, cType string) string {
	if d := decoders[cType]; d != "" {
		return d
	}
	function := "decodeNumber"
	if m := vectorOf.FindStringSubmatch(cType); m != nil {
		function, cType = "decodeList", m[1]
	}
	element := numberTypes[cType]
	if i := slices.IndexFunc(namedTypes, func(t namedType) bool { return t.c == cType }); i >= 0 {
		element = namedTypes[i].name
	}
	if element == "" {
		log.Fatalf("%s has the unknown type %q", param, cType)
	}
	return function + "[" + element + "]"
}

const namedTypeSource = `// %[1]s is OpenCL's %[2]s.
type %[1]s %[3]s

// The values of [%[1]s].
const (
%[4]s)

var namesOf%[1]s = nameTable[%[1]s]{
%[5]s}

// String returns the C name of v, or of each of its flags.
func (v %[1]s) String() string { return namesOf%[1]s.format%[6]s(v) }

// MarshalJSON returns the C name of v as a JSON string, or those of its flags as an array.
func (v %[1]s) MarshalJSON() ([]byte, error) { return namesOf%[1]s.marshal%[6]s(v) }

`

func (h *infoHeaders) formatNames() string {
	var b strings.Builder
	for _, t := range namedTypes {
		var values, table strings.Builder
		for _, c := range h.listValues(t) {
			fmt.Fprintf(&values, "%s %s = %s\n", formatPublicName(c.name), t.name, strings.Trim(c.value, "()"))
			fmt.Fprintf(&table, "{%s, %q},\n", formatPublicName(c.name), c.name)
		}
		form := "Enum"
		if t.base == bitfield {
			form = "Flags"
		}
		fmt.Fprintf(&b, namedTypeSource, t.name, t.c, t.base, &values, &table, form)
	}
	return b.String()
}

func (h *infoHeaders) listValues(t namedType) (values []constant) {
	if t.pattern == "" {
		return h.groups[slices.IndexFunc(h.groups, func(g *group) bool { return g.name == t.c })].constants
	}
	pattern := regexp.MustCompile(t.pattern)
	for _, c := range h.extensions {
		if pattern.MatchString(c.name + "=" + c.value) {
			values = append(values, c)
		}
	}
	return values
}
