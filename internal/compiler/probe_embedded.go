package compiler

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/clc"
	"github.com/goccl/goccl/internal/signature"
	"github.com/goccl/goccl/internal/source"
)

// An embeddedProbe is compiled as part of the user's program, since a second compilation
// costs nearly as much as the first. It is written before the driver has seen the source,
// from predicted values of the driver's macros. It reports their actual values too, and is
// used only if those lead to the same probe.
type embeddedProbe struct {
	probeText
	probe     *signature.Probe
	typeNames []string
	known     clc.Macros // results of earlier queries
	predicted clc.Macros
	queries   []string // the keys of predicted, sorted
}

// EmbedProbe returns s with a probe of its kernels' parameter types, or nil if it needs none.
func (r *BuildSpec) EmbedProbe(s Source) (*Source, error) {
	var err error
	if s.embedded, err = r.predictProbe(s); s.embedded == nil {
		return nil, err
	}
	return &s, nil
}

// UnitWithProbe returns s.Unit, inside the text of its probe if it has one.
func (s Source) UnitWithProbe() *source.Unit {
	if s.embedded == nil {
		return s.Unit
	}
	return s.Unit.Wrap(s.embedded.prefix, s.embedded.suffix)
}

// predictProbe returns nil if the front end finds no parameter type that needs a probe.
func (r *BuildSpec) predictProbe(s Source) (*embeddedProbe, error) {
	if !mayNeedProbe(s.Unit.Text) {
		return nil, nil
	}
	predicted, err := r.predictMacros(s.Unit.Text)
	if err != nil {
		return nil, keepResourceError(err)
	}
	e := &embeddedProbe{known: r.getKnownMacros(s.Options)[0], predicted: predicted}
	maps.DeleteFunc(predicted, func(query string, _ clc.Macro) bool { _, isKnown := e.known[query]; return isKnown })
	unit, parseErr := s.parseWith(mergeMacros(e.known, predicted))
	if parseErr == nil {
		e.typeNames = slices.DeleteFunc(unit.ListParameterTypes(), func(name string) bool { return !signature.NeedsProbe(name) })
	}
	if len(e.typeNames) == 0 {
		return nil, nil
	}
	for _, query := range unit.Assumed {
		predicted[query] = clc.Macro{}
	}
	e.queries, e.probe = slices.Sorted(maps.Keys(predicted)), signature.NewProbe(unit, nil, e.typeNames)

	spec := probeSpec{probe: e.probe, macroNames: unit.MacroNames}
	for i, query := range e.queries {
		condition, value := clc.SplitQuery(query)
		name, code := fmt.Sprint(signature.ProbeNamespace, "macro", i), strconv.Itoa(macroDefined)
		if predicted[query].Defined {
			code = fmt.Sprintf("%d + (%s + 0)", macroValueBase, value)
		}
		spec.prefix += fmt.Sprintf("#if %s\nenum { %s = %s };\n#else\nenum { %[2]s = %[4]d };\n#endif\n", condition, name, code, macroUndefined)
		spec.expressions = append(spec.expressions, name)
	}
	e.probeText = r.formatProbe(s, spec)
	return e, nil
}

// The codes in which a probe reports a macro. Only the macros that predictMacros lists
// are known to be integers, so only their values are reported.
const (
	macroUndefined = iota
	macroDefined
	macroValueBase // plus the value
)

// unknownMacroValue is not valid in an expression or a declaration, so a parse that depends on it fails.
const unknownMacroValue = "@"

// readEmbeddedProbe returns the types that the probe of s describes in program. It returns
// nil if s has none, or if the probe was written from a wrong prediction.
func (r *BuildSpec) readEmbeddedProbe(program cl.Handle, s Source) (map[string]signature.ResolvedType, error) {
	e := s.embedded
	if e == nil {
		return nil, nil
	}
	values, err := r.readProbe(program, e.probeText)
	if err != nil {
		return nil, keepResourceError(err)
	}
	actual := clc.Macros{}
	for i, code := range values[len(e.probe.Expressions):] {
		switch code {
		case macroUndefined:
			actual[e.queries[i]] = clc.Macro{}
		case macroDefined:
			actual[e.queries[i]] = clc.Macro{Defined: true, Value: unknownMacroValue}
		default:
			actual[e.queries[i]] = clc.Macro{Defined: true, Value: strconv.Itoa(code - macroValueBase)}
		}
	}
	if maps.Equal(actual, e.predicted) {
		return e.probe.Decode(values), nil
	}
	unit, parseErr := s.parseWith(mergeMacros(e.known, actual))
	if parseErr != nil || len(unit.Assumed) > 0 {
		return nil, nil //nolint:nilerr // the caller parses again, with the queried macros
	}
	probe := signature.NewProbe(unit, nil, e.typeNames)
	if !slices.Equal(probe.Typedefs, e.probe.Typedefs) || !slices.Equal(probe.Expressions, e.probe.Expressions) {
		return nil, nil
	}
	return probe.Decode(values), nil
}

func mergeMacros(a, b clc.Macros) clc.Macros {
	merged := clc.Macros{}
	maps.Copy(merged, a)
	maps.Copy(merged, b)
	return merged
}

var versionPattern = regexp.MustCompile(`^OpenCL (\d)\.(\d)`)

// predictMacros returns the likely values of the integer macros that the first device
// predefines and text mentions.
func (r *BuildSpec) predictMacros(text string) (clc.Macros, error) {
	values := map[string]string{
		"__OPENCL_C_VERSION__": "120", "__ENDIAN_LITTLE__": "1", "__IMAGE_SUPPORT__": "1", "__clang__": "1",
		"CL_VERSION_1_0": "100", "CL_VERSION_1_1": "110", "CL_VERSION_1_2": "120", "CL_VERSION_2_0": "200", "CL_VERSION_3_0": "300",
	}
	info := cl.Devices.Info(r.Devices[0])
	version, err := cl.QueryString(info, cl.DeviceVersion)
	if err != nil {
		return nil, err
	}
	if match := versionPattern.FindStringSubmatch(version); match != nil {
		values["__OPENCL_VERSION__"] = match[1] + match[2] + "0"
	}
	extensions, err := cl.QueryString(info, cl.DeviceExtensions)
	for extension := range strings.FieldsSeq(extensions) {
		values[extension] = "1"
	}
	macros := clc.Macros{}
	for name, value := range values {
		if strings.Contains(text, name) {
			macros[name] = clc.Macro{Defined: true, Value: value}
		}
	}
	return macros, err
}
