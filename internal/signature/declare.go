package signature

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

var (
	identifier    = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	notIdentifier = regexp.MustCompile(`[\[\], ]+`)
	importPath    = regexp.MustCompile(`[^\[\], ]*\.`)

	// keywords are those of OpenCL C that Go allows as names, beside the
	// built-in types and qualifiers.
	keywords = strings.Fields(`auto bool do enum extern inline kernel pipe register signed sizeof static
		typedef union while true false vec_step sampler_t event_t size_t`)
)

// Declare returns the OpenCL C typedefs of a Go struct and the structs in it.
func Declare(t reflect.Type) (string, error) {
	if t.Kind() != reflect.Struct || t.Name() == "" {
		return "", fmt.Errorf("type %s is not a named struct", t)
	}
	if e, err := describeElement(t); err != nil {
		return "", err
	} else if e.paddingErr != nil {
		return "", fmt.Errorf("type %s: %w", t, e.paddingErr)
	}
	d := declarer{declared: map[string]reflect.Type{}}
	if _, err := d.declareType(t, ""); err != nil {
		return "", err
	}
	if d.usesHalf {
		return "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n" + d.out.String(), nil
	}
	return d.out.String(), nil
}

type declarer struct {
	out      strings.Builder
	declared map[string]reflect.Type
	usesHalf bool
}

// declareType returns how to spell t, which is not a plain array, and declares it
// first if it is a named struct.
func (d *declarer) declareType(t reflect.Type, indent string) (string, error) {
	if t.Kind() != reflect.Struct {
		e, err := describeElement(t)
		if err != nil {
			return "", err
		}
		d.usesHalf = d.usesHalf || e.Scalar == Half
		return newNumberType(e.Scalar, e.Width).String(), nil
	}
	if t.Name() == "" {
		return d.formatBody(t, indent)
	}

	// An instance of a generic type, Pair[some/pkg.T], becomes Pair_T.
	name := notIdentifier.ReplaceAllString(strings.TrimRight(importPath.ReplaceAllString(t.Name(), ""), "]"), "_")
	switch other := d.declared[name]; {
	case other == t:
		return name, nil
	case other != nil:
		return "", fmt.Errorf("types %s and %s would both be called %s", other, t, name)
	case !isUsableName(name):
		return "", fmt.Errorf("type %s: OpenCL C does not allow the name %q", t, name)
	}
	d.declared[name] = t
	body, err := d.formatBody(t, "")
	if err != nil {
		return "", err
	}
	// The guard lets two declarations share a struct. Its checksum keeps it
	// from hiding a different struct of the same name.
	guard := fmt.Sprintf("CCL_%s_%08X", name, crc32.ChecksumIEEE([]byte(body)))
	fmt.Fprintf(&d.out, "#ifndef %s\n#define %[1]s\ntypedef %s %s;\n#endif\n", guard, body, name)
	return name, nil
}

func (d *declarer) formatBody(t reflect.Type, indent string) (string, error) {
	body, usedNames := "struct {\n", map[string]bool{}
	for f := range t.Fields() {
		if f.Type.Size() == 0 {
			continue
		}
		name := cmp.Or(f.Tag.Get("cl"), f.Name)
		if name == "_" {
			name = fmt.Sprint("_pad", f.Offset)
		}
		if !isUsableName(name) || usedNames[name] {
			return "", fmt.Errorf("field %s of %s cannot be called %q in OpenCL C; rename it with a `cl:\"name\"` tag", f.Name, t, name)
		}
		usedNames[name] = true
		item := f.Type
		for ; item.Kind() == reflect.Array && lookupVectorType(item).Width == 0; item = item.Elem() {
			name += fmt.Sprintf("[%d]", item.Len())
		}
		typeName, err := d.declareType(item, indent+"    ")
		if err != nil {
			return "", err
		}
		body += indent + "    " + typeName + " " + name + ";\n"
	}
	return body + indent + "}", nil
}

func isUsableName(name string) bool {
	_, builtin := builtins[name]
	return identifier.MatchString(name) && !builtin && !slices.Contains(keywords, name) && !slices.Contains(qualifierWords, name)
}
